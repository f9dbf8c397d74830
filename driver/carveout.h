/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_CARVEOUT_H
#define BPU_CARVEOUT_H

#include "pool.h"

int bpu_carveout_resize(struct bpu_pool *pool, unsigned long page_count);

#endif
