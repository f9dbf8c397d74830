/* SPDX-License-Identifier: MIT */
#ifndef BPU_REUSE_H
#define BPU_REUSE_H

#include "mapping.h"

/* The free and trim operations of struct bpu_core. */
int bpu_free_buffer(const void *addr, uint64_t phys, enum bpu_free_mode mode);
bool bpu_trim_cache(void);

bool bpu_reuse_buffer(const char *name, bool needs_zeroing, struct bpu_buffer_info *info);

#endif
