// SPDX-License-Identifier: GPL-2.0
/*
 * Reclaim of cached buffers: for a request that needs the space, and after a timeout.
 * A reclaimed buffer keeps its file and its mappings, but they have no pages.
 */
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "buffer_cache.h"
#include "client.h"
#include "reclaim.h"
#include "scrub.h"

/*
 * Held from marking a buffer reclaimed until its memory is free. A request thus waits for
 * that memory, and the buffer's release for the end of its reclaim. It nests outside the
 * pool's locks, and is not in the pool because a reclaimed buffer can outlive that.
 */
static DEFINE_RT_MUTEX(reclaim_lock);

/* Runs under pool->lock, and returns whether to reclaim @allocation. */
typedef bool reclaim_filter_t(struct bpu_pool *pool, struct bpu_allocation *allocation);

static void free_buffer_memory(struct bpu_buffer *buffer)
{
	unmap_mapping_range(&buffer->mapping, 0, 0, 1);
	/* The process could write to the pages until now, so all of them need zeroing. */
	bpu_scrub_cancel_extent(buffer->pool, &buffer->allocation.extent);
	bpu_pool_free(buffer->pool, &buffer->allocation);
	bpu_pool_put(buffer->pool);
}

static bool mark_reclaimed(struct bpu_buffer *buffer)
{
	return bpu_buffer_change_state(buffer, BPU_BUFFER_CACHED, BPU_BUFFER_RECLAIMED);
}

/* Reclaims @buffer if it is cached, or waits for a reclaim that is in progress. */
void bpu_reclaim_buffer(struct bpu_buffer *buffer)
{
	rt_mutex_lock(&reclaim_lock);
	if (mark_reclaimed(buffer))
		free_buffer_memory(buffer);
	rt_mutex_unlock(&reclaim_lock);
}

static struct bpu_buffer *take_oldest_match(struct bpu_pool *pool, reclaim_filter_t *filter)
{
	struct bpu_buffer *buffer, *match = NULL;

	spin_lock(&pool->lock);
	list_for_each_entry(buffer, &pool->cached_buffers, allocation.cached_link) {
		if ((!filter || filter(pool, &buffer->allocation)) && mark_reclaimed(buffer)) {
			match = buffer;
			break;
		}
	}
	spin_unlock(&pool->lock);
	return match;
}

/* Reclaims one buffer that @filter, unless it is NULL, accepts. Returns whether there was one. */
static bool reclaim_one(struct bpu_pool *pool, reclaim_filter_t *filter)
{
	struct bpu_buffer *buffer;

	rt_mutex_lock(&reclaim_lock);
	buffer = take_oldest_match(pool, filter);
	if (buffer)
		free_buffer_memory(buffer);
	rt_mutex_unlock(&reclaim_lock);
	return buffer;
}

static unsigned long count_cached_pages(struct bpu_pool *pool)
{
	return READ_ONCE(pool->tiers[BPU_CARVEOUT].cached_pages) +
	       READ_ONCE(pool->tiers[BPU_SHARED].cached_pages);
}

/* The page count bounds the loop, because other processes can keep caching buffers. */
static void reclaim_matches(struct bpu_pool *pool, reclaim_filter_t *filter)
{
	unsigned long remaining = count_cached_pages(pool);

	while (remaining-- && reclaim_one(pool, filter))
		cond_resched();
}

void bpu_reclaim_all(struct bpu_pool *pool)
{
	reclaim_matches(pool, NULL);
}

static bool is_in_carveout(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	return allocation->extent.block->tier == BPU_CARVEOUT;
}

static bool is_own_shared(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	return !is_in_carveout(pool, allocation) && allocation->client->tgid == task_tgid(current);
}

/* Returns which buffers to reclaim before a request, or NULL for none. Needs pool->lock. */
static reclaim_filter_t *select_filter(struct bpu_pool *pool, unsigned long page_count)
{
	struct bpu_allocation *allocation;

	if (bpu_extent_get_largest_hole(&pool->carveout_holes) >= page_count)
		return NULL;
	if (bpu_buffer_cache_find_largest_run(pool, BPU_CARVEOUT) >= page_count)
		return is_in_carveout;

	/* A new block would make the request wait for CMA, and so for other processes. */
	list_for_each_entry(allocation, &pool->cached_buffers, cached_link)
		if (is_own_shared(pool, allocation) &&
		    bpu_extent_get_largest_hole(&allocation->client->holes) < page_count)
			return is_own_shared;
	return NULL;
}

/*
 * Reclaims the buffers that would make a request of @page_count spill or add a block.
 * Returns whether any buffer was cached beforehand.
 */
bool bpu_reclaim_make_room(struct bpu_pool *pool, unsigned long page_count)
{
	reclaim_filter_t *filter;

	if (!count_cached_pages(pool))
		return false;
	spin_lock(&pool->lock);
	filter = select_filter(pool, page_count);
	spin_unlock(&pool->lock);
	if (filter)
		reclaim_matches(pool, filter);
	return true;
}

static bool is_expired_or_excess(struct bpu_pool *pool, struct bpu_allocation *allocation)
{
	return time_after_eq(jiffies, allocation->cached_deadline) ||
	       (!is_in_carveout(pool, allocation) && bpu_buffer_cache_exceeds_idle_limit(pool, 0));
}

static void reclaim_work_fn(struct work_struct *work)
{
	struct bpu_pool *pool = container_of(to_delayed_work(work), struct bpu_pool, reclaim_work);
	struct bpu_allocation *oldest;

	reclaim_matches(pool, is_expired_or_excess);

	spin_lock(&pool->lock);
	oldest = list_first_entry_or_null(&pool->cached_buffers, typeof(*oldest), cached_link);
	if (oldest && !pool->reuse_disabled)
		queue_delayed_work(system_dfl_wq, &pool->reclaim_work,
				   clamp_t(long, oldest->cached_deadline - jiffies, 1,
					   BPU_RECLAIM_INTERVAL));
	spin_unlock(&pool->lock);
}

/* To be called after a free, which can have made a shared block idle. */
void bpu_reclaim_check_idle_limit(struct bpu_pool *pool)
{
	if (!READ_ONCE(pool->cached_block_pages))
		return;
	spin_lock(&pool->lock);
	if (!pool->reuse_disabled && bpu_buffer_cache_exceeds_idle_limit(pool, 0))
		mod_delayed_work(system_dfl_wq, &pool->reclaim_work, 0);
	spin_unlock(&pool->lock);
}

void bpu_reclaim_start(struct bpu_pool *pool)
{
	INIT_DELAYED_WORK(&pool->reclaim_work, reclaim_work_fn);
}

/* Ends reuse at an unbind, so that only live buffers keep @pool. */
void bpu_reclaim_stop(struct bpu_pool *pool)
{
	spin_lock(&pool->lock);
	pool->reuse_disabled = true;
	spin_unlock(&pool->lock);
	cancel_delayed_work_sync(&pool->reclaim_work);
	bpu_reclaim_all(pool);
}
