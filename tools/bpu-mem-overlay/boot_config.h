/* SPDX-License-Identifier: MIT */
#ifndef BOOT_CONFIG_H
#define BOOT_CONFIG_H

#include <stdbool.h>
#include <stddef.h>

/* Paths are relative to the working directory, which is / or the argument of --root. */
#define BOOT_CONFIG_FILE	"boot/config.txt"
#define OVERLAY_FILE		"boot/overlays/bpu_mem.dtbo"

/* srpi-config rewrites every line that contains this, even a comment, or else appends one. */
#define RESIZE_SETTING		"dtoverlay=ion_resize,size="

/* The board types that section names select are below this value. Type 0 has no section. */
#define BOARD_TYPE_COUNT	12

enum line_type {
	LINE_OTHER,
	LINE_SECTION,		/* starts a section for particular boards */
	LINE_OVERLAY,		/* applies bpu_mem */
	LINE_BAD_OVERLAY,	/* names bpu_mem, in a form that U-Boot does not accept */
	LINE_RESIZE,		/* applies ion_resize */
	LINE_INACTIVE_RESIZE,	/* srpi-config can turn it into LINE_RESIZE */
};

struct config_line {
	enum line_type type;
	int board_type;		/* for LINE_SECTION */
};

/* The effect of a file on one board. The overlay works in the first two states. */
enum overlay_state {
	OVERLAY_ENABLED,
	OVERLAY_FRAGILE,	/* until srpi-config adds ion_resize after it */
	OVERLAY_ABSENT,
	OVERLAY_MALFORMED,
	OVERLAY_FILTERED,	/* after another board's section */
	OVERLAY_UNTERMINATED,	/* on a last line that has no newline */
	OVERLAY_BEFORE_RESIZE,
};

/* @line_number is that of the last line that names the overlay, or of ion_resize after it. */
struct overlay_status {
	enum overlay_state state;
	int line_number;
};

static inline bool is_resize_line(enum line_type type)
{
	return type == LINE_RESIZE || type == LINE_INACTIVE_RESIZE;
}

char *read_boot_config(size_t *size);
struct config_line parse_config_line(const char *text, size_t length);
struct overlay_status get_overlay_status(const char *text, int board_type);

#endif
