// SPDX-License-Identifier: MIT
/*
 * The choice of virtual addresses. mmap() returns the range that was just
 * unmapped, where a second free of the old buffer would release the new one. So
 * no mapping starts at the most recently freed address. Earlier freed addresses
 * serve as hints, with which a steady cycle needs no second mmap().
 */
#include <errno.h>
#include <sys/mman.h>

#include "address.h"
#include "lock.h"

#define HINT_COUNT 8

struct address_range {
	char *start;
	size_t length;
};

/* Guarded by bpu_lock(). An unused hint has length 0. */
static struct address_range last_freed, hints[HINT_COUNT];
static unsigned int next_hint_index;

void bpu_address_record_free(char *start, size_t length)
{
	hints[next_hint_index++ % HINT_COUNT] = last_freed;
	last_freed = (struct address_range){ start, length };
}

bool bpu_address_is_last_freed(const char *start)
{
	return start == last_freed.start;
}

/* The kernel places mappings top-down, so only one of the same length gets the same start. */
static char *take_hint(size_t length)
{
	if (length != last_freed.length)
		return NULL;
	for (unsigned int age = 1; age <= HINT_COUNT; age++) {
		struct address_range *hint = &hints[(next_hint_index - age) % HINT_COUNT];

		if (hint->length == length && hint->start != last_freed.start) {
			hint->length = 0;
			return hint->start;
		}
	}
	return NULL;
}

/* Maps @length bytes, a multiple of the page size, of @fd. Returns 0 or a negative errno. */
int bpu_address_map(size_t length, int prot, int fd, off_t offset, char **start)
{
	char *excluded, *hint;
	int ret = bpu_lock();

	if (ret)
		return ret;
	excluded = last_freed.start;
	hint = take_hint(length);
	bpu_unlock();

	*start = mmap(hint, length, prot, MAP_SHARED, fd, offset);
	if (*start != excluded)
		return *start == MAP_FAILED ? -errno : 0;

	*start = mmap(NULL, length, prot, MAP_SHARED, fd, offset);
	ret = *start == MAP_FAILED ? -errno : 0;
	munmap(excluded, length);
	return ret;
}
