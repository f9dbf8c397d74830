#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make guest": runs a command, or a shell, in the guest with the module loaded.
# The files that the command names, and their libraries, are copied into the guest.
#
# usage: run.sh FILE|COMMAND|"" [ARGUMENTS]
# LIBS lists additional library directories, separated by colons.
set -euo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/common.sh"

# The host's files keep their paths below this directory.
host_dir=/host
words=()

# Appends the words of $1, which can have a shell's quotes.
add_words() {
	xargs -r printf '%s\0' <<<"$1" >"$work/words" || die "cannot split into words: $1"
	mapfile -d '' -O ${#words[@]} words <"$work/words"
}

is_elf() {
	[ "$(head -c 4 "$1" | tr -d '\0')" = $'\177ELF' ]
}

# print_dynamic_entries FILE PATTERN
print_dynamic_entries() {
	LC_ALL=C aarch64-linux-gnu-readelf -d "$1" | sed -En "s/.*\(($2)\).*\[(.*)\]$/\2/p"
}

is_for_guest() {
	LC_ALL=C aarch64-linux-gnu-readelf -h "$1" | grep -E 'Machine: +(AArch64|ARM)$' >/dev/null
}

# find_library NAME USER
find_library() {
	local origin search_path dir dirs

	origin=$(dirname "$(realpath "$2")")
	search_path=$(print_dynamic_entries "$2" 'RUNPATH|RPATH')
	search_path=${search_path//\$ORIGIN/"$origin"}
	IFS=: read -ra dirs <<<"${LIBS:-}:${search_path//\$\{ORIGIN\}/"$origin"}:$origin"
	for dir in "${dirs[@]}" "$(dirname "$(aarch64-linux-gnu-gcc -print-file-name="$1")")"; do
		if [ -f "$dir/$1" ] && is_for_guest "$dir/$1"; then
			echo "$dir/$1"
			return
		fi
	done
	die "$2 needs $1 for aarch64; name its directory in LIBS"
}

copy_libraries() {
	local name path

	for name in $(print_dynamic_entries "$1" NEEDED); do
		[ ! -e "$root/lib/$name" ] || continue
		path=$(find_library "$name" "$1")
		cp -L "$path" "$root/lib"
		copy_libraries "$path"
	done
}

# Copies the file that word $1 names, and makes the word name the copy.
copy_file() {
	local file=${words[$1]} path

	path=$host_dir$(realpath -s -- "$file")
	if is_elf "$file"; then
		is_for_guest "$file" || die "$file is not for aarch64; build it with aarch64-linux-gnu-gcc"
		copy_libraries "$file"
	fi
	install -D -- "$file" "$root$path"
	[[ $1 != 0 && $file != /* ]] || words[$1]=$path
}

make_work_dir
root=$work/root
if [ -f "$1" ]; then
	words=("$1")
else
	add_words "$1"
fi
program=${words[0]:-}
[[ $program != */* || -f $program ]] || die "$program: no such file"
[ -n "$program" ] || [ -z "${2:-}" ] || die 'ARGS needs RUN'
add_words "${2:-}"

kdir=$(get_guest_kernel)
"$guest/root.sh" "$kdir" "$root"
mkdir -p "$root$host_dir$PWD"
for i in "${!words[@]}"; do
	[ ! -f "${words[i]}" ] || copy_file "$i"
done
# The guest has one shell, whichever a script names.
if [ -f "$program" ] && ! is_elf "$program"; then
	sed -i 's/\r$//' "$root${words[0]}"
	words=(sh "${words[@]}")
fi

# Busybox's shell understands the quotes of @Q, including $'...'.
directory=$host_dir$PWD
"$guest/boot.sh" -r "$root" -T "${TIMEOUT:-600}" \
	${program:+-c "cd ${directory@Q} && PATH=\$PATH:. exec ${words[*]@Q}"} "$kdir"
