#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Builds the driver into the kernel KDIR as install.md describes, and boots that with the
# guest root ROOT. Run it through sandbox.sh: the kernel's trees get temporary layers too.
#
# usage: in_tree.sh KDIR ROOT
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"

kdir=$1
linux=$(realpath "$kdir/source")
for dir in "$linux" "$kdir"; do
	layer=$(mktemp -dp "$PWD")
	mkdir "$layer"/{upper,work}
	mount -t overlay overlay -o "lowerdir=$dir,upperdir=$layer/upper,workdir=$layer/work" "$dir"
done

mkdir "$linux/drivers/misc/bpu_mem"
cp -r "$top"/{Kconfig,Kbuild,driver,uapi} "$linux/drivers/misc/bpu_mem"
echo 'source "drivers/misc/bpu_mem/Kconfig"' >>"$linux/drivers/misc/Kconfig"
# shellcheck disable=SC2016 # make expands it
echo 'obj-$(CONFIG_BPU_MEM) += bpu_mem/' >>"$linux/drivers/misc/Makefile"
echo CONFIG_BPU_MEM=y >>"$kdir/.config"
cross_make -s -C "$kdir" olddefconfig Image

"$guest/boot.sh" -n -r "$2" -c '! grep bpu_mem /proc/modules && cd /tests && ./dmabuf_heap_test.sh' "$kdir"
