/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Wrappers for the model BPU's ioctls. Each aborts the program if its ioctl fails.
 */
#ifndef BPU_TEST_MODEL_CLIENT_H
#define BPU_TEST_MODEL_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/abi.h"

/* For tests that need the cache model, which requires kprobes. */
#define REQUIRE_MODEL() do {						\
	if (!model_is_available())					\
		SKIP(return, "needs the model BPU and its kprobes");	\
} while (0)

bool model_is_available(void);
int model_get_fd(void);

/* Models a physical range, or the memory behind a mapping with that mapping's type. */
void model_watch_range(uint64_t phys, size_t size, unsigned int flags);
void model_watch_mapping(const void *addr, size_t size, unsigned int flags);
void model_set_type(uint64_t phys, size_t size, unsigned int type);
unsigned int model_get_type(const void *addr);
uint64_t model_translate_address(const void *addr);

void model_read_dram(uint64_t phys, void *data, size_t size);
void model_write_dram(uint64_t phys, const void *data, size_t size);
void model_fill_dram(uint64_t phys, size_t size, uint8_t value);
bool model_dram_equals(uint64_t phys, size_t size, uint8_t value);
void model_evict_lines(uint64_t phys, size_t size);
struct model_op model_count_lines(uint64_t phys, size_t size);

/* The model's importer device, which attaches to one dma-buf at a time. */
struct model_op model_import_fd(int fd);
void model_release_import(void);

#endif
