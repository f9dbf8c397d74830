# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# Tests of an install below the directory $root, by either method.
# Its libraries are in $libdir.

# The guest's root without the files that an install provides. The packages need libdl.
create_base_root() {
	[ ! -d base ] || return 0
	"$guest/root.sh" "$kdir" "$work/base.part"
	rm base.part/{bin/bpu-mem*,lib/libbpu_mem*,lib/modules/*.ko}
	mv base.part base
}

# run_in_guest COMMAND: loads the modules as at boot, and runs COMMAND.
run_in_guest() {
	create_base_root
	depmod -b "$root" "$release"
	mkdir -p "$root.programs"
	"$guest/boot.sh" -n -T 90 -r base -r "$root" -r "$root.programs" -c "
		set -ex
		export PATH=/bin:/usr/bin:/usr/local/bin LD_LIBRARY_PATH=$libdir
		modprobe \$(grep -v '^#' /usr/lib/modules-load.d/bpu_mem.conf)
		$1" "$kdir"
}

# build_program COMPILER SOURCE PROGRAM PKG-CONFIG-ARGUMENTS [FLAG]...
build_program() {
	local flags

	# shellcheck disable=SC2086
	flags=$(PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root$libdir/pkgconfig \
		PKG_CONFIG_PATH='' pkg-config --cflags --libs $4)
	mkdir -p "$root.programs"
	cp "$script_dir/$2" .
	# shellcheck disable=SC2086
	"aarch64-linux-gnu-$1" -Wall -Wextra -Werror -o "$root.programs/$3" "${2##*/}" $flags "${@:5}"
}

test_module_loads() {
	run_in_guest "test -c /dev/bpu_mem; bpu-memstat; bpu-memstat --check >/check.txt
		grep '^ok  *version: $(<"$top/VERSION") is installed and loaded' /check.txt
		bpu-mem-overlay enable; grep -x dtoverlay=bpu_mem /boot/config.txt"
}

test_c_program() {
	build_program gcc program.c shared bpu_mem
	build_program gcc program.c static '--static bpu_mem' -static
	aarch64-linux-gnu-objdump -p "$root.programs/shared" | grep 'NEEDED *libbpu_mem.so.0'
	run_in_guest '/shared; /static'
}

# The guest has no C++ runtime.
test_cxx_program() {
	build_program g++ program.cc cxx 'bpu_mem bpu_mem_dnn' -static-libstdc++ -static-libgcc \
		-Wl,--as-needed
	run_in_guest /cxx
}

test_other_files() {
	cmp "$root/lib/udev/rules.d/60-bpu-mem.rules" "$top/udev/60-bpu-mem.rules"
	compgen -G "$root${libdir%/lib*}/share/man/man1/bpu-memstat.1*"
	compgen -G "$root${libdir%/lib*}/share/man/man1/bpu-mem-run.1*"
	compgen -G "$root${libdir%/lib*}/share/man/man8/bpu-mem-overlay.8*"
	test -f "$root$libdir/cmake/bpu_mem/bpu_mem-config.cmake"
}

test_example() {
	build_program gcc ../../Documentation/example.c example bpu_mem
	run_in_guest /example
}

# Without LD_LIBRARY_PATH, as for a PREFIX that the dynamic linker does not search.
test_bpu_mem_run() {
	mkdir -p "$root.programs"
	cp -r "$cross_out/selftests/vendor" "$root.programs"
	create_base_root
	cp "$(get_kernel_output_dir "$kdir")/model/bpu_model.ko" "$root.programs"
	run_in_guest 'LD_LIBRARY_PATH= bpu-mem-run /vendor/client_unmodified |
		grep "input=bpu_mem weights=bpu_mem"
		insmod /bpu_model.ko
		bpu-mem-run --check /vendor/check_bugs dnn whole omit_clean >/tmp/log 2>&1 && exit 1
		grep "^bpu_mem: missing-clean" /tmp/log
		grep " omit_clean .*bugs.c:" /tmp/log'
}

# run_installed_tests TITLE
run_installed_tests() {
	run_test "$1: the module loads in the guest, and the tools run" test_module_loads
	run_test "$1: a C program builds through pkg-config and runs" test_c_program
	run_test "$1: a C++ program builds through pkg-config and runs" test_cxx_program
	run_test "$1: the example builds through pkg-config and runs" test_example
	run_test "$1: bpu-mem-run runs an unmodified program" test_bpu_mem_run
	run_test "$1: the overlay applies to trees of the boards' shapes" \
		test_overlay "$root/boot/overlays/bpu_mem.dtbo"
	run_test "$1: the udev rule, the man pages and the CMake package are installed" \
		test_other_files
}

# run_with_signer SCRIPT COMMAND...: runs COMMAND as on a board whose hobot-sign-file is SCRIPT.
run_with_signer() {
	mkdir -p signer
	printf '#!/bin/sh\n%s\n' "$1" >signer/hobot-sign-file
	chmod 755 signer/hobot-sign-file
	PATH=$work/signer:$PATH "${@:2}"
}

# shellcheck disable=SC2016
run_with_stub_signer() {
	run_with_signer 'echo "~stand-in signature~" >>"$1"' "$@"
}

# assert_signed_once MODULE
assert_signed_once() {
	[ "$(grep -ac '~stand-in signature~' "$1")" = 1 ]
	[ "$(tail -c 21 "$1")" = '~stand-in signature~' ]
}
