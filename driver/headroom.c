// SPDX-License-Identifier: GPL-2.0
/*
 * Admission control. CMA migrates pages until no memory is left, and the OOM killer
 * then kills an unrelated process. So a request must leave two reserves: available memory
 * in total, for user pages, and non-CMA memory, for the kernel.
 *
 * Either of two tests establishes the second. One counts free pages only; it is exact,
 * and needs a small margin. The other adds reclaimable memory; it is an estimate, and
 * needs a large margin.
 */
#include <linux/mm.h>
#include <linux/vmstat.h>

#include "headroom.h"
#include "non_cma.h"
#include "occupancy.h"

#define BYTES_TO_PAGES(size)	((long)((size) >> PAGE_SHIFT))

/* The total reserve is 1/16 of what the shared tier holds and could get, within these limits. */
#define MIN_TOTAL_RESERVE	BYTES_TO_PAGES(SZ_8M)
#define MAX_TOTAL_RESERVE	BYTES_TO_PAGES(SZ_16M + SZ_8M)

/* The watermark that the OOM check uses can be boosted twice before kswapd resets it. */
#define BOOST_MARGIN		(2 * COMPAT_WATERMARK_BOOST_PAGES)
/* The non-CMA margins: for a negligible loss, for migration, and for the estimate. */
#define MIN_MARGIN		BYTES_TO_PAGES(SZ_512K)
#define MIGRATION_MARGIN	(BYTES_TO_PAGES(SZ_4M) + BOOST_MARGIN)
#define MAX_MARGIN		BYTES_TO_PAGES(SZ_8M + SZ_4M)

/* A buffer's inode and dentry count as reclaimable slab, but cannot be reclaimed. */
#define PINNED_SLAB_BYTES	SZ_1K
/* The files and mappings of this many buffers fit in MIN_MARGIN. */
#define UNCHECKED_BUFFER_COUNT	256
/* The growth of the buffer count between two checks. That also fits in MIN_MARGIN. */
#define CHECK_INTERVAL		64
/* Beyond this many buffers, a leak is assumed, and memory is not compacted for more. */
#define MAX_COMPACTED_BUFFER_COUNT 8192
/* A scan stays valid while the buffer count is within this distance of its value then. */
#define SCAN_VALID_DISTANCE	1024

static long get_buffer_count(const struct bpu_pool *pool)
{
	return READ_ONCE(pool->tiers[BPU_CARVEOUT].buffer_count) +
	       READ_ONCE(pool->tiers[BPU_SHARED].buffer_count);
}

/* Returns an upper bound of the page cache in the region, without a scan. */
static long get_max_region_file_pages(const struct bpu_pool *pool)
{
	long file_pages = global_node_page_state(NR_ACTIVE_FILE) +
			  global_node_page_state(NR_INACTIVE_FILE);
	long held_pages = READ_ONCE(pool->tiers[BPU_CARVEOUT].held_pages) +
			  READ_ONCE(pool->tiers[BPU_SHARED].held_pages);

	return min(file_pages, (long)pool->region.page_count - held_pages);
}

/* Returns the free and reclaimable non-CMA pages, if the region holds @region_file_pages. */
static long estimate_non_cma_available(const struct bpu_pool *pool, long region_file_pages)
{
	return si_mem_available() - global_zone_page_state(NR_FREE_CMA_PAGES) - region_file_pages -
	       BYTES_TO_PAGES(get_buffer_count(pool) * PINNED_SLAB_BYTES);
}

static bool has_total_reserve(const struct bpu_pool *pool, long page_count)
{
	long available = si_mem_available();
	long reserve = (available + (long)READ_ONCE(pool->tiers[BPU_SHARED].held_pages)) / 16;

	return available - page_count >= clamp(reserve, MIN_TOTAL_RESERVE, MAX_TOTAL_RESERVE);
}

/* Returns the most non-CMA pages that emptying a range of @page_count can consume. */
static long estimate_migration_loss(long page_count, long anon_pages)
{
	long range_anon_pages = min(anon_pages, page_count);
	long demand = range_anon_pages + COMPAT_MAX_PCP_REFILL_PAGES;
	long free_cma = global_zone_page_state(NR_FREE_CMA_PAGES);
	long free_cma_outside = free_cma - (page_count - range_anon_pages);
	long free_non_cma = global_zone_page_state(NR_FREE_PAGES) - free_cma;

	/* CMA also isolates the rest of the range's first and last pageblocks. */
	free_cma_outside = max(free_cma_outside - 2 * (long)pageblock_nr_pages, 0L);
	if (COMPAT_BALANCES_CMA)
		return free_cma_outside - demand > free_non_cma ? 0 : demand;
	return min(demand, max(bpu_non_cma_get_movable_free_pages(), demand - free_cma_outside));
}

