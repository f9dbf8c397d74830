/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_BINDING_H
#define BPU_BINDING_H

#include "pool.h"

struct bpu_pool *bpu_binding_get_pool(void);
bool bpu_binding_replace_pool(struct bpu_pool *old, struct bpu_pool *new);

#endif
