#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make demo": runs the example in the guest, on the stand-in for the vendor's runtime.
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/common.sh"

kdir=$(get_guest_kernel)
make_work_dir
log_info 'Building the example'
cross_make -s -C "$top/selftests" example
"$guest/root.sh" "$kdir" "$work"
cp "$cross_out"/selftests/vendor/lib{cnn_intf.so.1,hbmem.so.0} "$work/lib"
cp "$cross_out/selftests/example" "$work/bin"
"$guest/boot.sh" -r "$work" -T "${TIMEOUT:-600}" -c 'example || exit
	echo; echo "$ bpu-mem-run --check example"
	bpu-mem-run --check example 2>&1 >/dev/null | tee /tmp/reports
	grep -q "^bpu_mem: missing-clean:" /tmp/reports' "$kdir"
