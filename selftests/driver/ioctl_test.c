// SPDX-License-Identifier: GPL-2.0
/*
 * The ioctls' arguments, results and errors. Also built as a 32-bit program.
 */
#include <linux/dma-heap.h>
#include <stddef.h>

#include "harness/harness.h"
#include "harness/helpers.h"

_Static_assert(BPU_MEM_IOCTL_ALLOC == 0xc040bc00, "the ABI changed");
_Static_assert(BPU_MEM_IOCTL_QUERY == 0xc040bc01, "the ABI changed");
_Static_assert(BPU_MEM_IOCTL_SYNC == 0x4020bc02, "the ABI changed");

#define HEAP_CMD(dir, size) _IOC(dir, DMA_HEAP_IOC_MAGIC, 0, size)

/* The teardown checks that the test logged no message and leaked no fd or buffer. */
FIXTURE(ioctls) {
	struct buf buf;
	uint64_t used_bytes;
	int log_fd, fd_count;
};

FIXTURE_SETUP(ioctls)
{
	ASSERT_EQ(0, try_alloc(&self->buf, 5000, BPU_MEM_CACHEABLE, "fixture"));
	self->log_fd = open_kernel_log();
	self->fd_count = count_open_fds();
	self->used_bytes = get_used_bytes();
}

FIXTURE_TEARDOWN(ioctls)
{
	EXPECT_EQ(0, count_log_lines(self->log_fd));
	EXPECT_EQ(self->fd_count, count_open_fds());
	EXPECT_EQ(self->used_bytes, get_used_bytes());
}

TEST_F(ioctls, alloc_returns_dma_buf_in_region)
{
	uint64_t base = read_counter("region_base");

	EXPECT_EQ(0, self->buf.phys % PAGE);
	EXPECT_GE(self->buf.phys, base);
	EXPECT_LE(self->buf.phys + 2 * PAGE, base + read_counter("region_size"));
	EXPECT_EQ(2 * PAGE, lseek(self->buf.fd, 0, SEEK_END));
	EXPECT_EQ(FD_CLOEXEC, fcntl(self->buf.fd, F_GETFD));
	EXPECT_EQ(O_RDWR, fcntl(self->buf.fd, F_GETFL) & O_ACCMODE);
}

TEST_F(ioctls, query_returns_buffer_attributes)
{
	static const char name[] = "a name that fills the whole field and more";
	struct bpu_mem_query query = { .fd = self->buf.fd };
	struct buf uncached;

	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	EXPECT_EQ(BPU_MEM_CACHEABLE, query.flags & ~BPU_MEM_SHARED);
	EXPECT_EQ(5000, query.size);
	EXPECT_EQ(self->buf.phys, query.phys);
	EXPECT_STREQ("fixture", query.name);

	ASSERT_EQ(0, try_alloc(&uncached, 1, 0, name));
	query.fd = uncached.fd;
	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	EXPECT_EQ(0, query.flags & ~BPU_MEM_SHARED);
	EXPECT_EQ(0, memcmp(name, query.name, sizeof(query.name)));
	free_buf(&uncached);
}

TEST_F(ioctls, alloc_discards_bytes_after_name)
{
	struct bpu_mem_alloc request = { .size = 1, .name = "a\0secret" };
	struct bpu_mem_query query = { 0 };

	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_ALLOC, &request));
	query.fd = request.fd;
	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	EXPECT_TRUE(is_filled_with(query.name + 1, sizeof(query.name) - 1, 0));
	close(request.fd);
}

