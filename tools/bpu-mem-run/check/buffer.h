/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_BUFFER_H
#define BPU_CHECK_BUFFER_H

#include <linux/bpu_mem.h>
#include <sys/types.h>

#include "../../../lib/core.h"

/* The bytes from @start up to, but without, @end. */
struct range {
	size_t start;
	size_t end;
};

enum api { API_PREDICT, API_DNN, API_HBMEM };

/**
 * struct buffer - a checked buffer, live or freed
 * @addr:	the address that the program uses, in the arena
 * @length:	the size of that mapping, in whole pages
 * @real:	the core's buffer, which the device accesses
 * @shadow:	the simulated cache; NULL if @addr maps the real buffer, or after the free
 * @alloc_stack: the call that allocated or imported it
 * @free_stack:	the call that freed it, or NULL
 * @owner:	the process that made the first of those calls
 * @api:	the API of that call
 * @has_redzone: the bytes from @real.size to @length should contain REDZONE_BYTE
 * @shared:	it has been exported, imported or mapped again
 * @name:	its label
 */
struct buffer {
	char *addr;
	size_t length;
	struct bpu_buffer_info real;
	struct shadow *shadow;
	const struct stack *alloc_stack;
	const struct stack *free_stack;
	pid_t owner;
	enum api api;
	bool has_redzone;
	bool shared;
	char name[BPU_MEM_NAME_LEN];
};

/* The operations that the checker wraps. */
extern const struct bpu_core *real_core;

static inline size_t get_min(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t get_max(size_t a, size_t b)
{
	return a > b ? a : b;
}

static inline size_t round_down(size_t value, size_t alignment)
{
	return value & -alignment;
}

static inline size_t round_up(size_t value, size_t alignment)
{
	return round_down(value + alignment - 1, alignment);
}

static inline bool is_empty(struct range range)
{
	return range.start >= range.end;
}

static inline bool is_overlapping(struct range a, struct range b)
{
	return a.start < b.end && b.start < a.end;
}

static inline bool is_inside(const struct buffer *buffer, const void *addr)
{
	return (uintptr_t)addr - (uintptr_t)buffer->addr < buffer->real.size;
}

#endif
