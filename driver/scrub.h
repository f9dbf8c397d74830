/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_SCRUB_H
#define BPU_SCRUB_H

#include "pool.h"

/* Up to this size, zeroing a buffer in its release costs less than waking the worker. */
#define BPU_INLINE_SCRUB_PAGES	(SZ_32K >> PAGE_SHIFT)

void bpu_scrub_queue_range(struct bpu_pool *pool, struct bpu_block *block, unsigned long pfn,
			   unsigned long page_count);
void bpu_scrub_cancel_block(struct bpu_pool *pool, struct bpu_block *block);
unsigned long bpu_scrub_find_next_zeroed(struct bpu_block *block, unsigned long pfn,
					 unsigned long page_count);
void bpu_scrub_extent(struct bpu_pool *pool, struct bpu_extent *extent);
void bpu_scrub_cancel_extent(struct bpu_pool *pool, struct bpu_extent *extent);
void bpu_scrub_work_fn(struct work_struct *work);

#endif
