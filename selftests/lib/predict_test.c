// SPDX-License-Identifier: GPL-2.0
/*
 * The HB_SYS_* calls: their contract, and the usage patterns of real programs.
 * Also built as a 32-bit program.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#include "harness/model_client.h"
#include "harness/harness.h"
#include "harness/helpers.h"

#define INVALID BPU_ERR_INVALID_PARAMETER

_Static_assert(offsetof(BPU_MEMORY_S, virAddr) == 8 &&
	       offsetof(BPU_MEMORY_S, memSize) == 8 + sizeof(void *) &&
	       sizeof(BPU_MEMORY_S) == 8 + 2 * sizeof(void *), "not the vendor's layout");
_Static_assert(HB_SYS_MEM_CACHE_INVALIDATE == 1 && HB_SYS_MEM_CACHE_CLEAN == 2 &&
	       BPU_ERR_MEM_ALLOC_FAILED == -1006 && INVALID == -1113, "not the vendor's values");

/* After each test, only the fixture's buffer may remain. */
FIXTURE(predict) {
	BPU_MEMORY_S mem;
	uint8_t *bytes;
	uint64_t used_bytes;
	int fd_count;
};

BOTH_CACHE_MODES(predict);

FIXTURE_SETUP(predict)
{
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("fixture", 10000, variant->flags, &self->mem));
	self->bytes = self->mem.virAddr;
	model_get_fd();
	self->fd_count = count_open_fds();
	self->used_bytes = get_used_bytes();
}

FIXTURE_TEARDOWN(predict)
{
	bpu_mem_trim();
	EXPECT_EQ(self->fd_count, count_open_fds());
	EXPECT_EQ(1, count_buffer_mappings());
	EXPECT_EQ(self->used_bytes, get_used_bytes());
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&self->mem));
}

static BPU_MEMORY_S make_slice(const BPU_MEMORY_S *mem, size_t offset, size_t size)
{
	return (BPU_MEMORY_S){ mem->phyAddr + offset, (char *)mem->virAddr + offset, size };
}

static int clean_mem(BPU_MEMORY_S mem)
{
	return HB_SYS_flushMemCache(&mem, HB_SYS_MEM_CACHE_CLEAN);
}

static int invalidate_mem(BPU_MEMORY_S mem)
{
	return HB_SYS_flushMemCache(&mem, HB_SYS_MEM_CACHE_INVALIDATE);
}

TEST_F(predict, allocate_and_free_every_frame)
{
	const size_t sizes[] = { 460800, FRAME_SIZE, 12 };

	for (int frame = 0; frame < 60; frame++) {
		size_t size = sizes[frame % ARRAY_SIZE(sizes)];
		BPU_MEMORY_S mem;

		/* An uninitialised structure, and the same name each time. */
		memset(&mem, 0xa5, sizeof(mem));
		ASSERT_EQ(0, HB_SYS_bpuMemAlloc("fixture", size, variant->flags, &mem));
		ASSERT_EQ(size, mem.memSize);
		ASSERT_EQ(mem.phyAddr, (uint32_t)mem.phyAddr);
		ASSERT_TRUE(is_filled_with(mem.virAddr, size, 0));
		memset(mem.virAddr, 0xff, size);
		ASSERT_EQ(0, HB_SYS_bpuMemFree(&mem));
		ASSERT_TRUE(is_filled_with(&mem, sizeof(mem), 0));
	}
}

TEST_F(predict, accepts_null_and_long_names)
{
	char name[5000] = "";
	BPU_MEMORY_S a, b;

	memset(name, 'n', sizeof(name) - 1);
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc(name, 1, variant->flags, &a));
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc(NULL, 1, variant->flags, &b));
	EXPECT_NE(a.phyAddr, b.phyAddr);
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&a));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&b));
}

