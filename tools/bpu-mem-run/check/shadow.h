/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_SHADOW_H
#define BPU_CHECK_SHADOW_H

#include "lines.h"
#include "slices.h"

/* After write faults in consecutive pages of this size, the CPU presumably fills a tensor. */
#define MIN_STREAM_SIZE ((size_t)16 << 10)

/**
 * struct short_clean - CPU writes that followed a submitted slice, and are still not cleaned
 * @stack:	the submission, or NULL if there is none
 * @offset:	the submitted offset
 * @bytes:	the writes
 * @is_old:	the buffer has been flushed since
 */
struct short_clean {
	const struct stack *stack;
	size_t offset;
	struct range bytes;
	bool is_old;
};

/**
 * struct shadow - a cache that holds every line of a buffer, and never evicts one
 * @data:	its contents: a second mapping of the program's pages, never protected
 * @snapshot:	each line as it was last copied from or to the real buffer. So a line is
 *		dirty if @data differs from it, and stale if the real buffer does
 * @slices:	the flushed ranges
 * @short_clean: a possible missing-clean
 * @stream:	the pages that consecutive write faults have unprotected
 * @reported:	the writes of the last missing-clean, until the CPU accesses the buffer again
 * @fork_count:	get_fork_count() at the allocation
 * @accessed:	the CPU has accessed the buffer
 * @has_lines:	it had done so before the last flush or submission
 * @may_be_dirty: for each page, whether it has been accessible since it was last flushed
 */
struct shadow {
	char *data;
	char *snapshot;
	struct slices slices;
	struct short_clean short_clean;
	struct range stream;
	struct range reported;
	unsigned int fork_count;
	bool accessed;
	bool has_lines;
	bool may_be_dirty[];
};

/* All of these require lock_checker(). Ranges of pages and of lines are in bytes. */
void create_shadow(struct buffer *buffer);
void destroy_shadow(struct buffer *buffer);

/* Makes the program's next access to each page fault. */
void protect_buffer(struct buffer *buffer);
void protect_pages(const struct buffer *buffer, struct range bytes);
void unprotect_pages(struct buffer *buffer, struct range bytes);
void mark_pages_accessed(struct buffer *buffer, struct range bytes);
void mark_pages_flushed(struct buffer *buffer, struct range lines);

/* Returns the range from the first to the last byte of @lines that the CPU has changed. */
struct range find_dirty_bytes(const struct buffer *buffer, struct range lines);

/* Flushes @lines of the real buffer, which has no dirty line between these calls. */
int sync_real_lines(const struct buffer *buffer, struct range lines, unsigned int flags);

static inline bool is_dirty_line(const struct shadow *shadow, size_t offset)
{
	return find_different_line(shadow->data, shadow->snapshot,
				   (struct range){ offset, offset + CACHE_LINE_SIZE }) == offset;
}

/* Returns the lines that contain @bytes and are not entirely past the buffer's end. */
static inline struct range get_lines(const struct buffer *buffer, struct range bytes)
{
	bytes.end = get_min(bytes.end, buffer->real.size);
	return align_range(bytes, CACHE_LINE_SIZE);
}

static inline struct range get_all_lines(const struct buffer *buffer)
{
	return get_lines(buffer, (struct range){ 0, buffer->real.size });
}

#endif
