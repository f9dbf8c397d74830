#!/bin/bash
# SPDX-License-Identifier: MIT
# Tests bpu-mem-overlay on the host. bpu-memstat's tests cover how U-Boot reads the file.
#
# usage: overlay_test.sh PROGRAM
# shellcheck disable=SC2317 # the tests are called by name
set -uo pipefail
# shellcheck source=selftests/harness/tap.sh
. "$(dirname "$0")/../../../selftests/harness/tap.sh"

program=$(realpath "$1")
work_dir=$(mktemp -d)
trap 'rm -rf "$work_dir"' EXIT

config=boot/config.txt
backup=$config.bpu_mem.bak
overlay=dtoverlay=bpu_mem
resize=dtoverlay=ion_resize,size=0x40000000
comment='# For srpi-config, whose ION size must precede the bpu_mem overlay:'
template='#dtoverlay=ion_resize,size=0x2a000000'
block="$comment\n$template\n$overlay\n"

run_overlay() {
	"$program" --root=. "$@"
}

# The text arguments of these functions can contain backslash escapes.
write_config() {
	printf %b "$1" >$config
}

assert_contents() {
	diff -a <(printf %b "$2") "$1"
}

# assert_enabled_as BEFORE AFTER: also checks the backup, and that repeating changes nothing.
assert_enabled_as() {
	write_config "$1"
	run_overlay enable
	run_overlay enable | grep 'already enabled'
	assert_contents $config "$2"
	assert_contents $backup "$1"
}

# assert_reversible BEFORE AFTER
assert_reversible() {
	assert_enabled_as "$@"
	run_overlay disable
	run_overlay disable | grep 'already disabled'
	assert_contents $config "$1"
	assert_contents $backup "$2"
}

# assert_rejected TEXT PATTERN
assert_rejected() {
	write_config "$1"
	expect_failure "$2" run_overlay enable
	assert_contents $config "$1"
	[ "$(echo boot/*)" = "$config boot/overlays" ]
}

test_creates_missing_file() {
	run_overlay disable
	[ ! -e $config ]
	run_overlay enable
	assert_contents $config "$block"
	[ "$(stat -c %a $config)" = 644 ]
}

test_preserves_other_lines() {
	local text="\xef\xbb\xbf# \xe9\x85\x8d\xe7\xbd\xae \xe9 %s\n\n#$overlay\n${overlay}2\n\tarm_boost=1 \n"

	assert_reversible '' "$block"
	assert_reversible "$text" "$text$block"
}

test_uses_crlf_of_file() {
	assert_reversible 'a=1\r\n[rdkv2]\r\n' "a=1\r\n${block//\\n/\\r\\n}[rdkv2]\r\n"
}

test_adds_final_newline() {
	assert_enabled_as "$resize" "$resize\n$overlay\n"
	assert_enabled_as "$resize\n$overlay" "$resize\n$overlay\n"
	assert_enabled_as "$template\n$overlay\n$resize" "$template\n$resize\n$overlay\n"
}

test_precedes_board_sections() {
	local sections=' [rdkv1.2] \nb=1\n[rdkmd]\nc=1\n[all]\n'

	assert_reversible "[all]\na=1\n$sections" "[all]\na=1\n$block$sections"
	assert_enabled_as "$sections$overlay\n" "$block$sections"
}

test_follows_ion_resize() {
	assert_reversible "$resize\na=1\n" "$resize\na=1\n$overlay\n"
	assert_enabled_as "$overlay\n$resize\n" "$resize\n$overlay\n"
	assert_enabled_as "$overlay\n#$resize\n" "#$resize\n$overlay\n"
}

test_follows_ion_resize_in_board_section() {
	assert_reversible "[rdkv2]\n$resize\na=1\n" "$overlay\n[rdkv2]\n$resize\n$overlay\na=1\n"
	assert_reversible "[rdkmd]\n#$resize\n" "$overlay\n[rdkmd]\n#$resize\n$overlay\n"
}

test_upgrades_line_added_by_hand() {
	assert_enabled_as "\n[all]\n$overlay\n" "\n[all]\n$block"
}

test_keeps_size_set_in_template() {
	write_config "$comment\n$resize\n$overlay\ndtoverlay=audio\n"
	run_overlay enable | grep 'already enabled'
	run_overlay disable
	assert_contents $config "$resize\ndtoverlay=audio\n"
}

test_preserves_mode_and_symbolic_link() {
	install -m 640 /dev/null boot/target
	ln -s target $config
	run_overlay enable
	assert_contents boot/target "$block"
	[ -L $config ]
	[ "$(stat -c %a boot/target)" = 640 ]
}

test_rejects_file_that_uboot_misreads() {
	assert_rejected '\xff\xfea\0=\0001\0\n\0' UTF-16
	assert_rejected 'a=1\rb=1\r' 'CR alone'
	assert_rejected "#$(printf %126s '')[rdkv2]\n" 'long line'
}

test_requires_installed_overlay() {
	rm boot/overlays/bpu_mem.dtbo
	assert_rejected 'a=1\n' 'no /boot/overlays/bpu_mem.dtbo'
}

test_failed_write_preserves_file() {
	local text

	# The backup fits in the limit of 1 KiB, and the new contents do not.
	text=$(printf 'a=1\\n%.0s' {1..250})
	write_config "$text"
	(
		trap '' XFSZ
		ulimit -f 1
		expect_failure 'cannot write /boot/config.txt: File too large' run_overlay enable
	)
	assert_contents $config "$text"
	[ "$(echo boot/*)" = "$config $backup boot/overlays" ]
}

test_unreadable_file_is_an_error() {
	mkdir $config
	expect_failure 'cannot read /boot/config.txt: Is a directory' run_overlay enable
}

test_usage() {
	run_overlay --help | grep '^Usage: '
	run_overlay --version | grep '^bpu-mem-overlay [0-9]'
	expect_failure 'expected one argument' run_overlay
	expect_failure 'expected one argument' run_overlay on
	expect_failure 'expected one argument' run_overlay enable disable
	expect_failure 'directory of --root' run_overlay --root=missing enable
}

run_in_fixture() {
	install -D /dev/null "$work_dir/$1/boot/overlays/bpu_mem.dtbo"
	cd "$work_dir/$1" || return
	"$1"
}

for test in $(compgen -A function test_); do
	run_test "${test#test_}" run_in_fixture "$test"
done
print_totals
