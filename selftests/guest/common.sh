# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the host's guest scripts.

# shellcheck disable=SC2034 # used by the scripts that source this file
{
	guest=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
	top=$(realpath "$guest/../..")
	cache=${BPU_MEM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/bpu_mem}
}

log_info() {
	echo "$*" >&2
}

die() {
	log_info "${0##*/}: $*"
	exit 1
}

# Sets $work to a directory that is removed at exit.
make_work_dir() {
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
}

# Takes an exclusive lock on the cache entry $1, until exit.
lock_cache() {
	local fd

	mkdir -p "$cache"
	exec {fd}>"$1.lock"
	flock "$fd"
}

# run_unstable_apt apt-get|apt-cache ARGUMENT...
# Runs apt on Debian's unstable and experimental suites, apart from the host's sources and state.
run_unstable_apt() {
	local state=$cache/apt

	"$1" -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::State::Lists="$state/lists" -o Dir::State::Status=/dev/null \
		-o Dir::Cache="$state" -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# Prints the name and the version of the newest linux-source package on the host's Debian mirror.
find_latest_kernel_package() (
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror package

	lock_cache "$cache/apt"
	# shellcheck disable=SC2016 # apt expands it
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[ -n "$mirror" ] || die "apt knows no Debian mirror; run 'apt-get update'"
	mkdir -p "$cache/apt/lists/partial"
	printf "deb [signed-by=$keyring] %s %s main\n" "$mirror" unstable "$mirror" experimental \
		>"$cache/apt/sources.list"
	run_unstable_apt apt-get update >&2 || exit
	package=$(run_unstable_apt apt-cache pkgnames linux-source- | sort -V | tail -n 1)
	[ -n "$package" ] || die "$mirror has no linux-source package in unstable or experimental"
	echo "$package" "$(run_unstable_apt apt-cache show --no-all-versions "$package" |
		sed -n 's/^Version: //p')"
)

# print_kernel_archive SOURCE PACKAGE VERSION: writes the package's .tar.xz to stdout.
print_kernel_archive() (
	[ "$1" = latest ] || exec cat "/usr/src/$2.tar.xz"
	make_work_dir
	cd "$work" || exit
	run_unstable_apt apt-get download "$2=$3" >&2 || exit
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$2.tar.xz"
)

# Prints the directory of the kernel source that $1 names, which is a source tree, "latest"
# or the version of an installed linux-source package. Call it in a subshell.
get_kernel_source() {
	local package=linux-source-$1 version dir

	if [ -d "$1" ]; then
		realpath "$1"
		return
	elif [ "$1" = latest ]; then
		read -r package version < <(find_latest_kernel_package) || exit
	else
		version=$(dpkg-query -W -f '${Version}' "$package") ||
			die "'$1' is not a source tree, 'latest' or the version of an installed linux-source package"
	fi
	dir=$cache/linux-source-${version//[^0-9a-z.]/-}
	lock_cache "$dir"
	if [ ! -d "$dir" ]; then
		log_info "Unpacking Linux $version"
		rm -rf "$dir.part"
		mkdir "$dir.part"
		print_kernel_archive "$1" "$package" "$version" |
			tar -C "$dir.part" --strip-components=1 -xJ || exit
		mv "$dir.part" "$dir"
	fi
	echo "$dir"
}

# Runs make for the guest, without the variables of the calling make.
cross_make() {
	env -u MAKEFLAGS -u MAKELEVEL -u O -u CC -u AR -u CFLAGS -u KDIR ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- make -j"$(nproc)" --no-print-directory "$@"
}

# Where cross_make puts user-space programs.
# shellcheck disable=SC2034
cross_out=$top/build/aarch64-linux-gnu

# Prints the built kernel to boot: KDIR, or else the cached one for KERNEL.
get_guest_kernel() {
	if [ -n "${KDIR:-}" ]; then
		[ -f "$KDIR/arch/arm64/boot/Image" ] ||
			die "KDIR=$KDIR has no arch/arm64/boot/Image; build its Image and modules first"
		realpath "$KDIR"
	else
		"$guest/kernel.sh" "${KERNEL:-6.12}"
	fi
}

# Prints the directory for what is built against the kernel $1.
get_kernel_output_dir() {
	echo "$top/build/guest/$(<"$1/include/config/kernel.release")-$(cksum <<<"$1" | cut -d' ' -f1)"
}
