// SPDX-License-Identifier: GPL-2.0
/*
 * Test helpers: memory pressure.
 */
#include <unistd.h>

#include "harness/helpers.h"
#include "harness/memory_pressure.h"

#define MAX_ANON_BYTES (4095 * MIB)

uint64_t *get_anon_page(const struct memory_pressure *pressure, size_t index)
{
	return (uint64_t *)((char *)pressure->start + index * PAGE);
}

void add_anon_memory(struct memory_pressure *pressure, size_t bytes)
{
	if (!pressure->start) {
		pressure->start = mmap(NULL, MAX_ANON_BYTES, PROT_RW,
				       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
		TEST_ASSERT(pressure->start != MAP_FAILED &&
			    !madvise(pressure->start, MAX_ANON_BYTES, MADV_DONTFORK));
	}
	TEST_ASSERT(pressure->pages * PAGE + bytes <= MAX_ANON_BYTES);
	for (; bytes; bytes -= PAGE, pressure->pages++)
		*get_anon_page(pressure, pressure->pages) = ~pressure->pages;
}

void free_anon_memory(struct memory_pressure *pressure, size_t bytes)
{
	size_t pages = bytes / PAGE < pressure->pages ? bytes / PAGE : pressure->pages;

	pressure->pages -= pages;
	TEST_ASSERT(
		!madvise(get_anon_page(pressure, pressure->pages), pages * PAGE, MADV_DONTNEED));
}

bool verify_anon_memory(const struct memory_pressure *pressure)
{
	for (size_t i = 0; i < pressure->pages; i++)
		if (*get_anon_page(pressure, i) != ~i)
			return false;
	return true;
}

/* Extends a sparse file by @bytes and reads the new range into the page cache. */
void add_page_cache(struct memory_pressure *pressure, size_t bytes)
{
	if (!pressure->read)
		pressure->file = open(PAGE_CACHE_DIR, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	TEST_ASSERT(!ftruncate(pressure->file, (off_t)(pressure->read + bytes)));
	while (bytes) {
		size_t chunk_size = bytes < MIB ? bytes : MIB;
		void *map = mmap(NULL, chunk_size, PROT_READ, MAP_SHARED | MAP_POPULATE,
				 pressure->file, (off_t)pressure->read);

		TEST_ASSERT(map != MAP_FAILED && !munmap(map, chunk_size));
		pressure->read += chunk_size;
		bytes -= chunk_size;
	}
}

void drop_page_cache(struct memory_pressure *pressure)
{
	if (pressure->read)
		close(pressure->file);
	pressure->read = 0;
}
