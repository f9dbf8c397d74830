#!/bin/bash
# SPDX-License-Identifier: MIT
# Tests bpu-memstat on the host, with fixture files.
# selftests/tools/memstat_test.c tests it against the driver.
#
# usage: memstat_test.sh PROGRAM
# shellcheck disable=SC2317 # the tests are called by name
set -uo pipefail
# shellcheck source=tools/bpu-memstat/tests/fixture.sh
. "$(dirname "$0")/fixture.sh"
# shellcheck source=selftests/harness/tap.sh
. "$(dirname "$0")/../../../selftests/harness/tap.sh"

program=$(realpath "$1")
work_dir=$(mktemp -d)
trap 'rm -rf "$work_dir"' EXIT
export LC_ALL=C.UTF-8 TERM=xterm NO_COLOR=

# run_memstat EXPECTED-STATUS [ARGUMENT]...
run_memstat() {
	local status=0

	"$program" --root=. "${@:2}" >out 2>&1 || status=$?
	[ $status = "$1" ]
}

output_matches() {
	grep -qE -- "$1" out
}

output_lacks() {
	! output_matches "$1"
}

# assert_json EXPRESSION: the output is UTF-8 JSON for which the Perl EXPRESSION is true.
assert_json() {
	perl -Mutf8 -MJSON::PP -0777 -ne "\$_ = decode_json(\$_); exit !($1)" out
}

assert_plain_80_columns() {
	iconv -f UTF-8 -t UTF-8 out >/dev/null
	output_lacks '[[:cntrl:]]'
	[ "$(wc -L <out)" -le 80 ]
}

# run_on_terminal ROWS COMMAND
run_on_terminal() {
	script -qc "stty rows $1; $2" /dev/null </dev/null >out
}

test_screen() {
	run_memstat 0
	diff -u - out <<-'END'
	RAM in MiB        size buffers   other    free  # buffers  + other  . free
	reserved          42.0     0.0    42.0     0.0  ++++
	carve-out         32.0     7.0     0.0    25.0  #..
	ION carve-out    272.0     0.0   272.0     0.0  +++++++++++++++++++++++
	shared CMA       368.0    40.0    40.0   288.0  ####+++.......................
	other CMA         16.0     0.0     0.0    16.0  ..
	ordinary         292.0     0.0   192.0   100.0  ++++++++++++++++........
	total           1022.0

	Tier           buffers        used   quarantined        peak   largest free
	carve-out            4     7.0 MiB           0 B    30.0 MiB       15.0 MiB
	shared               1    40.0 MiB           0 B    50.0 MiB      324.0 MiB
	Spills to shared memory: 7. Failed allocations: 2.
	Limit per process: none.

	Carve-out, 256.0 KiB per cell:  # full  : partial  . free
	0x15000000  ########################........................................
	0x16000000  :###:...........................................................

	    PID process, buffer                    count       size cache     tier
	    500 encoder                                1   40.0 MiB
	          frames                               1   40.0 MiB cacheable shared
	            allocated by 412 camera (exited)
	    300 detect                                 3    6.0 MiB
	          output                               1    4.0 MiB cacheable carve-out
	          input                                2    2.0 MiB uncached  carve-out
	     77 logger                                 1 1023.9 KiB
	          (no name)                            1 1023.9 KiB uncached  carve-out
	END
}

test_json() {
	run_memstat 0 --json
	[ "$(wc -l <out)" = 1 ]
	assert_json "\$_->{ram}{size} == 1022 << 20 && \$_->{ram}{ordinary}{free} == 100 << 20 &&
	      \$_->{carveout}{largest_free} == 15 << 20 && \$_->{shared}{held} == 44 << 20 &&
	      \$_->{spills} == 7 && @{\$_->{buffers}} == 5"
	output_matches '\{"address":385875968,"size":41943040,"tier":"shared","cacheable":true,'
	output_matches '"attached":1,"pid":412,"exited":true,"process":"camera","name":"frames",'
	output_matches '"holders":\[\{"pid":500,"process":"encoder","has_fd":false,"has_mapping":true'
}

