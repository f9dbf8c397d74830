// SPDX-License-Identifier: MIT
/*
 * Allocation: a cached buffer or a new one from the driver, if the runtime can translate
 * it and the driver can serve the request, and otherwise from the vendor's allocator.
 */
#include "alloc.h"
#include "binding.h"
#include "device.h"
#include "error.h"
#include "lock.h"
#include "name.h"
#include "reuse.h"
#include "vendor.h"

/**
 * struct allocation - a request in progress
 * @name:	the label, or NULL
 * @hbmem_flags: the argument of hbmem_alloc()
 * @mapping:	in: info.size, info.cacheable and needs_zeroing; out: the buffer
 * @failure:	why the driver's memory was not used
 */
struct allocation {
	const char *name;
	uint64_t hbmem_flags;
	struct bpu_mapping mapping;
	struct bpu_failure failure;
};

static bool create_buffer(struct allocation *allocation)
{
	struct bpu_mem_alloc *request = &allocation->failure.request;
	struct bpu_mapping *mapping = &allocation->mapping;
	int ret = bpu_device_ioctl(BPU_MEM_IOCTL_ALLOC, request) ?:
		  bpu_fd_register(request->fd, &mapping->fd);

	allocation->failure.in_mmap = false;
	if (!ret) {
		mapping->info.phys = request->phys;
		mapping->info.writable = true;
		mapping->info.vendor = false;
		mapping->reusable = true;
		ret = bpu_mapping_add(mapping);
		allocation->failure.in_mmap = ret;
	}
	allocation->failure.error = -ret;
	return !ret;
}

/* Cached buffers count against the limits on fds and on mappings. */
static bool alloc_from_driver(struct allocation *allocation)
{
	const struct bpu_failure *failure = &allocation->failure;

	if (create_buffer(allocation))
		return true;
	return (failure->error == EMFILE || failure->in_mmap) && bpu_trim_cache() &&
	       create_buffer(allocation);
}

static bool alloc_from_vendor(struct allocation *allocation)
{
	struct bpu_buffer_info *info = &allocation->mapping.info;

	allocation->mapping.reusable = false;
	if (!allocation->mapping.needs_zeroing) {
		/* For hbmem_alloc(), whose layer forwards every address without a table entry. */
		info->addr = (char *)(uintptr_t)bpu_vendor_alloc(allocation->name, info->size,
								 allocation->hbmem_flags);
		if (!info->addr)
			return false;
	} else if (!bpu_vendor_alloc_zeroed(allocation->name ?: "", info) ||
		   bpu_mapping_add(&allocation->mapping)) {
		return false;
	}
	bpu_report_fallback(&allocation->failure);
	return true;
}

static bool try_allocators(struct allocation *allocation)
{
	enum bpu_binding binding = bpu_get_binding();

	if (binding == BPU_BOUND_TO_CORE)
		return alloc_from_driver(allocation) || alloc_from_vendor(allocation);

	allocation->failure.error = BPU_EUNTRANSLATABLE;
	return alloc_from_vendor(allocation) ||
	       (binding == BPU_WOULD_BIND_TO_VENDOR && alloc_from_driver(allocation));
}

static int alloc_new_buffer(const char *name, bool needs_zeroing, uint64_t hbmem_flags,
			    struct bpu_buffer_info *info)
{
	DEFER_CANCELLATION();
	struct allocation allocation = {
		.name = name,
		.hbmem_flags = hbmem_flags,
		.mapping = { .info = *info, .needs_zeroing = needs_zeroing },
		.failure.request = { .size = info->size,
				     .flags = info->cacheable ? BPU_MEM_CACHEABLE : 0 },
	};

	bpu_copy_name(allocation.failure.request.name, name);
	if (!try_allocators(&allocation)) {
		bpu_report_failure("allocate", &allocation.failure);
		return -allocation.failure.error;
	}
	*info = allocation.mapping.info;
	return 0;
}

int bpu_alloc_zeroed(const char *name, size_t size, bool cacheable, struct bpu_buffer_info *info)
{
	*info = (struct bpu_buffer_info){ .size = size, .cacheable = cacheable };
	return bpu_reuse_buffer(name, true, info) ? 0 : alloc_new_buffer(name, true, 0, info);
}

int bpu_alloc_hbmem(const char *name, uint32_t size, uint64_t flags, uint64_t *addr)
{
	struct bpu_buffer_info info = { .size = size, .cacheable = flags & HBMEM_CACHEABLE };
	int ret = bpu_reuse_buffer(name, false, &info) ?
			  0 :
			  alloc_new_buffer(name, false, flags, &info);

	*addr = (uintptr_t)info.addr;
	return ret;
}
