// SPDX-License-Identifier: MIT
/* An arena allocator for the data of one loop. */
#include "support/support.h"

struct chunk {
	struct chunk *next;
	max_align_t data[];
};

static struct chunk *arena;

void *arena_alloc(size_t size)
{
	struct chunk *c = check_alloc(calloc(1, sizeof(*c) + size));

	c->next = arena;
	arena = c;
	return c->data;
}

void arena_reset(void)
{
	while (arena) {
		struct chunk *next = arena->next;

		free(arena);
		arena = next;
	}
}
