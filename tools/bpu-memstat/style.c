// SPDX-License-Identifier: MIT
/*
 * Formats cells, headings and sizes. The output is ASCII, which suits a serial
 * console, and is complete without colour.
 */
#include <stdarg.h>

#include "memstat.h"

bool use_colour;

static void set_sgr_attribute(FILE *out, const char *parameter)
{
	if (use_colour)
		fprintf(out, "\033[%sm", parameter);
}

void print_cells(FILE *out, enum cell_style style, int count)
{
	set_sgr_attribute(out, style == CELL_FREE ? "2" : style == CELL_OTHER ? "33" : "32");
	while (count-- > 0)
		fputc(style, out);
	set_sgr_attribute(out, "0");
}

void print_heading(FILE *out, const char *format, ...)
{
	va_list args;

	set_sgr_attribute(out, "1");
	va_start(args, format);
	vfprintf(out, format, args);
	va_end(args);
	set_sgr_attribute(out, "0");
	fputc('\n', out);
}

struct size_text format_size(uint64_t bytes)
{
	struct size_text size;

	if (bytes < 1024)
		snprintf(size.text, sizeof(size.text), "%" PRIu64 " B", bytes);
	else if (bytes < MIB)
		snprintf(size.text, sizeof(size.text), "%.1f KiB", bytes / 1024.0);
	else
		snprintf(size.text, sizeof(size.text), "%.1f MiB", (double)bytes / MIB);
	return size;
}
