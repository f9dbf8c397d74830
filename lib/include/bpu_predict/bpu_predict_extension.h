/* SPDX-License-Identifier: MIT */
/*
 * The memory calls of the vendor's bpu_predict API, with the same ABI, on
 * /dev/bpu_mem. Link with -lbpu_mem.
 *
 * All calls are thread-safe. A buffer is identified by its virAddr, so the
 * structure can be copied or rebuilt, and a slice is a structure whose virAddr
 * points into a buffer. A call with an address that is in no buffer is forwarded
 * to the vendor's library, if that is loaded.
 */
#pragma GCC system_header /* #include_next is an extension */

#if __has_include_next(<bpu_predict/bpu_predict_extension.h>)

/* The vendor's header declares these calls too, and the rest of its API. */
#include_next <bpu_predict/bpu_predict_extension.h>
#if __has_include(<bpu_predict/bpu_err_code.h>)
#include <bpu_predict/bpu_err_code.h>
#endif

#elif !defined(BPU_MEM_BPU_PREDICT_EXTENSION_H) && \
	!defined(INCLUDE_BPU_PREDICT_BPU_PREDICT_EXTENSION_H_)
#define BPU_MEM_BPU_PREDICT_EXTENSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BPU_OK				0
#define BPU_ERR_RELEASE_FAIL		(-1003)
#define BPU_ERR_MEM_NOT_CACHABLE	(-1005)
#define BPU_ERR_MEM_ALLOC_FAILED	(-1006)
#define BPU_ERR_INVALID_PARAMETER	(-1113)

#ifndef HB_SYS_MEM_CACHE_INVALIDATE
/* After the BPU wrote, before the CPU reads. Writes not yet cleaned may be lost. */
#define HB_SYS_MEM_CACHE_INVALIDATE	1
/* After the CPU wrote, before the BPU reads. */
#define HB_SYS_MEM_CACHE_CLEAN		2
#endif

typedef struct hb_BPU_MEMORY_S {
	uint64_t phyAddr;
	void *virAddr;
	size_t memSize;
} BPU_MEMORY_S;

/*
 * Fills *mem with a zeroed buffer, which the caller must pass to
 * HB_SYS_bpuMemFree(). @name, a label for statistics, may be NULL. On
 * BPU_ERR_MEM_ALLOC_FAILED, *mem is zero, errno is set, and one line on stderr
 * gives the cause.
 */
int HB_SYS_bpuMemAlloc(const char *name, size_t alloc_mem_size, bool cachable, BPU_MEMORY_S *mem);

/* Cleans or invalidates a buffer or a slice, which is truncated at the end of its buffer. */
int HB_SYS_flushMemCache(const BPU_MEMORY_S *mem, int flag);

/* Returns 1 or 0. */
int HB_SYS_isMemCachable(const BPU_MEMORY_S *mem);

/* Releases a whole buffer and zeroes *mem. A zeroed structure gives 0. */
int HB_SYS_bpuMemFree(BPU_MEMORY_S *mem);

/* Describes any address inside a buffer. Either result may be NULL. */
int HB_SYS_getMemInfo(const void *virAddr, uint64_t *phyAddr, int *is_cachable);

/*
 * Maps a physical range inside a buffer that this process holds. The mapping
 * keeps the buffer allocated until *virAddr is passed to HB_SYS_virAddrFree().
 */
int HB_SYS_virAddrAlloc(void **virAddr, const uint64_t *phyAddr, size_t alloc_mem_size);
int HB_SYS_virAddrFree(const void *virAddr);

#ifdef __cplusplus
}
#endif

#endif
