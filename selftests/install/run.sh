#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tests both ways to install, and the device-tree files. Everything is installed
# below a temporary directory, and runs in the guest. Needs debian/packages.
#
# usage: run.sh KDIR
# KDIR is a built guest kernel. The packages are made of the working tree, and
# "make install" runs in a clone of HEAD.
set -uo pipefail
script_dir=$(dirname "$(realpath "$0")")
# shellcheck source=selftests/guest/common.sh
. "$script_dir/../guest/common.sh"
# shellcheck source=selftests/harness/tap.sh
. "$script_dir/../harness/tap.sh"
# shellcheck source=selftests/install/devicetree.sh
. "$script_dir/devicetree.sh"
# shellcheck source=selftests/install/installed.sh
. "$script_dir/installed.sh"
# shellcheck source=selftests/install/packages.sh
. "$script_dir/packages.sh"
# shellcheck source=selftests/install/source.sh
. "$script_dir/source.sh"

[ -n "${1:-}" ] || die "usage: run.sh KDIR"
kdir=$(KDIR=$1 get_guest_kernel) || exit
release=$(<"$kdir/include/config/kernel.release")
unset MAKEFLAGS MAKELEVEL DESTDIR PREFIX LIBDIR
PATH=$PATH:/usr/sbin:/sbin
make_work_dir
cd "$work" || exit

# test_udev_rule NAME
test_udev_rule() {
	"$script_dir/sandbox.sh" "$script_dir/udev_rule.sh" "$top/udev/60-bpu-mem.rules" "$1" | tee udev.txt
	grep -x 'TAGS=:systemd:' udev.txt
	grep -x "DEVLINKS=/dev/dma_heap/$1" udev.txt
	grep -x 'node: root:video 660' udev.txt
	[ "$(grep ^run: udev.txt)" = "run: '/bin/true'" ]
}

cross_make -s -C "$top/selftests" stub || exit
for node in bpu_mem bpu_mem_uncached; do
	run_test "udev: $node gets its mode, its heap link and a systemd unit" test_udev_rule $node
done
run_devicetree_tests
run_package_tests
run_source_tests
print_totals
