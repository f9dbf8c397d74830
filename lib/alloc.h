/* SPDX-License-Identifier: MIT */
#ifndef BPU_ALLOC_H
#define BPU_ALLOC_H

#include "core.h"

/* The allocation operations of struct bpu_core. */
int bpu_alloc_zeroed(const char *name, size_t size, bool cacheable, struct bpu_buffer_info *info);
int bpu_alloc_hbmem(const char *name, uint32_t size, uint64_t flags, uint64_t *addr);

#endif
