// SPDX-License-Identifier: MIT
/*
 * Finds the hobot,bpu-mem node and its region in the running kernel's device tree.
 */
#include <ftw.h>
#include <glob.h>
#include <string.h>

#include "memstat.h"

#define PHANDLE_SIZE 4

/* The output of visit_node(). nftw() has no context parameter. */
static struct devicetree *current_tree;

static bool is_compatible(const char *node, const char *expected)
{
	char list[256];
	long len = read_file(node, "compatible", list, sizeof(list));

	for (const char *entry = list; entry < list + len; entry += strlen(entry) + 1)
		if (!strcmp(entry, expected))
			return true;
	return false;
}

static bool is_enabled(const char *node)
{
	char status[16];

	return read_file(node, "status", status, sizeof(status)) < 0 || !strcmp(status, "okay") ||
	       !strcmp(status, "ok");
}

/* The kernel reads both properties, so each that exists must equal @expected. */
static bool has_phandle(const char *node, const char expected[PHANDLE_SIZE])
{
	static const char *const properties[] = { "phandle", "linux,phandle" };
	char phandle[PHANDLE_SIZE + 1];
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(properties); i++) {
		if (read_file(node, properties[i], phandle, sizeof(phandle)) != PHANDLE_SIZE)
			continue;
		if (memcmp(phandle, expected, PHANDLE_SIZE) != 0)
			return false;
		found = true;
	}
	return found;
}

static void find_region(const char *node, char name[NAME_SIZE])
{
	char expected[PHANDLE_SIZE + 1];
	glob_t regions;

	if (read_file(node, "memory-region", expected, sizeof(expected)) != PHANDLE_SIZE ||
	    glob(DEVICETREE_DIR "/reserved-memory/*", 0, NULL, &regions))
		return;

	for (char **region = regions.gl_pathv; *region; region++)
		if (has_phandle(*region, expected))
			decode_name(name, basename(*region));
	globfree(&regions);
}

/* Stops at the first node that the driver would bind to. */
static int visit_node(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	(void)st;
	(void)ftw;
	if (type != FTW_D || !is_compatible(path, "hobot,bpu-mem"))
		return 0;

	current_tree->has_node = true;
	current_tree->enabled = is_enabled(path);
	if (current_tree->enabled)
		find_region(path, current_tree->region);
	return current_tree->enabled;
}

void read_devicetree(struct devicetree *tree)
{
	*tree = (struct devicetree){
		.is_x3 = is_compatible(DEVICETREE_DIR, "hobot,x3") ||
			 is_compatible(DEVICETREE_DIR, "hobot,x3-soc"),
	};
	current_tree = tree;
	nftw(DEVICETREE_DIR, visit_node, 16, FTW_PHYS);
	current_tree = NULL;
}
