// SPDX-License-Identifier: MIT
/*
 * The 80-column text output: RAM, the tiers and, for root, the map and the processes.
 */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "memstat.h"

#define MAX_BAR_CELLS 30

static const char *const part_names[PART_COUNT] = {
	[PART_RESERVED] = "reserved",
	[PART_CARVEOUT] = "carve-out",
	[PART_ION] = "ION carve-out",
	[PART_SHARED] = "shared CMA",
	[PART_OTHER_CMA] = "other CMA",
	[PART_NON_CMA] = "ordinary",
};

static double convert_to_mib(uint64_t bytes)
{
	return (double)bytes / MIB;
}

/* Rounds up, so that any non-zero @bytes is visible. */
static int count_cells(uint64_t bytes, uint64_t scale)
{
	return howmany(bytes * MAX_BAR_CELLS, scale);
}

static void print_part(FILE *out, const char *name, const struct ram_part *part, uint64_t scale)
{
	int buffer_cells = count_cells(part->buffers, scale);
	int used_cells = count_cells(part->buffers + part->other, scale);

	fprintf(out, "%-14s %7.1f %7.1f %7.1f %7.1f  ", name, convert_to_mib(part->size),
		convert_to_mib(part->buffers), convert_to_mib(part->other),
		convert_to_mib(part->free));
	print_cells(out, CELL_FULL, buffer_cells);
	print_cells(out, CELL_OTHER, used_cells - buffer_cells);
	print_cells(out, CELL_FREE, count_cells(part->size, scale) - used_cells);
	fputc('\n', out);
}

static void print_ram(FILE *out, const struct totals *totals)
{
	uint64_t scale = 1;

	for (int i = 0; i < PART_COUNT; i++)
		scale = MAX(scale, totals->parts[i].size);

	print_heading(out, "RAM %-10s %7s %7s %7s %7s  %c buffers  %c other  %c free", "in MiB",
		      "size", "buffers", "other", "free", CELL_FULL, CELL_OTHER, CELL_FREE);
	for (int i = 0; i < PART_COUNT; i++)
		if (totals->parts[i].size || i == PART_CARVEOUT)
			print_part(out, part_names[i], &totals->parts[i], scale);
	fprintf(out, "%-14s %7.1f\n", "total", convert_to_mib(totals->ram));
}

static void print_tier(FILE *out, const char *name, const struct tier *tier)
{
	fprintf(out, "%-14s %7" PRIu64 " %11s %13s %11s %14s\n", name, tier->buffers,
		format_size(tier->used).text, format_size(tier->quarantined).text,
		format_size(tier->peak).text, format_size(tier->largest_free).text);
}

static void print_tiers(FILE *out, const struct totals *totals)
{
	print_heading(out, "%-14s %7s %11s %13s %11s %14s", "Tier", "buffers", "used",
		      "quarantined", "peak", "largest free");
	print_tier(out, "carve-out", &totals->carveout);
	print_tier(out, "shared", &totals->shared);
	fprintf(out, "Spills to shared memory: %" PRIu64 ". Failed allocations: %" PRIu64 ".\n",
		totals->spills, totals->failures);
	fprintf(out, "Limit per process: %s.\n",
		totals->process_limit ? format_size(totals->process_limit).text : "none");
}

static void print_list_error(FILE *out, int error)
{
	if (error == EACCES)
		fputs("Run as root to see the map of the carve-out and the buffers of each process.\n", out);
	else if (error == ENOENT)
		fputs("To see the buffers, run as root: mount -t debugfs none /sys/kernel/debug\n",
		      out);
	else
		fprintf(out, "Cannot list the buffers: %s\n", strerror(error));
}

void print_screen(FILE *out, const struct totals *totals, const struct buffer_list *buffers)
{
	print_ram(out, totals);
	fputc('\n', out);
	print_tiers(out, totals);
	fputc('\n', out);
	if (buffers->error) {
		print_list_error(out, buffers->error);
		return;
	}
	if (totals->carveout.size) {
		print_carveout_map(out, &totals->carveout, buffers);
		fputc('\n', out);
	}
	print_processes(out, buffers);
}
