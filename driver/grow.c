// SPDX-License-Identifier: GPL-2.0
/*
 * The slow path of an allocation: adding a shared block to the pool.
 */
#include "block.h"
#include "client.h"
#include "grow.h"
#include "idle.h"
#include "placement.h"
#include "retry.h"

/*
 * One buffer keeps its whole block from the kernel, so blocks that several buffers
 * share are limited to this size. A larger buffer gets an exclusive block.
 */
#define MAX_BLOCK_PAGES	BPU_MAX_IDLE_PAGES

/*
 * Returns the block size in pages: the smallest multiple of 1 MiB, CMA's alignment, that
 * wastes at most 1/64 when divided into buffers of @page_count, or else the least wasteful
 * one. It exceeds the minimum only up to @held_pages, which keeps a single spill cheap.
 */
static unsigned long choose_block_size(unsigned long page_count, unsigned long held_pages)
{
	unsigned long best = round_up(page_count, BPU_MIB_PAGES), size;

	for (size = best; size <= min(held_pages, MAX_BLOCK_PAGES); size += BPU_MIB_PAGES) {
		if (size % page_count * best < best % page_count * size)
			best = size;
		if (best % page_count <= best / 64)
			break;
	}
	return best;
}

/* Places @allocation at the start of a new block, which is exclusive if @owner is NULL. */
static bool add_block(struct bpu_pool *pool, struct bpu_allocation *allocation,
		      unsigned long page_count, struct bpu_client *owner,
		      enum bpu_mem_failure *failure)
{
	struct bpu_block *block = bpu_block_create(pool, BPU_SHARED, page_count, failure);

	if (!block)
		return false;
	/* bpu_grow_reserve() flushes an exclusive block, without grow_lock. */
	if (owner)
		bpu_block_flush_new(pool, block);

	spin_lock(&pool->lock);
	bpu_block_link(pool, block, owner);
	allocation->extent.pfn = block->head.pfn;
	bpu_placement_insert(pool, &block->head, &allocation->extent);
	spin_unlock(&pool->lock);
	return true;
}

static bool add_preferred_block(struct bpu_pool *pool, struct bpu_allocation *allocation,
				enum bpu_mem_failure *failure)
{
	unsigned long page_count = allocation->extent.page_count;
	unsigned long min_size = round_up(page_count, BPU_MIB_PAGES), size;
	struct bpu_client *client = allocation->client;

	if (page_count > MAX_BLOCK_PAGES)
		return add_block(pool, allocation, page_count, NULL, failure);

	size = choose_block_size(page_count, READ_ONCE(client->held_pages));
	return add_block(pool, allocation, size, client, failure) ||
	       (min_size < size && add_block(pool, allocation, min_size, client, failure));
}

/* Tries each source of memory once, those that affect other processes last. Needs grow_lock. */
static bool try_reserve(struct bpu_pool *pool, struct bpu_allocation *allocation,
			enum bpu_mem_failure *failure)
{
	unsigned long page_count = allocation->extent.page_count, gap;
	unsigned long release_count = READ_ONCE(pool->release_count);

	/* A range can have become free while the caller waited. */
	if (bpu_placement_reserve(pool, allocation, false) ||
	    add_preferred_block(pool, allocation, failure) ||
	    bpu_placement_reserve(pool, allocation, true))
		return true;

	spin_lock(&pool->lock);
	gap = bpu_block_find_largest_gap(pool, true);
	spin_unlock(&pool->lock);
	if (gap < page_count)
		return false;

	bpu_idle_release_all(pool);
	if (READ_ONCE(pool->release_count) != release_count &&
	    add_preferred_block(pool, allocation, failure))
		return true;

	/* An exact size is the last resort: only small blocks can use the rest of its last MiB. */
	return page_count < MAX_BLOCK_PAGES && !IS_ALIGNED(page_count, BPU_MIB_PAGES) &&
	       add_block(pool, allocation, page_count, NULL, failure);
}

/* Returns whether @page_count would fit if the carve-out were the only block. */
static bool fits_empty_pool(struct bpu_pool *pool, unsigned long page_count)
{
	unsigned long below = 0, inside = 0;

	spin_lock(&pool->lock);
	if (pool->carveout) {
		below = pool->carveout->head.pfn - pool->region.pfn;
		inside = pool->carveout->page_count;
	}
	spin_unlock(&pool->lock);
	return page_count <= max3(below, inside, pool->region.page_count - below - inside);
}

/**
 * bpu_grow_reserve() - reserve pages for a request that fits in no existing block
 * @pool:	the pool
 * @allocation:	its client and page count are set; receives the pages, which may be unzeroed
 * @failure:	receives the cause of -ENOMEM
 *
 * Return: 0, -ENOMEM, or -EINTR after a fatal signal.
 */
int bpu_grow_reserve(struct bpu_pool *pool, struct bpu_allocation *allocation,
		     enum bpu_mem_failure *failure)
{
	struct bpu_extent *extent = &allocation->extent;
	struct bpu_retry retry;
	bool reserved;
	int ret;

	if (!fits_empty_pool(pool, extent->page_count)) {
		*failure = BPU_MEM_FAILURE_CARVEOUT;
		return -ENOMEM;
	}

	bpu_retry_init(&retry, &pool->region, extent->page_count);
	for (;;) {
		if (rt_mutex_lock_killable(&pool->grow_lock))
			return -EINTR;
		reserved = try_reserve(pool, allocation, failure);
		rt_mutex_unlock(&pool->grow_lock);
		if (reserved)
			break;
		ret = bpu_retry_wait(&retry, failure);
		if (ret)
			return ret;
	}

	if (bpu_block_is_exclusive(extent->block))
		bpu_block_flush_new(pool, extent->block);
	return 0;
}
