// SPDX-License-Identifier: MIT
/*
 * The hbmem_* calls of the vendor's libhbmem, through which its BPU runtime
 * allocates, translates, flushes and copies. A call with an address that is in
 * no buffer of ours is forwarded to the vendor's library.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "error.h"
#include "loader.h"
#include "vendor.h"

static void *to_pointer(uint64_t addr)
{
	/* In a 32-bit program, a truncated address could lie in a buffer. */
	return addr == (uintptr_t)addr ? (void *)(uintptr_t)addr : NULL;
}

/* Gives -ESRCH also for the vendor's memory that HB_SYS_* or hbSys* allocated. */
static int find_own_buffer(uint64_t addr, struct bpu_buffer_info *info)
{
	int ret = bpu_get_core()->find(to_pointer(addr), info);

	return !ret && info->vendor ? -ESRCH : ret;
}

uint64_t hbmem_alloc(uint32_t size, uint64_t flags, const char *label)
{
	uint64_t addr;

	if (!size)
		return 0;
	/* The camera and the codecs need ION's share ids, unless there is no ION. */
	if (HBMEM_MODULE_TYPE(flags) != HBMEM_MODULE_BPU && bpu_vendor_load_allocator()) {
		addr = bpu_vendor_alloc(label, size, flags);
		if (addr || !access("/dev/ion", F_OK))
			return addr;
	}
	return bpu_get_core()->alloc_hbmem(label, size, flags, &addr) ? 0 : addr;
}

/* Like the vendor's two calls, accepts any address in a buffer or a view. */
static int free_buffer(uint64_t addr)
{
	return bpu_get_core()->free(to_pointer(addr), 0, BPU_FREE_ANY);
}

void hbmem_free(uint64_t addr)
{
	if (free_buffer(addr) == -ESRCH)
		CALL_VENDOR_HBMEM((void)0, hbmem_free, addr);
}

/* A view has the cache mode of its buffer, whatever @flags requests. */
uint64_t hbmem_mmap(uint64_t phys, uint32_t size, uint64_t flags)
{
	void *addr;
	int ret = size ? bpu_get_core()->map(phys, size, &addr) : -EINVAL;

	if (ret == -ESRCH)
		return CALL_VENDOR_HBMEM(0, hbmem_mmap, phys, size, flags);
	return ret ? 0 : (uintptr_t)addr;
}

void hbmem_munmap(uint64_t addr)
{
	if (free_buffer(addr) == -ESRCH)
		CALL_VENDOR_HBMEM((void)0, hbmem_munmap, addr);
}

static int sync_range(uint64_t addr, uint32_t size, unsigned int flags)
{
	int ret = bpu_get_core()->sync(to_pointer(addr), size, flags);

	if (ret == -ESRCH) {
		bpu_vendor_sync(to_pointer(addr), size, flags);
		return 0;
	}
	if (ret && ret != -EINVAL)
		bpu_report_flush_failure(to_pointer(addr), -ret);
	return ret;
}

void hbmem_cache_clean(uint64_t addr, uint32_t size)
{
	sync_range(addr, size, BPU_SYNC_CLEAN);
}

void hbmem_cache_invalid(uint64_t addr, uint32_t size)
{
	sync_range(addr, size, BPU_SYNC_INVALIDATE);
}

uint64_t hbmem_phyaddr(uint64_t addr)
{
	struct bpu_buffer_info info;
	int ret = bpu_get_core()->translate(to_pointer(addr), &info);

	if (ret == -ESRCH || (!ret && info.vendor))
		return CALL_VENDOR_HBMEM(0, hbmem_phyaddr, addr);
	return ret ? 0 : bpu_get_phys(&info, to_pointer(addr));
}

uint64_t hbmem_virtaddr(uint64_t addr)
{
	struct bpu_buffer_info info;
	int ret = find_own_buffer(addr, &info);

	if (ret == -ESRCH)
		return CALL_VENDOR_HBMEM(0, hbmem_virtaddr, addr);
	return ret ? 0 : addr;
}

int32_t hbmem_is_cacheable(uint64_t addr)
{
	struct bpu_buffer_info info;
	int ret = find_own_buffer(addr, &info);

	if (ret == -ESRCH)
		return CALL_VENDOR_HBMEM(-1, hbmem_is_cacheable, addr);
	return ret ? -1 : info.cacheable;
}

static int32_t get_buffer_range(uint64_t addr, uint64_t *start, uint32_t *size)
{
	struct bpu_buffer_info info;
	int ret = find_own_buffer(addr, &info);

	if (ret == -ESRCH)
		return CALL_VENDOR_HBMEM(-1, hbmem_info, addr, start, size);
	if (ret || !start || !size)
		return -1;
	*start = (uintptr_t)info.addr;
	*size = info.size;
	return 0;
}

int32_t hbmem_info(uint64_t addr, uint64_t *start, uint32_t *size)
{
	return get_buffer_range(addr, start, size);
}

/* Share ids are ION's, so a buffer of ours has none. */
int32_t hbmem_get_share_id(uint64_t addr, int32_t *share_id)
{
	struct bpu_buffer_info info;

	if (find_own_buffer(addr, &info) == -ESRCH)
		return CALL_VENDOR_HBMEM(-1, hbmem_get_share_id, addr, share_id);
	return -1;
}

static bool is_inside_buffer(uint64_t addr, uint32_t size)
{
	uint32_t buffer_size;
	uint64_t start;

	return get_buffer_range(addr, &start, &buffer_size) >= 0 &&
	       addr - start + size <= buffer_size;
}

/* The vendor's DMA engine cannot translate our addresses, so the CPU copies. */
int32_t hbmem_dmacpy(uint64_t dst, uint64_t src, uint32_t size)
{
	struct bpu_buffer_info dst_info, src_info;
	int dst_ret = find_own_buffer(dst, &dst_info);

	if (dst_ret == -ESRCH && find_own_buffer(src, &src_info) == -ESRCH)
		return CALL_VENDOR_HBMEM(-1, hbmem_dmacpy, dst, src, size);
	if (!is_inside_buffer(src, size))
		return REJECT_CALL(-1, "the source is not inside a buffer", to_pointer(src));
	if ((!dst_ret && !dst_info.writable) || !is_inside_buffer(dst, size))
		return REJECT_CALL(-1, "the destination is not inside a writable buffer",
				   to_pointer(dst));

	if (sync_range(src, size, BPU_SYNC_CLEAN_INVALIDATE) ||
	    sync_range(dst, size, BPU_SYNC_CLEAN_INVALIDATE))
		return -1;
	memmove(to_pointer(dst), to_pointer(src), size);
	/* Like a DMA transfer, leave the data in DRAM and no line of @dst in the cache. */
	return sync_range(dst, size, BPU_SYNC_CLEAN_INVALIDATE) ? -1 : 0;
}
