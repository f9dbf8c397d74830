#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Builds a guest kernel unless it is cached, and prints its build directory.
#
# usage: kernel.sh SOURCE [debug]
# SOURCE is the version of a Debian linux-source package, "latest" or a source tree.
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/common.sh"

source=$1
flavour=${2:-base}
configs=("$guest/../config" "$guest/base.config")
[ "$source" != latest ] || configs+=("$guest/latest.config")
[ "$flavour" = base ] || configs+=("$guest/$flavour.config")

print_progress() {
	local line file_count=0

	while read -r line; do
		[[ $line == CC* ]] || continue
		((++file_count % 100)) || log_info "  $file_count files compiled, ${SECONDS}s"
	done
}

src=$(get_kernel_source "$source")
if [ -d "$source" ]; then
	version=$(cross_make -s -C "$src" kernelversion)
	origin=$src
else
	version=${src##*/linux-source-}
	origin=debian
fi

# The last value of an option applies.
options=$(awk -F= '/^CONFIG_/ { lines[$1] = $0 } END { for (name in lines) print lines[name] }' \
	"${configs[@]}" | grep -v '=n$' | LC_ALL=C sort)
key=$(sha256sum <<<"$origin $options")
out=$cache/linux-$version-$flavour-${key:0:8}

lock_cache "$out"
if [ ! -e "$out/complete" ]; then
	log_info "Building the $flavour guest kernel $version in $out"
	log_info "This happens once: about 1,000 files, some minutes on two cores."
	mkdir -p "$out"
	echo "$options" >"$out/requested.config"
	cross_make -C "$src" O="$out" -s KCONFIG_ALLCONFIG="$out/requested.config" allnoconfig >&2
	if missing_options=$(grep -vxFf "$out/.config" "$out/requested.config"); then
		log_info "Linux $version lacks these options, so some tests may fail:" \
			"${missing_options//$'\n'/ }"
	fi
	cross_make -C "$src" O="$out" Image modules 2>&1 | tee "$out/build.log" | print_progress || {
		tail -n 30 "$out/build.log" >&2
		die "the kernel did not build; see $out/build.log"
	}
	touch "$out/complete"
fi
echo "$out"
