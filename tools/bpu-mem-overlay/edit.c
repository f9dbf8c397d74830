// SPDX-License-Identifier: MIT
/*
 * Adds the overlay to the text of config.txt, and removes it. Other lines are copied unchanged.
 */
#include <string.h>

#include "boot_config.h"
#include "edit.h"

#define OVERLAY_LINE	"dtoverlay=bpu_mem"
#define COMMENT_LINE	"# For srpi-config, whose ION size must precede the bpu_mem overlay:"
#define TEMPLATE_LINE	"#" RESIZE_SETTING "0x2a000000"

/* Includes the newline, if there is one. */
static size_t get_line_length(const char *line)
{
	size_t length = strcspn(line, "\n");

	return length + (line[length] == '\n');
}

static bool line_equals(const char *line, const char *expected)
{
	return strcspn(line, "\r\n") == strlen(expected) &&
	       !strncmp(line, expected, strlen(expected));
}

static void write_first_overlay(FILE *out, const char *text, const char *newline)
{
	if (!strstr(text, RESIZE_SETTING))
		fprintf(out, COMMENT_LINE "%s" TEMPLATE_LINE "%s", newline, newline);
	fprintf(out, OVERLAY_LINE "%s", newline);
}

/*
 * Every board reads the lines before the first board's section, so the overlay is the last
 * of those. ion_resize changes the region's phandle, so the overlay is applied again after
 * each later line that is ion_resize or can become it.
 */
void write_enabled_config(FILE *out, const char *text)
{
	const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n";
	bool in_sections = false;
	size_t length;

	for (const char *line = text; *line; line += length) {
		enum line_type type;

		length = get_line_length(line);
		type = parse_config_line(line, length).type;
		if (type == LINE_OVERLAY)
			continue;
		if (type == LINE_SECTION && !in_sections) {
			write_first_overlay(out, text, newline);
			in_sections = true;
		}
		fwrite(line, 1, length, out);
		if (line[length - 1] != '\n')
			fputs(newline, out);
		if (in_sections && is_resize_line(type))
			fprintf(out, OVERLAY_LINE "%s", newline);
	}
	if (!in_sections)
		write_first_overlay(out, text, newline);
}

/* Keeps the line after COMMENT_LINE if srpi-config or the user has changed it. */
void write_disabled_config(FILE *out, const char *text)
{
	bool after_comment = false;
	size_t length;

	for (const char *line = text; *line; line += length) {
		bool is_template = after_comment && line_equals(line, TEMPLATE_LINE);

		length = get_line_length(line);
		after_comment = line_equals(line, COMMENT_LINE);
		if (!after_comment && !is_template &&
		    parse_config_line(line, length).type != LINE_OVERLAY)
			fwrite(line, 1, length, out);
	}
}
