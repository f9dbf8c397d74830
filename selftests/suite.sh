#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make test" and "make test-all": runs the jobs in parallel and adds up their
# results. Each job's output is in build/test/JOB.log.
#
# usage: suite.sh quick|extended|random
#        suite.sh one COMMAND [BOOT-OPTION]...
# shellcheck disable=SC2317 # called through start_job
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/guest/common.sh"

selftests=$top/selftests
log_dir=$top/build/test
declare -A kernel_dirs
job_logs=()
job_name=one # set for each job by start_job

# start_job NAME COMMAND...
start_job() {
	while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do
		wait -n
	done
	job_logs+=("$log_dir/$1.log")
	rm -rf "${log_dir:?}/$1"
	{
		local log=$log_dir/$1.log status=0 TIMEFORMAT='%0Rs, %0Us user, %0Ss system' duration

		duration=$({ time job_name=$1 "${@:2}" >"$log" 2>&1; } 2>&1) || status=$?
		printf '\nJob exit status: %d\n' $status >>"$log"
		if [ $status = 0 ]; then
			echo "ok      $1, $duration"
		else
			grep -aEv '^[ #]*(ok |(RUN|OK) )' "$log" | tail -n 60 | sed 's/^/    /' || true
			echo "FAILED  $1; see ${log#"$top"/}"
		fi
	} &
}

# run_in_guest KERNEL RAM-MIB COMMAND [BOOT-OPTION]...
run_in_guest() {
	local leak_check=: ram_mib=$2

	# KASAN and kmemleak need additional memory.
	if grep -q ^CONFIG_DEBUG_KMEMLEAK=y "${kernel_dirs[$1]}/.config"; then
		leak_check=./check_kmemleak.sh ram_mib=$((ram_mib + 384))
	fi
	"$guest/boot.sh" -r "$work/$1" -T "${TIMEOUT:-1800}" -o "$log_dir/$job_name" \
		-m "${ram_mib}M" "${@:4}" \
		-c "cd /tests; ($3); status=\$?; $leak_check && exit \$status" "${kernel_dirs[$1]}"
}

# build_root KERNEL KDIR
build_root() {
	kernel_dirs[$1]=$2
	"$guest/root.sh" "$2" "$work/$1"
	cross_make -s -C "$selftests" install-guest TESTDIR="$work/$1/tests"
}

# start_random_job KERNEL OPERATIONS
start_random_job() {
	start_job "$1-random" run_in_guest "$1" 256 \
		"export SEED=${SEED:-1} OPERATIONS=${OPERATIONS:-$2}
		./run_tests.sh reclaim_test stress_test fuzz_test" -t "$guest/dts/small.dtsi"
}

# start_pressure_jobs KERNEL
start_pressure_jobs() {
	# With the X3 overlay's carve-out. The next job repeats some tests with the guest's 272 MiB.
	start_job "$1-overlay" run_in_guest "$1" 1024 \
		'CARVEOUT_MIB=32 ./run_tests.sh pool_test pressure_test'
	start_job "$1-pressure" run_in_guest "$1" 1024 './pressure_test \
		-t migration_preserves_anon_pages -t no_oom_kill_without_migration_target \
		-t no_oom_kill_with_many_small_buffers -t page_cache_does_not_reduce_capacity'
}

# start_guest_jobs KERNEL OPERATIONS
start_guest_jobs() {
	start_job "$1-memory" run_in_guest "$1" 1024 './run_tests.sh pool_test lifetime_test \
		latency_test quarantine_test enomem_test'
	start_job "$1-calls" run_in_guest "$1" 1024 './run_tests.sh ioctl_test ioctl_test32 \
		cache_test scrub_test reuse_test mapping_test share_test statistics_test memstat_test \
		heap_test dmabuf_heap_test.sh'
	start_job "$1-libraries" run_in_guest "$1" 1024 './run_tests.sh predict_test \
		predict_test32 dnn_test error_path_test process_test interposition_test hbmem_test \
		dlopen_test link_test buffer_cache_test'
	start_random_job "$@"
	start_job "$1-devicetree" run_in_guest "$1" 3136 ./devicetree_test -t "$guest/dts/bad.dtsi"
	start_job "$1-no-node" run_in_guest "$1" 1024 'insmod /lib/modules/bpu_mem.ko &&
		[ ! -e /dev/bpu_mem ] && dmesg | grep "bpu_mem: no .* node .*apply the overlay" &&
		echo 1 passed, 0 failed, 0 skipped' -n -t "$guest/dts/none.dtsi"
}

