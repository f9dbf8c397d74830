# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # the variables are shared with the other files
# "make install" and "make uninstall" in a fresh clone.

make_in_clone() {
	cross_make -C clone KDIR="$kdir" "$@"
}

test_install() {
	git clone -q "file://$top" clone
	make_in_clone
	make_in_clone install DESTDIR="$root"
	[ -z "$(git -C clone status --porcelain)" ]
}

test_reinstall() {
	run_with_stub_signer make_in_clone install DESTDIR="$work/twice"
	run_with_stub_signer make_in_clone install DESTDIR="$work/twice"
	assert_signed_once "twice/lib/modules/$release/extra/bpu_mem.ko"
}

test_uninstall() {
	local other_files=(boot/overlays/other.dtbo "lib/modules/$release/extra/other.ko"
		opt/bpu/{bin/other,include/linux/other.h,lib/libbpu_mem_other.so,src/bpu_mem/Makefile})

	make_in_clone install DESTDIR="$work/uninstalled" PREFIX=/opt/bpu
	grep -x 'libdir=/opt/bpu/lib' uninstalled/opt/bpu/lib/pkgconfig/bpu_mem.pc
	mkdir -p uninstalled/opt/bpu/src/bpu_mem
	touch "${other_files[@]/#/uninstalled/}"
	make_in_clone uninstall DESTDIR="$work/uninstalled" PREFIX=/opt/bpu
	diff <(printf '%s\n' "${other_files[@]}" | sort) <(find uninstalled ! -type d -printf '%P\n' | sort)
}

test_invalid_arguments() {
	mkdir untouched
	expect_failure 'not a built kernel tree' make_in_clone install DESTDIR="$work/untouched" KDIR="$work/none"
	expect_failure 'DESTDIR must be an absolute path' make_in_clone install DESTDIR=untouched
	expect_failure 'without spaces' make_in_clone uninstall DESTDIR="$work/untouched $work/too"
	rmdir untouched
}

run_source_tests() {
	local root=$work/from-source libdir=/usr/local/lib

	run_test "make install: works in a fresh clone" test_install
	run_installed_tests "make install"
	run_test "make install: run twice, it signs the module once" test_reinstall
	run_test "make install: a kernel update rebuilds the module" "$script_dir/sandbox.sh" \
		"$script_dir/kernel_update.sh" "$kdir" source "$work/clone"
	run_test "make install: invalid arguments change nothing" test_invalid_arguments
	run_test "make uninstall: removes every installed file and no other" test_uninstall
}
