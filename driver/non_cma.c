// SPDX-License-Identifier: GPL-2.0
/*
 * Free memory outside all CMA areas. The kernel's own allocations can use no other,
 * so the OOM killer runs when it is gone, however much CMA is free.
 *
 * Movable allocations, which include migration targets, take free pages from movable
 * pageblocks, from CMA, and only when both are empty from unmovable pageblocks. So free
 * memory in unmovable pageblocks is safe from migration while CMA has room.
 */
#include <linux/gfp.h>
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/vmstat.h>

#include "non_cma.h"

/* Bounds the time for which a zone's lock is held. */
#define MAX_COUNTED_PAGES	(SZ_8M >> PAGE_SHIFT)
/* bpu_non_cma_reserve() leaves this much to other tasks while it runs. */
#define MIN_FREE_PAGES		((long)(SZ_256K >> PAGE_SHIFT))
/* The free halves of this many pageblocks can hold the contents of two. */
#define SPLIT_PAGEBLOCK_COUNT	4
#define MAX_SPLIT_ALLOCATIONS	32
/* After a failure, the kernel ignores up to this many requests for compaction. */
#define MAX_COMPACTION_DEFERRALS 64
#define COMPACTION_TIMEOUT	(HZ / 5)

/* Returns the sum of @get_pages over the zones that serve GFP_KERNEL. */
static long sum_kernel_zones(long (*get_pages)(struct zone *zone))
{
	long sum = 0;
	int node, index;

	for_each_online_node(node) {
		for (index = 0; index <= ZONE_NORMAL; index++) {
			struct zone *zone = &NODE_DATA(node)->node_zones[index];

			if (populated_zone(zone))
				sum += get_pages(zone);
		}
	}
	return sum;
}

/* The free pages that GFP_KERNEL allocations cannot use. */
static long get_zone_reserved_pages(struct zone *zone)
{
	return compat_get_unboosted_min_wmark(zone) + zone->lowmem_reserve[ZONE_NORMAL] +
	       READ_ONCE(zone->nr_reserved_highatomic);
}

static long get_zone_free_pages(struct zone *zone)
{
	return zone_page_state(zone, NR_FREE_PAGES) - zone_page_state(zone, NR_FREE_CMA_PAGES);
}

static long get_zone_usable_pages(struct zone *zone)
{
	return max(get_zone_free_pages(zone) - get_zone_reserved_pages(zone), 0L);
}

/* Counts the pages in @zone's free lists of @migratetype, and stops at about @limit. */
static long count_free_pages(struct zone *zone, int migratetype, long limit)
{
	struct list_head *node;
	long count = 0;
	int order;

	spin_lock_irq(&zone->lock);
	for (order = ARRAY_SIZE(zone->free_area) - 1; order >= 0; order--) {
		list_for_each(node, &zone->free_area[order].free_list[migratetype]) {
			if (count >= limit)
				break;
			count += 1L << order;
		}
	}
	spin_unlock_irq(&zone->lock);
	return count;
}

static long get_zone_movable_free_pages(struct zone *zone)
{
	long limit = get_zone_reserved_pages(zone) + MAX_COUNTED_PAGES;
	long unmovable = count_free_pages(zone, MIGRATE_UNMOVABLE, limit);

	unmovable += count_free_pages(zone, MIGRATE_RECLAIMABLE, limit - unmovable);
	return max(get_zone_free_pages(zone) - unmovable, 0L);
}

/* Returns the number of pages that the kernel can allocate without reclaim. */
long bpu_non_cma_get_free_pages(void)
{
	return sum_kernel_zones(get_zone_usable_pages);
}

/* Returns an upper bound of the free non-CMA pages that migration uses before free CMA. */
long bpu_non_cma_get_movable_free_pages(void)
{
	return sum_kernel_zones(get_zone_movable_free_pages);
}

/* Allocates 2^@order pages and adds them to @list, for free_page_list(). */
static struct page *alloc_to_list(gfp_t gfp, unsigned int order, struct list_head *list)
{
	struct page *page = alloc_pages(gfp | __GFP_NOWARN, order);

