// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel has no per-area counters for CMA, so this file scans the region's struct
 * pages. It takes no locks, and the result is an estimate.
 */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched.h>

#include "occupancy.h"

enum page_use {
	PAGE_USE_FREE,
	PAGE_USE_FILE,
	PAGE_USE_ANON,
	PAGE_USE_DRIVER,
};

static enum page_use classify_page(unsigned long pfn)
{
	struct page *page = compound_head(pfn_to_page(pfn));
	unsigned long flags = compat_read_page_flags(page);

	if (!page_ref_count(page))
		return PAGE_USE_FREE;
	/* A page on its way to or from an LRU list has a mapping; a CMA allocation has none. */
	if (!(flags & BIT(PG_lru)) && !READ_ONCE(page->mapping))
		return PAGE_USE_DRIVER;
	return flags & (BIT(PG_swapbacked) | BIT(PG_unevictable)) ? PAGE_USE_ANON : PAGE_USE_FILE;
}

/* Fills @occupancy. @range_page_count is the size of the range to search for, at least 1. */
void bpu_occupancy_scan(struct bpu_region *region, unsigned long range_page_count,
			struct bpu_occupancy *occupancy)
{
	unsigned long alignment = min(roundup_pow_of_two(range_page_count),
				      1UL << CONFIG_CMA_ALIGNMENT);
	unsigned long index, range_start = 0;

	atomic64_inc(&region->scan_count);
	*occupancy = (struct bpu_occupancy){};
	for (index = 0; index < region->page_count; index++) {
		enum page_use use = classify_page(region->pfn + index);

		if (index % (16 * BPU_MIB_PAGES) == 0)
			cond_resched();
		occupancy->file_pages += use == PAGE_USE_FILE;
		occupancy->anon_pages += use == PAGE_USE_ANON;

		if (occupancy->has_range || index < range_start)
			continue;
		if (use == PAGE_USE_DRIVER) {
			range_start = ALIGN(index + 1, alignment);
			occupancy->range_anon_pages = 0;
		} else {
			occupancy->range_anon_pages += use == PAGE_USE_ANON;
			occupancy->has_range = index + 1 - range_start == range_page_count;
		}
	}
}
