// SPDX-License-Identifier: GPL-2.0
/*
 * Background zeroing of free pages.
 *
 * Freed pages can be allocated immediately, but stay marked as unzeroed until they
 * are zero in DRAM. A worker zeroes them, and an allocation that gets marked pages
 * zeroes them itself. So a pending scrub never makes a request spill or fail.
 */
#include <linux/bitmap.h>
#include <linux/sched.h>

#include "cache.h"
#include "scrub.h"

/*
 * The worker zeroes this much at a time, with preemption disabled by scrub_lock. An
 * allocation therefore waits for one chunk at most, whatever the worker's priority.
 */
#define WORKER_CHUNK_PAGES	(SZ_64K >> PAGE_SHIFT)

/* Marks free pages as unzeroed. Needs pool->lock. */
void bpu_scrub_queue_range(struct bpu_pool *pool, struct bpu_block *block, unsigned long pfn,
			   unsigned long page_count)
{
	unsigned long index = pfn - block->head.pfn;

	if (block->unzeroed_pages) {
		block->first_unzeroed = min(block->first_unzeroed, index);
	} else {
		block->first_unzeroed = index;
		list_add_tail(&block->scrub_link, &pool->scrub_blocks);
	}
	bitmap_set(block->unzeroed_bitmap, index, page_count);
	block->unzeroed_pages += page_count;
	pool->tiers[block->tier].unzeroed_pages += page_count;

	/* Delayed by one jiffy, because a worker woken now could preempt the caller. */
	queue_delayed_work(system_dfl_wq, &pool->scrub_work, 1);
}

/* For a block that leaves the pool. Needs scrub_lock and pool->lock. */
void bpu_scrub_cancel_block(struct bpu_pool *pool, struct bpu_block *block)
{
	list_del(&block->scrub_link);
	pool->tiers[block->tier].unzeroed_pages -= block->unzeroed_pages;
}

/* Needs scrub_lock and pool->lock. */
static void dequeue_range(struct bpu_pool *pool, struct bpu_block *block, unsigned long index,
			  unsigned long page_count)
{
	bitmap_clear(block->unzeroed_bitmap, index, page_count);
	block->unzeroed_pages -= page_count;
	pool->tiers[block->tier].unzeroed_pages -= page_count;
	if (!block->unzeroed_pages)
		list_del_init(&block->scrub_link);
}

/*
 * Returns 0 if all @page_count pages at @pfn are zeroed, and otherwise the PFN that
 * follows the first unzeroed run among them. Needs pool->lock.
 */
unsigned long bpu_scrub_find_next_zeroed(struct bpu_block *block, unsigned long pfn,
					 unsigned long page_count)
{
	unsigned long index = pfn - block->head.pfn, end = index + page_count;

	if (!block->unzeroed_pages)
		return 0;
	index = find_next_bit(block->unzeroed_bitmap, end, index);
	if (index == end)
		return 0;
	index = find_next_zero_bit(block->unzeroed_bitmap, block->page_count, index);
	return block->head.pfn + index;
}

/* Removes the pages of @extent from the worker's queue, and zeroes them if @zero. */
static void dequeue_extent(struct bpu_pool *pool, struct bpu_extent *extent, bool zero)
{
	struct bpu_block *block = extent->block;
	unsigned long index = extent->pfn - block->head.pfn, end = index + extent->page_count;
	unsigned long page_count;
	bool is_zeroed;

	spin_lock(&pool->lock);
	is_zeroed = !bpu_scrub_find_next_zeroed(block, extent->pfn, extent->page_count);
	spin_unlock(&pool->lock);
	if (is_zeroed)
		return;

	for (; index < end; index += page_count) {
		/* scrub_lock ensures that the worker is not writing to these pages. */
		spin_lock(&pool->scrub_lock);
		spin_lock(&pool->lock);
		index = find_next_bit(block->unzeroed_bitmap, end, index);
		page_count = find_next_zero_bit(block->unzeroed_bitmap, end, index) - index;
		dequeue_range(pool, block, index, page_count);
		spin_unlock(&pool->lock);
		spin_unlock(&pool->scrub_lock);

		if (zero)
			bpu_cache_zero(&pool->region, block->head.pfn + index, page_count);
	}
}

/* Zeroes the unzeroed pages of @extent, which the caller has just reserved or reactivated. */
void bpu_scrub_extent(struct bpu_pool *pool, struct bpu_extent *extent)
{
	dequeue_extent(pool, extent, true);
}

/* For the extent of a cached buffer, before it is freed and queued again. */
void bpu_scrub_cancel_extent(struct bpu_pool *pool, struct bpu_extent *extent)
{
	dequeue_extent(pool, extent, false);
}

/* Returns whether unzeroed pages remain. */
static bool scrub_next_chunk(struct bpu_pool *pool)
{
	unsigned long index, end, page_count;
	struct bpu_block *block;
	bool pending;

	spin_lock(&pool->scrub_lock);
	spin_lock(&pool->lock);
	block = list_first_entry_or_null(&pool->scrub_blocks, struct bpu_block, scrub_link);
	if (block) {
		index = find_next_bit(block->unzeroed_bitmap, block->page_count,
				      block->first_unzeroed);
		end = min(index + WORKER_CHUNK_PAGES, block->page_count);
		page_count = find_next_zero_bit(block->unzeroed_bitmap, end, index) - index;
		block->first_unzeroed = index;

		/* The pages stay marked, so an allocation that gets them takes scrub_lock. */
		spin_unlock(&pool->lock);
		bpu_cache_zero_atomic(&pool->region, block->head.pfn + index, page_count);
		spin_lock(&pool->lock);
		dequeue_range(pool, block, index, page_count);
	}
	pending = !list_empty(&pool->scrub_blocks);
	spin_unlock(&pool->lock);
	spin_unlock(&pool->scrub_lock);
	return pending;
}

void bpu_scrub_work_fn(struct work_struct *work)
{
	struct bpu_pool *pool = container_of(to_delayed_work(work), struct bpu_pool, scrub_work);

	while (scrub_next_chunk(pool))
		cond_resched();
}
