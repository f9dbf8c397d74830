#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Compiles and links against an install for the host: the headers alone and beside
# stand-ins for the vendor's, through pkg-config and through the CMake package.
# shellcheck disable=SC2317 # called through run_test
set -uo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"
# shellcheck source=selftests/harness/tap.sh
. "$top/selftests/harness/tap.sh"

make_work_dir
cd "$work" || exit
unset MAKEFLAGS
export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig
stub_dir=$top/selftests/lib/vendor
predict=bpu_predict/bpu_predict_extension.h

install_for_host() {
	make -s -C "$top" O="$work/host" CC=gcc AR=ar PREFIX="$work/prefix" tools install-lib
}

# write_source HEADER...
write_source() {
	printf '#include <%s>\n' "$@"
	cat <<-END
		#ifdef WITH_VENDOR
		BPU_TENSOR_S predict_tensor;
		hbDNNTensor dnn_tensor;
		#endif
		hbBPUCore bpu_core = HB_BPU_CORE_ANY;
		hbDSPCore dsp_core = HB_DSP_CORE_ANY;
		hbSysStatus status = HB_SYS_REGISTER_MEM_FAILED;

		int main(void)
		{
			return HB_SYS_flushMemCache(0, HB_SYS_MEM_CACHE_CLEAN) != BPU_ERR_INVALID_PARAMETER ||
			       !hbSysFlushMem(0, HB_SYS_MEM_CACHE_INVALIDATE) || !hbSysRegisterMem(0) ||
			       !bpu_mem_import(0, 0) || !bpu_mem_import_dnn(0, 0);
		}
	END
}

# build_with_pkg_config COMPILER-FLAGS HEADER...
build_with_pkg_config() {
	write_source "${@:2}" >program.c
	# shellcheck disable=SC2046,SC2086 # lists of flags
	gcc $(pkg-config --cflags bpu_mem bpu_mem_dnn) $1 -pedantic -Wall -Wextra -Werror program.c \
		$(pkg-config --libs bpu_mem bpu_mem_dnn) -o program
	LD_LIBRARY_PATH=prefix/lib ./program
}

# The project names libdnn first, and its own include directory precedes an imported target's.
build_with_cmake() {
	mkdir project
	write_source dnn/hb_dnn.h dnn/hb_sys.h bpu_mem_dnn.h $predict bpu_predict/bpu_err_code.h \
		>project/main.cc
	echo 'int hbSysFlushMem(void) { return 0; }' | gcc -shared -fPIC -xc - -o libdnn.so
	cat >project/CMakeLists.txt <<-END
		cmake_minimum_required(VERSION 3.16...4.4)
		project(client CXX)
		find_package(bpu_mem 0.1 REQUIRED)
		find_package(bpu_mem REQUIRED)
		add_executable(client main.cc)
		target_compile_definitions(client PRIVATE WITH_VENDOR)
		target_include_directories(client PRIVATE $stub_dir/include)
		target_link_directories(client PRIVATE $work)
		target_link_libraries(client dnn bpu_mem::bpu_mem_dnn bpu_mem::bpu_mem)
	END
	cmake -S project -B project/build -DCMAKE_PREFIX_PATH="$work/prefix" \
		-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed
	cmake --build project/build
	project/build/client
	sed -i 's/bpu_mem 0.1/bpu_mem 99/' project/CMakeLists.txt
	expect_failure 'with requested version "99"' cmake project/build
}

build_example() {
	# shellcheck disable=SC2046 # a list of flags
	gcc -Wall -Wextra -Werror "$top/Documentation/example.c" $(pkg-config --cflags --libs bpu_mem)
}

# refuse_kernel_version MAJOR MINOR
refuse_kernel_version() {
	mkdir -p linux
	cat >linux/version.h <<-END
		#define KERNEL_VERSION(a, b, c) (((a) << 16) + ((b) << 8) + (c))
		#define LINUX_VERSION_CODE KERNEL_VERSION($1, $2, 0)
	END
	expect_failure 'error.*bpu_mem supports Linux' gcc -E -I. "$top/driver/compat.h" -o /dev/null
}

run_test "the libraries and tools build with the host's compiler" install_for_host
for standard in c99 c23 c++11 c++23; do
	flags="-x${standard%%[0-9]*} -std=$standard"
	run_test "$standard, bpu_predict first" build_with_pkg_config "$flags" \
		$predict dnn/hb_sys.h bpu_mem_dnn.h
	run_test "$standard, bpu_predict last" build_with_pkg_config "$flags" \
		linux/bpu_mem.h bpu_mem.h bpu_mem_dnn.h $predict

	flags+=" -DWITH_VENDOR -I$stub_dir/include"
	run_test "$standard, the vendor's hb_dnn.h first" build_with_pkg_config "$flags" \
		dnn/hb_dnn.h dnn/hb_sys.h bpu_mem_dnn.h $predict bpu_predict/bpu_err_code.h
	run_test "$standard, the vendor's hb_dnn.h last" build_with_pkg_config "$flags" \
		$predict dnn/hb_sys.h bpu_mem_dnn.h dnn/hb_dnn.h
done
flags="-I$stub_dir/include/dnn"
run_test "only the vendor's dnn directory, first" build_with_pkg_config "$flags" \
	hb_dnn.h bpu_mem_dnn.h $predict
run_test "only the vendor's dnn directory, last" build_with_pkg_config "$flags" \
	bpu_mem_dnn.h hb_dnn.h $predict
run_test 'the CMake package links bpu_mem before libdnn' build_with_cmake
run_test 'the example builds' build_example
run_test 'Linux 4.9 is refused' refuse_kernel_version 4 9
run_test 'Linux 6.0 is refused' refuse_kernel_version 6 0
print_totals
