#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make bench": runs the benchmark in the guest, first counting instructions and
# then measuring wall time, and writes the results and a plot to build/bench.
#
# ARGS is passed to the benchmark. TREE replaces guest/dts/bench.dtsi. ROOT is a directory
# to copy into the guest, with the vendor's libraries in lib/.
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"

output_dir=$top/build/bench
kdir=$(get_guest_kernel)
make_work_dir
cross_make -s -C "$top/selftests" bench
"$guest/root.sh" "$kdir" "$work"
cp "$cross_out"/selftests/bench{,-runtime} "$work/bin"
mkdir -p "$output_dir"

run_benchmark() {
	"$guest/boot.sh" -r "$work" ${ROOT:+-r "$ROOT"} -T 3600 \
		-t "${TREE:-$top/selftests/guest/dts/bench.dtsi}" -c "set -e -o pipefail; mount /dev/vda /var/tmp
		${ROOT:+bench-runtime $1 ${ARGS:-}; bpu-mem-run bench-runtime $1 ${ARGS:-}}
		bench $1 ${ARGS:-} | tee /tmp/results
		! grep -q ^fill- /tmp/results || bpu-mem-run --check bench -n 10 checker" "$kdir"
}

log_info 'In guest instructions:'
ICOUNT=1 run_benchmark '' | tee "$output_dir/instructions.txt"
log_info 'In nanoseconds of emulation, on two CPUs:'
ICOUNT=0 run_benchmark '-c -n 20' | tee "$output_dir/nanoseconds.txt"
if grep -q '^cycle ' "$output_dir/instructions.txt"; then
	gnuplot -c "$top/selftests/bench/plot.gp" "$output_dir/instructions.txt" \
		>"$output_dir/cycle.svg"
fi
log_info "The results are in ${output_dir#"$top"/}."
