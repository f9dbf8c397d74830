/* SPDX-License-Identifier: MIT */
#ifndef BPU_MAPPING_H
#define BPU_MAPPING_H

#include "core.h"
#include "fd.h"

/**
 * struct bpu_mapping - an entry of the buffer table
 * @start:	the first address of the mapped range, the key of the table
 * @length:	the size of that range; whole pages, unless @info.vendor
 * @info:	the part of the range that the program may use
 * @offset:	the offset of @info.addr in the dma-buf
 * @fd:		the dma-buf, unless @info.vendor
 * @user_count:	the number of calls that are using @fd
 * @reusable:	this process allocated it from the driver
 * @needs_zeroing: the call that allocated it promises zeroes
 * @cached:	the driver has accepted it as cached
 * @removed:	freed by the program; the last user destroys it
 * @unmapped:	the program has unmapped the range itself, and the table has dropped the entry
 */
struct bpu_mapping {
	char *start;
	size_t length;
	struct bpu_buffer_info info;
	size_t offset;
	struct bpu_fd fd;
	unsigned int user_count;
	bool reusable;
	bool needs_zeroing;
	bool cached;
	bool removed;
	bool unmapped;
};

int bpu_mapping_add(struct bpu_mapping *request);
int bpu_mapping_find(const void *addr, struct bpu_buffer_info *info);
int bpu_mapping_get(const void *addr, struct bpu_mapping **mapping);
int bpu_mapping_get_by_phys(uint64_t phys, size_t size, struct bpu_mapping **mapping);
void bpu_mapping_put(struct bpu_mapping *mapping);
bool bpu_mapping_is_fd_open(const struct bpu_mapping *mapping);

/* These require bpu_lock(). */
int bpu_mapping_remove(const void *addr, uint64_t phys, enum bpu_free_mode mode,
		       struct bpu_mapping **mapping);
void bpu_mapping_unlock_and_destroy(struct bpu_mapping *mapping);

#endif
