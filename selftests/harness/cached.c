// SPDX-License-Identifier: GPL-2.0
/*
 * Test helpers for cached buffers.
 */
#include "cached.h"

int cache_buf(const struct buf *buf, unsigned int flags)
{
	struct bpu_mem_cache request = { .fd = buf->fd,
					 .flags = flags,
					 .addr = (uintptr_t)buf->map };

	return ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_CACHE, &request));
}

int reuse_buf(const struct buf *buf)
{
	struct bpu_mem_reuse request = {
		.fd = buf->fd, .addr = (uintptr_t)buf->map, .size = buf->size, .name = "reused",
	};

	return ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_REUSE, &request));
}

struct buf alloc_cached(size_t size)
{
	struct buf buf = alloc_mapped(size, BPU_MEM_CACHEABLE);

	TEST_ASSERT(!cache_buf(&buf, 0));
	return buf;
}

void set_cache_expiry(bool enabled)
{
	TEST_ASSERT(!write_file("/sys/module/bpu_mem/parameters/cache_timeout_ms",
				enabled ? "500" : "3600000"));
}
