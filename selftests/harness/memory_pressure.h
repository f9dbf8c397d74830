/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_MEMORY_PRESSURE_H
#define BPU_TEST_MEMORY_PRESSURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The directory of add_page_cache()'s file. In the guest, mount the disk here. */
#define PAGE_CACHE_DIR "/var/tmp"

/**
 * struct memory_pressure - anonymous memory and page cache; initialise it to zero
 * @start:	the anonymous mapping; each page starts with the complement of its index
 * @pages:	the number of populated pages at @start
 * @file:	the fd of the sparse file, valid if @read is not 0
 * @read:	the number of bytes of @file that were read into the page cache
 */
struct memory_pressure {
	uint64_t *start;
	size_t pages;
	int file;
	size_t read;
};

uint64_t *get_anon_page(const struct memory_pressure *pressure, size_t index);
void add_anon_memory(struct memory_pressure *pressure, size_t bytes);
void free_anon_memory(struct memory_pressure *pressure, size_t bytes);
bool verify_anon_memory(const struct memory_pressure *pressure);
void add_page_cache(struct memory_pressure *pressure, size_t bytes);
void drop_page_cache(struct memory_pressure *pressure);

#endif