TEST_F(predict, invalid_parameters)
{
	BPU_MEMORY_S mem = self->mem;
	void *addr;

	EXPECT_EQ(INVALID, HB_SYS_bpuMemAlloc("", 1, true, NULL));
	EXPECT_EQ(INVALID, HB_SYS_bpuMemAlloc("", 0, true, &mem));
	EXPECT_EQ(NULL, mem.virAddr);
	EXPECT_EQ(INVALID, HB_SYS_flushMemCache(NULL, HB_SYS_MEM_CACHE_CLEAN));
	EXPECT_EQ(INVALID, HB_SYS_flushMemCache(&self->mem, 0));
	EXPECT_EQ(INVALID, HB_SYS_flushMemCache(&self->mem, 3));
	EXPECT_EQ(0, HB_SYS_isMemCachable(NULL));
	EXPECT_EQ(INVALID, HB_SYS_bpuMemFree(NULL));
	EXPECT_EQ(INVALID, HB_SYS_virAddrAlloc(NULL, &self->mem.phyAddr, 1));
	EXPECT_EQ(INVALID, HB_SYS_virAddrAlloc(&addr, NULL, 1));
	EXPECT_EQ(INVALID, HB_SYS_virAddrAlloc(&addr, &self->mem.phyAddr, 0));
	EXPECT_EQ(INVALID, HB_SYS_virAddrFree(NULL));
	EXPECT_EQ(EINVAL, ERRNO(bpu_mem_export(&mem)));
	EXPECT_EQ(EINVAL, ERRNO(bpu_mem_import(0, NULL)));
	EXPECT_EQ(EBADF, ERRNO(bpu_mem_import(-1, &mem)));
}

static void *free_mem(void *mem)
{
	TEST_ASSERT(!HB_SYS_bpuMemFree(mem));
	return NULL;
}

TEST_F(predict, rebuilt_structure_is_freed_in_another_thread)
{
	BPU_MEMORY_S mem, rebuilt;
	pthread_t thread;

	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("", FRAME_SIZE, variant->flags, &mem));
	rebuilt = (BPU_MEMORY_S){ (uint32_t)mem.phyAddr, mem.virAddr, mem.memSize };
	EXPECT_EQ(0, clean_mem(rebuilt));
	ASSERT_EQ(0, pthread_create(&thread, NULL, free_mem, &rebuilt));
	pthread_join(thread, NULL);

	/* The original now describes a freed buffer. */
	EXPECT_EQ(INVALID, clean_mem(mem));
	EXPECT_EQ(INVALID, HB_SYS_bpuMemFree(&mem));
}

TEST_F(predict, invalid_free_unmaps_nothing)
{
	BPU_MEMORY_S zeroed = { 0 }, uninitialized, interior = make_slice(&self->mem, PAGE, 1);
	BPU_MEMORY_S outdated = self->mem;

	memset(&uninitialized, 0xa5, sizeof(uninitialized));
	outdated.phyAddr += MIB;
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&zeroed));
	EXPECT_EQ(INVALID, HB_SYS_bpuMemFree(&uninitialized));
	EXPECT_EQ(INVALID, HB_SYS_bpuMemFree(&interior));
	EXPECT_EQ(INVALID, HB_SYS_bpuMemFree(&outdated));
	EXPECT_EQ(INVALID, HB_SYS_virAddrFree(self->bytes));
	EXPECT_TRUE(is_filled_with(self->bytes, self->mem.memSize, 0));
}

TEST_F(predict, camera_memory_is_not_modified)
{
	static char frame[PAGE] __attribute__((aligned(PAGE))) = "pixels";
	BPU_MEMORY_S camera = { 0x4000000, frame, sizeof(frame) };
	void *addr;

	EXPECT_EQ(0, HB_SYS_isMemCachable(&camera));
	EXPECT_EQ(INVALID, invalidate_mem(camera));
	EXPECT_EQ(INVALID, HB_SYS_getMemInfo(frame, NULL, NULL));
	EXPECT_EQ(INVALID, HB_SYS_virAddrAlloc(&addr, &(uint64_t){ PAGE }, 1));
	EXPECT_EQ(INVALID, HB_SYS_bpuMemFree(&camera));
	EXPECT_STREQ("pixels", (char *)camera.virAddr);
}

