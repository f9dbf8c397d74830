/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_IDLE_H
#define BPU_IDLE_H

#include "pool.h"

/* The limit on the total size of idle blocks. */
#define BPU_MAX_IDLE_PAGES	(16 * BPU_MIB_PAGES)

bool bpu_idle_add_block(struct bpu_pool *pool, struct bpu_block *block);
void bpu_idle_remove_block(struct bpu_pool *pool, struct bpu_block *block);
void bpu_idle_release_excess(struct bpu_pool *pool, const struct bpu_client *owner);
void bpu_idle_release_all(struct bpu_pool *pool);
void bpu_idle_work_fn(struct work_struct *work);

#endif
