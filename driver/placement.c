// SPDX-License-Identifier: GPL-2.0
/*
 * Placement of a buffer in the existing blocks: the carve-out first, then the
 * requesting process's shared blocks. Other processes' blocks are a last resort,
 * since using one can make its owner wait for CMA.
 */
#include "block.h"
#include "client.h"
#include "idle.h"
#include "placement.h"
#include "scrub.h"

/* The maximum number of unzeroed ranges that one search skips. */
#define MAX_SKIP_COUNT	4

/*
 * First fit. Sets @extent->pfn and returns the extent that precedes it, or NULL.
 *
 * Programs allocate the next frame right after freeing one, so the search prefers a
 * higher, zeroed range to an unzeroed one. To limit fragmentation it advances by multiples
 * of the request's size, and only while at most 1/8 of @tier is unzeroed.
 */
static struct bpu_extent *find_free_range(const struct bpu_tier *tier, struct rb_root *holes,
					  struct bpu_extent *extent)
{
	unsigned long page_count = extent->page_count, min_pfn = 0, zeroed_pfn;
	struct bpu_extent *first = bpu_extent_find_first_fit(holes, 0, page_count);
	bool prefer_zeroed = page_count > BPU_INLINE_SCRUB_PAGES && tier->unzeroed_pages &&
			     tier->unzeroed_pages <= tier->held_pages / 8;
	struct bpu_extent *prev = prefer_zeroed ? first : NULL;
	int skip_count;

	for (skip_count = 0; prev && skip_count <= MAX_SKIP_COUNT; skip_count++) {
		extent->pfn = max(min_pfn, bpu_extent_end(prev));
		zeroed_pfn = bpu_scrub_find_next_zeroed(prev->block, extent->pfn, page_count);
		if (!zeroed_pfn)
			return prev;
		min_pfn = min(extent->pfn + roundup(zeroed_pfn - extent->pfn, page_count),
			      bpu_extent_end(prev) + prev->hole_page_count);
		prev = bpu_extent_find_first_fit(holes, min_pfn, page_count);
	}
	if (first)
		extent->pfn = bpu_extent_end(first);
	return first;
}

static struct bpu_extent *search_all_clients(struct bpu_pool *pool, struct bpu_extent *extent)
{
	struct bpu_client *client;
	struct bpu_extent *prev;
	size_t bucket;

	hash_for_each(pool->clients, bucket, client, node) {
		prev = find_free_range(&pool->tiers[BPU_SHARED], &client->holes, extent);
		if (prev) {
			/* Until the blocks change, further attempts to grow would fail too. */
			pool->exhausted = true;
			return prev;
		}
	}
	return NULL;
}

/* Inserts @extent into the hole after @prev, and counts it as a buffer. Needs pool->lock. */
void bpu_placement_insert(struct bpu_pool *pool, struct bpu_extent *prev,
			  struct bpu_extent *extent)
{
	struct bpu_block *block = prev->block;

	if (bpu_block_is_idle(block))
		bpu_idle_remove_block(pool, block);
	bpu_extent_insert(block->holes, prev, extent);
	bpu_pool_count_new_buffer(pool, extent);
}

/**
 * bpu_placement_reserve() - reserve pages in an existing block
 * @pool:	the pool
 * @allocation:	its client and page count are set; receives the pages, which may be unzeroed
 * @any_client:	whether to search other clients' blocks even if @pool is not exhausted
 *
 * Return: whether a free range was found.
 */
bool bpu_placement_reserve(struct bpu_pool *pool, struct bpu_allocation *allocation,
			   bool any_client)
{
	struct bpu_extent *extent = &allocation->extent, *prev;

	spin_lock(&pool->lock);
	prev = find_free_range(&pool->tiers[BPU_CARVEOUT], &pool->carveout_holes, extent) ?:
	       find_free_range(&pool->tiers[BPU_SHARED], &allocation->client->holes, extent);
	if (!prev && (any_client || pool->exhausted))
		prev = search_all_clients(pool, extent);
	if (prev)
		bpu_placement_insert(pool, prev, extent);
	spin_unlock(&pool->lock);
	return prev;
}
