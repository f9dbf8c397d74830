// SPDX-License-Identifier: GPL-2.0
/*
 * Both device nodes, opened read-only as dma-heap clients open them.
 */
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <sys/stat.h>

#include "harness/harness.h"
#include "harness/helpers.h"
#include "harness/model_client.h"

#define UNPRIVILEGED_ID 65534

/* @path is a private copy of the node, owned by root. */
FIXTURE(heap) {
	char path[64];
};

FIXTURE_VARIANT(heap) {
	const char *node;
	unsigned int flags, memory_type;
};

FIXTURE_VARIANT_ADD(heap, cacheable) { DEVICE_PATH, BPU_MEM_CACHEABLE, MODEL_TYPE_CACHEABLE };
FIXTURE_VARIANT_ADD(heap, uncached) { DEVICE_PATH "_uncached", 0, MODEL_TYPE_UNCACHED };

FIXTURE_SETUP(heap)
{
	struct stat st;

	snprintf(self->path, sizeof(self->path), "/dev/heap_test.%d", getpid());
	ASSERT_EQ(0, stat(variant->node, &st));
	ASSERT_EQ(0, mknod(self->path, S_IFCHR | 0600, st.st_rdev));
}

FIXTURE_TEARDOWN(heap)
{
	EXPECT_EQ(0, unlink(self->path));
}

/* Opens @path read-only as an unprivileged user, after giving it @group and mode 0664. */
static int open_unprivileged(const char *path, gid_t group)
{
	int fd;

	TEST_ASSERT(!chown(path, 0, group) && !chmod(path, 0664));
	TEST_ASSERT(!setegid(UNPRIVILEGED_ID) && !seteuid(UNPRIVILEGED_ID));
	fd = open(path, O_RDONLY);
	TEST_ASSERT(!seteuid(0) && !setegid(0) && fd >= 0);
	return fd;
}

/* Returns a buffer's fd, or -1 with errno set. */
static int alloc_from_heap(int heap_fd)
{
	struct dma_heap_allocation_data data = { .len = PAGE, .fd_flags = O_RDWR | O_CLOEXEC };

	return ioctl(heap_fd, DMA_HEAP_IOCTL_ALLOC, &data) ?: (int)data.fd;
}

TEST_F(heap, node_selects_cache_mode)
{
	int heap_fd = open(variant->node, O_RDONLY);
	struct bpu_mem_query query = { .fd = alloc_from_heap(heap_fd) };

	ASSERT_GE(query.fd, 0);
	ASSERT_EQ(0, ioctl(heap_fd, BPU_MEM_IOCTL_QUERY, &query));
	EXPECT_EQ(variant->flags, query.flags & BPU_MEM_CACHEABLE);
}

TEST_F(heap, mapping_has_memory_type_of_node)
{
	void *map;

	REQUIRE_GUEST();
	map = mmap(NULL, PAGE, PROT_RW, MAP_SHARED, alloc_from_heap(open(self->path, O_RDONLY)), 0);
	ASSERT_NE(MAP_FAILED, map);
	EXPECT_EQ(variant->memory_type, model_get_type(map));
}

TEST_F(heap, opener_with_write_permission_allocates)
{
	int heap_fd = open_unprivileged(self->path, UNPRIVILEGED_ID);
	struct bpu_mem_alloc request = { .size = PAGE };

	EXPECT_GE(alloc_from_heap(heap_fd), 0);
	EXPECT_EQ(0, ioctl(heap_fd, BPU_MEM_IOCTL_ALLOC, &request));
}

/* The ioctls run as root, so the permission must be that of the opener. */
TEST_F(heap, opener_without_write_permission_cannot_allocate)
{
	int heap_fd = open_unprivileged(self->path, UNPRIVILEGED_ID - 1);
	struct bpu_mem_query query = { .fd = alloc_heap_fd(PAGE, O_RDWR) };
	struct bpu_mem_reuse reuse = { .fd = query.fd, .size = PAGE };
	struct bpu_mem_alloc request = { .size = PAGE };

	EXPECT_EQ(EACCES, ERRNO(alloc_from_heap(heap_fd)));
	EXPECT_EQ(EACCES, ERRNO(ioctl(heap_fd, BPU_MEM_IOCTL_ALLOC, &request)));
	EXPECT_EQ(EACCES, ERRNO(ioctl(heap_fd, BPU_MEM_IOCTL_REUSE, &reuse)));
	EXPECT_EQ(0, ioctl(heap_fd, BPU_MEM_IOCTL_QUERY, &query));
}

TEST_F(heap, permission_outlasts_privileges)
{
	int heap_fd = open(self->path, O_RDONLY), buffer_fd;

	ASSERT_EQ(0, seteuid(UNPRIVILEGED_ID));
	buffer_fd = alloc_from_heap(heap_fd);
	ASSERT_EQ(0, seteuid(0));
	EXPECT_GE(buffer_fd, 0);
}

/* What ioctls.md says about names and identity on each kernel. */
TEST_F(heap, address_identifies_buffer_on_every_kernel)
{
	int heap_fd = open(self->path, O_RDONLY);
	struct bpu_mem_query first = { .fd = alloc_from_heap(heap_fd) };
	struct bpu_mem_query second = { .fd = alloc_from_heap(heap_fd) };
	struct bpu_mem_query duplicate = { .fd = dup(first.fd) };
	struct stat first_stat, second_stat;

	EXPECT_EQ(is_kernel_4_14() ? ENOTTY : 0, ERRNO(ioctl(first.fd, DMA_BUF_SET_NAME, "frame")));
	ASSERT_EQ(0, fstat(first.fd, &first_stat));
	ASSERT_EQ(0, fstat(second.fd, &second_stat));
	EXPECT_EQ(is_kernel_4_14(), first_stat.st_ino == second_stat.st_ino);

	ASSERT_EQ(0, ioctl(heap_fd, BPU_MEM_IOCTL_QUERY, &first));
	ASSERT_EQ(0, ioctl(heap_fd, BPU_MEM_IOCTL_QUERY, &second));
	ASSERT_EQ(0, ioctl(heap_fd, BPU_MEM_IOCTL_QUERY, &duplicate));
	EXPECT_NE(first.phys, second.phys);
	EXPECT_EQ(first.phys, duplicate.phys);
	EXPECT_STREQ("dma-heap", first.name);
}

TEST_HARNESS_MAIN
