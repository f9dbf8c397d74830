#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Prints what udev does for the misc device NAME, with RULE and a later rule like the
# X3's own. Run it through sandbox.sh.
#
# usage: udev_rule.sh RULE NAME
set -euo pipefail

device=/sys/devices/virtual/misc/$2
for dir in /sys /dev /lib/udev/rules.d /etc/udev/rules.d; do
	mount -t tmpfs empty $dir
done
mkdir -p "$device" /sys/class/misc
ln -s /sys/class/misc "$device/subsystem"
printf '%s\n' MAJOR=10 MINOR=200 "DEVNAME=$2" >"$device/uevent"
mknod -m 600 "/dev/$2" c 10 200

cp "$1" /lib/udev/rules.d
echo 'KERNEL=="bpu*", GROUP="daemon", OWNER="daemon", MODE="0664", RUN+="/bin/false"' \
	>/etc/udev/rules.d/99-board.rules
SYSTEMD_DEVICE_VERIFY_SYSFS=0 udevadm test --action=add "$device" 2>&1
stat -c 'node: %U:%G %a' "/dev/$2"
