#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Measures the tests' line coverage of driver/ and lib/, and fails below 95%.
#
# usage: coverage.sh DEBUG-KDIR KDIR ROOT
# ROOT is a guest root for KDIR, with the tests in /tests.
# shellcheck disable=SC2317 # called through run_test
set -uo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"
# shellcheck source=selftests/harness/tap.sh
. "$top/selftests/harness/tap.sh"

out=$top/build/coverage
objects=$(get_kernel_output_dir "$1")/driver
make_work_dir

# run_gcovr SOURCE-DIRECTORY DATA-DIRECTORY [OPTION]...
run_gcovr() {
	gcovr --gcov-executable aarch64-linux-gnu-gcov --root "$top" --filter "$top/$1/" "${@:2}"
}

# The counts come from suite.sh's boots of the debug kernel.
check_driver_coverage() {
	local run reports=()

	for run in "$top"/build/test/debug-*/out; do
		cp "$objects"/driver/*.gcno "$run"
		run_gcovr driver "$run" --json "$run/counts.json"
		reports+=(--add-tracefile "$run/counts.json")
	done
	run_gcovr driver "${reports[@]}" --fail-under-line 95 >"$out/driver.txt"
}

# check_library_coverage KDIR ROOT
check_library_coverage() {
	local tests=({predict,dnn,error_path,process,buffer_cache,hbmem,dlopen,interposition,share,enomem}_test)

	# The harness's child processes call _exit(), which would write no counts.
	cross_make -s -C "$top/selftests" O="$out" CFLAGS='-O0 --coverage' CPPFLAGS=-D_exit=exit \
		"${tests[@]/#/$out/selftests/}"
	mkdir "$work"/{tests,lib}
	cp "$out"/lib/*.so.0 "$work/lib"
	cp "${tests[@]/#/$out/selftests/}" "$work/tests"
	"$guest/boot.sh" -r "$2" -r "$work" -o "$work" -c "export GCOV_PREFIX=/tmp
		/tests/run_tests.sh ${tests[*]} && mkdir /mnt/out && cp '/tmp$out'/lib/*.gcda /mnt/out" "$1"
	cp "$work"/out/*.gcda "$out/lib"
	run_gcovr lib "$out/lib" --object-directory "$top/lib" --fail-under-line 95 >"$out/lib.txt"
}

mkdir -p "$out"
rm -f "$out"/*.txt
run_test 'the tests cover 95% of the driver' check_driver_coverage
run_test 'the tests cover 95% of the library' check_library_coverage "${@:2}"
sed 's/^/# /' "$out"/*.txt
print_totals
