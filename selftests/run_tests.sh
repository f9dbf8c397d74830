#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs the named kselftests, or all in this script's directory, as root. The output
# is nested KTAP. Tests that need the QEMU guest skip on a board.
cd "$(dirname "$0")" || exit
# shellcheck source=/dev/null
. ./ktap_helpers.sh
[ $# -gt 0 ] || set -- *_test
size_file=/sys/class/misc/bpu_mem/cma_carveout_size
carveout_mib=$(cat $size_file) || exit

ktap_print_header
ktap_set_plan $#
for test; do
	status=$({ { "./$test" 2>&1; echo $? >&3; } | sed 's/^/  /' >&4; } 3>&1)
	ktap_test_result "$test" test "$status" = 0
	# Only tests in the guest resize the carve-out.
	[ "$(cat $size_file)" = "$carveout_mib" ] ||
		{ echo 0 >$size_file && echo "$carveout_mib" >$size_file; }
done 4>&1
# Each program has printed its own totals.
[ "$KTAP_CNT_FAIL" = 0 ]
