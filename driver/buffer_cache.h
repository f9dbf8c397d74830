/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_BUFFER_CACHE_H
#define BPU_BUFFER_CACHE_H

#include "pool.h"

/* The longest time between two checks for expired buffers. */
#define BPU_RECLAIM_INTERVAL	(HZ / 2)

/* All of these need pool->lock. */
bool bpu_buffer_cache_add(struct bpu_pool *pool, struct bpu_allocation *allocation);
bool bpu_buffer_cache_activate(struct bpu_pool *pool, struct bpu_allocation *allocation);
void bpu_buffer_cache_remove(struct bpu_pool *pool, struct bpu_allocation *allocation);
bool bpu_buffer_cache_exceeds_idle_limit(struct bpu_pool *pool, unsigned long extra_pages);
unsigned long bpu_buffer_cache_find_largest_run(struct bpu_pool *pool, enum bpu_tier_id tier);

#endif
