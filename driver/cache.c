// SPDX-License-Identifier: GPL-2.0
/*
 * Cache maintenance and zeroing, by physical address.
 *
 * Of the DMA API's syncs, only for_device(DMA_TO_DEVICE), a clean, and
 * for_cpu(DMA_FROM_DEVICE), an invalidate, behave the same on every kernel.
 */
#include <linux/dma-mapping.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "cache.h"

/* Half of the X3's L2 cache, so that the zeroes are still cached when they are cleaned. */
#define ZERO_CHUNK_PAGES	((unsigned long)SZ_256K >> PAGE_SHIFT)

static void sync_phys_range(struct bpu_region *region, phys_addr_t phys, size_t size,
			    enum dma_data_direction dir, bool can_sleep)
{
	atomic64_add(size, &region->bytes_maintained);
	while (size) {
		/* Segments end on a line boundary, so an invalidate cleans no additional line. */
		size_t length = bpu_region_clamp_to_segment(phys, size);
		dma_addr_t dma = phys_to_dma(region->sync_dev, phys);

		if (dir == DMA_TO_DEVICE)
			dma_sync_single_for_device(region->sync_dev, dma, length, dir);
		else
			dma_sync_single_for_cpu(region->sync_dev, dma, length, dir);
		phys += length;
		size -= length;
		if (size && can_sleep)
			cond_resched();
	}
}

void bpu_cache_clean(struct bpu_region *region, phys_addr_t phys, size_t size)
{
	sync_phys_range(region, phys, size, DMA_TO_DEVICE, true);
}

void bpu_cache_invalidate(struct bpu_region *region, phys_addr_t phys, size_t size)
{
	sync_phys_range(region, phys, size, DMA_FROM_DEVICE, true);
}

/*
 * Leaves the pages zero in DRAM, with no valid cache line: a clean line of zeroes
 * would hide what the BPU writes next. Does not sleep, so @page_count must be small.
 */
void bpu_cache_zero_atomic(struct bpu_region *region, unsigned long pfn, unsigned long page_count)
{
	phys_addr_t phys = PFN_PHYS(pfn);
	size_t size = PFN_PHYS(page_count);

	memset(phys_to_virt(phys), 0, size);
	sync_phys_range(region, phys, size, DMA_TO_DEVICE, false);
	sync_phys_range(region, phys, size, DMA_FROM_DEVICE, false);
	atomic64_add(size, &region->bytes_zeroed);
}

/* Like bpu_cache_zero_atomic(), for any @page_count. Can sleep. */
void bpu_cache_zero(struct bpu_region *region, unsigned long pfn, unsigned long page_count)
{
	while (page_count) {
		unsigned long chunk_pages = min(page_count, ZERO_CHUNK_PAGES);

		bpu_cache_zero_atomic(region, pfn, chunk_pages);
		pfn += chunk_pages;
		page_count -= chunk_pages;
		if (page_count)
			cond_resched();
	}
}
