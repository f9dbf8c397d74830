/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_OCCUPANCY_H
#define BPU_OCCUPANCY_H

#include "region.h"

/**
 * struct bpu_occupancy - an estimate of what the region's pages are used for
 * @file_pages:		page cache, which can be reclaimed
 * @anon_pages:		anonymous, tmpfs and locked pages, which can only be migrated
 * @has_range:		whether a range of the given size has only free and movable pages
 * @range_anon_pages:	the @anon_pages in the lowest such range, which CMA tries first
 */
struct bpu_occupancy {
	unsigned long file_pages;
	unsigned long anon_pages;
	bool has_range;
	unsigned long range_anon_pages;
};

void bpu_occupancy_scan(struct bpu_region *region, unsigned long range_page_count,
			struct bpu_occupancy *occupancy);

#endif
