// SPDX-License-Identifier: GPL-2.0
/*
 * Every new buffer is zero in DRAM, with no valid cache line, on each path by
 * which memory can reach it.
 */
#include "harness/model_client.h"
#include "harness/harness.h"
#include "harness/helpers.h"

#define PATTERN	0x5e
#define WATCH_SIZE	(4 * MIB)

FIXTURE(scrub) {
	uint64_t base;
};

FIXTURE_VARIANT(scrub) {
	size_t carveout_mib;
	unsigned int flags;
};

FIXTURE_VARIANT_ADD(scrub, carveout_cacheable) { 1, BPU_MEM_CACHEABLE };
FIXTURE_VARIANT_ADD(scrub, carveout_uncached) { 1, 0 };
FIXTURE_VARIANT_ADD(scrub, shared_cacheable) { 0, BPU_MEM_CACHEABLE };
FIXTURE_VARIANT_ADD(scrub, shared_uncached) { 0, 0 };

/* The driver holds no block when the watch starts, so every page that it returns was poisoned. */
FIXTURE_SETUP(scrub)
{
	REQUIRE_MODEL();
	self->base = read_counter("region_base");
	ASSERT_EQ(0, set_carveout(1));
	ASSERT_EQ(0, set_carveout(0));
	model_watch_range(self->base, WATCH_SIZE, MODEL_POISONED);
	ASSERT_EQ(0, set_carveout(variant->carveout_mib));
}

FIXTURE_TEARDOWN(scrub) {}

/* The model's line counters were last reset before the pages were freed. */
static void verify_no_valid_line(uint64_t phys, size_t size)
{
	for (size_t offset = 0; offset < size; offset += PAGE) {
		struct model_op lines = model_count_lines(phys + offset, PAGE);

		TEST_ASSERT(!lines.dirty);
		TEST_ASSERT(lines.invalidated >= PAGE / MODEL_LINE);
	}
}

/* Verifies a new buffer, and frees it with data in DRAM and in the cache. Returns its address. */
static uint64_t verify_zeroed_and_write_pattern(size_t size, unsigned int flags)
{
	struct buf buf = alloc_mapped(size, flags);
	size_t aligned_size = align_to_page(size);
	uint64_t phys = buf.phys;

	verify_no_valid_line(phys, aligned_size);
	TEST_ASSERT(model_dram_equals(phys, aligned_size, 0));
	model_set_type(phys, aligned_size, model_get_type(buf.map));
	TEST_ASSERT(is_filled_with(buf.map, aligned_size, 0));
	TEST_ASSERT(!sync_whole(buf.fd, INVALIDATE));
	TEST_ASSERT(is_filled_with(buf.map, aligned_size, 0));

	memset(buf.map, PATTERN, aligned_size);
	TEST_ASSERT(!sync_whole(buf.fd, CLEAN));
	TEST_ASSERT(model_dram_equals(phys, aligned_size, PATTERN));
	memset(buf.map, PATTERN + 1, aligned_size / 2);
	/* The driver zeroes through the kernel's linear map, which is cacheable. */
	model_set_type(phys, aligned_size, MODEL_TYPE_CACHEABLE);
	model_count_lines(phys, aligned_size);
	free_buf(&buf);
	return phys;
}

TEST_F(scrub, reused_immediately)
{
	const size_t sizes[] = { 12, 32 << 10, FRAME_SIZE };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		EXPECT_EQ(self->base, verify_zeroed_and_write_pattern(sizes[i], variant->flags));
		EXPECT_EQ(self->base, verify_zeroed_and_write_pattern(sizes[i], variant->flags));
	}
}

TEST_F(scrub, reused_after_background_scrub)
{
	EXPECT_EQ(self->base, verify_zeroed_and_write_pattern(FRAME_SIZE, variant->flags));
	ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	EXPECT_TRUE(model_dram_equals(self->base, FRAME_SIZE, 0));
	EXPECT_EQ(self->base, verify_zeroed_and_write_pattern(FRAME_SIZE, variant->flags));
}

TEST_F(scrub, reused_after_release_to_cma)
{
	EXPECT_EQ(self->base, verify_zeroed_and_write_pattern(FRAME_SIZE, variant->flags));
	/* Each resize releases all idle blocks, zeroed or not. */
	ASSERT_EQ(0, set_carveout(2));
	ASSERT_EQ(0, set_carveout(variant->carveout_mib));
	EXPECT_EQ(self->base, verify_zeroed_and_write_pattern(FRAME_SIZE, variant->flags));
}

TEST_F(scrub, reused_by_another_user)
{
	EXPECT_EQ(self->base, verify_zeroed_and_write_pattern(FRAME_SIZE, variant->flags));
	drop_privileges();
	EXPECT_EQ(self->base, verify_zeroed_and_write_pattern(FRAME_SIZE, variant->flags));
}

TEST_HARNESS_MAIN
