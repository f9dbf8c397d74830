// SPDX-License-Identifier: MIT
/*
 * --check: verifies each prerequisite of an allocation, from config.txt to
 * the permissions of /dev/bpu_mem. The driver logs why it rejects a node, so
 * this file does not repeat that validation.
 */
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../bpu-mem-overlay/boot_config.h"
#include "memstat.h"

#define DEVICE_FILE		"dev/bpu_mem"
#define FIX_LINE		"\n      fix: "
#define NEXT_LINE		"\n           "
#define ENABLE_COMMAND		"sudo bpu-mem-overlay enable"

enum check_result { RESULT_OK, RESULT_SKIP, RESULT_WARN, RESULT_FAIL };

static bool any_step_failed;

__attribute__((format(printf, 3, 4)))
static void report_result(enum check_result result, const char *step, const char *format, ...)
{
	static const char *const labels[] = { "ok", "skip", "warn", "FAIL" };
	va_list args;

	any_step_failed |= result == RESULT_FAIL;
	printf("%-5s %s: ", labels[result], step);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

static int read_board_type(void)
{
	char text[16];

	read_file("sys/class/socinfo", "som_name", text, sizeof(text));
	return (int)strtol(text, NULL, 16);
}

/* Returns false if the step failed. */
static bool check_boot_config(const struct devicetree *tree)
{
	static const char *const causes[] = {
		[OVERLAY_MALFORMED] = "is not exactly dtoverlay=bpu_mem",
		[OVERLAY_FILTERED] = "follows another board's section, so U-Boot skips it",
		[OVERLAY_UNTERMINATED] = "has no newline, so U-Boot skips it",
		[OVERLAY_BEFORE_RESIZE] = "applies ion_resize after bpu_mem",
	};
	const char *step = "config.txt";
	struct overlay_status status;
	size_t size;
	char *text = read_boot_config(&size);

	if (!text) {
		report_result(RESULT_SKIP, step, "cannot read it: %s", strerror(errno));
		return true;
	}
	status = get_overlay_status(text, read_board_type());
	free(text);

	if (status.state == OVERLAY_ENABLED) {
		report_result(RESULT_OK, step, "line %d enables the overlay", status.line_number);
	} else if (status.state == OVERLAY_FRAGILE) {
		report_result(RESULT_WARN, step,
			      "setting the ION size in srpi-config would break the overlay"
			      FIX_LINE ENABLE_COMMAND);
	} else if (status.state == OVERLAY_ABSENT) {
		/* A running node can also be part of the board's own tree. */
		report_result(tree->has_node ? RESULT_WARN : RESULT_FAIL, step,
			      "it has no dtoverlay=bpu_mem line"
			      FIX_LINE ENABLE_COMMAND ", and reboot");
		return tree->has_node;
	} else {
		report_result(RESULT_FAIL, step, "line %d %s" FIX_LINE ENABLE_COMMAND ", and reboot",
			      status.line_number, causes[status.state]);
		return false;
	}
	return true;
}

static void check_devicetree_node(const struct devicetree *tree, bool has_valid_config)
{
	const char *step = "tree node";

	if (tree->enabled)
		report_result(RESULT_OK, step, "hobot,bpu-mem is in the device tree");
	else if (tree->has_node)
		report_result(RESULT_FAIL, step,
			      "the hobot,bpu-mem node is disabled"
			      FIX_LINE "set its status to \"okay\" and reboot");
	else if (!tree->is_x3)
		report_result(RESULT_FAIL, step,
			      "no hobot,bpu-mem node, and this is not an X3"
			      FIX_LINE "add the node to the device tree; see device-tree.md");
	else if (!file_exists(OVERLAY_FILE))
		report_result(RESULT_FAIL, step,
			      "no hobot,bpu-mem node, and no /boot/overlays/bpu_mem.dtbo"
			      FIX_LINE "install bpu-mem-overlay, or run \"sudo make install\"");
	else if (!has_valid_config)
		report_result(RESULT_SKIP, step, "needs the overlay in config.txt");
	else
		report_result(RESULT_FAIL, step,
			      "no hobot,bpu-mem node; the overlay was not applied"
			      FIX_LINE "reboot; if that does not help, sudo rdk-miniboot-update");
}

static void check_region(const struct devicetree *tree)
{
	const char *step = "region";

	if (!tree->enabled)
		report_result(RESULT_SKIP, step, "needs the tree node");
	else if (!tree->region[0])
		report_result(RESULT_FAIL, step,
			      "memory-region names no node under /reserved-memory" FIX_LINE "%s",
			      tree->is_x3 ?
				      "install the current overlay; then"
				      NEXT_LINE ENABLE_COMMAND ", and reboot" :
				      "point it at a reusable shared-dma-pool");
	else if (tree->is_x3 && strcmp(tree->region, "ion_cma") != 0 &&
		 strncmp(tree->region, "ion_cma@", strlen("ion_cma@")) != 0)
		report_result(RESULT_FAIL, step,
			      "%s is outside ion_cma"
			      FIX_LINE "point memory-region at ion_cma, as the overlay does:"
			      NEXT_LINE "an X3 blocks the BPU's writes anywhere else",
			      tree->region);
	else
		report_result(RESULT_OK, step, "%s", tree->region);
}

static void check_module(bool loaded, const char *path)
{
	const char *step = "module";

	if (loaded)
		report_result(RESULT_OK, step, "loaded");
	else if (path)
		report_result(RESULT_FAIL, step,
			      "installed, but not loaded" FIX_LINE "sudo modprobe bpu_mem");
	else
		report_result(RESULT_FAIL, step,
			      "not installed for the running kernel"
			      FIX_LINE "install hobot-kernel-headers, then bpu-mem-dkms,"
			      NEXT_LINE "or run \"make && sudo make install\"");
}

static void check_version(bool loaded, const char *path)
{
	struct module_info installed, running;
	const char *step = "version";

	if (!path || !read_installed_module_info(path, &installed)) {
		report_result(RESULT_SKIP, step, "needs an installed, uncompressed module");
		return;
	}
	read_loaded_module_info(&running);

	if (installed.kernel_build[0] && strcmp(installed.kernel_build, running.kernel_build) != 0)
		report_result(RESULT_WARN, step,
			      "the installed module is for another build of the kernel"
			      NEXT_LINE "module: %s" NEXT_LINE "kernel: %s"
			      FIX_LINE "reboot if the kernel was just updated; otherwise install"
			      NEXT_LINE "the hobot-kernel-headers that match hobot-boot",
			      installed.kernel_build, running.kernel_build);
	if (!loaded)
		return;

	if (!strcmp(installed.version, running.version) &&
	    !strcmp(installed.source_hash, running.source_hash))
		report_result(RESULT_OK, step, "%s is installed and loaded",
			      installed.version[0] ? installed.version : "a module without a version");
	else
		report_result(RESULT_FAIL, step,
			      "loaded %s (%.8s), but installed %s (%.8s)"
			      FIX_LINE "sudo modprobe -r bpu_mem && sudo modprobe bpu_mem, or reboot",
			      running.version[0] ? running.version : "unknown", running.source_hash,
			      installed.version[0] ? installed.version : "unknown",
			      installed.source_hash);
}

static void check_signature(bool loaded, const char *path)
{
	const char *step = "signature";

	if (loaded)
		report_result(RESULT_OK, step, "the kernel accepted the module");
	else if (!path)
		report_result(RESULT_SKIP, step, "needs the module");
	else if (strcmp(basename(path), "bpu_mem.ko") != 0)
		report_result(RESULT_SKIP, step,
			      "the module is compressed; see modinfo -F signer bpu_mem");
	else if (is_signed(path))
		report_result(RESULT_OK, step,
			      "present; only loading shows whether the kernel trusts it");
	else if (!needs_signature())
		report_result(RESULT_OK, step, "none, and this kernel is not known to require one");
	else
		report_result(RESULT_FAIL, step,
			      "missing, and this kernel loads only signed modules"
			      FIX_LINE "sudo hobot-sign-file \"$(modinfo -n bpu_mem)\"");
}

static void check_driver(bool can_probe)
{
	const char *step = "driver";

	if (file_exists(SYSFS_DIR))
		report_result(RESULT_OK, step, "running");
	else if (can_probe)
		report_result(RESULT_FAIL, step,
			      "it rejected the tree node"
			      FIX_LINE "\"sudo dmesg | grep bpu\" gives the cause and the remedy");
	else
		report_result(RESULT_SKIP, step, "needs the tree node and the module");
}

/* Reads etc/group directly, because a static program cannot use getgrgid(). */
static void get_group_name(gid_t gid, char name[NAME_SIZE])
{
	FILE *file = fopen("etc/group", "re");
	struct group *group;

	snprintf(name, NAME_SIZE, "%u", gid);
	if (!file)
		return;
	while ((group = fgetgrent(file)) && group->gr_gid != gid)
		;
	if (group)
		decode_name(name, group->gr_name);
	fclose(file);
}

static void check_permissions(void)
{
	const char *step = "permissions";
	char group[NAME_SIZE];
	struct stat st;
	bool allowed;

	if (!file_exists(SYSFS_DIR)) {
		report_result(RESULT_SKIP, step, "needs the driver");
		return;
	}
	if (stat(DEVICE_FILE, &st)) {
		report_result(RESULT_FAIL, step,
			      "there is no /" DEVICE_FILE
			      FIX_LINE "mount devtmpfs on /dev;"
			      NEXT_LINE "start a container with --device /" DEVICE_FILE);
		return;
	}

	allowed = !access(DEVICE_FILE, R_OK | W_OK);
	get_group_name(st.st_gid, group);
	if (!(st.st_mode & 0020))
		report_result(allowed ? RESULT_WARN : RESULT_FAIL, step,
			      "only the owner of /" DEVICE_FILE " may allocate"
			      FIX_LINE "install bpu-mem-udev, or run \"sudo make install\";"
			      NEXT_LINE "then sudo udevadm trigger --name-match=bpu_mem");
	else if (!allowed)
		report_result(RESULT_FAIL, step,
			      "you are not in the group of /" DEVICE_FILE
			      FIX_LINE "sudo usermod -aG %s \"$USER\", and log in again",
			      group);
	else
		report_result(RESULT_OK, step, "you may allocate, as may the group %s", group);
}

/* Returns whether no step failed. */
bool check_installation(void)
{
	bool loaded = file_exists(MODULE_DIR);
	char path[PATH_MAX];
	const char *module = find_module(path) ? path : NULL;
	struct devicetree tree;

	read_devicetree(&tree);
	check_devicetree_node(&tree, !tree.is_x3 || check_boot_config(&tree));
	check_region(&tree);
	check_module(loaded, module);
	check_version(loaded, module);
	check_signature(loaded, module);
	check_driver(loaded && tree.enabled);
	check_permissions();
	return !any_step_failed;
}
