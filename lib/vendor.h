/* SPDX-License-Identifier: MIT */
#ifndef BPU_VENDOR_H
#define BPU_VENDOR_H

#include "core.h"
#include "hbmem.h"

void *bpu_vendor_find_function(void *_Atomic *cache, const char *library, const char *name);

/* The function @name of the vendor's @library, or NULL if that is not loaded. */
#define VENDOR_FUNCTION(library, name) ({					\
	static void *_Atomic cache_;						\
										\
	(__typeof__(name) *)bpu_vendor_find_function(&cache_, library, #name);	\
})

/* Calls @name in the vendor's libhbmem. The result is @failure if that is not loaded. */
#define CALL_VENDOR_HBMEM(failure, name, ...) ({				\
	__typeof__(name) *function_ = VENDOR_FUNCTION("libhbmem", name);	\
										\
	function_ ? function_(__VA_ARGS__) : (failure);				\
})

bool bpu_vendor_load_allocator(void);
uint64_t bpu_vendor_alloc(const char *name, size_t size, uint64_t flags);
bool bpu_vendor_alloc_zeroed(const char *name, struct bpu_buffer_info *info);
bool bpu_vendor_map(struct bpu_buffer_info *info);
void bpu_vendor_free(const struct bpu_buffer_info *info);
void bpu_vendor_sync(const void *addr, size_t size, unsigned int flags);

#endif
