/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_REGION_H
#define BPU_REGION_H

#include <linux/atomic.h>
#include <linux/device.h>
#include <linux/sizes.h>

#define BPU_MIB_PAGES	((unsigned long)SZ_1M >> PAGE_SHIFT)

/**
 * struct bpu_region - the CMA region of the device tree
 * @alloc_dev:		the device that allocates from the region
 * @sync_dev:		the device for cache maintenance; see compat_init_dma_devices()
 * @dma_parms:		the DMA parameters of both devices
 * @pfn:		the region's first page
 * @page_count:		the region's size
 * @bytes_zeroed:	the bytes zeroed so far
 * @bytes_maintained:	the bytes cleaned plus the bytes invalidated so far
 * @scan_count:		the number of bpu_occupancy_scan() calls so far
 */
struct bpu_region {
	struct device *alloc_dev;
	struct device *sync_dev;
	struct device_dma_parameters dma_parms;
	unsigned long pfn;
	unsigned long page_count;
	atomic64_t bytes_zeroed;
	atomic64_t bytes_maintained;
	atomic64_t scan_count;
};

int bpu_region_open(struct bpu_region *region, struct device *owner);
void bpu_region_close(struct bpu_region *region);
void *bpu_region_alloc_pages(struct bpu_region *region, unsigned long page_count,
			     unsigned long *pfn);
void bpu_region_free_pages(struct bpu_region *region, void *cookie, unsigned long pfn,
			   unsigned long page_count);

/*
 * Blocks are mapped for DMA in aligned segments of this size, and a sync must stay within
 * one. CONFIG_DMA_API_DEBUG takes time in proportion to a sync's offset in its mapping.
 */
#define BPU_SEGMENT_SIZE	SZ_1M

/* Returns how many of the @size bytes at @phys lie in the first segment. */
static inline size_t bpu_region_clamp_to_segment(phys_addr_t phys, size_t size)
{
	return min_t(size_t, size, BPU_SEGMENT_SIZE - phys % BPU_SEGMENT_SIZE);
}

#endif
