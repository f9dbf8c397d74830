/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_PLACEMENT_H
#define BPU_PLACEMENT_H

#include "pool.h"

bool bpu_placement_reserve(struct bpu_pool *pool, struct bpu_allocation *allocation,
			   bool any_client);
void bpu_placement_insert(struct bpu_pool *pool, struct bpu_extent *prev,
			  struct bpu_extent *extent);

#endif
