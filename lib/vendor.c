// SPDX-License-Identifier: MIT
/*
 * Calls into the vendor's libraries, which this library's symbols interpose.
 */
#include <string.h>

#include "dynamic.h"
#include "vendor.h"

void *bpu_vendor_find_function(void *_Atomic *cache, const char *library, const char *name)
{
	void *function = *cache, *handle;

	if (function)
		return function;
	handle = bpu_open_loaded_library(library);
	if (!handle)
		return NULL;
	function = bpu_find_symbol(handle, name);
	*cache = function;
	return function;
}

/* --as-needed drops the vendor's libraries from a program that makes only memory calls. */
bool bpu_vendor_load_allocator(void)
{
	return VENDOR_FUNCTION("libhbmem", hbmem_alloc) ||
	       bpu_open_library("libhbmem.so.0", RTLD_LOCAL);
}

/* Returns the address, or 0. The memory is not zeroed. */
uint64_t bpu_vendor_alloc(const char *name, size_t size, uint64_t flags)
{
	if (size != (uint32_t)size || !bpu_vendor_load_allocator())
		return 0;
	return CALL_VENDOR_HBMEM(0, hbmem_alloc, size, flags, name);
}

static uint64_t get_hbmem_flags(const struct bpu_buffer_info *info)
{
	return HBMEM_BPU_FLAGS | (info->cacheable ? HBMEM_CACHEABLE : 0);
}

/* Reads the size and cacheable fields of @info, and sets the others. */
bool bpu_vendor_alloc_zeroed(const char *name, struct bpu_buffer_info *info)
{
	uint64_t addr = bpu_vendor_alloc(name, info->size, get_hbmem_flags(info));

	if (!addr)
		return false;
	info->addr = (char *)(uintptr_t)addr;
	info->phys = CALL_VENDOR_HBMEM(0, hbmem_phyaddr, addr);
	info->writable = true;
	info->vendor = true;
	memset(info->addr, 0, info->size);
	bpu_vendor_sync(info->addr, info->size, BPU_SYNC_CLEAN_INVALIDATE);
	return true;
}

/* Maps the physical range of @info, and sets its addr. */
bool bpu_vendor_map(struct bpu_buffer_info *info)
{
	info->addr = (char *)(uintptr_t)CALL_VENDOR_HBMEM(0, hbmem_mmap, info->phys, info->size,
							  get_hbmem_flags(info));
	return info->addr;
}

void bpu_vendor_free(const struct bpu_buffer_info *info)
{
	if (info->view)
		CALL_VENDOR_HBMEM((void)0, hbmem_munmap, (uintptr_t)info->addr);
	else
		CALL_VENDOR_HBMEM((void)0, hbmem_free, (uintptr_t)info->addr);
}

/* @flags is one of BPU_SYNC_*. */
void bpu_vendor_sync(const void *addr, size_t size, unsigned int flags)
{
	if (flags & DMA_BUF_SYNC_WRITE)
		CALL_VENDOR_HBMEM((void)0, hbmem_cache_clean, (uintptr_t)addr, size);
	if (!(flags & DMA_BUF_SYNC_END))
		CALL_VENDOR_HBMEM((void)0, hbmem_cache_invalid, (uintptr_t)addr, size);
}
