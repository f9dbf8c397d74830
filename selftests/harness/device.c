// SPDX-License-Identifier: GPL-2.0
/*
 * Test helpers: the driver through its raw ioctls and sysfs.
 */
#include <linux/dma-heap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/helpers.h"

static int device_fd = -1;

int get_device_fd(void)
{
	if (device_fd < 0)
		device_fd = open(DEVICE_PATH, O_RDWR | O_CLOEXEC);
	TEST_ASSERT(device_fd >= 0);
	return device_fd;
}

void close_device_fd(void)
{
	close(get_device_fd());
	device_fd = -1;
}

int try_alloc(struct buf *buf, uint64_t size, unsigned int flags, const char *name)
{
	struct bpu_mem_alloc request = { .size = size, .flags = flags, .fd = -1 };
	int error;

	memcpy(request.name, name, strnlen(name, sizeof(request.name)));
	error = ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_ALLOC, &request));
	*buf = (struct buf){ .fd = request.fd, .phys = request.phys, .size = size };
	return error;
}

struct buf alloc_mapped(size_t size, unsigned int flags)
{
	struct buf buf;

	TEST_ASSERT(!try_alloc(&buf, size, flags, "test"));
	buf.map = mmap(NULL, size, PROT_RW, MAP_SHARED, buf.fd, 0);
	TEST_ASSERT(buf.map != MAP_FAILED);
	return buf;
}

void free_buf(struct buf *buf)
{
	if (buf->map)
		TEST_ASSERT(!munmap(buf->map, buf->size));
	TEST_ASSERT(!close(buf->fd));
	*buf = (struct buf){ .fd = -1 };
}

/* Returns the fd, or -1. */
int alloc_heap_fd(size_t size, int fd_flags)
{
	struct dma_heap_allocation_data data = { .len = size, .fd_flags = fd_flags };

	return ioctl(get_device_fd(), DMA_HEAP_IOCTL_ALLOC, &data) ? -1 : (int)data.fd;
}

bool is_shared(int fd)
{
	struct bpu_mem_query query = { .fd = fd };

	TEST_ASSERT(!ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	return query.flags & BPU_MEM_SHARED;
}

int sync_whole(int fd, unsigned int flags)
{
	struct dma_buf_sync sync = { .flags = flags };

	return ERRNO(ioctl(fd, DMA_BUF_IOCTL_SYNC, &sync));
}

int sync_range(int fd, unsigned int flags, uint64_t offset, uint64_t size)
{
	struct bpu_mem_sync sync = { .fd = fd, .flags = flags, .offset = offset, .size = size };

	return ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_SYNC, &sync));
}

uint64_t read_counter(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), SYSFS "%s", name);
	return strtoull(read_file(path), NULL, 10);
}

uint64_t get_used_bytes(void)
{
	return read_counter("carveout/used") + read_counter("shared/used");
}

/* Writes 0 first, so that the new carve-out's address does not depend on the old one's. */
int set_carveout(size_t size_mib)
{
	char text[32];

	snprintf(text, sizeof(text), "%zu", size_mib);
	return write_file(SYSFS "cma_carveout_size", "0") ?:
	       write_file(SYSFS "cma_carveout_size", text);
}

bool wait_for_counter(const char *name, uint64_t value, int timeout_ms)
{
	double deadline = get_monotonic_seconds() + timeout_ms / 1e3;

	while (get_monotonic_seconds() < deadline) {
		if (read_counter(name) == value)
			return true;
		usleep(5000);
	}
	return read_counter(name) == value;
}

/* Returns the bytes allocatable in buffers of @size. Asserts that the limit is ENOMEM. */
size_t measure_capacity(size_t size)
{
	size_t max_count = read_counter("region_size") / size, count = 0;
	struct buf *bufs = calloc(max_count + 1, sizeof(*bufs));
	int error;

	TEST_ASSERT(bufs);
	set_fd_limit((int)max_count + 1000);
	while (!(error = try_alloc(&bufs[count], size, 0, "capacity")))
		TEST_ASSERT(++count <= max_count);
	TEST_ASSERT(error == ENOMEM);
	for (size_t i = 0; i < count; i++)
		free_buf(&bufs[i]);
	free(bufs);
	return count * size;
}
