/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_BLOCK_H
#define BPU_BLOCK_H

#include "pool.h"

static inline bool bpu_block_is_empty(const struct bpu_block *block)
{
	return list_empty(&block->head.block_link);
}

static inline bool bpu_block_is_idle(const struct bpu_block *block)
{
	return !list_empty(&block->idle_link);
}

static inline bool bpu_block_is_exclusive(const struct bpu_block *block)
{
	return block->tier == BPU_SHARED && !block->owner;
}

struct bpu_block *bpu_block_create(struct bpu_pool *pool, enum bpu_tier_id tier,
				   unsigned long page_count, enum bpu_mem_failure *failure);
void bpu_block_flush_new(struct bpu_pool *pool, struct bpu_block *block);
void bpu_block_destroy(struct bpu_pool *pool, struct bpu_block *block);
void bpu_block_link(struct bpu_pool *pool, struct bpu_block *block, struct bpu_client *owner);
void bpu_block_unlink(struct bpu_pool *pool, struct bpu_block *block);
void bpu_block_release(struct bpu_pool *pool, struct bpu_block *block);
unsigned long bpu_block_find_largest_gap(struct bpu_pool *pool, bool ignore_idle);

#endif
