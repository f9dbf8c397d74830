// SPDX-License-Identifier: GPL-2.0
/*
 * Creating, resizing and removing the carve-out.
 */
#include "block.h"
#include "carveout.h"
#include "idle.h"
#include "quarantine.h"
#include "retry.h"

/* Exchanges *@block with the carve-out. Either can be NULL. */
static int swap_carveout(struct bpu_pool *pool, struct bpu_block **block)
{
	int ret = 0;

	spin_lock(&pool->scrub_lock);
	spin_lock(&pool->lock);
	if (pool->carveout && !bpu_block_is_empty(pool->carveout)) {
		ret = -EBUSY;
	} else {
		swap(pool->carveout, *block);
		if (*block)
			bpu_block_unlink(pool, *block);
		if (pool->carveout)
			bpu_block_link(pool, pool->carveout, NULL);
		pool->tiers[BPU_CARVEOUT].peak_pages = 0;
	}
	spin_unlock(&pool->lock);
	spin_unlock(&pool->scrub_lock);
	return ret;
}

/* Allocates the new block first, so that a failure changes nothing. Needs grow_lock. */
static int replace_carveout(struct bpu_pool *pool, unsigned long page_count,
			    enum bpu_mem_failure *failure)
{
	struct bpu_block *block = NULL;
	int ret;

	bpu_idle_release_all(pool);
	if (page_count) {
		block = bpu_block_create(pool, BPU_CARVEOUT, page_count, failure);
		if (!block)
			return -ENOMEM;
		bpu_block_flush_new(pool, block);
	}
	ret = swap_carveout(pool, &block);
	if (block)
		bpu_block_destroy(pool, block);
	return ret;
}

/**
 * bpu_carveout_resize() - replace the carve-out
 * @pool:	the pool
 * @page_count:	the new size, or 0 for no carve-out
 *
 * Return: 0; -EINVAL if @page_count exceeds the region; -EBUSY if the carve-out
 * contains a buffer; -ENOMEM; or -EINTR after a fatal signal.
 */
int bpu_carveout_resize(struct bpu_pool *pool, unsigned long page_count)
{
	struct bpu_tier *carveout = &pool->tiers[BPU_CARVEOUT], *shared = &pool->tiers[BPU_SHARED];
	enum bpu_mem_failure failure;
	struct bpu_retry retry;
	int ret;

	if (page_count > pool->region.page_count)
		return -EINVAL;
	if (page_count == READ_ONCE(carveout->held_pages))
		return 0;
	if (READ_ONCE(carveout->buffer_count))
		return -EBUSY;

	/* A new carve-out above a quarantined shared block would split the region permanently. */
	if (READ_ONCE(carveout->quarantined_pages) ||
	    (page_count && READ_ONCE(shared->quarantined_pages))) {
		if (bpu_quarantine_wait_all() == -EINTR)
			return -EINTR;
	}

	bpu_retry_init(&retry, &pool->region, page_count);
	for (;;) {
		if (rt_mutex_lock_killable(&pool->grow_lock))
			return -EINTR;
		ret = replace_carveout(pool, page_count, &failure);
		rt_mutex_unlock(&pool->grow_lock);
		if (ret != -ENOMEM)
			return ret;
		ret = bpu_retry_wait(&retry, &failure);
		if (ret)
			return ret;
	}
}
