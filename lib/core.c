// SPDX-License-Identifier: MIT
/*
 * The operations on existing buffers. struct bpu_core documents them.
 */
#include <fcntl.h>
#include <string.h>

#include "alloc.h"
#include "binding.h"
#include "device.h"
#include "error.h"
#include "lock.h"
#include "reuse.h"
#include "vendor.h"

static int sync_mapping(const struct bpu_mapping *mapping, const char *addr, size_t size,
			unsigned int flags)
{
	size_t remaining_size = bpu_get_remaining_size(&mapping->info, addr);
	struct dma_buf_sync whole = { .flags = flags };
	struct bpu_mem_sync range = {
		.fd = mapping->fd.number,
		.flags = flags,
		.offset = mapping->offset + (addr - mapping->info.addr),
		.size = size < remaining_size ? size : remaining_size,
	};

	if (!flags)
		return -EINVAL;
	if (mapping->info.vendor) {
		DEFER_CANCELLATION();

		if (mapping->info.cacheable && range.size)
			bpu_vendor_sync(addr, range.size, flags);
		return 0;
	}
	if (!mapping->info.view && range.size == mapping->info.size)
		return bpu_call_ioctl(range.fd, DMA_BUF_IOCTL_SYNC, &whole);
	return bpu_device_ioctl(BPU_MEM_IOCTL_SYNC, &range);
}

static int sync_range(const void *addr, size_t size, unsigned int flags)
{
	struct bpu_mapping *mapping;
	int ret = bpu_mapping_get(addr, &mapping);

	if (ret)
		return ret;
	ret = sync_mapping(mapping, addr, size, flags);
	bpu_mapping_put(mapping);
	return ret;
}

static int find_buffer(const void *addr, struct bpu_buffer_info *info)
{
	if (addr != &bpu_binding_probe)
		return bpu_mapping_find(addr, info);
	*info = (struct bpu_buffer_info){ .addr = (char *)addr, .phys = BPU_PROBE_PHYS, .size = 1 };
	return 0;
}

static int duplicate_fd(int number, struct bpu_fd *fd)
{
	int ret = bpu_fd_duplicate(number, fd);

	return ret == -EMFILE && bpu_trim_cache() ? bpu_fd_duplicate(number, fd) : ret;
}

/* Fails if the program has closed the fd, whose number could now refer to any file. */
static int duplicate_mapping_fd(const struct bpu_mapping *mapping, struct bpu_fd *fd)
{
	if (mapping->info.vendor)
		return -ENOTSUP;
	return bpu_mapping_is_fd_open(mapping) ? duplicate_fd(mapping->fd.number, fd) : -EBADF;
}

static int map_phys_range(uint64_t phys, size_t size, void **addr)
{
	DEFER_CANCELLATION();
	struct bpu_mapping view = { 0 }, *buffer;
	int ret = bpu_mapping_get_by_phys(phys, size, &buffer);

	if (ret)
		return ret;
	view.offset = buffer->offset + (phys - buffer->info.phys);
	view.info = buffer->info;
	view.info.phys = phys;
	view.info.size = size;
	view.info.view = true;
	if (view.info.vendor)
		ret = bpu_vendor_map(&view.info) ? 0 : -ENOMEM;
	else
		ret = duplicate_mapping_fd(buffer, &view.fd);
	bpu_mapping_put(buffer);

	ret = ret ?: bpu_mapping_add(&view);
	if (!ret)
		*addr = view.info.addr;
	return ret;
}

static int export_fd(const void *addr)
{
	DEFER_CANCELLATION();
	struct bpu_mapping *mapping;
	struct bpu_fd fd;
	int ret = bpu_mapping_get(addr, &mapping);

	if (ret)
		return ret;
	ret = duplicate_mapping_fd(mapping, &fd);
	bpu_mapping_put(mapping);
	return ret ?: fd.number;
}

static int refuse_import(const struct bpu_mem_query *query)
{
	struct bpu_failure failure = { .request.size = query->size, .error = BPU_EUNTRANSLATABLE };

	memcpy(failure.request.name, query->name, sizeof(query->name));
	bpu_report_failure("import", &failure);
	return -failure.error;
}

static int import_fd(int fd, struct bpu_buffer_info *info)
{
	DEFER_CANCELLATION();
	struct bpu_mem_query query = { .fd = fd };
	struct bpu_mapping mapping = { 0 };
	int ret = bpu_device_ioctl(BPU_MEM_IOCTL_QUERY, &query) ?: bpu_fd_invalidate_number(fd);
	int status_flags;

	if (ret)
		return ret;
	if (bpu_get_binding() == BPU_BOUND_TO_VENDOR)
		return refuse_import(&query);
	status_flags = fcntl(fd, F_GETFL);
	if (status_flags < 0)
		return -errno;

	mapping.info.phys = query.phys;
	mapping.info.size = query.size;
	mapping.info.cacheable = query.flags & BPU_MEM_CACHEABLE;
	mapping.info.writable = (status_flags & O_ACCMODE) != O_RDONLY;
	ret = duplicate_fd(fd, &mapping.fd) ?: bpu_mapping_add(&mapping);
	*info = mapping.info;
	return ret;
}

static void ignore_rejection(const char *call, const char *reason, const void *addr)
{
	(void)call;
	(void)reason;
	(void)addr;
}

const struct bpu_core BPU_CORE_SYMBOL = {
	.alloc = bpu_alloc_zeroed,
	.alloc_dnn = bpu_alloc_zeroed,
	.alloc_hbmem = bpu_alloc_hbmem,
	.free = bpu_free_buffer,
	.sync = sync_range,
	.find = find_buffer,
	.translate = find_buffer,
	.map = map_phys_range,
	.export_fd = export_fd,
	.import_fd = import_fd,
	.trim = bpu_trim_cache,
	.reject = ignore_rejection,
};
