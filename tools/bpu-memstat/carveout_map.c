// SPDX-License-Identifier: MIT
/*
 * The map of the carve-out, which shows how fragmented its free space is.
 */
#include <sys/param.h>
#include <unistd.h>

#include "memstat.h"

#define ROW_COUNT	2
#define COLUMN_COUNT	64

/* Counts the bytes of [@start, @end) that are in buffers, rounded up to whole pages. */
static uint64_t count_allocated_bytes(const struct buffer_list *buffers, uint64_t start,
				      uint64_t end)
{
	uint64_t page_size = getpagesize(), bytes = 0;

	for (size_t i = 0; i < buffers->count; i++) {
		const struct buffer *buffer = &buffers->items[i];
		uint64_t overlap_start = MAX(start, buffer->address);
		uint64_t overlap_end =
			MIN(end, buffer->address + howmany(buffer->size, page_size) * page_size);

		if (overlap_start < overlap_end)
			bytes += overlap_end - overlap_start;
	}
	return bytes;
}

static enum cell_style get_cell_style(const struct buffer_list *buffers, uint64_t address,
				      uint64_t cell_size)
{
	uint64_t bytes = count_allocated_bytes(buffers, address, address + cell_size);

	if (!bytes)
		return CELL_FREE;
	return bytes < cell_size ? CELL_PARTIAL : CELL_FULL;
}

void print_carveout_map(FILE *out, const struct tier *carveout, const struct buffer_list *buffers)
{
	uint64_t address, cell_size = carveout->size / ROW_COUNT / COLUMN_COUNT;

	if (!read_number_file(SYSFS_DIR, "carveout_base", &address)) {
		fputs("No map: cannot read /" SYSFS_DIR "/carveout_base\n", out);
		return;
	}

	print_heading(out, "Carve-out, %s per cell:  %c full  %c partial  %c free",
		      format_size(cell_size).text, CELL_FULL, CELL_PARTIAL, CELL_FREE);
	for (int row = 0; row < ROW_COUNT; row++) {
		fprintf(out, "0x%08" PRIx64 "  ", address);
		for (int column = 0; column < COLUMN_COUNT; column++, address += cell_size)
			print_cells(out, get_cell_style(buffers, address, cell_size), 1);
		fputc('\n', out);
	}
}
