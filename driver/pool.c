// SPDX-License-Identifier: GPL-2.0
/*
 * The pool's lifetime, and the entry points that allocate and free a buffer's memory.
 */
#include <linux/slab.h>

#include "block.h"
#include "buffer_cache.h"
#include "cache.h"
#include "client.h"
#include "grow.h"
#include "headroom.h"
#include "idle.h"
#include "placement.h"
#include "pool.h"
#include "scrub.h"

static int reserve_extent(struct bpu_pool *pool, struct bpu_allocation *allocation,
			  enum bpu_mem_failure *failure)
{
	if (!bpu_headroom_admit_buffer(pool)) {
		*failure = BPU_MEM_FAILURE_KERNEL_MEMORY;
		return -ENOMEM;
	}
	if (bpu_placement_reserve(pool, allocation, false))
		return 0;
	return bpu_grow_reserve(pool, allocation, failure);
}

/**
 * bpu_pool_alloc() - allocate contiguous pages for the current process
 * @pool:	the pool
 * @allocation:	receives the pages, which are zero in DRAM and have no valid cache line
 * @page_count:	the number of pages
 * @failure:	receives the cause of -ENOMEM
 *
 * Return: 0, -ENOMEM, or -EINTR after a fatal signal.
 */
int bpu_pool_alloc(struct bpu_pool *pool, struct bpu_allocation *allocation,
		   unsigned long page_count, enum bpu_mem_failure *failure)
{
	int ret;

	if (page_count > pool->region.page_count) {
		*failure = BPU_MEM_FAILURE_TOO_LARGE;
		return -ENOMEM;
	}

	allocation->extent.page_count = page_count;
	allocation->client = bpu_client_charge(pool, page_count, failure);
	if (!allocation->client)
		return -ENOMEM;

	ret = reserve_extent(pool, allocation, failure);
	if (ret) {
		spin_lock(&pool->lock);
		bpu_client_uncharge(allocation->client, page_count);
		spin_unlock(&pool->lock);
		return ret;
	}
	bpu_scrub_extent(pool, &allocation->extent);
	return 0;
}

/* Stops counting @allocation as a live buffer. Needs pool->lock. */
static void unaccount_buffer(struct bpu_tier *tier, struct bpu_allocation *allocation)
{
	bpu_tier_remove_buffer(tier, allocation->extent.page_count);
	bpu_client_uncharge(allocation->client, allocation->extent.page_count);
	allocation->client = NULL;
}

/* Counts @allocation as quarantined. Its pages stay reserved until bpu_pool_free(). */
void bpu_pool_quarantine(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	struct bpu_tier *tier = &pool->tiers[allocation->extent.block->tier];

	spin_lock(&pool->lock);
	unaccount_buffer(tier, allocation);
	tier->quarantined_pages += allocation->extent.page_count;
	spin_unlock(&pool->lock);
}

/* Frees a live, cached or quarantined @allocation. */
void bpu_pool_free(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	struct bpu_extent *extent = &allocation->extent;
	struct bpu_block *block = extent->block;
	struct bpu_tier *tier = &pool->tiers[block->tier];
	struct bpu_client *owner = block->owner;
	bool exclusive = bpu_block_is_exclusive(block), over_idle_limit = false;
	bool zero_inline = extent->page_count <= BPU_INLINE_SCRUB_PAGES;

	if (zero_inline)
		bpu_cache_zero(&pool->region, extent->pfn, extent->page_count);

	spin_lock(&pool->lock);
	if (extent->cached)
		bpu_buffer_cache_remove(pool, allocation);
	else if (allocation->client)
		unaccount_buffer(tier, allocation);
	else
		tier->quarantined_pages -= extent->page_count;
	if (!zero_inline && !exclusive)
		bpu_scrub_queue_range(pool, block, extent->pfn, extent->page_count);
	bpu_extent_remove(block->holes, extent);
	if (owner && bpu_block_is_empty(block))
		over_idle_limit = bpu_idle_add_block(pool, block);
	spin_unlock(&pool->lock);

	if (exclusive)
		bpu_block_release(pool, block);
	else if (over_idle_limit)
		bpu_idle_release_excess(pool, owner);
}

/* Not device-managed, because buffers keep the pool alive after an unbind. */
struct bpu_pool *bpu_pool_create(struct device *owner)
{
	struct bpu_pool *pool = kzalloc(sizeof(*pool), GFP_KERNEL);
	int ret;

	if (!pool)
		return ERR_PTR(-ENOMEM);

	ret = bpu_region_open(&pool->region, owner);
	if (ret) {
		kfree(pool);
		return ERR_PTR(ret);
	}
	kref_init(&pool->ref);
	rt_mutex_init(&pool->grow_lock);
	rt_mutex_init(&pool->release_lock);
	spin_lock_init(&pool->scrub_lock);
	spin_lock_init(&pool->lock);
	hash_init(pool->clients);
	INIT_LIST_HEAD(&pool->blocks);
	INIT_LIST_HEAD(&pool->idle_blocks);
	INIT_LIST_HEAD(&pool->scrub_blocks);
	INIT_LIST_HEAD(&pool->cached_buffers);
	INIT_DELAYED_WORK(&pool->scrub_work, bpu_scrub_work_fn);
	INIT_DELAYED_WORK(&pool->idle_work, bpu_idle_work_fn);
	return pool;
}

static void destroy_pool(struct kref *ref)
{
	struct bpu_pool *pool = container_of(ref, struct bpu_pool, ref);

	cancel_delayed_work_sync(&pool->scrub_work);
	cancel_delayed_work_sync(&pool->idle_work);
	bpu_idle_release_all(pool);
	if (pool->carveout)
		bpu_block_release(pool, pool->carveout);
	bpu_region_close(&pool->region);
	kfree(pool);
}

void bpu_pool_put(struct bpu_pool *pool)
{
	kref_put(&pool->ref, destroy_pool);
}
