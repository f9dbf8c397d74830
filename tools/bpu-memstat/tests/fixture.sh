# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # the variables are for memstat_test.sh
# Creates the files of a correctly installed X3 below the working directory.

MIB=$((1 << 20))
sysfs_dir=sys/class/misc/bpu_mem
buffers_file=sys/kernel/debug/bpu_mem/buffers
holders_file=sys/kernel/debug/bpu_mem/holders
tree_dir=sys/firmware/devicetree/base
modules_dir=lib/modules/4.14.87

# write_file FILE FORMAT [ARGUMENT]...
write_file() {
	mkdir -p "${1%/*}"
	# shellcheck disable=SC2059
	printf "${@:2}" >"$1"
}

# write_tier TIER SIZE HELD USED LARGEST_FREE PEAK, in MiB, then BUFFERS
write_tier() {
	write_file "$sysfs_dir/$1/size" '%d\n' $(($2 * MIB))
	write_file "$sysfs_dir/$1/held" '%d\n' $(($3 * MIB))
	write_file "$sysfs_dir/$1/used" '%d\n' $(($4 * MIB))
	write_file "$sysfs_dir/$1/quarantined" '0\n'
	write_file "$sysfs_dir/$1/free" '%d\n' $((($2 - $4) * MIB))
	write_file "$sysfs_dir/$1/largest_free" '%d\n' $(($5 * MIB))
	write_file "$sysfs_dir/$1/peak" '%d\n' $(($6 * MIB))
	write_file "$sysfs_dir/$1/buffers" '%d\n' "$7"
}

# add_holder ADDRESS SIZE CREATOR-PID PID TYPE PROCESS
add_holder() {
	printf '0x%08x %10d %11d %7d %-7s 3              "%s"\n' "$@" >>$holders_file
}

# add_buffer ADDRESS SIZE TIER CACHE PID CREATOR PROCESS NAME
# A running creator holds the buffer by an fd.
add_buffer() {
	printf '0x%08x %10d %-8s %-9s        1 %7d %-7s "%s" "%s"\n' "$@" >>$buffers_file
	[ "$6" = exited ] || add_holder "$1" "$2" "$5" "$5" fd "$7"
}

# write_module FIELD=VALUE...
write_module() {
	mkdir -p $modules_dir/extra
	{
		echo '.section .modinfo'
		printf '.asciz "%s"\n' "$@"
	} | as -o $modules_dir/extra/bpu_mem.ko
}

make_fixture() {
	local pages=$((MIB / $(getconf PAGESIZE)))

	write_file proc/meminfo '%s: %8d kB\n' MemTotal $((980 << 10)) MemFree $((400 << 10)) \
		CmaTotal $((688 << 10)) CmaFree $((300 << 10))
	write_file proc/zoneinfo '        present  %d\n' $((1000 * pages)) $((22 * pages))
	write_file sys/class/misc/ion/cma_carveout_size '272\n'

	write_file $sysfs_dir/region_base '%d\n' 0x4000000
	write_file $sysfs_dir/region_size '%d\n' $((672 * MIB))
	write_file $sysfs_dir/carveout_base '%d\n' 0x15000000
	write_file $sysfs_dir/spills '7\n'
	write_file $sysfs_dir/failures '2\n'
	write_file $sysfs_dir/process_limit '0\n'
	write_tier carveout 32 32 7 15 30 4
	write_tier shared 640 44 40 324 50 1

	write_file $buffers_file 'address size tier cache attached pid creator process name\n'
	write_file $holders_file 'address size creator_pid pid type location process\n'
	add_buffer 0x15000000 $MIB carveout uncached 300 running detect input
	add_buffer 0x17000000 $((40 * MIB)) shared cacheable 412 exited camera frames
	add_buffer 0x15200000 $((4 * MIB)) carveout cacheable 300 running detect output
	add_buffer 0x15100000 $MIB carveout uncached 300 running detect input
	add_buffer 0x16020000 $((MIB - 100)) carveout uncached 77 running logger ''
	add_holder 0x17000000 $((40 * MIB)) 412 500 mapping encoder

	write_file $tree_dir/compatible 'hobot,x3-pi\0hobot,x3\0'
	write_file $tree_dir/reserved-memory/ion_cma/phandle '\0\0\1\2'
	write_file $tree_dir/reserved-memory/elsewhere@40000000/phandle '\0\0\1\3'
	write_file $tree_dir/bpu-mem/compatible 'hobot,bpu-mem\0'
	write_file $tree_dir/bpu-mem/memory-region '\0\0\1\2'
	write_file boot/overlays/bpu_mem.dtbo ''
	write_file boot/config.txt '#dtoverlay=ion_resize,size=0x2a000000\ndtoverlay=bpu_mem\n'
	write_file sys/class/socinfo/som_name 'b\n'

	write_file proc/sys/kernel/osrelease '4.14.87\n'
	write_file $modules_dir/modules.dep \
		'kernel/not_bpu_mem.ko: extra/bpu_mem.ko\nextra/bpu_mem.ko:\n'
	write_module version=1.2.3 srcversion=0123456789ABCDEF 'kernel_build=#1 SMP Monday'
	write_file proc/sys/kernel/version '#1 SMP Monday\n'
	write_file sys/module/bpu_mem/version '1.2.3\n'
	write_file sys/module/bpu_mem/srcversion '0123456789ABCDEF\n'
	write_file sys/module/bpu_mem/refcnt '5\n'
	write_file dev/bpu_mem ''
	chmod 660 dev/bpu_mem
	write_file etc/group 'video:x:%d:\n' "$(stat -c %g dev/bpu_mem)"
}
