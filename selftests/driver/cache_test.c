// SPDX-License-Identifier: GPL-2.0
/*
 * Cache maintenance, observed through the model BPU.
 */
#include "harness/model_client.h"
#include "harness/harness.h"
#include "harness/helpers.h"

#define BUFFER_SIZE	(2 * PAGE)
#define LINE_COUNT	(BUFFER_SIZE / MODEL_LINE)
#define CPU_PATTERN	0xc1
#define BPU_PATTERN	0xb2

FIXTURE(cacheable) {
	struct buf buf;
};

FIXTURE_VARIANT(cacheable) {
	unsigned int model_flags;
	bool attached;
};

FIXTURE_VARIANT_ADD(cacheable, invalidate_discards) { 0, false };
FIXTURE_VARIANT_ADD(cacheable, invalidate_writes_back) { MODEL_WRITE_BACK, false };
FIXTURE_VARIANT_ADD(cacheable, attached) { 0, true };

FIXTURE_SETUP(cacheable)
{
	REQUIRE_MODEL();
	self->buf = alloc_mapped(BUFFER_SIZE, BPU_MEM_CACHEABLE);
	if (variant->attached)
		model_import_fd(self->buf.fd);
	model_watch_mapping(self->buf.map, BUFFER_SIZE, variant->model_flags);
}

FIXTURE_TEARDOWN(cacheable) {}

TEST_F(cacheable, cpu_write_reaches_dram_only_after_clean)
{
	memset(self->buf.map, CPU_PATTERN, BUFFER_SIZE);
	EXPECT_TRUE(model_dram_equals(self->buf.phys, BUFFER_SIZE, 0));
	ASSERT_EQ(0, sync_whole(self->buf.fd, CLEAN));
	EXPECT_TRUE(model_dram_equals(self->buf.phys, BUFFER_SIZE, CPU_PATTERN));
}

TEST_F(cacheable, bpu_write_reaches_cpu_only_after_invalidate)
{
	model_fill_dram(self->buf.phys, BUFFER_SIZE, BPU_PATTERN);
	EXPECT_TRUE(is_filled_with(self->buf.map, BUFFER_SIZE, 0));
	ASSERT_EQ(0, sync_whole(self->buf.fd, INVALIDATE));
	EXPECT_TRUE(is_filled_with(self->buf.map, BUFFER_SIZE, BPU_PATTERN));
}

TEST_F(cacheable, sync_flags_select_operations)
{
	static const struct {
		unsigned int flags, clean_count, invalidate_count;
	} calls[] = {
		{ DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ, 0, 1 },
		{ DMA_BUF_SYNC_START | DMA_BUF_SYNC_WRITE, 1, 1 },
		{ DMA_BUF_SYNC_START | DMA_BUF_SYNC_RW, 1, 1 },
		{ DMA_BUF_SYNC_END | DMA_BUF_SYNC_READ, 0, 0 },
		{ DMA_BUF_SYNC_END | DMA_BUF_SYNC_WRITE, 1, 0 },
		{ DMA_BUF_SYNC_END | DMA_BUF_SYNC_RW, 1, 0 },
	};
	uint64_t seed = 1;

	for (int iteration = 0; iteration < 300; iteration++) {
		size_t i = get_random_below(&seed, ARRAY_SIZE(calls));
		struct model_op counts;

		ASSERT_EQ(0, iteration % 2 ?
				     sync_whole(self->buf.fd, calls[i].flags) :
				     sync_range(self->buf.fd, calls[i].flags, 0, BUFFER_SIZE));
		counts = model_count_lines(self->buf.phys, BUFFER_SIZE);
		ASSERT_EQ(calls[i].clean_count * LINE_COUNT, counts.cleaned);
		ASSERT_EQ(calls[i].invalidate_count * LINE_COUNT, counts.invalidated);
	}
}

TEST_F(cacheable, partial_line_write_preserves_bpu_data)
{
	model_fill_dram(self->buf.phys, PAGE, BPU_PATTERN);
	self->buf.map[PAGE] = CPU_PATTERN;

	ASSERT_EQ(0, sync_whole(self->buf.fd, DMA_BUF_SYNC_START | DMA_BUF_SYNC_WRITE));
	self->buf.map[0] = CPU_PATTERN;
	ASSERT_EQ(0, sync_whole(self->buf.fd, CLEAN));

	EXPECT_TRUE(model_dram_equals(self->buf.phys, 1, CPU_PATTERN));
	EXPECT_TRUE(model_dram_equals(self->buf.phys + 1, PAGE - 1, BPU_PATTERN));
	EXPECT_TRUE(model_dram_equals(self->buf.phys + PAGE, 1, CPU_PATTERN));
}

