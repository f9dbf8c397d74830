/* SPDX-License-Identifier: MIT */
/*
 * Comparing and copying whole cache lines. All ranges are aligned to CACHE_LINE_SIZE.
 */
#ifndef BPU_CHECK_LINES_H
#define BPU_CHECK_LINES_H

#include "buffer.h"

#define CACHE_LINE_SIZE ((size_t)64)

static inline struct range align_range(struct range range, size_t alignment)
{
	return (struct range){ round_down(range.start, alignment), round_up(range.end, alignment) };
}

/* Returns the offset of the first line in which @a and @b differ, or @lines.end. */
size_t find_different_line(const char *a, const char *b, struct range lines);
/* Returns the range from the first to the last byte in which they differ. */
struct range find_different_bytes(const char *a, const char *b, struct range lines);
/* Copies the lines of @source that differ from @snapshot to it, and to @destination. */
void copy_changed_lines(char *destination, char *snapshot, const char *source, struct range lines);

#endif