	if (page) {
		set_page_private(page, order);
		list_add(&page->lru, list);
	}
	return page;
}

static void free_page_list(struct list_head *list)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, list, lru) {
		unsigned int order = page_private(page);

		list_del(&page->lru);
		set_page_private(page, 0);
		__free_pages(page, order);
	}
}

/*
 * Compaction never moves pages into a pageblock that is entirely free. This makes free
 * CMA pageblocks eligible by allocating the lower half of each, which it adds to @halves.
 */
static void split_cma_pageblocks(struct list_head *halves)
{
	unsigned int order = pageblock_order - 1, split_count = 0, i;
	struct page *page, *prev = NULL;
	LIST_HEAD(unneeded);

	for (i = 0; i < MAX_SPLIT_ALLOCATIONS && split_count < SPLIT_PAGEBLOCK_COUNT; i++) {
		long non_cma_free = sum_kernel_zones(get_zone_free_pages);

		page = alloc_to_list(__GFP_MOVABLE, order, &unneeded);
		/* Stop at once if the page is not from CMA: the kernel may need it. */
		if (!page ||
		    non_cma_free - sum_kernel_zones(get_zone_free_pages) >= 1L << (order - 1))
			break;
		/* A pageblock was entirely free if both of its halves are returned in sequence. */
		if (prev && page_to_pfn(page) == (page_to_pfn(prev) ^ BIT(order))) {
			list_move(&prev->lru, halves);
			split_count++;
		}
		prev = page;
	}
	free_page_list(&unneeded);
}

static struct page *compact_pageblock(struct list_head *claimed)
{
	unsigned long deadline = jiffies + COMPACTION_TIMEOUT;
	struct page *page;
	LIST_HEAD(halves);
	int i;

	split_cma_pageblocks(&halves);
	for (i = 0; i <= MAX_COMPACTION_DEFERRALS; i++) {
		page = alloc_to_list(GFP_KERNEL | __GFP_RETRY_MAYFAIL, pageblock_order, claimed);
		if (page || time_after(jiffies, deadline))
			break;
	}
	free_page_list(&halves);
	return page;
}

/* Allocates without reclaim or compaction. */
static struct page *claim_free_pages(unsigned int order, struct list_head *claimed)
{
	if (bpu_non_cma_get_free_pages() - (1L << order) < MIN_FREE_PAGES)
		return NULL;
	return alloc_to_list(0, order, claimed);
}

/*
 * Allocates an unmovable pageblock, or part of one, and adds it to @claimed. Returns the
 * page count, or 0. Allocations of these orders never invoke the OOM killer.
 *
 * The smallest parts are for a free pageblock that the watermark does not allow taking:
 * compaction does nothing until that pageblock is split.
 */
static long claim_pageblock(struct list_head *claimed)
{
	struct page *page = claim_free_pages(pageblock_order, claimed) ?:
			    claim_free_pages(pageblock_order - 1, claimed) ?:
			    compact_pageblock(claimed) ?:
			    claim_free_pages(pageblock_order - 2, claimed) ?:
			    claim_free_pages(pageblock_order - 3, claimed);

	return page ? 1L << page_private(page) : 0;
}

/**
 * bpu_non_cma_reserve() - try to get free memory into unmovable pageblocks
 * @page_count:	the number of pages, in addition to the watermarks
 *
 * Allocates whole pageblocks and frees them again. The page allocator marks each as
 * unmovable. If none is free, it compacts memory, which can move user pages into CMA.
 */
void bpu_non_cma_reserve(long page_count)
{
	LIST_HEAD(claimed);
	long claimed_pages;

	/* Such a kernel migrates into CMA anyway, and its boosted watermarks make this unsafe. */
	if (COMPAT_BALANCES_CMA)
		return;

	page_count += sum_kernel_zones(get_zone_reserved_pages);
	do {
		claimed_pages = claim_pageblock(&claimed);
		page_count -= claimed_pages;
	} while (claimed_pages && page_count > 0 && bpu_non_cma_get_free_pages() >= MIN_FREE_PAGES);
	free_page_list(&claimed);
}
