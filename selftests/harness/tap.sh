# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For tests that are shell scripts on the host, on kselftest's KTAP helpers. Such a
# script must not set -e itself, and ends with print_totals.

# shellcheck source=/dev/null
. "$(
	. "$(dirname "${BASH_SOURCE[0]}")/../guest/common.sh"
	get_kernel_source 6.12
)/tools/testing/selftests/kselftest/ktap_helpers.sh" || exit
ktap_print_header

# run_test NAME COMMAND...: one test, in which any failing command is a failure.
run_test() {
	local output status

	# Not as a condition, which would disable set -e.
	output=$(
		exec 2>&1 </dev/null
		set -eE
		trap 'echo "failed: $BASH_COMMAND"' ERR
		"${@:2}"
	)
	status=$?
	if [ $status = 0 ]; then
		ktap_test_pass "$1"
	else
		tail -n 40 <<<"$output" | sed 's/^/# /'
		ktap_test_fail "$1"
	fi
}

# expect_failure PATTERN COMMAND...: COMMAND fails, and its output matches PATTERN.
expect_failure() {
	local output

	if output=$("${@:2}" 2>&1); then
		echo "succeeded: ${*:2}"
		return 1
	fi
	echo "$output"
	grep -qE -- "$1" <<<"$output"
}

# Exits, with status 0 if no test has failed.
print_totals() {
	ktap_set_plan $((KTAP_TESTNO - 1))
	ktap_finished
}
