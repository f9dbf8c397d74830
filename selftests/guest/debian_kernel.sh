#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Unpacks the arm64 binary kernel of the host's Debian release unless it is cached, and prints
# a directory that serves as KDIR. It has no disk driver and no other driver's dma-bufs, so
# only some tests run on it, but it needs no build.
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/common.sh"

out=$cache/debian-kernel
host_arch=$(dpkg --print-architecture)

# A private package list, so that the host does not need arm64 as a dpkg architecture.
run_apt() {
	"$1" -qq -o APT::Architectures::=arm64 -o APT::Sandbox::User="$(id -un)" \
		-o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null \
		-o Dir::Cache="$work" "${@:2}"
}

# print_dependency PACKAGE PREFIX: prints the first dependency whose name starts with PREFIX.
print_dependency() {
	run_apt apt-cache show --no-all-versions "$1:arm64" | grep ^Depends: | grep -o "$2[^ ,]*" |
		sed -n 1p
}

unpack_kernel() {
	local headers release common kbuild package

	make_work_dir
	cd "$work"
	mkdir -p lists/partial
	# One unreachable source fails the update, although the others may have every package.
	run_apt apt-get update || true
	headers=$(print_dependency linux-headers-arm64 linux-headers-) ||
		die "apt cannot find the package linux-headers-arm64:arm64"
	release=${headers#linux-headers-}
	common=$(print_dependency "$headers" linux-headers-)
	kbuild=$(print_dependency "$headers" linux-kbuild-)

	log_info "Downloading Debian's Linux $release"
	run_apt apt-get download "$headers:arm64" "$common" "$kbuild:$host_arch" \
		"linux-image-$release-unsigned:arm64"
	rm -rf "$out"
	for package in linux-headers-*.deb linux-kbuild-*.deb; do
		dpkg-deb -x "$package" "$out"
	done
	mkdir -p "$out/usr/src/$headers/arch/arm64/boot"
	dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO "./boot/vmlinuz-$release" \
		>"$out/usr/src/$headers/arch/arm64/boot/Image"
	sed -i "s|/usr/src/|$out&|" "$out/usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" "$out/build"
}

lock_cache "$out"
[ -L "$out/build" ] || unpack_kernel >&2
realpath "$out/build"