host_make() {
	env -u MAKEFLAGS -u ARCH -u CROSS_COMPILE make --no-print-directory "$@"
}

start_quick_jobs() {
	start_pressure_jobs guest
	start_job guest-checker run_in_guest guest 1024 './run_tests.sh check_test'
	start_guest_jobs guest 5000
	start_job memstat host_make -C "$top/tools/bpu-memstat" test
	start_job overlay host_make -C "$top/tools/bpu-mem-overlay" test
	start_job headers "$selftests/lib/headers_test.sh"
	start_job make-guest "$selftests/check/guest_test.sh"
	start_job totals "$selftests/scripts/add_totals_test.sh"
}

start_extended_jobs() {
	local kdir

	host_make -s -j"$(nproc)" -C "$top/tools/subword" O="$top/build" all
	cross_make -s -C "$selftests" subword
	cp "$cross_out/selftests/subword_test" "$work/guest/tests"
	kdir=$("$guest/debian_kernel.sh")
	build_root 6.1 "$kdir"
	kdir=$("$guest/kernel.sh" latest)
	build_root latest "$kdir"
	kdir=$("$guest/kernel.sh" 6.12 debug)
	build_root debug "$kdir"

	# Filling the memory takes minutes on this kernel, so it runs one test for each code path.
	start_job debug-pressure run_in_guest debug 1024 'RUNS=1 ./pressure_test \
		-t allocation_is_retried_while_page_is_pinned -t no_oom_kill_without_migration_target \
		-t steady_cycle_causes_no_scan_at_any_buffer_count'
	start_guest_jobs debug 20000
	start_job debug-faults run_in_guest debug 1024 './run_tests.sh fault_injection_test'
	start_job subword host_make -C "$top/tools/subword" O="$top/build" test-all
	start_job guest-subword run_in_guest guest 1024 './run_tests.sh subword_test'
	start_pressure_jobs latest
	start_guest_jobs latest 5000
	start_job latest-in-tree "$selftests/install/sandbox.sh" "$selftests/install/in_tree.sh" \
		"${kernel_dirs[latest]}" "$work/latest"
	start_job 6.1 run_in_guest 6.1 1024 './run_tests.sh ioctl_test cache_test scrub_test heap_test'
	start_job exhaustion run_in_guest guest 1024 \
		'RUNS=20 ./pressure_test -t no_oom_kill_without_migration_target'
	start_job mutations "$selftests/scripts/mutation_test.sh" "${kernel_dirs[guest]}" "$work/guest"
	start_job sanitizers "$selftests/lib/sanitizer_test.sh"
	start_job install "$selftests/install/run.sh" "${kernel_dirs[guest]}"
	wait
	start_job coverage "$selftests/scripts/coverage.sh" "${kernel_dirs[debug]}" \
		"${kernel_dirs[guest]}" "$work/guest"
}

[[ ${1:-} =~ ^(quick|extended|random|one)$ ]] || die 'usage: suite.sh quick|extended|random|one'
make_work_dir
mkdir -p "$log_dir"

kdir=$(get_guest_kernel)
log_info 'Building the tests'
build_root guest "$kdir"

case $1 in
quick) start_quick_jobs ;;
extended) start_extended_jobs ;;
random) start_random_job guest 100000 ;;
one)
	run_in_guest guest 1024 "PATH=\$PATH:/tests; $2" "${@:3}"
	exit
	;;
esac
wait
awk -f "$selftests/scripts/add_totals.awk" "$guest/expected_skips" "${job_logs[@]}"