TEST_F(predict, interior_addresses_are_found)
{
	const size_t offsets[] = { 0, 1, PAGE, 9999 };
	uint64_t phys;
	int cacheable;

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		BPU_MEMORY_S slice = make_slice(&self->mem, offsets[i], 1);

		ASSERT_EQ(0, HB_SYS_getMemInfo(slice.virAddr, &phys, &cacheable));
		EXPECT_EQ(slice.phyAddr, phys);
		EXPECT_EQ(variant->flags, cacheable);
		EXPECT_EQ(variant->flags, HB_SYS_isMemCachable(&slice));
	}
	EXPECT_EQ(0, HB_SYS_getMemInfo(self->bytes, NULL, NULL));
	EXPECT_EQ(INVALID, HB_SYS_getMemInfo(self->bytes + 10000, &phys, &cacheable));
	EXPECT_EQ(INVALID, HB_SYS_getMemInfo(self->bytes - 1, &phys, &cacheable));
}

TEST_F(predict, clean_once_and_invalidate_many_times)
{
	REQUIRE_MODEL();
	model_watch_mapping(self->bytes, 10000, 0);
	memset(self->bytes, 9, 10000);
	ASSERT_EQ(0, clean_mem(self->mem));
	EXPECT_TRUE(model_dram_equals(self->mem.phyAddr, 10000, 9));
	for (int frame = 1; frame < 5; frame++) {
		model_fill_dram(self->mem.phyAddr, 10000, frame);
		ASSERT_EQ(0, invalidate_mem(self->mem));
		EXPECT_TRUE(is_filled_with(self->bytes, 10000, frame));
	}
}

TEST_F(predict, slice_flush_preserves_adjacent_writes)
{
	REQUIRE_MODEL();
	model_watch_mapping(self->bytes, 10000, 0);
	memset(self->bytes + 1000, 1, 9000);
	model_fill_dram(self->mem.phyAddr, 960, 2);
	/* The slice starts at offset 0 and ends inside a cache line. */
	ASSERT_EQ(0, invalidate_mem(make_slice(&self->mem, 0, 1000)));
	EXPECT_TRUE(is_filled_with(self->bytes, 960, 2));
	EXPECT_TRUE(is_filled_with(self->bytes + 1000, 9000, 1));
}

TEST_F(predict, slice_is_truncated_at_the_end)
{
	REQUIRE_MODEL();
	model_watch_mapping(self->bytes, 10000, 0);
	ASSERT_EQ(0, clean_mem(make_slice(&self->mem, 6400, 10000)));
	ASSERT_EQ(0, clean_mem(make_slice(&self->mem, 9999, SIZE_MAX)));
	ASSERT_EQ(0, clean_mem(make_slice(&self->mem, 64, 0)));
	EXPECT_EQ(0, model_count_lines(self->mem.phyAddr, 6400).cleaned);
	EXPECT_EQ(variant->flags ? 57 + 1 : 0,
		  model_count_lines(self->mem.phyAddr, 3 * PAGE).cleaned);
}

TEST_F(predict, view_maps_a_physical_range)
{
	uint64_t phys = self->mem.phyAddr + PAGE + 10, view_phys;
	BPU_MEMORY_S view = { phys, NULL, 5000 };

	EXPECT_EQ(INVALID, HB_SYS_virAddrAlloc(&view.virAddr, &phys, 10000));
	EXPECT_EQ(INVALID, HB_SYS_virAddrAlloc(&view.virAddr, &phys, SIZE_MAX));
	ASSERT_EQ(0, HB_SYS_virAddrAlloc(&view.virAddr, &phys, view.memSize));
	memset(view.virAddr, 3, view.memSize);
	EXPECT_TRUE(is_filled_with(self->bytes + PAGE + 10, view.memSize, 3));
	EXPECT_EQ(0, HB_SYS_getMemInfo(view.virAddr, &view_phys, NULL));
	EXPECT_EQ(phys, view_phys);
	EXPECT_EQ(variant->flags, HB_SYS_isMemCachable(&view));
	EXPECT_EQ(INVALID, HB_SYS_bpuMemFree(&view));
	EXPECT_EQ(0, HB_SYS_virAddrFree(view.virAddr));
	EXPECT_EQ(INVALID, HB_SYS_virAddrFree(view.virAddr));
}

