// SPDX-License-Identifier: MIT
/*
 * The hbSys* calls of the vendor's libdnn, and the call of <bpu_mem_dnn.h>.
 */
#include <string.h>

#include "api.h"
#include "label.h"

#define VENDOR_LIBRARY "libdnn.so"
#define INVALID HB_SYS_INVALID_ARGUMENT

static int32_t alloc_sys_mem(hbSysMem *mem, uint32_t size, bool cacheable, const void *caller)
{
	struct bpu_buffer_info info;
	char label[BPU_LABEL_SIZE];

	if (mem)
		*mem = (hbSysMem){ 0 };
	if (!mem || !size) {
		bpu_get_core()->reject(cacheable ? "hbSysAllocCachedMem" : "hbSysAllocMem",
				       mem ? "size is 0" : "mem is NULL", NULL);
		return INVALID;
	}
	if (bpu_get_core()->alloc_dnn(bpu_get_caller_label(caller, label), size, cacheable, &info))
		return HB_SYS_OUT_OF_MEMORY;
	*mem = (hbSysMem){ .phyAddr = info.phys, .virAddr = info.addr, .memSize = size };
	return 0;
}

int32_t hbSysAllocMem(hbSysMem *mem, uint32_t size)
{
	return alloc_sys_mem(mem, size, false, __builtin_return_address(0));
}

int32_t hbSysAllocCachedMem(hbSysMem *mem, uint32_t size)
{
	return alloc_sys_mem(mem, size, true, __builtin_return_address(0));
}

int32_t hbSysFlushMem(hbSysMem *mem, int32_t flag)
{
	int ret;

	if (!mem)
		return REJECT_NULL(mem);
	ret = bpu_get_core()->sync(mem->virAddr, mem->memSize, get_sync_flags(flag));
	return FORWARD_OR_RETURN(ret, INVALID, hbSysFlushMem, mem, flag);
}

/* Cleans as well as invalidates, so that a copy loses neither the CPU's nor the BPU's writes. */
static int begin_copy(const hbSysMem *mem, uint32_t size, bool write)
{
	struct bpu_buffer_info info;
	int ret = bpu_get_core()->find(mem->virAddr, &info);
	const char *reason;

	if (ret)
		return ret;
	if (size > mem->memSize || size > bpu_get_remaining_size(&info, mem->virAddr))
		reason = "size exceeds the buffer or slice";
	else if (write && !info.writable)
		reason = "the buffer is read-only";
	else
		return bpu_get_core()->sync(mem->virAddr, size, BPU_SYNC_CLEAN_INVALIDATE);

	bpu_get_core()->reject(write ? "hbSysWriteMem" : "hbSysReadMem", reason, mem->virAddr);
	return -EINVAL;
}

int32_t hbSysWriteMem(hbSysMem *dest, char *src, uint32_t size)
{
	int ret;

	if (!dest || !src)
		return REJECT_CALL(INVALID, "dest or src is NULL", NULL);
	ret = begin_copy(dest, size, true);
	if (!ret) {
		memmove(dest->virAddr, src, size);
		ret = bpu_get_core()->sync(dest->virAddr, size, BPU_SYNC_CLEAN);
	}
	return FORWARD_OR_RETURN(ret, INVALID, hbSysWriteMem, dest, src, size);
}

int32_t hbSysReadMem(char *dest, hbSysMem *src, uint32_t size)
{
	int ret;

	if (!dest || !src)
		return REJECT_CALL(INVALID, "dest or src is NULL", NULL);
	ret = begin_copy(src, size, false);
	if (!ret)
		memmove(dest, src->virAddr, size);
	return FORWARD_OR_RETURN(ret, INVALID, hbSysReadMem, dest, src, size);
}

int32_t hbSysFreeMem(hbSysMem *mem)
{
	int ret;

	if (!mem)
		return REJECT_NULL(mem);
	ret = bpu_get_core()->free(mem->virAddr, mem->phyAddr, BPU_FREE_BUFFER);
	if (!ret)
		*mem = (hbSysMem){ 0 };
	return FORWARD_OR_RETURN(ret, INVALID, hbSysFreeMem, mem);
}

/*
 * A buffer of ours needs no registration. A view is forwarded, because the
 * vendor's registration may have created it through hbmem_mmap().
 */
static int check_registered(const hbSysMem *mem)
{
	struct bpu_buffer_info info;
	int ret = bpu_get_core()->find(mem->virAddr, &info);

	return !ret && info.view ? -ESRCH : ret;
}

int32_t hbSysRegisterMem(hbSysMem *mem)
{
	if (!mem)
		return REJECT_NULL(mem);
	return FORWARD_OR_RETURN(check_registered(mem), HB_SYS_REGISTER_MEM_FAILED,
				 hbSysRegisterMem, mem);
}

int32_t hbSysUnregisterMem(hbSysMem *mem)
{
	if (!mem)
		return REJECT_NULL(mem);
	return FORWARD_OR_RETURN(check_registered(mem), INVALID, hbSysUnregisterMem, mem);
}

int bpu_mem_import_dnn(int fd, hbSysMem *mem)
{
	BPU_MEMORY_S import;
	int ret = bpu_mem_import(fd, mem ? &import : NULL);

	if (mem)
		*mem = (hbSysMem){ import.phyAddr, import.virAddr, import.memSize };
	return ret;
}
