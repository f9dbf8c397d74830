// SPDX-License-Identifier: MIT
/*
 * The address range of all checked buffers. Each has guard pages on both sides.
 * Allocation moves through the range in a ring, so a freed buffer stays inaccessible
 * and identifiable until the rest of the range has been used.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "arena.h"
#include "output.h"

#define ARENA_SIZE	((size_t)8 << 30)
/* Also the minimum size of a guard. */
#define SLOT_SIZE	((size_t)64 << 10)
#define SLOT_COUNT	(ARENA_SIZE / SLOT_SIZE)

static char *_Atomic arena;
static struct buffer *slots[SLOT_COUNT];
static size_t next_index, used_slot_count;

static char *map_inaccessible(void *addr, size_t length)
{
	addr = mmap(addr, length, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (addr ? MAP_FIXED : 0), -1, 0);
	require_success(addr != MAP_FAILED, "reserve address space (see ulimit -v)");
	return addr;
}

void create_arena(void)
{
	arena = map_inaccessible(NULL, ARENA_SIZE);
}

bool has_arena(void)
{
	return arena;
}

bool is_in_arena(const void *addr)
{
	const char *start = arena;

	return start && (uintptr_t)addr - (uintptr_t)start < ARENA_SIZE;
}

static size_t get_slot_count(size_t length)
{
	return round_up(length, SLOT_SIZE) / SLOT_SIZE + 2;
}

static struct range get_slots(const struct buffer *buffer)
{
	size_t index = (buffer->addr - arena) / SLOT_SIZE - 1;

	return (struct range){ index, index + get_slot_count(buffer->length) };
}

static void assign_slots(struct range range, struct buffer *buffer)
{
	for (size_t index = range.start; index < range.end; index++)
		slots[index] = buffer;
}

static bool is_live(const struct buffer *buffer)
{
	return buffer && !buffer->free_stack;
}

static struct range find_free_slots(size_t count)
{
	struct range range = { next_index, next_index };

	for (size_t i = 0; range.end - range.start < count; i++) {
		errno = ENOMEM;
		require_success(i < 2 * SLOT_COUNT, "find addresses for a buffer");
		if (range.end == SLOT_COUNT)
			range = (struct range){ 0, 0 };
		else if (is_live(slots[range.end++]))
			range.start = range.end;
	}
	return range;
}

struct buffer *alloc_arena_buffer(size_t length)
{
	struct range range = find_free_slots(get_slot_count(length));
	struct buffer *buffer = calloc(1, sizeof(*buffer));

	require_success(buffer, "allocate a buffer's record");
	for (size_t index = range.start; index < range.end; index++) {
		struct buffer *freed_buffer = slots[index];

		if (freed_buffer) {
			assign_slots(get_slots(freed_buffer), NULL);
			free(freed_buffer);
		}
		slots[index] = buffer;
	}
	next_index = range.end;
	if (used_slot_count < range.end)
		used_slot_count = range.end;

	buffer->addr = arena + (range.start + 1) * SLOT_SIZE;
	buffer->length = length;
	return buffer;
}

void unmap_arena_buffer(const struct buffer *buffer)
{
	map_inaccessible(buffer->addr, buffer->length);
}

struct buffer *find_arena_buffer(const void *addr)
{
	return is_in_arena(addr) ? slots[((const char *)addr - arena) / SLOT_SIZE] : NULL;
}

struct buffer *get_next_live_buffer(const struct buffer *previous)
{
	for (size_t index = previous ? get_slots(previous).end : 0; index < used_slot_count; index++)
		if (is_live(slots[index]))
			return slots[index];
	return NULL;
}