TEST_F(ioctls, alloc_rejects_invalid_sizes)
{
	struct buf buf;

	EXPECT_EQ(EINVAL, try_alloc(&buf, 0, 0, ""));
	EXPECT_EQ(EINVAL, try_alloc(&buf, UINT64_MAX, 0, ""));
	EXPECT_EQ(EINVAL, try_alloc(&buf, UINT64_MAX - PAGE + 2, 0, ""));
	EXPECT_EQ(ENOMEM, try_alloc(&buf, UINT64_MAX - PAGE + 1, 0, ""));
	EXPECT_EQ(ENOMEM, try_alloc(&buf, read_counter("region_size") + 1, 0, ""));
	/* Each equals one page if its byte count or page count is truncated to 32 bits. */
	EXPECT_EQ(ENOMEM, try_alloc(&buf, (1ULL << 32) + PAGE, 0, ""));
	EXPECT_EQ(ENOMEM, try_alloc(&buf, (1ULL << 44) + PAGE, 0, ""));
}

TEST_F(ioctls, rejects_unknown_flags)
{
	struct buf buf;

	for (int bit = 1; bit < 32; bit++)
		EXPECT_EQ(EINVAL, try_alloc(&buf, PAGE, 1U << bit, ""));
	for (int bit = 3; bit < 32; bit++)
		EXPECT_EQ(EINVAL, sync_range(self->buf.fd, CLEAN | 1U << bit, 0, 1));
	EXPECT_EQ(EINVAL, sync_range(self->buf.fd, DMA_BUF_SYNC_START, 0, 1));
	EXPECT_EQ(EINVAL, sync_range(self->buf.fd, DMA_BUF_SYNC_END, 0, 1));
}

TEST_F(ioctls, rejects_nonzero_reserved_fields)
{
	struct bpu_mem_alloc alloc = { .size = 1, .reserved = 1ULL << 63 };
	struct bpu_mem_query query = { .fd = self->buf.fd, .reserved = 1 };
	struct bpu_mem_sync sync = { .fd = self->buf.fd, .flags = CLEAN, .reserved = 1 };

	EXPECT_EQ(EINVAL, ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_ALLOC, &alloc)));
	EXPECT_EQ(EINVAL, ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query)));
	EXPECT_EQ(EINVAL, ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_SYNC, &sync)));
}

TEST_F(ioctls, sync_validates_range)
{
	int fd = self->buf.fd;

	EXPECT_EQ(0, sync_range(fd, CLEAN, 0, 2 * PAGE));
	EXPECT_EQ(0, sync_range(fd, CLEAN, 2 * PAGE, 0));
	EXPECT_EQ(EINVAL, sync_range(fd, CLEAN, 0, 2 * PAGE + 1));
	EXPECT_EQ(EINVAL, sync_range(fd, CLEAN, 2 * PAGE + 1, 0));
	EXPECT_EQ(EINVAL, sync_range(fd, INVALIDATE, 1, UINT64_MAX));
	EXPECT_EQ(EINVAL, sync_range(fd, INVALIDATE, UINT64_MAX, 2));
}

TEST_F(ioctls, rejects_foreign_and_closed_fds)
{
	const int fds[] = { -1, 999, get_device_fd() };
	const int expected_errors[] = { EBADF, EBADF, EINVAL };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		struct bpu_mem_query query = { .fd = fds[i] };

		EXPECT_EQ(expected_errors[i],
			  ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query)));
		EXPECT_EQ(expected_errors[i], sync_range(fds[i], INVALIDATE, 0, 1));
	}
}

TEST_F(ioctls, rejects_invalid_pointers)
{
	const unsigned long cmds[] = {
		BPU_MEM_IOCTL_ALLOC, BPU_MEM_IOCTL_QUERY, BPU_MEM_IOCTL_SYNC, DMA_HEAP_IOCTL_ALLOC,
	};
	char *page = mmap(NULL, 2 * PAGE, PROT_RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_EQ(0, munmap(page + PAGE, PAGE));
	for (size_t i = 0; i < ARRAY_SIZE(cmds); i++) {
		EXPECT_EQ(EFAULT, ERRNO(ioctl(get_device_fd(), cmds[i], NULL)));
		EXPECT_EQ(EFAULT, ERRNO(ioctl(get_device_fd(), cmds[i], -PAGE)));
		EXPECT_EQ(EFAULT, ERRNO(ioctl(get_device_fd(), cmds[i], page + PAGE - 8)));
	}

	/* With a read-only argument, the ioctl executes and then fails to copy its result out. */
	*(uint64_t *)page = FRAME_SIZE;
	((struct bpu_mem_query *)(page + 128))->fd = self->buf.fd;
	ASSERT_EQ(0, mprotect(page, PAGE, PROT_READ));
	EXPECT_EQ(EFAULT, ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_ALLOC, page)));
	EXPECT_EQ(EFAULT, ERRNO(ioctl(get_device_fd(), DMA_HEAP_IOCTL_ALLOC, page)));
	EXPECT_EQ(EFAULT, ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, page + 128)));
}

