// SPDX-License-Identifier: MIT
/*
 * bpu-mem-overlay: enables and disables the device-tree overlay in /boot/config.txt.
 */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boot_config.h"
#include "edit.h"
#include "replace.h"

#define EXIT_USAGE	2
#define BACKUP_FILE	BOOT_CONFIG_FILE ".bpu_mem.bak"

static const char usage_text[] =
	"Usage: bpu-mem-overlay [--root=DIR] enable|disable\n"
	"Adds bpu_mem's device-tree overlay to /" BOOT_CONFIG_FILE ", or removes it.\n"
	"The previous contents are saved in /" BACKUP_FILE ".\n"
	"\n"
	"      --root=DIR  change the system image that is mounted at DIR\n"
	"  -h, --help      show this text\n"
	"  -V, --version   show the version\n"
	"\n"
	"Exit status: 0, 1 on an error, 2 on a usage error.\n";

static const struct option options[] = {
	{ "root", required_argument, NULL, 'r' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{}
};

static char *read_valid_config(void)
{
	size_t size;
	char *text = read_boot_config(&size);

	if (!text)
		err(EXIT_FAILURE, "cannot read /" BOOT_CONFIG_FILE);
	if (strlen(text) != size)
		errx(EXIT_FAILURE, "/" BOOT_CONFIG_FILE
		     " contains a NUL byte, at which U-Boot stops; save it as UTF-8, not UTF-16");
	for (const char *cr = strchr(text, '\r'); cr; cr = strchr(cr + 1, '\r'))
		if (cr[1] && cr[1] != '\r' && cr[1] != '\n')
			errx(EXIT_FAILURE, "/" BOOT_CONFIG_FILE
			     " has a line that ends in CR alone, which U-Boot does not accept; save it with LF or CRLF");
	return text;
}

static bool is_enabled_on_every_board(const char *text)
{
	for (int board_type = 0; board_type < BOARD_TYPE_COUNT; board_type++)
		if (get_overlay_status(text, board_type).state != OVERLAY_ENABLED)
			return false;
	return true;
}

/* Returns the output of @write_config in allocated memory. */
static char *edit_config(void (*write_config)(FILE *out, const char *text), const char *text)
{
	char *new_text;
	size_t size;
	FILE *out = open_memstream(&new_text, &size);

	if (out)
		write_config(out, text);
	if (!out || fclose(out))
		err(EXIT_FAILURE, "cannot allocate the new contents");
	return new_text;
}

static void check_write_result(int error, const char *path)
{
	if (error)
		errx(EXIT_FAILURE, "cannot write /%s: %s%s", path, strerror(error),
		     error == EACCES || error == EPERM ? "; run this with sudo" : "");
}

static void save_config(const char *old_text, const char *new_text)
{
	struct stat attributes = { .st_mode = 0644, .st_uid = geteuid(), .st_gid = getegid() };
	char path[PATH_MAX] = BOOT_CONFIG_FILE;

	if (!stat(BOOT_CONFIG_FILE, &attributes)) {
		/* A symbolic link is preserved. */
		if (!realpath(BOOT_CONFIG_FILE, path))
			err(EXIT_FAILURE, "cannot resolve /" BOOT_CONFIG_FILE);
		check_write_result(replace_file(BACKUP_FILE, old_text, &attributes), BACKUP_FILE);
		puts("Saved the previous contents in /" BACKUP_FILE ".");
	}
	check_write_result(replace_file(path, new_text, &attributes), BOOT_CONFIG_FILE);
}

static void enable_overlay(const char *text)
{
	char *new_text;

	if (access(OVERLAY_FILE, F_OK))
		errx(EXIT_FAILURE, "there is no /" OVERLAY_FILE
		     "; install the package bpu-mem-overlay, or run \"sudo make install\"");
	if (is_enabled_on_every_board(text)) {
		puts("The overlay is already enabled in /" BOOT_CONFIG_FILE ".");
		return;
	}

	new_text = edit_config(write_enabled_config, text);
	if (!is_enabled_on_every_board(new_text))
		errx(EXIT_FAILURE, "U-Boot splits a long line of /" BOOT_CONFIG_FILE
		     " into settings that defeat the overlay; shorten its lines to 126 bytes");
	save_config(text, new_text);
	free(new_text);
	if (*text && text[strlen(text) - 1] != '\n')
		puts("Added the final newline, without which U-Boot ignored the last line.");
	puts("Enabled the overlay. Reboot, then run \"bpu-memstat --check\".");
}

static void disable_overlay(const char *text)
{
	char *new_text = edit_config(write_disabled_config, text);

	if (!strcmp(text, new_text)) {
		puts("The overlay is already disabled in /" BOOT_CONFIG_FILE ".");
	} else {
		save_config(text, new_text);
		puts("Disabled the overlay. This takes effect at the next boot.");
	}
	free(new_text);
}

int main(int argc, char **argv)
{
	const char *root = "/", *command;
	char *text;
	int option;

	while ((option = getopt_long(argc, argv, "hV", options, NULL)) != -1) {
		switch (option) {
		case 'r':
			root = optarg;
			break;
		case 'h':
		case 'V':
			fputs(option == 'h' ? usage_text : "bpu-mem-overlay " VERSION "\n", stdout);
			return EXIT_SUCCESS;
		default:
			errx(EXIT_USAGE, "see --help");
		}
	}
	command = optind + 1 == argc ? argv[optind] : "";
	if (strcmp(command, "enable") != 0 && strcmp(command, "disable") != 0)
		errx(EXIT_USAGE, "expected one argument, \"enable\" or \"disable\"; see --help");
	if (chdir(root))
		err(EXIT_FAILURE, "cannot change to the directory of --root");

	text = read_valid_config();
	if (!strcmp(command, "enable"))
		enable_overlay(text);
	else
		disable_overlay(text);
	free(text);
	return EXIT_SUCCESS;
}
