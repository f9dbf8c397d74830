/* SPDX-License-Identifier: MIT */
/*
 * The ABI of the vendor's libhbmem. Addresses are virtual unless named phys.
 */
#ifndef BPU_HBMEM_H
#define BPU_HBMEM_H

#include <stdint.h>

/* The flags of hbmem_alloc(). */
#define HBMEM_CACHEABLE		0x1U
#define HBMEM_MODULE_TYPE(flags) ((flags) >> 60)
#define HBMEM_MODULE_BPU	1
/* What the vendor's runtime passes: the BPU's module type, and ION's carve-out. */
#define HBMEM_BPU_FLAGS		UINT64_C(0x1002000001000000)

#pragma GCC visibility push(default)

uint64_t hbmem_alloc(uint32_t size, uint64_t flags, const char *label);
void hbmem_free(uint64_t addr);
uint64_t hbmem_mmap(uint64_t phys, uint32_t size, uint64_t flags);
void hbmem_munmap(uint64_t addr);
int32_t hbmem_dmacpy(uint64_t dst, uint64_t src, uint32_t size);
int32_t hbmem_is_cacheable(uint64_t addr);
void hbmem_cache_invalid(uint64_t addr, uint32_t size);
void hbmem_cache_clean(uint64_t addr, uint32_t size);
uint64_t hbmem_phyaddr(uint64_t addr);
uint64_t hbmem_virtaddr(uint64_t addr);
int32_t hbmem_info(uint64_t addr, uint64_t *start, uint32_t *size);
int32_t hbmem_get_share_id(uint64_t addr, int32_t *share_id);

#pragma GCC visibility pop

#endif
