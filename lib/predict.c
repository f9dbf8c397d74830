// SPDX-License-Identifier: MIT
/*
 * The HB_SYS_* calls of the vendor's bpu_predict.
 */
#include "api.h"

#define VENDOR_LIBRARY "libbpu_predict.so"
#define INVALID BPU_ERR_INVALID_PARAMETER

int HB_SYS_bpuMemAlloc(const char *name, size_t alloc_mem_size, bool cachable, BPU_MEMORY_S *mem)
{
	struct bpu_buffer_info info;

	if (!mem)
		return REJECT_NULL(mem);
	*mem = (BPU_MEMORY_S){ 0 };
	if (!alloc_mem_size)
		return REJECT_CALL(INVALID, "alloc_mem_size is 0", NULL);
	if (bpu_get_core()->alloc(name, alloc_mem_size, cachable, &info))
		return BPU_ERR_MEM_ALLOC_FAILED;
	*mem = (BPU_MEMORY_S){ .phyAddr = info.phys, .virAddr = info.addr, .memSize = info.size };
	return 0;
}

int HB_SYS_flushMemCache(const BPU_MEMORY_S *mem, int flag)
{
	int ret;

	if (!mem)
		return REJECT_NULL(mem);
	ret = bpu_get_core()->sync(mem->virAddr, mem->memSize, get_sync_flags(flag));
	return FORWARD_OR_RETURN(ret, INVALID, HB_SYS_flushMemCache, mem, flag);
}

int HB_SYS_isMemCachable(const BPU_MEMORY_S *mem)
{
	struct bpu_buffer_info info;
	int ret;

	if (!mem)
		return 0;
	ret = bpu_get_core()->find(mem->virAddr, &info);
	return ret ? FORWARD_OR_RETURN(ret, 0, HB_SYS_isMemCachable, mem) : info.cacheable;
}

int HB_SYS_bpuMemFree(BPU_MEMORY_S *mem)
{
	int ret;

	if (!mem)
		return REJECT_NULL(mem);
	ret = bpu_get_core()->free(mem->virAddr, mem->phyAddr, BPU_FREE_BUFFER);
	if (!ret)
		*mem = (BPU_MEMORY_S){ 0 };
	return FORWARD_OR_RETURN(ret, INVALID, HB_SYS_bpuMemFree, mem);
}

int HB_SYS_getMemInfo(const void *virAddr, uint64_t *phyAddr, int *is_cachable)
{
	struct bpu_buffer_info info;
	int ret = bpu_get_core()->find(virAddr, &info);

	if (!ret && phyAddr)
		*phyAddr = bpu_get_phys(&info, virAddr);
	if (!ret && is_cachable)
		*is_cachable = info.cacheable;
	return FORWARD_OR_RETURN(ret, INVALID, HB_SYS_getMemInfo, virAddr, phyAddr, is_cachable);
}

int HB_SYS_virAddrAlloc(void **virAddr, const uint64_t *phyAddr, size_t alloc_mem_size)
{
	int ret;

	if (!virAddr || !phyAddr || !alloc_mem_size)
		return REJECT_CALL(INVALID, "a pointer is NULL, or alloc_mem_size is 0", NULL);
	ret = bpu_get_core()->map(*phyAddr, alloc_mem_size, virAddr);
	if (ret && ret != -ESRCH && ret != -EINVAL) {
		errno = -ret;
		return BPU_ERR_MEM_ALLOC_FAILED;
	}
	return FORWARD_OR_RETURN(ret, INVALID, HB_SYS_virAddrAlloc, virAddr, phyAddr,
				 alloc_mem_size);
}

int HB_SYS_virAddrFree(const void *virAddr)
{
	int ret = bpu_get_core()->free(virAddr, 0, BPU_FREE_VIEW);

	return FORWARD_OR_RETURN(ret, INVALID, HB_SYS_virAddrFree, virAddr);
}
