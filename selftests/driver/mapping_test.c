// SPDX-License-Identifier: GPL-2.0
/*
 * The memory type, bounds and protection of user and kernel mappings.
 */
#include <signal.h>
#include <sys/ptrace.h>

#include "harness/model_client.h"
#include "harness/harness.h"
#include "harness/helpers.h"

#define BUFFER_SIZE (16 * PAGE)

FIXTURE(mapping) {
	struct buf buf;
	unsigned int memory_type;
};

BOTH_CACHE_MODES(mapping);

FIXTURE_SETUP(mapping)
{
	self->buf = alloc_mapped(BUFFER_SIZE, variant->flags);
	self->memory_type = variant->flags ? MODEL_TYPE_CACHEABLE : MODEL_TYPE_UNCACHED;
}

FIXTURE_TEARDOWN(mapping) {}

static void fill_with_page_numbers(uint8_t *map)
{
	for (size_t i = 0; i < BUFFER_SIZE / PAGE; i++)
		memset(map + i * PAGE, (int)i + 1, PAGE);
}

static bool write_raises_signal(uint8_t *addr)
{
	pid_t child = fork();
	int status;

	if (!child) {
		*(volatile uint8_t *)addr = 1;
		_exit(0);
	}
	return waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

TEST_F(mapping, is_contiguous_with_requested_memory_type)
{
	REQUIRE_GUEST();
	for (size_t offset = 0; offset < BUFFER_SIZE; offset += PAGE) {
		EXPECT_EQ(self->buf.phys + offset, model_translate_address(self->buf.map + offset));
		EXPECT_EQ(self->memory_type, model_get_type(self->buf.map + offset));
	}
}

TEST_F(mapping, mprotect_preserves_memory_type)
{
	const int prots[] = { PROT_READ, PROT_NONE, PROT_RW, PROT_READ | PROT_EXEC, PROT_RW };

	REQUIRE_GUEST();
	for (size_t i = 0; i < ARRAY_SIZE(prots); i++) {
		int error = ERRNO(mprotect(self->buf.map, PAGE, prots[i]));

		/* Recent kernels mount the dma-buf filesystem noexec. */
		if (prots[i] & PROT_EXEC && error == EACCES)
			continue;
		ASSERT_EQ(0, error);
		if (prots[i])
			EXPECT_EQ(self->memory_type, model_get_type(self->buf.map));
		EXPECT_EQ(prots[i] != PROT_RW, write_raises_signal(self->buf.map));
	}
}

TEST_F(mapping, vmap_matches_memory_type_and_data)
{
	static uint8_t copy[BUFFER_SIZE];
	struct model_op op = { .addr = (uintptr_t)copy, .size = BUFFER_SIZE };

	REQUIRE_GUEST();
	fill_with_page_numbers(self->buf.map);
	model_import_fd(self->buf.fd);
	ASSERT_EQ(0, ioctl(model_get_fd(), MODEL_VMAP, &op));
	EXPECT_EQ(self->memory_type, op.value);
	EXPECT_EQ(self->buf.phys, op.phys);
	EXPECT_EQ(0, memcmp(copy, self->buf.map, BUFFER_SIZE));
}

TEST_F(mapping, first_write_causes_no_page_fault)
{
	struct buf untouched = alloc_mapped(BUFFER_SIZE, variant->flags);
	long fault_count;

	/* Fault in this test's own code and stack first. */
	fill_with_page_numbers(self->buf.map);
	get_minor_fault_count();
	fault_count = get_minor_fault_count();
	fill_with_page_numbers(untouched.map);
	EXPECT_EQ(fault_count, get_minor_fault_count());
}

TEST_F(mapping, supports_unaligned_access)
{
	uint8_t pattern[999], *map = self->buf.map;

	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = i * 7;
	memset(map, 1, BUFFER_SIZE);
	memset(map + 3, 0, BUFFER_SIZE - 8);
	EXPECT_TRUE(is_filled_with(map + 3, BUFFER_SIZE - 8, 0));
	memcpy(map + PAGE - 5, pattern, sizeof(pattern));
	EXPECT_EQ(0, memcmp(map + PAGE - 5, pattern, sizeof(pattern)));
}

TEST_F(mapping, mmap_validates_arguments)
{
	int fd = self->buf.fd;
	uint8_t *last_page;

	fill_with_page_numbers(self->buf.map);
	last_page = mmap(NULL, PAGE, PROT_RW, MAP_SHARED, fd, BUFFER_SIZE - PAGE);
	ASSERT_NE(MAP_FAILED, last_page);
	EXPECT_EQ(BUFFER_SIZE / PAGE, last_page[0]);

	EXPECT_EQ(EINVAL, ERRNO(mmap(NULL, BUFFER_SIZE + 1, PROT_RW, MAP_SHARED, fd, 0)));
	EXPECT_EQ(EINVAL, ERRNO(mmap(NULL, PAGE, PROT_RW, MAP_SHARED, fd, BUFFER_SIZE)));
	EXPECT_EQ(EINVAL, ERRNO(mmap(NULL, 2 * PAGE, PROT_RW, MAP_SHARED, fd, BUFFER_SIZE - PAGE)));
	EXPECT_NE(0, ERRNO(mmap(NULL, 2 * PAGE, PROT_RW, MAP_SHARED, fd, -PAGE)));
	EXPECT_EQ(EINVAL, ERRNO(mmap(NULL, PAGE, PROT_RW, MAP_PRIVATE, fd, 0)));
	EXPECT_EQ(EINVAL, ERRNO(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0)));
}

