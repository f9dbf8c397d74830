#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Installs bpu_mem, then updates a package that is laid out like the X3's kernel headers.
# The module must be rebuilt exactly when the headers change. Run it through sandbox.sh.
#
# usage: kernel_update.sh KDIR package DKMS-PACKAGE
#        kernel_update.sh KDIR source SOURCE-TREE
set -eEuo pipefail
trap 'echo "failed: $BASH_COMMAND"' ERR

kdir=$1
release=$(<"$kdir/include/config/kernel.release")
headers=/usr/src/linux-headers-4.14.87

# As on the board, the plain make builds for arm64.
create_make_wrapper() {
	mkdir bin
	printf '#!/bin/sh\nARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- exec %s -j%d "$@"\n' \
		"$(command -v make)" "$(nproc)" >bin/make
	chmod 755 bin/make
	PATH=$PWD/bin:$PATH
}

run_apt() {
	apt-get -qy -o DPkg::Path="$PATH" -o APT::Sandbox::User=root -o Dir::Etc::SourceList=/dev/null \
		-o Dir::Etc::SourceParts=/dev/null "$@"
}

# install_headers VERSION [MAKEFILE-LINE]
# Modules are built in KDIR, once the postinst has run; the vendor's builds the tree's tools.
install_headers() {
	local root=headers-$1

	mkdir -p "$root"{/DEBIAN,$headers/include/{config,generated},"/lib/modules/$release"}
	ln -s $headers "$root/lib/modules/$release/build"
	cp "$kdir/.config" "$kdir/Module.symvers" "$root$headers"
	cp "$kdir"/include/config/{kernel.release,auto.conf} "$root$headers/include/config"
	echo "#define UTS_VERSION \"#$1\"" >"$root$headers/include/generated/compile.h"
	# shellcheck disable=SC2016 # make expands it
	printf '%s\nmodules clean:\n\ttest -e configured-%s\n\t$(MAKE) -C %s $@\n' "${2:-}" "$1" \
		"$kdir" >"$root$headers/Makefile"
	printf '#!/bin/sh\ntouch %s\n' "$headers/configured-$1" >"$root/DEBIAN/postinst"
	chmod 755 "$root/DEBIAN/postinst"
	printf '%s\n' 'Package: hobot-kernel-headers' "Version: $1" 'Architecture: all' \
		'Maintainer: none' 'Description: stand-in' >"$root/DEBIAN/control"
	dpkg-deb -Znone -b "$root" "$root.deb"
	run_apt install "./$root.deb"
}

find_module() {
	find "/lib/modules/$release" -name bpu_mem.ko
}

mark_module() {
	echo '~previous build~' >>"$(find_module)"
}

# Prints "previous" or "rebuilt", or nothing if there is no module.
get_module_state() {
	local module

	module=$(find_module)
	[ -n "$module" ] || return 0
	grep -q '~previous build~' "$module" && echo previous || echo rebuilt
}

create_make_wrapper
install_headers 1
if [ "$2" = package ]; then
	dpkg -i "$3"
else
	cp -a "$3" source
	make -C source install KDIR="/lib/modules/$release/build"
	rm -r source
fi
mark_module

run_apt install --reinstall ./headers-1.deb
[ "$2" = package ] || [ "$(get_module_state)" = previous ]
mark_module

# shellcheck disable=SC2016 # make expands it
install_headers 2 '$(error incompatible headers)' 2>&1 | tee update.log
grep 'bpu_mem did not build' update.log
[ -z "$(get_module_state)" ]

install_headers 3
[ "$(get_module_state)" = rebuilt ]
grep bpu_mem.ko "/lib/modules/$release/modules.dep"
mark_module

run_apt remove hobot-kernel-headers
[ "$(get_module_state)" = previous ]
