#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs COMMAND as root in a mount namespace, where changes to the system's directories
# are discarded at exit.
#
# usage: sandbox.sh COMMAND...
set -euo pipefail

if [ "$1" != --in-namespace ]; then
	unshare=(unshare --mount --net)
	[ "$(id -u)" = 0 ] || unshare=(sudo env PATH="$PATH" "${unshare[@]}")
	layers=$(mktemp -d)
	trap 'rmdir "$layers"' EXIT
	"${unshare[@]}" "$0" --in-namespace "$layers" "$@"
	exit
fi

layers=$2
mount -t tmpfs layers "$layers"
for dir in /etc /usr /var; do
	mkdir -p "$layers$dir"/{upper,work}
	mount -t overlay overlay -o "lowerdir=$dir,upperdir=$layers$dir/upper,workdir=$layers$dir/work" $dir
done
mkdir -p /lib/modules
for dir in /boot /run /lib/modules /var/lib/dkms; do
	mount -t tmpfs empty $dir
done
mkdir "$layers/cwd"
cd "$layers/cwd"
"${@:3}"
