// SPDX-License-Identifier: MIT
/*
 * The checker's inner loops. memcmp() does not say where two ranges differ.
 */
#include <arm_neon.h>

#include "lines.h"

#define LINES_PER_ITERATION 8

static inline uint8x16_t load_vector(const char *line, int index)
{
	return vld1q_u8((const uint8_t *)line + index * sizeof(uint8x16_t));
}

static inline uint8x16_t xor_lines(const char *a, const char *b)
{
	return (load_vector(a, 0) ^ load_vector(b, 0)) | (load_vector(a, 1) ^ load_vector(b, 1)) |
	       (load_vector(a, 2) ^ load_vector(b, 2)) | (load_vector(a, 3) ^ load_vector(b, 3));
}

static inline bool is_nonzero(uint8x16_t vector)
{
	return vgetq_lane_u64(vreinterpretq_u64_u8(vpmaxq_u8(vector, vector)), 0);
}

size_t find_different_line(const char *a, const char *b, struct range lines)
{
	const size_t stride = LINES_PER_ITERATION * CACHE_LINE_SIZE;
	const char *start = a, *end = a + lines.end;

	a += lines.start;
	b += lines.start;
	for (; end - a >= (ptrdiff_t)stride; a += stride, b += stride) {
		uint8x16_t difference = xor_lines(a, b);

#pragma GCC unroll 8
		for (size_t offset = CACHE_LINE_SIZE; offset < stride; offset += CACHE_LINE_SIZE)
			difference |= xor_lines(a + offset, b + offset);
		if (is_nonzero(difference))
			break;
	}
	for (; a < end && !is_nonzero(xor_lines(a, b)); a += CACHE_LINE_SIZE)
		b += CACHE_LINE_SIZE;
	return a - start;
}

/* A device can change either side meanwhile, so each loop is bounded. */
struct range find_different_bytes(const char *a, const char *b, struct range lines)
{
	struct range bytes = { find_different_line(a, b, lines), lines.end };

	while (!is_empty(bytes) && !is_nonzero(xor_lines(a + bytes.end - CACHE_LINE_SIZE,
							 b + bytes.end - CACHE_LINE_SIZE)))
		bytes.end -= CACHE_LINE_SIZE;
	while (!is_empty(bytes) && a[bytes.start] == b[bytes.start])
		bytes.start++;
	while (!is_empty(bytes) && a[bytes.end - 1] == b[bytes.end - 1])
		bytes.end--;
	return bytes;
}

/* One load, so that both copies are equal even if @source changes. */
static inline void copy_line(char *destination, char *snapshot, const char *source)
{
	uint8x16x4_t line = vld4q_u8((const uint8_t *)source);

	vst4q_u8((uint8_t *)destination, line);
	vst4q_u8((uint8_t *)snapshot, line);
}

void copy_changed_lines(char *destination, char *snapshot, const char *source, struct range lines)
{
	while ((lines.start = find_different_line(source, snapshot, lines)) < lines.end) {
		const char *from = source + lines.start, *end = source + lines.end;
		char *to = destination + lines.start, *copy = snapshot + lines.start;

		/* Most changed lines differ in their first word. */
		do {
			copy_line(to, copy, from);
			from += CACHE_LINE_SIZE;
			to += CACHE_LINE_SIZE;
			copy += CACHE_LINE_SIZE;
		} while (from != end && *(const uint64_t *)from != *(const uint64_t *)copy);
		lines.start = from - source;
	}
}