test_quarantined_memory() {
	write_file $sysfs_dir/carveout/quarantined '%d\n' $((3 * MIB))
	write_file $sysfs_dir/shared/quarantined '%d\n' $((4 * MIB))
	run_memstat 0
	output_matches '^carve-out +4 +7.0 MiB +3.0 MiB +30.0 MiB '
	output_matches '^shared +1 +40.0 MiB +4.0 MiB +50.0 MiB '
	output_matches '^carve-out +32.0 +7.0 +3.0 +22.0 '
	output_matches '^shared CMA +368.0 +40.0 +44.0 +284.0 '
	output_matches '^other CMA +16.0 +0.0 +0.0 '
	run_memstat 0 --json
	assert_json "\$_->{carveout}{quarantined} == 3 << 20 && \$_->{shared}{quarantined} == 4 << 20"
}

test_process_limit() {
	write_file $sysfs_dir/process_limit '%d\n' $((64 * MIB))
	run_memstat 0
	output_matches '^Limit per process: 64.0 MiB\.$'
	run_memstat 0 --json
	assert_json "\$_->{process_limit} == 64 << 20"
	write_file $sysfs_dir/process_limit 'invalid\n'
	run_memstat 1
	output_matches 'cannot read .*/process_limit'
}

test_module_without_quarantine_or_limit() {
	rm $sysfs_dir/process_limit $sysfs_dir/*/quarantined
	run_memstat 0
	output_matches '^carve-out +4 +7.0 MiB +0 B '
	output_matches '^Limit per process: none'
}

test_unsafe_names_are_escaped() {
	local names=('a\x0a\x20\x201\x20init' '\x1b[2J\x07\x0d\x7f' '\x22,\x22pid\x22:1'
		'\x5cx0a\x5c' '\xc2\x9b2J' '\xe2\x80\xae\xe2\x80\xa8' '\xc0\x8a\xe0\x81\x81'
		'\xed\xa0\x80\xff\x80' '\xe8\xbe' '%n%s' '\xd7\x90\xd8\xa7' '\xe2\x81\xa7\xe2\x80\x8f'
		'e\xcc\x81\xe2\x80\x8b\xc2\xad' '\xf4\x90\x80\x80' "$(printf '\\x01%.0s' {1..32})")
	local name address=0x18000000

	for name in "${names[@]}"; do
		add_buffer $((address += 4096)) 1 shared uncached 9 running '\x1b]0;x\x07\x0a' "$name"
	done
	run_memstat 0
	assert_plain_80_columns
	[ "$(wc -l <out)" = $((28 + 1 + ${#names[@]})) ]
	output_matches '^ {10}(\\x01){7}\.\.\.  '
	run_memstat 0 --json
	assert_json "@{\$_->{buffers}} == 5 + ${#names[@]}"
	perl -MJSON::PP -ne 'print "$_->{name}\n" for @{decode_json($_)->{buffers}}' out |
		tail -n +6 | diff - <(printf '%s\n' "${names[@]//\\x20/ }")
}

test_wide_characters_are_aligned() {
	add_buffer 0x18000000 1 shared uncached 9 running '\xe6\xa3\x80\xe6\xb5\x8b' \
		'\xe8\xbe\x93\xe5\x85\xa5\x20caf\xc3\xa9'
	run_memstat 0
	output_matches '^      9 检测 {30} {5}1 '
	output_matches '^ {10}输入 café {23} {5}1 '
	run_memstat 0 --json
	assert_json "\$_->{buffers}[5]{name} eq '输入 café'"
}

test_wide_names_are_truncated_between_characters() {
	add_buffer 0x18000000 1 shared uncached 9 running detect \
		'abcdefghijklmnopqrstuvwxyz\xe8\xbe\x93\x01'
	add_buffer 0x18001000 1 shared uncached 9 running detect \
		'\x01\x01\x01\x01\x01\x01\x01\xe8\xbe\x93\x01'
	run_memstat 0
	assert_plain_80_columns
	output_matches '^ {10}[a-z]{26}输\\x01 {5}1 '
	output_matches '^ {10}(\\x01){7}\.\.\. {6}1 '
}

test_names_do_not_depend_on_user_locale() {
	add_buffer 0x18000000 1 shared uncached 9 running detect '\xe8\xbe\x93\xe5\x85\xa5'
	LC_ALL=POSIX run_memstat 0
	output_matches '^ {10}输入 '
}

test_groups_are_split_by_tier_and_reused_pid() {
	add_buffer 0x18000000 $MIB shared uncached 300 running detect input
	add_buffer 0x19000000 $MIB shared uncached 300 exited detect input
	add_holder 0x19000000 $MIB 300 300 fd detect
	run_memstat 0
	output_matches '300 detect +5 +8.0 MiB$'
	[ "$(grep -c 'input  *1  *1.0 MiB uncached  shared' out)" = 2 ]
	[ "$(grep -c 'allocated by 300 detect (exited)$' out)" = 1 ]
	output_matches 'input +2 +2.0 MiB uncached  carve-out'
}

test_buffer_is_listed_under_each_holder() {
	add_holder 0x15200000 $((4 * MIB)) 300 301 fd worker
	add_holder 0x15200000 $((4 * MIB)) 300 301 fd worker
	add_holder 0x15200000 $((4 * MIB)) 300 301 mapping worker
	run_memstat 0
	output_matches '^    300 detect +3 +6.0 MiB$'
	grep -A2 -E '^    301 worker +1 +4.0 MiB$' out | grep -q ' allocated by 300 detect$'
	run_memstat 0 --json
	assert_json "join(' ', map { @\$_{qw(pid has_fd has_mapping)} }
		@{\$_->{buffers}[2]{holders}}) eq '300 1 0 301 1 1'"
}

test_creator_that_holds_nothing_has_no_row() {
	sed -i '/"logger"/d' $holders_file
	add_holder 0x16020000 $((MIB - 100)) 77 78 mapping consumer
	run_memstat 0
	output_lacks '^ +77 '
	output_matches '^     78 consumer +1 '
	output_matches ' allocated by 77 logger$'
}

test_holders_outside_pid_namespace_are_distinct() {
	add_holder 0x15000000 $MIB 300 0 fd first
	add_holder 0x15000000 $MIB 300 0 fd second
	run_memstat 0
	output_matches '^      0 first +1 '
	output_matches '^      0 second +1 '
}

test_buffer_without_holder() {
	sed -i '/"encoder"/d' $holders_file
	# These are other buffers, which reuse the address.
	add_holder 0x17000000 $MIB 412 600 fd other
	add_holder 0x17000000 $((40 * MIB)) 600 600 fd other
	run_memstat 0
	output_matches '^      - \(no process\) +1 +40.0 MiB$'
	output_lacks ' 600 other'
	run_memstat 0 --json
	output_matches '"name":"frames","holders":\[\]'
}

test_buffer_freed_between_reads_is_omitted() {
	grep -v '"logger"' $holders_file >holders
	rm $holders_file
	mkfifo $holders_file
	# The redirection blocks until bpu-memstat has read the buffers and opens the holders.
	timeout 10 sh -c "{ sed -i /logger/d $buffers_file; cat holders; } >$holders_file" &
	run_memstat 0
	output_matches '^    300 detect +3 '
	output_lacks 'logger|no process'
}

test_module_without_holders_file() {
	rm $holders_file
	run_memstat 0
	assert_plain_80_columns
	output_matches '^      - \(unknown\) +5 '
	output_matches ' allocated by 300 detect$'
	output_matches 'does not report holders'
	run_memstat 0 --json
	output_matches '"name":"frames","holders":null'
}

test_unsafe_creator_name_is_escaped_and_truncated() {
	add_buffer 0x18000000 1 shared uncached 4194303 exited "$(printf '\\x1b%.0s' {1..15})" a
	run_memstat 0
	assert_plain_80_columns
	output_matches ' allocated by 4194303 (\\x1b){7}\.\.\. \(exited\)$'
}

test_many_buffers() {
	local i

	for ((i = 0; i < 3000; i++)); do
		add_buffer $((0x18000000 + i * 4096)) 4096 shared uncached 4194303 running many tile
	done
	run_memstat 0
	assert_plain_80_columns
	output_matches '^4194303 many +3000 +11.7 MiB$'
}

test_no_carveout_and_no_buffers() {
	write_tier carveout 0 0 0 0 0 0
	write_file $buffers_file 'address\n'
	run_memstat 0
	output_matches '^carve-out +0.0 '
	output_matches '^There are no buffers'
	output_lacks '^0x'
	run_memstat 0 --json
	output_matches '"buffers":\[\]\}$'
}

test_totals_without_debugfs() {
	rm $buffers_file
	run_memstat 0
	output_matches '^carve-out +32.0 +7.0 '
	output_matches 'mount -t debugfs'
	assert_plain_80_columns
	run_memstat 0 --json
	assert_json "!defined \$_->{buffers} && \$_->{carveout}{used} == 7 << 20"
}

test_inconsistent_counters_do_not_underflow() {
	write_file proc/meminfo '%s: %d kB\n' MemTotal $((980 << 10)) MemFree 0 \
		CmaTotal $((688 << 10)) CmaFree $((688 << 10))
	run_memstat 0
	output_matches '^shared CMA +368.0 +40.0 +0.0 +328.0 '
	output_matches '^ordinary +292.0 +0.0 +292.0 +0.0 '
}

test_unreadable_input_is_an_error() {
	echo '0x1000 4096 1 one fd 3 "process"' >>$holders_file
	run_memstat 1
	output_matches 'cannot parse line 7 of .*/holders'
	echo '0x1000 4096 shared uncached 0 1 running "cut' >>$buffers_file
	run_memstat 1
	output_matches 'cannot parse line 7 of .*/buffers'
	write_file $sysfs_dir/failures 'many\n'
	run_memstat 1
	output_matches 'cannot read /sys/class/misc/bpu_mem/failures'
	rm -r $sysfs_dir
	run_memstat 1
	output_matches 'not running.*--check'
}