TEST_F(predict, view_flushes_its_range_and_retains_the_buffer)
{
	BPU_MEMORY_S mem, view;

	REQUIRE_MODEL();
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("", 3 * PAGE, true, &mem));
	model_watch_mapping(mem.virAddr, 3 * PAGE, 0);
	view = make_slice(&mem, PAGE + 64, 128);
	ASSERT_EQ(0, HB_SYS_virAddrAlloc(&view.virAddr, &view.phyAddr, view.memSize));
	memset(mem.virAddr, 4, 3 * PAGE);
	ASSERT_EQ(0, HB_SYS_bpuMemFree(&mem));

	ASSERT_EQ(0, clean_mem(view));
	EXPECT_TRUE(model_dram_equals(view.phyAddr, 128, 4));
	EXPECT_EQ(2, model_count_lines(view.phyAddr - PAGE - 64, 3 * PAGE).cleaned);
	EXPECT_EQ(0, HB_SYS_virAddrFree(view.virAddr));
}

TEST_F(predict, foreign_physical_range_is_refused)
{
	struct buf other = alloc_mapped(PAGE, 0);
	void *addr;

	EXPECT_EQ(INVALID, HB_SYS_virAddrAlloc(&addr, &other.phys, 1));
	free_buf(&other);
	close_device_fd();
}

TEST_F(predict, read_only_fd_is_imported_read_only)
{
	int fd = alloc_heap_fd(PAGE, O_RDONLY);
	BPU_MEMORY_S mem;

	ASSERT_EQ(0, bpu_mem_import(fd, &mem));
	EXPECT_TRUE(is_filled_with(mem.virAddr, PAGE, 0));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&mem));
	EXPECT_EQ(0, close(fd));
	close_device_fd();
}

TEST_F(predict, fds_are_close_on_exec)
{
	int fd = bpu_mem_export(self->bytes);

	/* NOLINTNEXTLINE(cert-env33-c): system() is under test */
	EXPECT_EQ(0, system("ls -l /proc/self/fd 2>&1 | grep -cE 'dmabuf|/dev/bpu_mem' | grep -qx 0"));
	self->bytes[0] = 1;
	EXPECT_EQ(0, clean_mem(self->mem));
	close(fd);
}

static atomic_bool stop_requested;

static void *flush_until_stopped(void *mem)
{
	while (!stop_requested)
		TEST_ASSERT(!clean_mem(*(BPU_MEMORY_S *)mem));
	return NULL;
}

TEST_F(predict, fork_while_another_thread_flushes)
{
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, flush_until_stopped, &self->mem));
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();

		if (!child) {
			TEST_ASSERT(!clean_mem(self->mem) && !HB_SYS_bpuMemFree(&self->mem));
			TEST_ASSERT(!count_buffer_mappings());
			_exit(HB_SYS_bpuMemAlloc("", 1, true, &self->mem));
		}
		EXPECT_TRUE(wait_for_success(child));
	}
	stop_requested = true;
	pthread_join(thread, NULL);
}

static BPU_MEMORY_S exit_buffer;

static void clean_up_at_exit(void)
{
	TEST_ASSERT(!HB_SYS_bpuMemFree(&exit_buffer));
	_exit(HB_SYS_bpuMemAlloc("", 1, true, &exit_buffer));
}

TEST(calls_work_in_an_exit_handler)
{
	pid_t child = fork();

	if (!child) {
		atexit(clean_up_at_exit);
		TEST_ASSERT(!HB_SYS_bpuMemAlloc("", 1, true, &exit_buffer));
		exit(1);
	}
	EXPECT_TRUE(wait_for_success(child));
}

TEST(allocation_works_after_closing_every_fd)
{
	BPU_MEMORY_S mem;

	for (int round = 0; round < 3; round++) {
		ASSERT_EQ(0, HB_SYS_bpuMemAlloc("", 1, true, &mem));
		ASSERT_EQ(0, HB_SYS_bpuMemFree(&mem));
		for (int fd = 3; fd < 64; fd++)
			close(fd);
		/* From the second round on, the device fd's number is reused. */
		for (int i = 0; i < 20 * round; i++)
			open("/dev/null", O_RDONLY);
	}
}

TEST_HARNESS_MAIN