TEST_F(mapping, mremap_moves_but_cannot_expand)
{
	uint8_t *destination =
		mmap(NULL, 2 * BUFFER_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const int move_flags = MREMAP_MAYMOVE | MREMAP_FIXED;
	uint8_t *map = self->buf.map;

	fill_with_page_numbers(map);
	EXPECT_EQ(EFAULT, ERRNO(mremap(map, BUFFER_SIZE, BUFFER_SIZE + PAGE, MREMAP_MAYMOVE)));
	EXPECT_EQ(EFAULT, ERRNO(mremap(map + BUFFER_SIZE - PAGE, PAGE, 2 * PAGE, MREMAP_MAYMOVE)));
	EXPECT_EQ(EFAULT, ERRNO(mremap(map, 0, 2 * BUFFER_SIZE, MREMAP_MAYMOVE)));
	EXPECT_EQ(EINVAL, ERRNO(madvise(map, BUFFER_SIZE, MADV_DONTNEED)));

	ASSERT_EQ(destination, mremap(map, BUFFER_SIZE, BUFFER_SIZE, move_flags, destination));
	EXPECT_EQ(BUFFER_SIZE / PAGE, destination[BUFFER_SIZE - 1]);
	EXPECT_TRUE(write_raises_signal(destination + BUFFER_SIZE));
	EXPECT_EQ(EINVAL, ERRNO(remap_file_pages(destination, PAGE, 0, BUFFER_SIZE / PAGE, 0)));
}

TEST_F(mapping, read_only_mapping_rejects_writes)
{
	uint8_t *map = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, self->buf.fd, 0);
	int zero_fd = open("/dev/zero", O_RDONLY);

	ASSERT_NE(MAP_FAILED, map);
	/* Write in this process too: fork() changes the PTEs that the child gets. */
	EXPECT_EQ(EFAULT, ERRNO(read(zero_fd, map, 1)));
	EXPECT_TRUE(write_raises_signal(map));
}

TEST(read_only_fd_rejects_writes)
{
	int fd = alloc_heap_fd(PAGE, O_RDONLY), mem_fd = open("/proc/self/mem", O_RDWR);
	uint8_t *map = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0);

	ASSERT_NE(MAP_FAILED, map);
	EXPECT_EQ(EACCES, ERRNO(mmap(NULL, PAGE, PROT_RW, MAP_SHARED, fd, 0)));
	EXPECT_EQ(EACCES, ERRNO(mprotect(map, PAGE, PROT_RW)));
	EXPECT_EQ(EIO, ERRNO(pwrite(mem_fd, "x", 1, (off_t)map)));
	EXPECT_TRUE(write_raises_signal(map));
	EXPECT_EQ(0, map[0]);
}

TEST_F(mapping, is_shared_after_fork)
{
	pid_t child = fork();

	if (!child) {
		fill_with_page_numbers(self->buf.map);
		_exit(0);
	}
	ASSERT_TRUE(wait_for_success(child));
	EXPECT_EQ(BUFFER_SIZE / PAGE, self->buf.map[BUFFER_SIZE - 1]);
}

TEST_F(mapping, supports_buffered_file_io)
{
	int file_fd = open("/tmp", O_TMPFILE | O_RDWR, 0600);
	struct buf other = alloc_mapped(BUFFER_SIZE, variant->flags);

	fill_with_page_numbers(self->buf.map);
	ASSERT_EQ(BUFFER_SIZE - 1, write(file_fd, self->buf.map + 1, BUFFER_SIZE - 1));
	ASSERT_EQ(BUFFER_SIZE - 1, pread(file_fd, other.map + 1, BUFFER_SIZE - 1, 0));
	EXPECT_EQ(0, memcmp(self->buf.map + 1, other.map + 1, BUFFER_SIZE - 1));
}

TEST_F(mapping, pages_cannot_be_pinned)
{
	int disk_fd = open(DISK, O_RDONLY | O_DIRECT);
	void *anon_page = aligned_alloc(PAGE, PAGE);

	if (disk_fd < 0) {
		free(anon_page);
		SKIP(return, "needs the guest's disk");
	}
	EXPECT_EQ(PAGE, pread(disk_fd, anon_page, PAGE, 0));
	EXPECT_EQ(EFAULT, ERRNO(pread(disk_fd, self->buf.map, PAGE, 0)));
	free(anon_page);
}

TEST_F(mapping, debugger_access_crosses_page_boundaries)
{
	int mem_fd = open("/proc/self/mem", O_RDWR);
	uint8_t *map = self->buf.map, actual[2 * PAGE];
	pid_t child;
	long word;

	if (is_kernel_4_14())
		SKIP(return, "Linux 4.14 on arm64 gives debuggers no access to PFN mappings");

	fill_with_page_numbers(map);
	/* Split the mapping, so that the part that is read has an offset. */
	ASSERT_EQ(0, munmap(map, PAGE));
	ASSERT_EQ(sizeof(actual),
		  pread(mem_fd, actual, sizeof(actual), (off_t)(map + 2 * PAGE - 9)));
	EXPECT_EQ(0, memcmp(actual, map + 2 * PAGE - 9, sizeof(actual)));
	ASSERT_EQ(4, pwrite(mem_fd, "abcd", 4, (off_t)(map + 5 * PAGE - 2)));
	EXPECT_EQ(0, memcmp("abcd", map + 5 * PAGE - 2, 4));

	child = fork();
	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		_exit(raise(SIGSTOP));
	}
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	word = ptrace(PTRACE_PEEKDATA, child, map + 2 * PAGE - 4, NULL);
	EXPECT_EQ(0x0303030302020202, word);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

TEST_HARNESS_MAIN
