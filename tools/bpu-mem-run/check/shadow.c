// SPDX-License-Identifier: MIT
/*
 * The memory and the page protection of a shadow. Like the real buffer, and like the
 * CPU's cache, its memory is shared with child processes.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lock.h"
#include "output.h"
#include "shadow.h"

#define MAP_SHADOW "map a buffer's shadow (see vm.max_map_count)"

void create_shadow(struct buffer *buffer)
{
	struct shadow *shadow = calloc(1, sizeof(*shadow) + buffer->length / getpagesize());

	require_success(shadow, "allocate a buffer's record");
	shadow->data = mmap(NULL, 2 * buffer->length, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	require_success(shadow->data != MAP_FAILED, MAP_SHADOW);
	/* An old size of 0 duplicates the mapping. */
	require_success(mremap(shadow->data, 0, buffer->length, MREMAP_MAYMOVE | MREMAP_FIXED,
			       buffer->addr) != MAP_FAILED,
			MAP_SHADOW);
	shadow->snapshot = shadow->data + buffer->length;
	shadow->fork_count = get_fork_count();
	buffer->shadow = shadow;
	protect_buffer(buffer);
}

void destroy_shadow(struct buffer *buffer)
{
	munmap(buffer->shadow->data, 2 * buffer->length);
	free(buffer->shadow);
	buffer->shadow = NULL;
}

static void set_protection(const struct buffer *buffer, struct range bytes, int protection)
{
	struct range pages = align_range(bytes, getpagesize());

	require_success(!mprotect(buffer->addr + pages.start, pages.end - pages.start, protection),
			"protect a buffer's pages (see vm.max_map_count)");
}

void protect_pages(const struct buffer *buffer, struct range bytes)
{
	set_protection(buffer, bytes, PROT_NONE);
}

static bool is_shared_with_child(const struct shadow *shadow)
{
	return shadow->fork_count != get_fork_count();
}

void protect_buffer(struct buffer *buffer)
{
	struct shadow *shadow = buffer->shadow;

	protect_pages(buffer, (struct range){ 0, buffer->length });
	shadow->stream = (struct range){ 0, 0 };
	shadow->has_lines = shadow->accessed;
}

static void set_may_be_dirty(struct shadow *shadow, struct range pages, bool value)
{
	size_t page_size = getpagesize();

	if (!is_empty(pages))
		memset(&shadow->may_be_dirty[pages.start / page_size], value,
		       (pages.end - pages.start) / page_size);
}

void mark_pages_accessed(struct buffer *buffer, struct range bytes)
{
	set_may_be_dirty(buffer->shadow, align_range(bytes, getpagesize()), true);
	buffer->shadow->accessed = true;
	buffer->shadow->reported = (struct range){ 0, 0 };
}

void mark_pages_flushed(struct buffer *buffer, struct range lines)
{
	size_t page_size = getpagesize();
	size_t end = lines.end < buffer->real.size ? lines.end : buffer->length;

	set_may_be_dirty(buffer->shadow,
			 (struct range){ round_up(lines.start, page_size),
					 round_down(end, page_size) },
			 false);
}

void unprotect_pages(struct buffer *buffer, struct range bytes)
{
	mark_pages_accessed(buffer, bytes);
	set_protection(buffer, bytes, PROT_READ | PROT_WRITE);
}

struct range find_dirty_bytes(const struct buffer *buffer, struct range lines)
{
	const struct shadow *shadow = buffer->shadow;
	size_t page_size = getpagesize();

	/* Every inference submits the weights, which would be compared each time. */
	if (!is_empty(lines) && !is_shared_with_child(shadow)) {
		const bool *first = &shadow->may_be_dirty[lines.start / page_size];
		size_t count = (lines.end - 1) / page_size - lines.start / page_size + 1;

		if (!memchr(first, true, count))
			return (struct range){ 0, 0 };
	}
	return find_different_bytes(shadow->data, shadow->snapshot, lines);
}

int sync_real_lines(const struct buffer *buffer, struct range lines, unsigned int flags)
{
	if (is_empty(lines))
		return 0;
	return real_core->sync(buffer->real.addr + lines.start, lines.end - lines.start, flags);
}
