#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tests that the suite's result is a failure whenever a job's is.
# shellcheck disable=SC2317 # called through run_test
set -uo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"
# shellcheck source=selftests/harness/tap.sh
. "$top/selftests/harness/tap.sh"

make_work_dir
echo 'old kernel' >"$work/expected_skips"
echo '2 passed, 0 failed, 0 skipped' >"$work/first.log"

# add_totals LINE...: adds a log with the LINEs to first.log.
add_totals() {
	printf '%s\n' "$@" >"$work/second.log"
	awk -f "$top/selftests/scripts/add_totals.awk" "$work"/{expected_skips,first.log,second.log}
}

totals='  # Totals: pass:3 fail:0 xfail:0 xpass:0 skip:1 error:0'

expected_skip_passes() {
	add_totals '  ok 4 a.b # SKIP old kernel' "$totals" | grep -x '5 passed, 0 failed, 1 skipped'
}

run_test 'an expected skip passes' expected_skip_passes
run_test 'an unexpected skip fails' expect_failure '^5 passed, 1 failed, 0 skipped' \
	add_totals '  ok 4 a.b # SKIP needs kprobes' "$totals"
run_test 'a skip without a reason fails' expect_failure '^5 passed, 1 failed' add_totals "$totals"
run_test 'a failed job fails' expect_failure '^3 passed, 1 failed' \
	add_totals '1 passed, 0 failed, 0 skipped' 'Job exit status: 125'
run_test 'a job without tests fails' expect_failure '^2 passed, 1 failed' \
	add_totals 'Job exit status: 0'
print_totals
