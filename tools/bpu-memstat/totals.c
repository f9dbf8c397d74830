// SPDX-License-Identifier: MIT
/*
 * Reads the driver's counters and combines them with procfs into a breakdown of RAM.
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "memstat.h"

static uint64_t read_counter(const char *dir, const char *name)
{
	uint64_t value;

	if (!read_number_file(dir, name, &value))
		err(EXIT_FAILURE, "cannot read /%s/%s", dir, name);
	return value;
}

/* Returns 0 if the file is missing: the loaded module can be older than this program. */
static uint64_t read_optional_counter(const char *dir, const char *name)
{
	uint64_t value;

	if (read_number_file(dir, name, &value))
		return value;
	if (errno != ENOENT)
		err(EXIT_FAILURE, "cannot read /%s/%s", dir, name);
	return 0;
}

static void read_tier(struct tier *tier, const char *dir)
{
	tier->size = read_counter(dir, "size");
	tier->held = read_counter(dir, "held");
	tier->used = read_counter(dir, "used");
	tier->quarantined = read_optional_counter(dir, "quarantined");
	tier->free = read_counter(dir, "free");
	tier->largest_free = read_counter(dir, "largest_free");
	tier->peak = read_counter(dir, "peak");
	tier->buffers = read_counter(dir, "buffers");
}

/* Adds up the numbers on those lines of @path that begin with @key. */
static uint64_t sum_values_for_key(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	uint64_t sum = 0, value;
	char line[256];

	if (!file)
		err(EXIT_FAILURE, "cannot read /%s", path);
	while (fgets(line, sizeof(line), file)) {
		char *rest, *first_field = strtok_r(line, " ", &rest);

		if (first_field && !strcmp(first_field, key) &&
		    parse_number(rest + strspn(rest, " "), 10, &value))
			sum += value;
	}
	fclose(file);
	return sum;
}

static uint64_t read_meminfo_bytes(const char *key)
{
	return sum_values_for_key("proc/meminfo", key) * 1024;
}

/* @b can exceed @a: the counters are not read atomically, and some are approximate. */
static uint64_t subtract_saturating(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static struct ram_part make_ram_part(uint64_t size, uint64_t buffers, uint64_t other)
{
	buffers = MIN(buffers, size);
	other = MIN(other, size - buffers);
	return (struct ram_part){ size, buffers, other, size - buffers - other };
}

/* The vendor's allocator keeps a carve-out of its own, which on an X3 is in the same region. */
static uint64_t read_ion_carveout_size(void)
{
	uint64_t mib;

	return read_number_file("sys/class/misc/ion", "cma_carveout_size", &mib) ? mib * MIB : 0;
}

static void compute_ram_parts(struct totals *totals)
{
	const struct tier *carveout = &totals->carveout, *shared = &totals->shared;
	uint64_t managed = read_meminfo_bytes("MemTotal:"), cma = read_meminfo_bytes("CmaTotal:");
	uint64_t present = sum_values_for_key("proc/zoneinfo", "present") * getpagesize();
	uint64_t cma_free = read_meminfo_bytes("CmaFree:");
	uint64_t non_cma = subtract_saturating(managed, cma);
	uint64_t non_cma_free = subtract_saturating(read_meminfo_bytes("MemFree:"), cma_free);
	uint64_t reserved = subtract_saturating(present, managed);
	uint64_t ion = MIN(read_ion_carveout_size(), shared->size);
	/* CmaFree covers all CMA areas. Attribute their use to the region first. */
	uint64_t cma_used_by_kernel =
		subtract_saturating(cma, cma_free + carveout->held + shared->held + ion);
	uint64_t cma_other = cma_used_by_kernel + shared->quarantined;
	struct ram_part *parts = totals->parts;

	parts[PART_RESERVED] = make_ram_part(reserved, 0, reserved);
	parts[PART_CARVEOUT] = make_ram_part(carveout->size, carveout->used, carveout->quarantined);
	parts[PART_ION] = make_ram_part(ion, 0, ion);
	parts[PART_SHARED] = make_ram_part(shared->size - ion, shared->used, cma_other);
	parts[PART_OTHER_CMA] = make_ram_part(subtract_saturating(cma, totals->region_size), 0,
					      cma_other - parts[PART_SHARED].other);
	parts[PART_NON_CMA] = make_ram_part(non_cma, 0, subtract_saturating(non_cma, non_cma_free));
	totals->ram = reserved + managed;
}

/* Exits if the driver is not bound. */
void read_totals(struct totals *totals)
{
	if (!file_exists(SYSFS_DIR))
		errx(EXIT_FAILURE,
		     "the driver is not running; bpu-memstat --check reports the cause");

	read_tier(&totals->carveout, SYSFS_DIR "/carveout");
	read_tier(&totals->shared, SYSFS_DIR "/shared");
	totals->region_base = read_counter(SYSFS_DIR, "region_base");
	totals->region_size = read_counter(SYSFS_DIR, "region_size");
	totals->spills = read_counter(SYSFS_DIR, "spills");
	totals->failures = read_counter(SYSFS_DIR, "failures");
	totals->process_limit = read_optional_counter(SYSFS_DIR, "process_limit");
	compute_ram_parts(totals);
}
