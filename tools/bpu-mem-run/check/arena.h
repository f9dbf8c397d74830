/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_ARENA_H
#define BPU_CHECK_ARENA_H

#include "buffer.h"

/* These three need no lock. The others require lock_checker(). */
void create_arena(void);
bool has_arena(void);
bool is_in_arena(const void *addr);

/* Returns a zeroed buffer that has an inaccessible range of @length bytes. */
struct buffer *alloc_arena_buffer(size_t length);
/* Makes the range of @buffer inaccessible again. */
void unmap_arena_buffer(const struct buffer *buffer);
/* Returns the buffer, live or freed, whose range or guard pages contain @addr; or NULL. */
struct buffer *find_arena_buffer(const void *addr);
/* Returns the first live buffer above @previous, which can be NULL; or NULL. */
struct buffer *get_next_live_buffer(const struct buffer *previous);

#define for_each_live_buffer(name) \
	for (struct buffer *(name) = NULL; ((name) = get_next_live_buffer(name));)

#endif
