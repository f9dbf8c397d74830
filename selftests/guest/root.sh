#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fills DIR with the guest's root for a kernel: a shell, the two modules,
# bpu-memstat, bpu-mem-run and the shared libraries.
#
# usage: root.sh KDIR DIR
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/common.sh"

kdir=$1
out=$(get_kernel_output_dir "$kdir")
root=$2

# A private package list, so that the host does not need arm64 as a dpkg architecture.
fetch_busybox() (
	lock_cache "$cache/busybox"
	[ ! -x "$cache/busybox" ] || exit 0
	log_info "Downloading busybox for arm64"
	make_work_dir
	cd "$work"
	mkdir -p lists/partial
	apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64
		-o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$work/lists"
		-o Dir::State::Status=/dev/null -o Dir::Cache="$work")
	"${apt[@]}" update >log 2>&1 || true
	"${apt[@]}" download busybox-static:arm64 >>log 2>&1 || {
		cat log >&2
		die "cannot download busybox-static:arm64; put its busybox at $cache/busybox"
	}
	dpkg-deb -x busybox-static_*.deb .
	mv "$(find . -type f -name busybox -executable)" "$cache/busybox"
)

build_module() {
	cross_make -C "$top" -f scripts/module.mk KDIR="$kdir" \
		KBUILD_FLAGS="-s KCFLAGS=-Werror $coverage" "$@"
}

coverage=
! grep -q '^CONFIG_GCOV_KERNEL=y' "$kdir/.config" || coverage=GCOV_PROFILE=y

fetch_busybox
mkdir -p "$out"
lock_cache "$out"
{
	build_module OUT="$out/driver"
	coverage='' build_module OUT="$out/model" SOURCES='selftests/model/*'
	cross_make -s -C "$top" lib tools
} >&2

mkdir -p "$root"/{bin,lib/modules}
cp "$guest/init" "$root"
cp "$cache/busybox" "$cross_out/bpu-memstat" "$cross_out/bin/bpu-mem-run" "$root/bin"
cp "$out/driver/bpu_mem.ko" "$out/model/bpu_model.ko" "$root/lib/modules"
cp "$cross_out"/lib/*.so.* "$root/lib"
# Programs for the board's glibc need libdl and libpthread, and unwinding needs libgcc_s.
for lib in ld-linux-aarch64.so.1 libc.so.6 libdl.so.2 libpthread.so.0 libgcc_s.so.1; do
	cp -L "$(aarch64-linux-gnu-gcc -print-file-name="$lib")" "$root/lib"
done
