// SPDX-License-Identifier: GPL-2.0
/*
 * Placement in the two tiers, and resizing the carve-out. CARVEOUT_MIB in the environment
 * sets the carve-out's size, from 16 to MAX_CARVEOUT_MIB.
 */
#include "harness/allocation.h"
#include "harness/harness.h"
#include "harness/scheduling.h"

#define CARVEOUT_MIB		((size_t)get_env_number("CARVEOUT_MIB", 16))
#define MAX_CARVEOUT_MIB	32
#define SIZE_FILE		SYSFS "cma_carveout_size"

FIXTURE(pool) {
	uint64_t base, region_size;
};

FIXTURE_SETUP(pool)
{
	REQUIRE_GUEST();
	ASSERT_LE(CARVEOUT_MIB, MAX_CARVEOUT_MIB);
	ASSERT_EQ(0, set_carveout(CARVEOUT_MIB));
	self->base = read_counter("region_base");
	self->region_size = read_counter("region_size");
}

FIXTURE_TEARDOWN(pool)
{
	stop_preempting_workers();
}

/* Leaves the first @size bytes of the carve-out unzeroed until the caller sleeps. */
static void create_pending_scrub(size_t size)
{
	struct buf buf;

	TEST_ASSERT(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	start_preempting_workers();
	buf = alloc_buf(size);
	free_buf(&buf);
	TEST_ASSERT(read_counter("scrub_pending") == size);
}

TEST_F(pool, carveout_fills_first)
{
	uint64_t spills = read_counter("spills");
	struct buf spilled;

	for (size_t i = 0; i < CARVEOUT_MIB; i++)
		EXPECT_FALSE(is_shared(alloc_buf(MIB).fd));
	EXPECT_EQ(0, read_counter("carveout/free"));
	EXPECT_EQ(0, read_counter("shared/held"));

	spilled = alloc_buf(1);
	EXPECT_TRUE(is_shared(spilled.fd));
	EXPECT_GE(spilled.phys, self->base + CARVEOUT_MIB * MIB);
	EXPECT_EQ(spills + 1, read_counter("spills"));
}

TEST_F(pool, pending_scrub_causes_no_spill)
{
	create_pending_scrub(MIB);
	EXPECT_FALSE(is_shared(alloc_buf(CARVEOUT_MIB * MIB).fd));
	EXPECT_EQ(0, read_counter("scrub_pending"));
}

TEST_F(pool, frame_skips_unzeroed_pages)
{
	uint64_t zeroed_bytes;

	create_pending_scrub(FRAME_SIZE);
	zeroed_bytes = read_counter("bytes_zeroed");
	EXPECT_EQ(self->base + FRAME_SIZE, alloc_buf(FRAME_SIZE).phys);
	EXPECT_EQ(zeroed_bytes, read_counter("bytes_zeroed"));
}

TEST_F(pool, small_buffer_does_not_split_freed_range)
{
	create_pending_scrub(CARVEOUT_MIB * MIB / 2);
	EXPECT_EQ(self->base, alloc_buf(MIB).phys);
}

TEST_F(pool, skipping_unzeroed_pages_preserves_capacity)
{
	create_pending_scrub(FRAME_SIZE);
	EXPECT_EQ(self->base + MIB, alloc_buf(MIB).phys);
	for (size_t i = 1; i < CARVEOUT_MIB; i++)
		EXPECT_FALSE(is_shared(alloc_buf(MIB).fd));
}

TEST_F(pool, pages_are_zeroed_once)
{
	struct buf buf = alloc_buf(FRAME_SIZE);
	uint64_t zeroed;

	ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	zeroed = read_counter("bytes_zeroed");
	free_buf(&buf);
	ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	EXPECT_EQ(zeroed + FRAME_SIZE, read_counter("bytes_zeroed"));
	EXPECT_EQ(self->base, alloc_buf(FRAME_SIZE).phys);
	EXPECT_EQ(zeroed + FRAME_SIZE, read_counter("bytes_zeroed"));
}

/* Returns the index of the first run of @pages free pages, or -1. Sets @longest_run. */
static long find_first_fit(const bool *used, size_t page_count, size_t pages, size_t *longest_run)
{
	long first = -1;
	size_t run = 0;

	*longest_run = 0;
	for (size_t i = 0; i < page_count; i++) {
		run = used[i] ? 0 : run + 1;
		if (run == pages && first < 0)
			first = (long)(i + 1 - pages);
		if (run > *longest_run)
			*longest_run = run;
	}
	return first;
}

/* Compares with a page map: no overlap, a spill only if nothing fits, and exact counters. */
TEST_F(pool, random_sizes_match_reference_allocator)
{
	static bool used[MAX_CARVEOUT_MIB * MIB / PAGE];
	static struct buf bufs[300];
	uint64_t seed = get_env_number("SEED", 3), spills = read_counter("spills");
	size_t longest_run;

	for (int round = 0; round < 2000; round++) {
		struct buf *buf = &bufs[get_random_below(&seed, ARRAY_SIZE(bufs))];
		size_t pages = 1 + get_random_below(&seed, round % 3 ? 8 : 250);
		long fit;

		if (buf->size && !is_shared(buf->fd))
			memset(used + (buf->phys - self->base) / PAGE, 0, buf->size / PAGE);
		if (buf->size)
			free_buf(buf);

		fit = find_first_fit(used, CARVEOUT_MIB * MIB / PAGE, pages, &longest_run);
		if (round % 16 == 0) {
			ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
			ASSERT_EQ(longest_run * PAGE, read_counter("carveout/largest_free"));
		}
		*buf = alloc_buf(pages * PAGE);
		ASSERT_EQ(fit < 0, is_shared(buf->fd));
		if (fit < 0)
			continue;
		if (round % 16 == 0)
			ASSERT_EQ(self->base + fit * PAGE, buf->phys);
		ASSERT_LE(buf->phys + buf->size, self->base + CARVEOUT_MIB * MIB);
		ASSERT_TRUE(is_filled_with(used + (buf->phys - self->base) / PAGE, pages, false));
		memset(used + (buf->phys - self->base) / PAGE, true, pages);
	}
	EXPECT_GT(read_counter("spills"), spills);

	for (size_t i = 0; i < ARRAY_SIZE(bufs); i++)
		if (bufs[i].size)
			free_buf(&bufs[i]);
	EXPECT_FALSE(is_shared(alloc_buf(CARVEOUT_MIB * MIB).fd));
}

TEST_F(pool, idle_shared_memory_is_limited_and_released)
{
	struct buf bufs[60];

	ASSERT_EQ(0, set_carveout(0));
	for (size_t i = 0; i < ARRAY_SIZE(bufs); i++)
		bufs[i] = alloc_buf(FRAME_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(bufs); i++)
		free_buf(&bufs[i]);
	EXPECT_GT(read_counter("shared/held"), 0);
	EXPECT_LE(read_counter("shared/held"), 16 * MIB);
	EXPECT_TRUE(wait_for_counter("shared/held", 0, 1000));

	bufs[0] = alloc_buf(17 * MIB);
	free_buf(&bufs[0]);
	EXPECT_EQ(0, read_counter("shared/held"));
}

TEST_F(pool, small_buffer_does_not_pin_large_block)
{
	struct buf model;

	alloc_buf(CARVEOUT_MIB * MIB);
	model = alloc_buf(150 * MIB - 5000);
	alloc_buf(64);
	free_buf(&model);
	EXPECT_LE(read_counter("shared/held"), 16 * MIB);
}

TEST_F(pool, other_process_block_is_used_only_when_region_is_full)
{
	struct buf first, own;
	pid_t child;

	alloc_buf(CARVEOUT_MIB * MIB);
	first = alloc_buf(PAGE);
	child = fork();
	if (!child) {
		own = alloc_buf(PAGE);
		TEST_ASSERT(own.phys == first.phys + MIB);
		alloc_buf(MIB - PAGE);
		alloc_buf(self->region_size - (CARVEOUT_MIB + 2) * MIB);
		TEST_ASSERT(alloc_buf(PAGE).phys == first.phys + PAGE);
		_exit(0);
	}
	EXPECT_TRUE(wait_for_success(child));
}

TEST_F(pool, idle_block_does_not_prevent_large_allocation)
{
	struct buf buf;

	alloc_buf(CARVEOUT_MIB * MIB);
	buf = alloc_buf(MIB);
	free_buf(&buf);
	EXPECT_EQ(0, get_alloc_failure(read_counter("shared/size")));
}

TEST_F(pool, capacity_equals_region_size)
{
	uint64_t failures = read_counter("failures");
	size_t total_size = 0;
	struct buf buf;
	int log_fd = open_kernel_log();

	total_size += alloc_buf(CARVEOUT_MIB * MIB).size;
	total_size += alloc_buf(self->region_size - total_size - 100 * MIB).size;

	while (!try_alloc(&buf, FRAME_SIZE, 0, "frame")) {
		ASSERT_GE(buf.phys, self->base);
		ASSERT_LE(buf.phys + FRAME_SIZE, self->base + self->region_size);
		total_size += FRAME_SIZE;
	}
	/* The last MiB is used too, although the preferred block size does not fit there. */
	EXPECT_LT(read_counter("shared/largest_free"), FRAME_SIZE);

	set_fd_limit(10000);
	while (!try_alloc(&buf, PAGE, 0, "page"))
		total_size += PAGE;
	EXPECT_EQ(ENOMEM, try_alloc(&buf, PAGE, 0, "page"));
	EXPECT_EQ(self->region_size, total_size);
	EXPECT_EQ(failures + 3, read_counter("failures"));
	EXPECT_EQ(0, count_log_lines(log_fd));
}

/* CMA aligns its allocations, so the rest of a block's last MiB is usable only in that block. */
TEST_F(pool, fallback_block_is_rounded_to_mib)
{
	struct buf rest;

	alloc_buf(CARVEOUT_MIB * MIB);
	alloc_buf(self->region_size - (CARVEOUT_MIB + 2) * MIB);
	alloc_buf(MIB + MIB / 4);
	EXPECT_EQ(0, try_alloc(&rest, MIB - MIB / 4, 0, "rest"));
}

TEST_F(pool, frames_fill_95_percent_of_region)
{
	EXPECT_GE(measure_capacity(FRAME_SIZE), self->region_size / 100 * 95);
}

TEST_F(pool, resize)
{
	EXPECT_EQ(0, write_file(SIZE_FILE, "24\n"));
	EXPECT_STREQ("24\n", read_file(SIZE_FILE));
	EXPECT_EQ(24 * MIB, read_counter("carveout/free"));
	EXPECT_EQ(self->region_size - 24 * MIB, read_counter("shared/size"));
	EXPECT_EQ(0, write_file(SIZE_FILE, "0"));
	EXPECT_TRUE(is_shared(alloc_buf(1).fd));
	/* Buffers in shared memory do not prevent a resize. */
	EXPECT_EQ(0, write_file(SIZE_FILE, "8"));
	EXPECT_FALSE(is_shared(alloc_buf(8 * MIB).fd));
}

TEST_F(pool, failed_resize_changes_nothing)
{
	const char *invalid_sizes[] = { "x", "-1",  "1.5",	  "8M", "0x10",
					" ", "673", "4294967312", "8 8" };
	int log_fd = open_kernel_log();
	char current_size[16];
	struct buf buf;

	for (size_t i = 0; i < ARRAY_SIZE(invalid_sizes); i++)
		EXPECT_EQ(EINVAL, write_file(SIZE_FILE, invalid_sizes[i]));

	buf = alloc_buf(1);
	EXPECT_EQ(EBUSY, write_file(SIZE_FILE, "8"));
	EXPECT_EQ(EBUSY, write_file(SIZE_FILE, "0"));
	snprintf(current_size, sizeof(current_size), "%zu", CARVEOUT_MIB);
	EXPECT_EQ(0, write_file(SIZE_FILE, current_size));
	free_buf(&buf);
	EXPECT_EQ(0, count_log_lines(log_fd));

	/* 660 MiB fit in the region, but not in addition to the current carve-out. */
	EXPECT_EQ(ENOMEM, write_file(SIZE_FILE, "660"));
	EXPECT_EQ(1, count_log_lines(log_fd));
	EXPECT_EQ(CARVEOUT_MIB, read_counter("cma_carveout_size"));
	EXPECT_FALSE(is_shared(alloc_buf(CARVEOUT_MIB * MIB).fd));
}

TEST_HARNESS_MAIN