test_write_failure_is_an_error() {
	"$program" --root=. >/dev/full 2>out || output_matches 'cannot write: No space'
	[ -s out ]
}

test_usage() {
	local argument

	run_memstat 0 --help
	output_matches '^Usage: '
	assert_plain_80_columns
	run_memstat 0 --version
	output_matches '^bpu-memstat [0-9]'
	for argument in --nonsense stray --watch=0 --watch=nan --watch=1x --watch= -cj -cw; do
		run_memstat 2 "$argument"
		output_matches '^bpu-memstat: '
	done
	run_memstat 1 --root=missing
}

test_colour_only_on_a_terminal() {
	run_on_terminal 24 "'$program' --root=."
	output_matches $'\e\\[32m#'
	run_on_terminal 24 "NO_COLOR=1 '$program' --root=."
	output_matches '^carve-out'
	output_lacks $'\e'
}

test_watch_follows_changes() {
	local line

	timeout 10 "$program" --root=. --json --watch=0.1 | {
		read -r line
		[[ $line == *'"spills":7,'* ]]
		write_file $sysfs_dir/new '8\n'
		mv $sysfs_dir/new $sysfs_dir/spills
		grep -m1 '"spills":8,' >out
	} || true
	assert_json "\$_->{spills} == 8"
}

