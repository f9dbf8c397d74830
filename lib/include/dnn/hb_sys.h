/* SPDX-License-Identifier: MIT */
/*
 * The memory calls of the vendor's libdnn API, with the same ABI, on
 * /dev/bpu_mem. Link with -lbpu_mem_dnn.
 *
 * They behave like the calls in <bpu_predict/bpu_predict_extension.h>.
 */
#pragma GCC system_header /* #include_next is an extension */

#if __has_include_next(<dnn/hb_sys.h>)

/* The vendor's header has enumerators with the names of bpu_predict's two macros. */
#pragma push_macro("HB_SYS_MEM_CACHE_INVALIDATE")
#pragma push_macro("HB_SYS_MEM_CACHE_CLEAN")
#undef HB_SYS_MEM_CACHE_INVALIDATE
#undef HB_SYS_MEM_CACHE_CLEAN
#include_next <dnn/hb_sys.h>
#pragma pop_macro("HB_SYS_MEM_CACHE_INVALIDATE")
#pragma pop_macro("HB_SYS_MEM_CACHE_CLEAN")

/* The vendor's include guard, because its hb_dnn.h includes "hb_sys.h" from its own directory. */
#elif !defined(DNN_HB_SYS_H_)
#define DNN_HB_SYS_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
	HB_SYS_SUCCESS = 0,
	HB_SYS_INVALID_ARGUMENT = -6000129,
	HB_SYS_OUT_OF_MEMORY = -6000130,
	HB_SYS_REGISTER_MEM_FAILED = -6000131
} hbSysStatus;

typedef enum { HB_BPU_CORE_ANY, HB_BPU_CORE_0, HB_BPU_CORE_1 } hbBPUCore;
typedef enum { HB_DSP_CORE_ANY, HB_DSP_CORE_0, HB_DSP_CORE_1 } hbDSPCore;

/* Macros, not an enum, so that both APIs' headers can be included in either order. */
#ifndef HB_SYS_MEM_CACHE_INVALIDATE
#define HB_SYS_MEM_CACHE_INVALIDATE	1
#define HB_SYS_MEM_CACHE_CLEAN		2
#endif
typedef int32_t hbSysMemFlushFlag;

typedef struct {
	uint64_t phyAddr;
	void *virAddr;
	uint32_t memSize;
} hbSysMem;

/* Fill *mem with a zeroed buffer, which the caller must pass to hbSysFreeMem(). */
int32_t hbSysAllocMem(hbSysMem *mem, uint32_t size);
int32_t hbSysAllocCachedMem(hbSysMem *mem, uint32_t size);

int32_t hbSysFlushMem(hbSysMem *mem, int32_t flag);

/* Copy to or from the start of a buffer or slice, and do the cache maintenance. */
int32_t hbSysWriteMem(hbSysMem *dest, char *src, uint32_t size);
int32_t hbSysReadMem(char *dest, hbSysMem *src, uint32_t size);

int32_t hbSysFreeMem(hbSysMem *mem);

/* Do nothing for a buffer of this library. Other memory is forwarded to the vendor's libdnn. */
int32_t hbSysRegisterMem(hbSysMem *mem);
int32_t hbSysUnregisterMem(hbSysMem *mem);

#ifdef __cplusplus
}
#endif

#endif
