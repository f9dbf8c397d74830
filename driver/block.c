// SPDX-License-Identifier: GPL-2.0
/*
 * Blocks: the pool's CMA allocations, and the address-ordered list of them.
 */
#include <linux/mm.h>
#include <linux/slab.h>

#include "block.h"
#include "cache.h"
#include "client.h"
#include "headroom.h"
#include "scrub.h"

/*
 * Returns the page count of the largest range of the region that contains no block,
 * or only idle ones if @ignore_idle. Other drivers may be using it. Needs pool->lock.
 */
unsigned long bpu_block_find_largest_gap(struct bpu_pool *pool, bool ignore_idle)
{
	unsigned long pfn = pool->region.pfn, gap = 0;
	struct bpu_block *block;

	list_for_each_entry(block, &pool->blocks, link) {
		if (ignore_idle && bpu_block_is_idle(block))
			continue;
		gap = max(gap, block->head.pfn - pfn);
		pfn = block->head.pfn + block->page_count;
	}
	return max(gap, pool->region.pfn + pool->region.page_count - pfn);
}

/**
 * bpu_block_create() - allocate a block from the region
 * @pool:	the pool, whose grow_lock the caller holds
 * @tier:	the block's tier
 * @page_count:	the block's size
 * @failure:	receives the cause of a failure. Any failure of CMA itself is reported
 *		as %BPU_MEM_FAILURE_PINNED, which bpu_retry_wait() refines
 *
 * Return: an unlinked block that needs bpu_block_flush_new(), or NULL.
 */
struct bpu_block *bpu_block_create(struct bpu_pool *pool, enum bpu_tier_id tier,
				   unsigned long page_count, enum bpu_mem_failure *failure)
{
	struct bpu_block *block;
	unsigned long gap;

	spin_lock(&pool->lock);
	gap = bpu_block_find_largest_gap(pool, false);
	spin_unlock(&pool->lock);
	if (gap < page_count) {
		*failure = BPU_MEM_FAILURE_FULL;
		return NULL;
	}

	if (!bpu_headroom_admit_block(pool, page_count)) {
		*failure = BPU_MEM_FAILURE_LOW_MEMORY;
		return NULL;
	}

	block = kvzalloc(sizeof(*block) + BITS_TO_LONGS(page_count) * sizeof(long),
			 GFP_KERNEL | __GFP_NOWARN);
	if (!block) {
		*failure = BPU_MEM_FAILURE_UNSPECIFIED;
		return NULL;
	}

	block->cookie = bpu_region_alloc_pages(&pool->region, page_count, &block->head.pfn);
	if (!block->cookie) {
		*failure = BPU_MEM_FAILURE_PINNED;
		kvfree(block);
		return NULL;
	}
	block->page_count = page_count;
	block->tier = tier;
	block->head.block = block;
	INIT_LIST_HEAD(&block->head.block_link);
	INIT_LIST_HEAD(&block->idle_link);
	INIT_LIST_HEAD(&block->scrub_link);
	return block;
}

/* If the DMA API has zeroed @block, writes the zeroes to DRAM and drops their cache lines. */
void bpu_block_flush_new(struct bpu_pool *pool, struct bpu_block *block)
{
	if (!COMPAT_DMA_ALLOC_ZEROES)
		return;
	bpu_cache_clean(&pool->region, PFN_PHYS(block->head.pfn), PFN_PHYS(block->page_count));
	bpu_cache_invalidate(&pool->region, PFN_PHYS(block->head.pfn), PFN_PHYS(block->page_count));
}

/* Returns an unlinked block's pages to CMA. */
void bpu_block_destroy(struct bpu_pool *pool, struct bpu_block *block)
{
	bpu_region_free_pages(&pool->region, block->cookie, block->head.pfn, block->page_count);
	kvfree(block);
}

/* Adds a new block to @pool. See &bpu_block.owner for @owner. Needs pool->lock. */
void bpu_block_link(struct bpu_pool *pool, struct bpu_block *block, struct bpu_client *owner)
{
	struct bpu_block *prev;

	block->owner = owner;
	if (owner) {
		block->holes = &owner->holes;
		owner->held_pages += block->page_count;
	} else if (block->tier == BPU_CARVEOUT) {
		block->holes = &pool->carveout_holes;
	} else {
		block->holes = &pool->exclusive_holes;
	}

	list_for_each_entry_reverse(prev, &pool->blocks, link)
		if (prev->head.pfn < block->head.pfn)
			break;
	list_add(&block->link, &prev->link);
	pool->tiers[block->tier].held_pages += block->page_count;
	pool->exhausted = false;
	bpu_extent_set_hole(block->holes, &block->head, block->page_count);
	if (!COMPAT_DMA_ALLOC_ZEROES)
		bpu_scrub_queue_range(pool, block, block->head.pfn, block->page_count);
}

/* Removes an empty block that is not idle from @pool. Needs scrub_lock and pool->lock. */
void bpu_block_unlink(struct bpu_pool *pool, struct bpu_block *block)
{
	bpu_scrub_cancel_block(pool, block);
	bpu_extent_set_hole(block->holes, &block->head, 0);
	list_del(&block->link);
	pool->tiers[block->tier].held_pages -= block->page_count;
	pool->exhausted = false;
	pool->release_count++;
	if (block->owner) {
		block->owner->held_pages -= block->page_count;
		bpu_client_free_if_unused(block->owner);
	}
}

/* Unlinks and destroys an empty block that no request can reach. */
void bpu_block_release(struct bpu_pool *pool, struct bpu_block *block)
{
	rt_mutex_lock(&pool->release_lock);
	spin_lock(&pool->scrub_lock);
	spin_lock(&pool->lock);
	bpu_block_unlink(pool, block);
	spin_unlock(&pool->lock);
	spin_unlock(&pool->scrub_lock);
	bpu_block_destroy(pool, block);
	rt_mutex_unlock(&pool->release_lock);
}