test_watch_is_plain_in_a_pipe() {
	timeout 10 "$program" --root=. --watch=0.1 | head -n 58 >out || true
	[ "$(grep -c '^RAM' out)" = 2 ]
	assert_plain_80_columns
}

test_watch_fits_the_terminal() {
	run_on_terminal 12 "timeout --foreground 1 '$program' --root=. --watch=60"
	output_matches $'^\e\\[H'
	output_matches '^\(more without --watch\)'
	[ "$(wc -l <out)" = 11 ]
}

# assert_check_fails STEP FIX: --check fails only at STEP, and its fix matches FIX.
assert_check_fails() {
	run_memstat 1 --check
	assert_plain_80_columns
	[ "$(grep -c '^FAIL' out)" = 1 ]
	grep -A1 "^FAIL  $1: " out | grep -qE "^ +fix: .*$2"
}

remove_module_files() {
	rm -r $sysfs_dir sys/module/bpu_mem dev/bpu_mem
}

test_check_passes_valid_installation() {
	run_memstat 0 --check
	[ "$(grep -c '^ok ' out)" = 8 ]
	output_matches 'the group video$'
}

test_check_devicetree_node() {
	rm -r $sysfs_dir
	write_file $tree_dir/bpu-mem/status 'disabled\0'
	assert_check_fails 'tree node' okay
	rm -r $tree_dir/bpu-mem
	assert_check_fails 'tree node' rdk-miniboot-update
	rm boot/overlays/bpu_mem.dtbo
	assert_check_fails 'tree node' bpu-mem-overlay
	rm -r $tree_dir
	assert_check_fails 'tree node' device-tree.md
}

