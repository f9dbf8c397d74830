/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_CACHE_H
#define BPU_CACHE_H

#include "region.h"

void bpu_cache_clean(struct bpu_region *region, phys_addr_t phys, size_t size);
void bpu_cache_invalidate(struct bpu_region *region, phys_addr_t phys, size_t size);
void bpu_cache_zero(struct bpu_region *region, unsigned long pfn, unsigned long page_count);
void bpu_cache_zero_atomic(struct bpu_region *region, unsigned long pfn, unsigned long page_count);

#endif
