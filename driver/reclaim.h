/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_RECLAIM_H
#define BPU_RECLAIM_H

#include "buffer.h"

void bpu_reclaim_start(struct bpu_pool *pool);
void bpu_reclaim_stop(struct bpu_pool *pool);
void bpu_reclaim_buffer(struct bpu_buffer *buffer);
void bpu_reclaim_all(struct bpu_pool *pool);
bool bpu_reclaim_make_room(struct bpu_pool *pool, unsigned long page_count);
void bpu_reclaim_check_idle_limit(struct bpu_pool *pool);

#endif
