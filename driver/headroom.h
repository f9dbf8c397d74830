/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_HEADROOM_H
#define BPU_HEADROOM_H

#include "pool.h"

bool bpu_headroom_admit_block(struct bpu_pool *pool, unsigned long page_count);
bool bpu_headroom_admit_buffer(struct bpu_pool *pool);

#endif