TEST_F(ioctls, rejects_unknown_commands)
{
	char arg[256] = { 1 };

	EXPECT_EQ(ENOTTY,
		  ERRNO(ioctl(get_device_fd(), _IOWR(BPU_MEM_IOC_MAGIC, 3, char[64]), arg)));
	EXPECT_EQ(ENOTTY,
		  ERRNO(ioctl(get_device_fd(), _IOWR(BPU_MEM_IOC_MAGIC, 0, char[72]), arg)));
	EXPECT_EQ(ENOTTY,
		  ERRNO(ioctl(get_device_fd(), _IOWR(DMA_HEAP_IOC_MAGIC, 1, char[24]), arg)));
}

TEST_F(ioctls, alloc_fails_at_fd_limit)
{
	struct buf buf;

	set_fd_limit(3);
	EXPECT_EQ(EMFILE, try_alloc(&buf, PAGE, 0, ""));
	set_fd_limit(1024);
}

TEST_F(ioctls, heap_alloc_applies_fd_flags)
{
	int fd = alloc_heap_fd(PAGE, O_RDONLY);

	ASSERT_GE(fd, 0);
	EXPECT_EQ(0, fcntl(fd, F_GETFD));
	EXPECT_EQ(O_RDONLY, fcntl(fd, F_GETFL) & O_ACCMODE);
	close(fd);
	fd = alloc_heap_fd(PAGE, O_RDWR | O_CLOEXEC);
	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	close(fd);
	EXPECT_EQ(EINVAL, ERRNO(alloc_heap_fd(PAGE, O_RDWR | O_APPEND)));
	EXPECT_EQ(EINVAL, ERRNO(alloc_heap_fd(0, O_RDWR)));
}

TEST_F(ioctls, heap_alloc_validates_struct_size)
{
	struct {
		struct dma_heap_allocation_data data;
		uint64_t extra;
	} arg = { { .len = PAGE }, 0x1234 };
	const int read_write = _IOC_READ | _IOC_WRITE;

	ASSERT_EQ(0, ioctl(get_device_fd(), HEAP_CMD(read_write, sizeof(arg)), &arg));
	EXPECT_EQ(0x1234, arg.extra);
	/* The fd field must be zero on input. */
	EXPECT_EQ(EINVAL, ERRNO(ioctl(get_device_fd(), DMA_HEAP_IOCTL_ALLOC, &arg)));
	EXPECT_EQ(0, close(arg.data.fd));

	arg.data = (struct dma_heap_allocation_data){ .len = PAGE, .heap_flags = 1 };
	EXPECT_EQ(EINVAL, ERRNO(ioctl(get_device_fd(), DMA_HEAP_IOCTL_ALLOC, &arg)));
	EXPECT_EQ(EINVAL, ERRNO(ioctl(get_device_fd(), HEAP_CMD(read_write, 8), &arg)));
	EXPECT_EQ(EINVAL, ERRNO(ioctl(get_device_fd(), HEAP_CMD(_IOC_WRITE, 16), &arg)));
	ASSERT_EQ(0, ioctl(get_device_fd(), HEAP_CMD(read_write, 16), &arg));
	EXPECT_EQ(1, arg.data.heap_flags);
	EXPECT_EQ(0, close(arg.data.fd));
}

TEST_HARNESS_MAIN
