/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_GROW_H
#define BPU_GROW_H

#include "pool.h"

int bpu_grow_reserve(struct bpu_pool *pool, struct bpu_allocation *allocation,
		     enum bpu_mem_failure *failure);

#endif