test_check_region() {
	write_file $tree_dir/bpu-mem/memory-region '\0\0\1\3'
	assert_check_fails region ion_cma
	output_matches 'elsewhere@40000000 is outside ion_cma'
	write_file $tree_dir/bpu-mem/memory-region '\0\0\1\4'
	assert_check_fails region 'current overlay'
	write_file $tree_dir/bpu-mem/memory-region '\0\0\1\3'
	write_file $tree_dir/compatible 'linux,dummy-virt\0'
	run_memstat 0 --check
	rm $tree_dir/bpu-mem/memory-region
	assert_check_fails region shared-dma-pool
}

test_check_region_with_legacy_phandle() {
	write_file $tree_dir/reserved-memory/ion_cma/linux,phandle '\0\0\1\2'
	run_memstat 0 --check
	write_file $tree_dir/reserved-memory/ion_cma/linux,phandle '\0\0\0\7'
	assert_check_fails region 'current overlay'
}

# assert_config_result TEXT RESULT PATTERN: TEXT can contain backslash escapes.
assert_config_result() {
	printf %b "$1" >boot/config.txt
	if [ "$2" = FAIL ]; then
		assert_check_fails config.txt 'bpu-mem-overlay enable'
	else
		run_memstat 0 --check
		assert_plain_80_columns
	fi
	output_matches "^$2 +config.txt: $3"
}

test_check_config_syntax() {
	local resize='dtoverlay=ion_resize,size=1\n' line

	assert_config_result "$resize \tdtoverlay= bpu_mem ,a=1\r\n" ok 'line 2'
	assert_config_result "${resize}dtoverlay=bpu_mem" FAIL 'line 2 has no newline'
	for line in 'dtoverlay=bpu_mem # on' 'dtoverlay = bpu_mem' '\xef\xbb\xbfdtoverlay=bpu_mem'; do
		assert_config_result "$line\n" FAIL 'line 1 is not exactly'
	done
	# U-Boot splits a line after 127 bytes.
	assert_config_result "$resize#$(printf %126s '')dtoverlay=bpu_mem\n" ok 'line 2'
	assert_config_result "$resize#$(printf %125s '')dtoverlay=bpu_mem\n" FAIL 'line 2 is not exactly'
}

