# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# The overlay and the binding.

# test_overlay DTBO
test_overlay() {
	local shape=$top/selftests/guest/dts/x3-shape.dts

	dtc -o shape.dtb "$shape"
	assert_overlay_applies "$1"
	# bpu-mem-overlay can apply it twice.
	assert_overlay_applies "$1" "$1"
	# On the development boards, ion_cma has a label, and the vendor's dtc gives it both phandles.
	sed 's/ion_cma {/ion_cma: &/' "$shape" | dtc -@ -H both -o shape.dtb
	assert_overlay_applies "$1"
}

# Prints the tree $1 without the phandles of ion_cma.
print_without_phandles() {
	dtc -q -s -O dts "$1" | sed '/ion_cma {/,/}/{/phandle/d}'
}

# assert_overlay_applies DTBO...: applies them to shape.dtb.
assert_overlay_applies() {
	local phandle

	fdtoverlay -i shape.dtb -o board.dtb "$@"
	phandle=$(fdtget board.dtb /reserved-memory/ion_cma phandle)
	[ "$(fdtget board.dtb /reserved-memory/ion_cma linux,phandle)" = "$phandle" ]
	[ "$(fdtget board.dtb /bpu-mem memory-region)" = "$phandle" ]
	[ "$(fdtget board.dtb /coprocessor memory-region)" != "$phandle" ]
	[ "$(fdtget board.dtb /bpu-mem hobot,carveout-size)" = $((32 << 20)) ]
	# U-Boot leaves the tree this much room to grow.
	[ "$(stat -c %s "$1")" -lt 4096 ]

	# Nothing else has changed.
	cp board.dtb rest.dtb
	fdtput -r rest.dtb /bpu-mem
	diff <(print_without_phandles shape.dtb) <(print_without_phandles rest.dtb)
}

# dt-schema's tools print errors on stderr, but exit with status 0.
expect_no_output() {
	local output

	output=$("$@" 2>&1) && [ -z "$output" ] && return
	echo "$output"
	return 1
}

test_binding_schema() {
	expect_no_output dt-doc-validate -u "$top/dts" "$top/dts/hobot,bpu-mem.yaml"
}

# validate_tree DTB
validate_tree() {
	expect_no_output dt-validate -s "$top/dts" -l bpu-mem "$1"
}

test_valid_trees() {
	dtc -o overlay.dtbo "$top/dts/x3-overlay.dts"
	dtc -o accepted.dtb "$top/selftests/guest/dts/x3-shape.dts"
	fdtoverlay -i accepted.dtb -o accepted.dtb overlay.dtbo
	validate_tree accepted.dtb

	echo '/dts-v1/; / { #address-cells = <2>; #size-cells = <2>; };' |
		cat - "$top/dts/qemu-virt.dtsi" | dtc -o qemu.dtb
	validate_tree qemu.dtb

	dt-extract-example "$top/dts/hobot,bpu-mem.yaml" | dtc -q -o example.dtb
	validate_tree example.dtb
}

# expect_rejection PATTERN ARGUMENT...: fdtput with the ARGUMENTs makes a valid tree invalid.
expect_rejection() {
	cp accepted.dtb invalid.dtb
	fdtput invalid.dtb "${@:2}"
	expect_failure "$1" validate_tree invalid.dtb
}

test_invalid_nodes() {
	expect_rejection "'memory-region' is a required" -d /bpu-mem memory-region
	expect_rejection "'hobot,carveout-size' is a required" -d /bpu-mem hobot,carveout-size
	expect_rejection 'too long' /bpu-mem hobot,carveout-size 0 $((32 << 20))
	expect_rejection dma-coherent /bpu-mem dma-coherent
}

run_devicetree_tests() {
	run_test "binding: passes dt-doc-validate" test_binding_schema
	run_test "binding: accepts the overlay, the guest's tree and its example" \
		test_valid_trees
	run_test "binding: rejects invalid nodes" test_invalid_nodes
}