/* Returns whether the reserve remains after @loss, and after mapping a block of @page_count. */
static bool has_non_cma_reserve(const struct bpu_pool *pool, long page_count, long loss,
				long region_file_pages)
{
	long margin = loss < MIN_MARGIN ? MIN_MARGIN : MIGRATION_MARGIN;

	loss += page_count / PTRS_PER_PTE;
	return bpu_non_cma_get_free_pages() - loss >= margin ||
	       estimate_non_cma_available(pool, region_file_pages) - loss >= MAX_MARGIN;
}

/* Returns whether the system can afford a new block of @page_count. Needs grow_lock. */
bool bpu_headroom_admit_block(struct bpu_pool *pool, unsigned long page_count)
{
	long max_file_pages = get_max_region_file_pages(pool), loss;
	struct bpu_occupancy occupancy;

	if (!has_total_reserve(pool, page_count))
		return false;

	/* Each step has a tighter bound on the loss than the previous one, and costs more. */
	loss = page_count + COMPAT_MAX_PCP_REFILL_PAGES;
	if (has_non_cma_reserve(pool, page_count, loss, max_file_pages))
		return true;

	loss = estimate_migration_loss(page_count, page_count);
	if (has_non_cma_reserve(pool, page_count, loss, max_file_pages))
		return true;

	/* CMA moves on from a busy range, so any of the region's pages may have to migrate. */
	bpu_occupancy_scan(&pool->region, page_count, &occupancy);
	loss = estimate_migration_loss(page_count, occupancy.anon_pages);
	if (has_non_cma_reserve(pool, page_count, loss, occupancy.file_pages))
		return true;

	bpu_non_cma_reserve(MIGRATION_MARGIN + page_count / PTRS_PER_PTE);
	bpu_occupancy_scan(&pool->region, page_count, &occupancy);
	loss = estimate_migration_loss(page_count, occupancy.has_range ?
				       occupancy.range_anon_pages : occupancy.anon_pages);
	return has_non_cma_reserve(pool, page_count, loss, occupancy.file_pages);
}

/* Applies the estimate to @buffer_count buffers, with a scan only if its bounds disagree. */
static bool has_reclaimable_reserve(struct bpu_pool *pool, long buffer_count)
{
	long surplus = estimate_non_cma_available(pool, 0) - MAX_MARGIN;
	long scanned_count = READ_ONCE(pool->scanned_buffer_count);
	struct bpu_occupancy occupancy;

	if (surplus < 0)
		return false;
	if (surplus >= get_max_region_file_pages(pool))
		return true;
	if (scanned_count && abs(buffer_count - scanned_count) < SCAN_VALID_DISTANCE)
		return true;

	bpu_occupancy_scan(&pool->region, 1, &occupancy);
	if (surplus < (long)occupancy.file_pages)
		return false;
	WRITE_ONCE(pool->scanned_buffer_count, buffer_count);
	return true;
}

/*
 * Returns whether the system can afford one more buffer's file, VMA and page tables,
 * which need non-CMA memory in either tier. The margin grows with the buffer count: a few
 * buffers succeed on a nearly full system, and a leak stops long before the OOM killer runs.
 */
static bool has_buffer_reserve(struct bpu_pool *pool, long buffer_count)
{
	long margin;

	margin = MIN_MARGIN + BOOST_MARGIN + BYTES_TO_PAGES(buffer_count * PINNED_SLAB_BYTES);
	margin = min(margin, MAX_MARGIN + COMPAT_WATERMARK_BOOST_PAGES);
	if (bpu_non_cma_get_free_pages() >= margin || has_reclaimable_reserve(pool, buffer_count))
		return true;
	if (buffer_count >= MAX_COMPACTED_BUFFER_COUNT ||
	    si_mem_available() < MAX_TOTAL_RESERVE + margin)
		return false;

	bpu_non_cma_reserve(margin);
	return bpu_non_cma_get_free_pages() >= margin;
}

/*
 * Checks only when the buffer count has grown. A steady cycle of a few buffers thus never
 * waits for a scan or for compaction, however the use of memory changes meanwhile.
 */
bool bpu_headroom_admit_buffer(struct bpu_pool *pool)
{
	long buffer_count = get_buffer_count(pool);
	long checked_count = READ_ONCE(pool->checked_buffer_count);

	if (buffer_count >= max_t(long, checked_count, UNCHECKED_BUFFER_COUNT)) {
		if (buffer_count < checked_count + CHECK_INTERVAL)
			return true;
		if (!has_buffer_reserve(pool, buffer_count))
			return false;
	}
	WRITE_ONCE(pool->checked_buffer_count, buffer_count);
	return true;
}
