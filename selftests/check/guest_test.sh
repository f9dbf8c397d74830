#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make guest" runs a user's own programs, also under the checker.
# shellcheck disable=SC2317 # called through run_test
set -uo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"
# shellcheck source=selftests/harness/tap.sh
. "$top/selftests/harness/tap.sh"

make_work_dir
cd "$work" || exit
mkdir 'my libs'
echo 'int get_size() { return 1000; }' >size.cc
cat >program.cc <<'END'
#include <dnn/hb_sys.h>
#include <fstream>
#include <iostream>

int get_size();

namespace detector {
void load(hbSysMem &mem, const char *path)
{
	std::ifstream(path).read(static_cast<char *>(mem.virAddr), mem.memSize);
	std::cout << static_cast<char *>(mem.virAddr) << std::flush;
	hbSysFlushMem(&mem, HB_SYS_MEM_CACHE_INVALIDATE);
}
}

int main(int, char **argv)
{
	hbSysMem mem;

	std::cout << '[' << argv[2] << "]\n";
	if (hbSysAllocCachedMem(&mem, get_size()))
		return 2;
	detector::load(mem, argv[1]);
	return hbSysFreeMem(&mem);
}
END
echo pixels >frame.bin
aarch64-linux-gnu-g++ -shared -fPIC -o 'my libs/libsize.so' size.cc &&
	aarch64-linux-gnu-g++ -g -fsanitize=address -I"$top/lib/include" -o program program.cc -L'my libs' -lsize \
		-L"$cross_out/lib" -lbpu_mem_dnn || exit

# expect_status STATUS RUN [ARGS]
expect_status() {
	local status=0

	"$guest/run.sh" "${@:2}" >log 2>&1 || status=$?
	cat log
	[ $status = "$1" ]
}

# The program also has AddressSanitizer.
test_checked_cxx_program() {
	LIBS="$work/my libs" expect_status 1 'bpu-mem-run --check program' "frame.bin \"it's \$a\""
	grep -qxF "[it's \$a]" log
	grep -qx pixels log
	grep -q '^bpu_mem: lost-write: ' log
	grep -qE '#1 detector::load\(.*program.cc:12$' log
}

test_script_with_arguments() {
	# shellcheck disable=SC2016
	printf '#!/bin/bash\r\ncat "$1"\r\nexit "$2"\r\n' >'my script'
	expect_status 7 'my script' "$work/frame.bin 7"
	grep -qx pixels log
}

test_error_messages() {
	expect_status 1 ./program
	grep -q 'needs libsize.so for aarch64; name its directory in LIBS' log
	expect_status 1 /bin/true
	grep -q 'is not for aarch64' log
	expect_status 1 ./missing
	grep -q 'no such file' log
	expect_status 1 ./program "it's"
	grep -q 'cannot split into words' log
}

run_test 'a checked C++ program' test_checked_cxx_program
run_test 'a script with arguments' test_script_with_arguments
run_test 'error messages' test_error_messages
print_totals
