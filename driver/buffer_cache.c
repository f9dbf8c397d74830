// SPDX-License-Identifier: GPL-2.0
/*
 * The pool's accounting of cached buffers. Their extents stay in their blocks, but
 * count as free. reuse.c changes the state of the buffers themselves.
 */
#include <linux/jiffies.h>
#include <linux/moduleparam.h>

#include "block.h"
#include "buffer_cache.h"
#include "client.h"
#include "idle.h"

/* Twice the library's limit. It bounds the walks of the list under pool->lock. */
#define MAX_CACHED_PER_CLIENT	32

static unsigned int cache_timeout_ms = 500;
module_param(cache_timeout_ms, uint, 0644);
MODULE_PARM_DESC(cache_timeout_ms, "Time after which a cached buffer is reclaimed (default: 500)");

/* A shared block counts in full, because one cached buffer can keep it from the kernel. */
bool bpu_buffer_cache_exceeds_idle_limit(struct bpu_pool *pool, unsigned long extra_pages)
{
	return pool->cached_block_pages + pool->idle_pages + extra_pages > BPU_MAX_IDLE_PAGES;
}

static bool has_cached_same_size(struct bpu_pool *pool, const struct bpu_allocation *allocation)
{
	struct bpu_allocation *other;

	list_for_each_entry(other, &pool->cached_buffers, cached_link)
		if (other->client == allocation->client &&
		    other->extent.page_count == allocation->extent.page_count)
			return true;
	return false;
}

static bool has_room_to_cache(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	unsigned long page_count = allocation->extent.page_count;
	struct bpu_block *block = allocation->extent.block;

	/*
	 * The library never reuses the buffer that it freed last. The next request of this
	 * size needs other memory, or it would reclaim @allocation and zero it a second time.
	 */
	if (bpu_extent_get_largest_hole(block->holes) < page_count &&
	    !has_cached_same_size(pool, allocation))
		return false;
	if (block->tier == BPU_CARVEOUT)
		return true;

	/* A buffer that has spilled returns to the carve-out when that has room again. */
	return !bpu_block_is_exclusive(block) &&
	       bpu_extent_get_largest_hole(&pool->carveout_holes) < page_count &&
	       !bpu_buffer_cache_exceeds_idle_limit(pool,
						    block->cached_count ? 0 : block->page_count);
}

/* Counts the live @allocation as cached. Returns false if the pool has no room for that. */
bool bpu_buffer_cache_add(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	struct bpu_extent *extent = &allocation->extent;
	struct bpu_block *block = extent->block;
	struct bpu_tier *tier = &pool->tiers[block->tier];

	if (pool->reuse_disabled || allocation->client->cached_count == MAX_CACHED_PER_CLIENT ||
	    !has_room_to_cache(pool, allocation))
		return false;

	allocation->client->cached_count++;
	bpu_client_uncharge(allocation->client, extent->page_count);
	bpu_tier_remove_buffer(tier, extent->page_count);
	tier->cached_pages += extent->page_count;
	if (!block->cached_count++ && block->tier == BPU_SHARED)
		pool->cached_block_pages += block->page_count;
	extent->cached = true;
	allocation->cached_deadline = jiffies + msecs_to_jiffies(READ_ONCE(cache_timeout_ms));
	list_add_tail(&allocation->cached_link, &pool->cached_buffers);
	queue_delayed_work(system_dfl_wq, &pool->reclaim_work, BPU_RECLAIM_INTERVAL);
	return true;
}

/* Stops counting @allocation as cached. Can free its client. */
void bpu_buffer_cache_remove(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	struct bpu_extent *extent = &allocation->extent;
	struct bpu_block *block = extent->block;

	list_del(&allocation->cached_link);
	extent->cached = false;
	if (!--block->cached_count && block->tier == BPU_SHARED)
		pool->cached_block_pages -= block->page_count;
	pool->tiers[block->tier].cached_pages -= extent->page_count;
	allocation->client->cached_count--;
	bpu_client_free_if_unused(allocation->client);
}

/* Counts the cached @allocation as live. Returns false if its client would exceed the limit. */
bool bpu_buffer_cache_activate(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	struct bpu_extent *extent = &allocation->extent;

	if (!bpu_client_try_charge(pool, allocation->client, extent->page_count))
		return false;
	bpu_buffer_cache_remove(pool, allocation);
	bpu_pool_count_new_buffer(pool, extent);
	pool->reuse_count++;
	return true;
}

/* Returns the page count of the largest free range in a block that a reclaim would create. */
unsigned long bpu_buffer_cache_find_largest_run(struct bpu_pool *pool, enum bpu_tier_id tier)
{
	struct bpu_allocation *allocation;
	unsigned long largest = 0;

	list_for_each_entry(allocation, &pool->cached_buffers, cached_link) {
		struct bpu_extent *extent = &allocation->extent;
		struct bpu_extent *prev = list_prev_entry(extent, block_link);
		unsigned long run = prev->hole_page_count;

		if (extent->block->tier != tier || prev->cached)
			continue;
		/* The list is circular, and the block's head extent is never cached. */
		for (; extent->cached; extent = list_next_entry(extent, block_link))
			run += extent->page_count + extent->hole_page_count;
		largest = max(largest, run);
	}
	return largest;
}
