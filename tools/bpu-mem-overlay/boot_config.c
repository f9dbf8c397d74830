// SPDX-License-Identifier: MIT
/*
 * Reads /boot/config.txt as the X3's U-Boot does. Also part of bpu-memstat.
 */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "boot_config.h"

/* U-Boot reads the remainder of a longer line as another line. */
#define MAX_LINE_LENGTH	127
#define MAX_FILE_SIZE	(1 << 20)
#define OVERLAY_KEY	"dtoverlay="

/* Indexed by board type. Any other name, such as [all], selects every board. */
static const char *const section_names[BOARD_TYPE_COUNT] = {
	[5] = "[rdkv1]",
	[6] = "[rdkv1.2]",
	[8] = "[rdkv2]",
	[11] = "[rdkmd]",
};

/* Returns the file as an allocated string, or NULL with errno set. A missing file is empty. */
char *read_boot_config(size_t *size)
{
	char *text = calloc(1, MAX_FILE_SIZE + 1);
	FILE *file;
	int error;

	*size = 0;
	if (!text)
		return NULL;
	file = fopen(BOOT_CONFIG_FILE, "re");
	if (file) {
		*size = fread(text, 1, MAX_FILE_SIZE, file);
		error = ferror(file) ? errno : *size == MAX_FILE_SIZE ? EFBIG : 0;
		fclose(file);
	} else {
		error = errno == ENOENT ? 0 : errno;
	}
	if (!error)
		return text;
	free(text);
	errno = error;
	return NULL;
}

static void trim_end(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
}

/* Returns whether @line applies the overlay @name, with or without parameters. */
static bool applies_overlay(const char *line, const char *name)
{
	static const char whitespace[] = " \t\v\f\r";

	if (strncmp(line, OVERLAY_KEY, strlen(OVERLAY_KEY)) != 0)
		return false;
	line += strlen(OVERLAY_KEY);
	line += strspn(line, whitespace);
	if (strncmp(line, name, strlen(name)) != 0)
		return false;
	line += strlen(name);
	line += strspn(line, whitespace);
	return !*line || *line == ',';
}

/* Classifies the @length bytes at @text. U-Boot has no comments after a setting. */
struct config_line parse_config_line(const char *text, size_t length)
{
	char buffer[MAX_LINE_LENGTH + 1], *line;

	snprintf(buffer, sizeof(buffer), "%.*s", (int)length, text);
	line = buffer + strspn(buffer, " \t");
	trim_end(line);

	for (int type = 0; type < BOARD_TYPE_COUNT; type++)
		if (section_names[type] && !strcmp(line, section_names[type]))
			return (struct config_line){ .type = LINE_SECTION, .board_type = type };
	if (applies_overlay(line, "bpu_mem"))
		return (struct config_line){ .type = LINE_OVERLAY };
	if (applies_overlay(line, "ion_resize"))
		return (struct config_line){ .type = LINE_RESIZE };
	if (strstr(line, RESIZE_SETTING))
		return (struct config_line){ .type = LINE_INACTIVE_RESIZE };
	if (*line != '#' && strstr(line, "bpu_mem"))
		return (struct config_line){ .type = LINE_BAD_OVERLAY };
	return (struct config_line){ .type = LINE_OTHER };
}

/* Updates @status for a line that U-Boot executes. */
static void apply_line(struct overlay_status *status, enum line_type type, int line_number)
{
	if (type == LINE_OVERLAY)
		*status = (struct overlay_status){ OVERLAY_ENABLED, line_number };
	else if (type == LINE_RESIZE && status->state <= OVERLAY_FRAGILE)
		*status = (struct overlay_status){ OVERLAY_BEFORE_RESIZE, line_number };
	else if (type == LINE_INACTIVE_RESIZE && status->state == OVERLAY_ENABLED)
		status->state = OVERLAY_FRAGILE;
	else if (type == LINE_BAD_OVERLAY && status->state == OVERLAY_ABSENT)
		*status = (struct overlay_status){ OVERLAY_MALFORMED, line_number };
}

/* Returns the effect of the file @text on a board of @board_type. */
struct overlay_status get_overlay_status(const char *text, int board_type)
{
	struct overlay_status status = { .state = OVERLAY_ABSENT };
	bool has_resize_setting = strstr(text, RESIZE_SETTING);
	bool is_filtered = false;
	int line_number = 1;

	while (*text) {
		size_t length = strcspn(text, "\n");
		bool is_split = length >= MAX_LINE_LENGTH;
		bool is_complete = is_split || text[length];
		struct config_line line = parse_config_line(text, length);

		/* U-Boot also skips section names, so nothing ends another board's section. */
		if (line.type == LINE_SECTION && line.board_type != board_type)
			is_filtered = true;
		else if (!is_filtered && is_complete)
			apply_line(&status, line.type, line_number);
		else if (line.type == LINE_OVERLAY && status.state == OVERLAY_ABSENT)
			status = (struct overlay_status){
				is_filtered ? OVERLAY_FILTERED : OVERLAY_UNTERMINATED, line_number
			};
		else if (is_resize_line(line.type) && !is_filtered)
			apply_line(&status, LINE_INACTIVE_RESIZE, line_number);

		text += is_split ? MAX_LINE_LENGTH : length + is_complete;
		line_number += !is_split;
	}
	if (status.state == OVERLAY_ENABLED && !has_resize_setting)
		status.state = OVERLAY_FRAGILE;
	return status;
}
