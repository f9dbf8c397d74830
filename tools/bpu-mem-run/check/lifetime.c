// SPDX-License-Identifier: MIT
/*
 * What a buffer's address maps: a shadow; the real buffer, if that is uncached or
 * shared; or nothing, after the free.
 */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arena.h"
#include "bounds.h"
#include "flush.h"
#include "lifetime.h"
#include "../../../lib/name.h"
#include "output.h"
#include "shadow.h"
#include "stack.h"
#include "submit.h"

static void map_real_buffer(const struct buffer *buffer)
{
	int protection = buffer->real.writable ? PROT_READ | PROT_WRITE : PROT_READ;
	int fd = real_core->export_fd(buffer->real.addr);

	errno = -fd;
	require_success(fd >= 0, "duplicate a buffer's fd");
	require_success(mmap(buffer->addr, buffer->length, protection, MAP_SHARED | MAP_FIXED, fd,
			     0) != MAP_FAILED,
			"map a buffer (see vm.max_map_count)");
	close(fd);
}

struct buffer *create_buffer(const struct bpu_buffer_info *real, const char *name, enum api api,
			     bool is_imported)
{
	struct buffer *buffer = alloc_arena_buffer(round_up(real->size, getpagesize()));

	buffer->real = *real;
	buffer->alloc_stack = capture_stack();
	buffer->owner = getpid();
	buffer->api = api;
	bpu_copy_name(buffer->name, name);
	totals->buffers++;

	if (real->cacheable && !is_imported)
		create_shadow(buffer);
	else
		map_real_buffer(buffer);
	if (is_imported)
		share_buffer(buffer);
	else
		create_redzone(buffer);
	return buffer;
}

void share_buffer(struct buffer *buffer)
{
	if (buffer->shared)
		return;
	buffer->shared = true;
	totals->shared_buffers += buffer->real.cacheable;
	/* Others know the buffer only as whole pages. */
	check_redzone(buffer);
	buffer->has_redzone = false;
	if (!buffer->shadow)
		return;

	protect_buffer(buffer);
	clean_lines(buffer, get_all_lines(buffer));
	map_real_buffer(buffer);
	destroy_shadow(buffer);
}

void check_final_state(struct buffer *buffer)
{
	check_redzone(buffer);
	if (buffer->shadow)
		report_short_clean(buffer);
}

void destroy_buffer(struct buffer *buffer)
{
	check_final_state(buffer);
	unmap_arena_buffer(buffer);
	if (buffer->shadow)
		destroy_shadow(buffer);
	buffer->free_stack = capture_stack();
}
