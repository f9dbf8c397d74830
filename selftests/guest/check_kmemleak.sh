#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# In the debug guest, after the tests: scans for leaks, and saves the driver's line counts.
set -e
cd /sys/kernel/debug
[ ! -d /sys/module/bpu_mem ] || rmmod bpu_mem
# kmemleak reports a block that is five seconds old and has not changed between two scans.
echo scan >kmemleak
sleep 6
echo scan >kmemleak
if grep . kmemleak; then
	exit 1
fi

mkdir -p /mnt/out
find gcov -name '*.gcda' -type f | while read -r data_file; do
	cat "$data_file" >"/mnt/out/${data_file##*/}"
done
