#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs sanitizer_workload.c on the host under each sanitizer.
# shellcheck disable=SC2317 # called through run_test
set -uo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"
# shellcheck source=selftests/harness/tap.sh
. "$top/selftests/harness/tap.sh"

run_with_sanitizers() {
	local out=$top/build/sanitize-${1%,*}

	env -u MAKEFLAGS make -s -C "$top/selftests" O="$out" CC=gcc AR=ar \
		CFLAGS="-O1 -g -fsanitize=$1 -fno-sanitize-recover=all" "$out/selftests/sanitizer_workload"
	# The sanitizers' fixed address ranges collide with a widely randomised layout.
	setarch -R "$out/selftests/sanitizer_workload"
}

run_test 'the library under ASan and UBSan' run_with_sanitizers address,undefined
run_test 'the library under TSan' run_with_sanitizers thread
print_totals
