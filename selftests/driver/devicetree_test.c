// SPDX-License-Identifier: GPL-2.0
/*
 * Each invalid device-tree node produces one kernel log message, which names the
 * cause and the remedy. Requires guest/dts/bad.dtsi.
 */
#include <sys/klog.h>

#include "harness/harness.h"
#include "harness/helpers.h"

#define SYSLOG_READ_ALL 3

FIXTURE(devicetree) {};

FIXTURE_VARIANT(devicetree) {
	const char *device, *cause, *remedy;
};

#define ADD_INVALID_NODE(name, ...) FIXTURE_VARIANT_ADD(devicetree, name) { __VA_ARGS__ }

ADD_INVALID_NODE(no_region, "bad-no-region", "no memory-region", "point it at");
ADD_INVALID_NODE(no_map, "bad-no-map", "is no-map", "reusable");
ADD_INVALID_NODE(not_cma, "bad-not-cma", "is not CMA", "reusable shared-dma-pool");
ADD_INVALID_NODE(misaligned, "bad-misaligned", "rejected the memory-region", "align");
ADD_INVALID_NODE(above_4_gib, "bad-high", "above 4 GiB", "move it down");
ADD_INVALID_NODE(too_large, "bad-too-large", "carve-out of 9 MiB in the 8 MiB region", "lower");
ADD_INVALID_NODE(no_size, "bad-no-size", "hobot,carveout-size", "in bytes");
ADD_INVALID_NODE(unaligned_size, "bad-odd-size", "hobot,carveout-size", "multiple of 1 MiB");
ADD_INVALID_NODE(two_cells, "bad-two-cells", "hobot,carveout-size", "one cell");
ADD_INVALID_NODE(second_node, "bad-second", "only one", "remove this node");
ADD_INVALID_NODE(coherent, "bad-coherent", "dma-coherent", "remove it");
ADD_INVALID_NODE(coherent_bus, "bus:bad-coherent-bus", "dma-coherent", "and above");

FIXTURE_SETUP(devicetree) {}
FIXTURE_TEARDOWN(devicetree) {}

TEST_F(devicetree, probe_fails_with_one_message)
{
	static char kernel_log[1 << 20];
	char text[128], *line;

	ASSERT_GT(klogctl(SYSLOG_READ_ALL, kernel_log, sizeof(kernel_log) - 1), 0);
	snprintf(text, sizeof(text), " %s: ", variant->device);
	ASSERT_EQ(1, count_substring(kernel_log, text));
	line = strstr(kernel_log, text);
	*strchrnul(line, '\n') = '\0';
	EXPECT_NE(NULL, strstr(line, variant->cause));
	EXPECT_NE(NULL, strstr(line, variant->remedy));

	snprintf(text, sizeof(text), DRIVER "%s", variant->device);
	EXPECT_EQ(ENOENT, ERRNO(access(text, F_OK)));
	/* The valid node still serves allocations from its carve-out. */
	EXPECT_FALSE(is_shared(alloc_mapped(PAGE, 0).fd));
}

TEST_HARNESS_MAIN
