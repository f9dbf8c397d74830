# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# "make deb", and DKMS on what it packaged.

test_package_build() {
	local package

	make -C "$top" -o deb-tools deb DEBDIR="$work/debs"
	for package in bpu-mem-{dkms,overlay,udev}_"$version"_all \
		{bpu-mem-tools,libbpu-mem0,libbpu-mem-dev}_"$version"_arm64; do
		dpkg-deb -x "debs/$package.deb" "$root"
	done
}

# The board has glibc 2.31.
test_glibc_version() {
	aarch64-linux-gnu-objdump -p "$root"/usr/bin/* "$root$libdir"/*.so.0 >headers
	[ "$(grep -c 'file format elf64-littleaarch64' headers)" = 7 ]
	[ "$({ echo GLIBC_2.31; grep -o 'GLIBC_.*' headers; } | sort -V | tail -n 1)" = GLIBC_2.31 ]
	[ "$(dpkg-deb -f debs/libbpu-mem0_*.deb Depends)" = 'libc6 (>= 2.31), libgcc-s1' ]
}

# build_with_dkms TREE: builds in TREE, and links TREE.ko to the result.
build_with_dkms() {
	# DKMS must be able to strip the module, as on the board, where that would remove the signature.
	mkdir -p "$1" native
	ln -sf "$(command -v aarch64-linux-gnu-strip)" native/strip
	PATH=$work/native:$PATH ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- \
		dkms build "bpu-mem/$version" -k "$release" -a aarch64 --kernelsourcedir "$kdir" \
		--sourcetree "$root/usr/src" --dkmstree "$work/$1" ||
		{ cat "$1"/*/*/build/make.log && false; }
	ln -s "$1/bpu-mem/$version/$release/aarch64/module/bpu_mem.ko" "$1.ko"
}

test_dkms_build() {
	build_with_dkms dkms
	install -D dkms.ko "$root/lib/modules/$release/updates/dkms/bpu_mem.ko"
}

test_dkms_signing() {
	run_with_stub_signer build_with_dkms dkms-signed
	assert_signed_once dkms-signed.ko
}

test_signing_failure() {
	local sign=("$root/usr/src/bpu-mem-$version/sign-module" strict bpu_mem.ko)

	mkdir -p strict/include/config
	echo CONFIG_MODULES=y >strict/include/config/auto.conf
	run_with_signer 'exit 3' "${sign[@]}"
	echo CONFIG_MODULE_SIG_FORCE=y >>strict/include/config/auto.conf
	expect_failure 'only signed modules' run_with_signer 'exit 3' "${sign[@]}"
}

run_package_tests() {
	local root=$work/from-packages libdir=/usr/lib/aarch64-linux-gnu version

	version=$(<"$top/VERSION")
	run_test "packages: make deb builds all six" test_package_build
	run_test "packages: they need no newer glibc than the board's" test_glibc_version
	run_test "packages: DKMS builds the module from the packaged source" test_dkms_build
	run_test "packages: DKMS signs it where there is a hobot-sign-file" test_dkms_signing
	run_test "packages: failed signing is an error only if the kernel needs a signature" \
		test_signing_failure
	run_test "packages: a kernel update rebuilds the module" "$script_dir/sandbox.sh" \
		"$script_dir/kernel_update.sh" "$kdir" package "$work/debs/bpu-mem-dkms_${version}_all.deb"
	run_installed_tests packages
}
