#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Boots the guest once, runs a job in it, prints the job's output, and fails if
# the job fails, the kernel reports a fault, or the timeout expires.
#
# usage: boot.sh [OPTION]... KDIR
#   -c TEXT  the job, a shell command; without it, a shell
#   -r DIR   a tree to copy into the root; the first is root.sh's
#   -t FILE  device-tree source to add after dts/qemu-virt.dtsi
#   -n       do not load the modules
#   -m SIZE  RAM (1G)
#   -o DIR   copy the guest's /mnt/out here afterwards
#   -T SECS  the timeout (600)
# ICOUNT=1 in the environment boots one CPU on which a nanosecond is an instruction.
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/common.sh"

make_work_dir
mkdir "$work/job"

roots=() trees=("$top/dts/qemu-virt.dtsi") load=1 ram=1G append='' output_dir='' timeout=600
while getopts c:r:t:nm:o:T: option; do
	case $option in
	c) printf '#!/bin/sh\n%s\n' "$OPTARG" >"$work/job/job" ;;
	r) roots+=("$OPTARG") ;;
	t) trees+=("$OPTARG") ;;
	n) load=0 ;;
	m) ram=$OPTARG ;;
	o) output_dir=$OPTARG ;;
	T) timeout=$OPTARG ;;
	*) exit 2 ;;
	esac
done
shift $((OPTIND - 1))
kdir=$1

qemu=(qemu-system-aarch64 -M virt -cpu cortex-a53 -m "$ram" -nodefaults -display none -no-reboot)
if [ "${ICOUNT:-0}" = 1 ]; then
	qemu+=(-smp 1 -icount "shift=0,sleep=off")
else
	qemu+=(-smp 2)
fi

"${qemu[@]}" -M dumpdtb="$work/virt.dtb" 2>"$work/log" || die "$(<"$work/log")"
dtc -q -I dtb -O dts "$work/virt.dtb" | cat - "${trees[@]}" | dtc -q -o "$work/dtb"

[ ! -e "$work/job/job" ] || chmod 755 "$work/job/job"
for dir in "${roots[@]}" "$work/job"; do
	(cd "$dir" && find . -mindepth 1 | cpio --quiet -o -H newc -R 0:0)
done >"$work/initrd"
mke2fs=$(PATH=$PATH:/sbin command -v mke2fs)
"$mke2fs" -q -t ext2 -b 4096 -N 256 "$work/disk" 1200M >/dev/null

# The kernel passes unknown parameters to init, as its environment.
[ -t 1 ] || append+=" NO_COLOR=1"
token=bpu$RANDOM$RANDOM
qemu+=(-kernel "$kdir/arch/arm64/boot/Image" -dtb "$work/dtb" -initrd "$work/initrd"
	-drive "if=none,id=disk,format=raw,cache=unsafe,file=$work/disk"
	-device "virtio-blk-device,drive=disk"
	-append "console=ttyAMA0 loglevel=3 log_buf_len=1M panic=-1 oops=panic
		vivid.n_devs=2 vivid.allocators=1,0 vivid.node_types=1,1 vivid.num_inputs=1,1
		token=$token load=$load$append")

if [ ! -e "$work/job/job" ]; then
	log_info "Exit the shell to stop the guest, or press Ctrl-A X."
	"${qemu[@]}" -serial mon:stdio
	exit
fi

# Prints the lines between the two that contain the token, and saves the exit status.
print_job_output() {
	local line in_job=

	while IFS= read -r line; do
		line=${line%$'\r'}
		case $line in
		*"$token begin") in_job=1 ;;
		*"$token status "*)
			in_job=
			[[ $line == "$token"* ]] || printf '%s\n' "${line%"$token"*}"
			echo "${line##* }" >"$work/status"
			;;
		*) [ -z "$in_job" ] || printf '%s\n' "$line" ;;
		esac
	done
}

status=0
timeout --foreground "$timeout" "${qemu[@]}" -serial stdio </dev/null 2>&1 | tee "$work/log" |
	print_job_output ||
	status=$?
grep -qa "$token begin" "$work/log" || tail -n 60 "$work/log" >&2
[ "$status" != 124 ] || die "timeout: the guest was still running after ${timeout}s"
[ -s "$work/status" ] || die "the guest stopped without reporting an exit status"

if [ -n "$output_dir" ]; then
	mkdir -p "$output_dir"
	"${mke2fs%/*}/debugfs" -R "rdump out $output_dir" "$work/disk" 2>/dev/null
fi
exit "$(<"$work/status")"