# The fixture is an rdkmd.
test_check_config_sections() {
	local lines='dtoverlay=ion_resize,size=1\ndtoverlay=bpu_mem\n'

	assert_config_result "[rdkmd]\n$lines" ok 'line 3'
	assert_config_result "[unknown]\n$lines" ok 'line 3'
	assert_config_result "${lines}[rdkv2]\ndtoverlay=ion_resize\n" ok 'line 2'
	assert_config_result "[rdkv2]\n[all]\n$lines" FAIL 'line 4 follows another board'
	assert_config_result "[rdkv1.2]\r\n[rdkmd]\r\n$lines" FAIL 'line 4 follows another board'
}

test_check_config_order() {
	local overlay='dtoverlay=bpu_mem\n' resize=dtoverlay=ion_resize,size=1

	assert_config_result "$overlay$resize\n" FAIL 'line 2 applies ion_resize after'
	assert_config_result "$overlay$resize\n$overlay" ok 'line 3'
	assert_config_result "$overlay" warn '.*srpi-config'
	assert_config_result "$overlay#$resize\n" warn '.*srpi-config'
}

test_check_config_without_overlay() {
	assert_config_result '#dtoverlay=bpu_mem\n' warn 'it has no'
	rm -r $sysfs_dir $tree_dir/bpu-mem
	assert_config_result '' FAIL 'it has no'
}

test_check_version() {
	write_module version=1.2.4 srcversion=0123456789ABCDEF
	assert_check_fails version 'modprobe -r'
	write_module srcversion=FEDCBA9876543210 version=1.2.3
	assert_check_fails version 'modprobe -r'
	output_matches 'loaded 1.2.3 \(01234567\), but installed 1.2.3 \(FEDCBA98\)'
	rm sys/module/bpu_mem/{,src}version
	assert_check_fails version 'modprobe -r'
	truncate -s 100 $modules_dir/extra/bpu_mem.ko
	run_memstat 0 --check
	output_matches '^skip +version'
}

test_check_kernel_build() {
	write_file proc/sys/kernel/version '#2 SMP Tuesday\n'
	run_memstat 0 --check
	assert_plain_80_columns
	output_matches '^warn +version: .* another build of the kernel'
}

test_check_module() {
	remove_module_files
	assert_check_fails module modprobe
	sed -i '$d' $modules_dir/modules.dep
	assert_check_fails module bpu-mem-dkms
}

test_check_signature() {
	write_file sys/module/module/parameters/sig_enforce 'Y\n'
	run_memstat 0 --check
	remove_module_files
	run_memstat 1 --check
	assert_plain_80_columns
	grep -A1 '^FAIL  signature' out | grep -q hobot-sign-file
	echo '~Module signature appended~' >>$modules_dir/extra/bpu_mem.ko
	assert_check_fails module modprobe
	output_matches '^ok +signature: present'
}

test_check_signature_on_4_14() {
	remove_module_files
	write_file $modules_dir/build/include/config/auto.conf 'CONFIG_MODULE_SIG=y\n'
	assert_check_fails module modprobe
	echo CONFIG_MODULE_SIG_FORCE=y >>$modules_dir/build/include/config/auto.conf
	run_memstat 1 --check
	output_matches '^FAIL  signature: missing'
}

test_check_driver() {
	rm -r $sysfs_dir
	assert_check_fails driver dmesg
}

test_check_permissions() {
	chmod 600 dev/bpu_mem
	run_memstat 0 --check
	assert_plain_80_columns
	output_matches '^warn +permissions: only the owner'
	rm dev/bpu_mem
	assert_check_fails permissions devtmpfs
}

run_in_fixture() {
	mkdir "$work_dir/$1"
	cd "$work_dir/$1" || return
	trap '[ $? = 0 ] || cat out' EXIT
	make_fixture
	"$1"
}

for test in $(compgen -A function test_); do
	run_test "${test#test_}" run_in_fixture "$test"
done
print_totals