TEST_F(cacheable, sync_range_affects_only_overlapping_lines)
{
	struct { size_t offset, size; } ranges[40] = {
		{ 0, 1 }, { BUFFER_SIZE - 1, 1 }, { 63, 2 }, { 64, 64 }, { 65, 200 },
		{ 0, BUFFER_SIZE }, { 0, 0 }, { 100, 0 }, { BUFFER_SIZE, 0 }, { 64, BUFFER_SIZE },
		{ 1, SIZE_MAX },
	};
	uint64_t seed = 2;

	for (size_t i = 11; i < ARRAY_SIZE(ranges); i++) {
		ranges[i].offset = get_random_below(&seed, BUFFER_SIZE);
		ranges[i].size = get_random_below(&seed, BUFFER_SIZE - ranges[i].offset);
	}
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		size_t offset = ranges[i].offset, size = ranges[i].size;
		int expected_error = size > BUFFER_SIZE - offset ? EINVAL : 0;

		ASSERT_EQ(expected_error, sync_range(self->buf.fd, CLEAN, offset, size));
		ASSERT_EQ(expected_error, sync_range(self->buf.fd, INVALIDATE, offset, size));
		for (size_t line_offset = 0; line_offset < BUFFER_SIZE; line_offset += MODEL_LINE) {
			struct model_op counts =
				model_count_lines(self->buf.phys + line_offset, MODEL_LINE);
			bool overlaps = !expected_error && size &&
					line_offset + MODEL_LINE > offset &&
					line_offset < offset + size;

			ASSERT_EQ(overlaps, counts.cleaned);
			ASSERT_EQ(overlaps, counts.invalidated);
		}
	}
}

TEST_F(cacheable, invalidate_preserves_adjacent_writes)
{
	const size_t start = 100, end = 1000;

	/* These writes share a cache line with the first and the last byte of the range. */
	memset(self->buf.map, CPU_PATTERN, start);
	memset(self->buf.map + end, CPU_PATTERN, BUFFER_SIZE - end);
	model_fill_dram(self->buf.phys + 128, 832, BPU_PATTERN);

	ASSERT_EQ(0, sync_range(self->buf.fd, INVALIDATE, start, end - start));
	EXPECT_TRUE(is_filled_with(self->buf.map, start, CPU_PATTERN));
	EXPECT_TRUE(is_filled_with(self->buf.map + end, BUFFER_SIZE - end, CPU_PATTERN));
	EXPECT_TRUE(is_filled_with(self->buf.map + 128, 832, BPU_PATTERN));
}

TEST(large_range_invalidates_each_line_once)
{
	const size_t size = 3 * MIB;
	struct model_op counts;
	struct buf buf;

	REQUIRE_MODEL();
	buf = alloc_mapped(size, BPU_MEM_CACHEABLE);
	model_watch_mapping(buf.map, size, 0);
	model_fill_dram(buf.phys, size, BPU_PATTERN);
	ASSERT_EQ(0, sync_range(buf.fd, INVALIDATE, 7, size - 7));
	counts = model_count_lines(buf.phys, size);
	EXPECT_EQ(size / MODEL_LINE, counts.invalidated);
	EXPECT_EQ(0, counts.cleaned);
	EXPECT_TRUE(is_filled_with(buf.map, size, BPU_PATTERN));
}

TEST(attachment_cleans_at_map_only)
{
	struct model_op counts;
	struct buf buf;

	REQUIRE_MODEL();
	buf = alloc_mapped(BUFFER_SIZE, BPU_MEM_CACHEABLE);
	model_watch_mapping(buf.map, BUFFER_SIZE, 0);
	memset(buf.map, CPU_PATTERN, BUFFER_SIZE);
	model_import_fd(buf.fd);
	EXPECT_TRUE(model_dram_equals(buf.phys, BUFFER_SIZE, CPU_PATTERN));
	model_release_import();
	counts = model_count_lines(buf.phys, BUFFER_SIZE);
	EXPECT_EQ(LINE_COUNT, counts.cleaned);
	EXPECT_EQ(0, counts.invalidated);
}

TEST(uncached_buffer_skips_maintenance)
{
	struct model_op counts;
	struct buf buf;

	REQUIRE_MODEL();
	buf = alloc_mapped(BUFFER_SIZE, 0);
	model_watch_mapping(buf.map, BUFFER_SIZE, 0);
	memset(buf.map, CPU_PATTERN, BUFFER_SIZE);
	EXPECT_TRUE(model_dram_equals(buf.phys, BUFFER_SIZE, CPU_PATTERN));
	model_fill_dram(buf.phys, BUFFER_SIZE, BPU_PATTERN);
	EXPECT_TRUE(is_filled_with(buf.map, BUFFER_SIZE, BPU_PATTERN));

	EXPECT_EQ(0, sync_whole(buf.fd, CLEAN));
	EXPECT_EQ(0, sync_whole(buf.fd, INVALIDATE));
	EXPECT_EQ(0, sync_range(buf.fd, DMA_BUF_SYNC_RW, 1, 1));
	model_import_fd(buf.fd);
	counts = model_count_lines(buf.phys, BUFFER_SIZE);
	EXPECT_EQ(0, counts.cleaned + counts.invalidated);
}

TEST_HARNESS_MAIN
