// SPDX-License-Identifier: GPL-2.0
/* Compares packed pre- and post-processing with the scalar code, on bpu_mem buffers. */
#include <bpu_predict/bpu_predict_extension.h>

#include "kselftest_harness.h"
#include "loops.h"

/* Whole pages, so that a row at the end of a buffer is at the end of its mapping. */
#define BUFFER_SIZE	(40 * 4096)
#define FRAME_SIZE	(224 * 224 * 3)
#define MAX_ROW_LENGTH	300
#define CLASS_COUNT	1000

FIXTURE(subword) {
	BPU_MEMORY_S input, output, scores;
};

static uint8_t random_input[BUFFER_SIZE];
static int8_t expected[BUFFER_SIZE];

FIXTURE_SETUP(subword)
{
	unsigned int seed = 1;

	for (int i = 0; i < BUFFER_SIZE; i++)
		random_input[i] = rand_r(&seed) >> 8;
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("input", BUFFER_SIZE, false, &self->input));
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("output", BUFFER_SIZE, true, &self->output));
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("scores", BUFFER_SIZE, true, &self->scores));
	ASSERT_EQ(0, HB_SYS_isMemCachable(&self->input));
	ASSERT_EQ(1, HB_SYS_isMemCachable(&self->output));
}

FIXTURE_TEARDOWN(subword)
{
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&self->input));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&self->output));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&self->scores));
}

TEST_F(subword, converts_frame_into_uncached_buffer)
{
	convert_to_signed(expected, random_input, FRAME_SIZE);
	packed_convert_to_signed(self->input.virAddr, random_input, FRAME_SIZE);
	EXPECT_EQ(random_input[FRAME_SIZE - 1] - 128, expected[FRAME_SIZE - 1]);
	EXPECT_EQ(0, memcmp(expected, self->input.virAddr, BUFFER_SIZE));
}

TEST_F(subword, converts_rows_at_end_of_mapping)
{
	int8_t *end = (int8_t *)self->input.virAddr + BUFFER_SIZE;

	for (int count = 0; count <= MAX_ROW_LENGTH; count++) {
		convert_to_signed(expected + MAX_ROW_LENGTH - count, random_input + count, count);
		packed_convert_to_signed(end - count, random_input + count, count);
		ASSERT_EQ(0, memcmp(expected, end - MAX_ROW_LENGTH, MAX_ROW_LENGTH));
	}
}

TEST_F(subword, postprocesses_cacheable_output)
{
	const int16_t *output = self->output.virAddr;
	int8_t *scores = self->scores.virAddr;

	memcpy(self->output.virAddr, random_input, BUFFER_SIZE);
	ASSERT_EQ(0, HB_SYS_flushMemCache(&self->output, HB_SYS_MEM_CACHE_CLEAN));
	ASSERT_EQ(0, HB_SYS_flushMemCache(&self->output, HB_SYS_MEM_CACHE_INVALIDATE));

	/* Small shifts saturate, which produces ties. Shifts above 15 use wider lanes. */
	for (int shift = 1; shift <= 17; shift++) {
		for (int count = 0; count <= CLASS_COUNT;
		     count += count < MAX_ROW_LENGTH ? 1 : 100) {
			requantise_scores(expected, output + count, shift, count);
			packed_requantise_scores(scores, output + count, shift, count);
			ASSERT_EQ(0, memcmp(expected, scores, CLASS_COUNT));
			ASSERT_EQ(find_argmax(expected, count), packed_find_argmax(scores, count));
		}
	}
}

TEST_HARNESS_MAIN
