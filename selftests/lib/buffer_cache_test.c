// SPDX-License-Identifier: GPL-2.0
/*
 * The library's cache of freed buffers.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>

#include "../../lib/hbmem.h"
#include "harness/cached.h"
#include "harness/harness.h"

#define OLD_DATA 0x5e

static BPU_MEMORY_S alloc_zeroed(size_t size)
{
	BPU_MEMORY_S mem;

	TEST_ASSERT(!HB_SYS_bpuMemAlloc("cache", size, true, &mem) && mem.memSize == size);
	TEST_ASSERT(is_filled_with(mem.virAddr, size < MIB ? size : MIB, 0));
	return mem;
}

static void free_with_old_data(BPU_MEMORY_S mem)
{
	memset(mem.virAddr, OLD_DATA, mem.memSize < MIB ? mem.memSize : MIB);
	TEST_ASSERT(!HB_SYS_bpuMemFree(&mem));
}

static void run_cycles(size_t size, int count)
{
	while (count--)
		free_with_old_data(alloc_zeroed(size));
}

FIXTURE(cache) {};

/* These tests need the guest's large carve-out, and counters that no other program changes. */
FIXTURE_SETUP(cache)
{
	REQUIRE_GUEST();
	set_cache_expiry(false);
}

FIXTURE_TEARDOWN(cache)
{
	bpu_mem_trim();
	set_cache_expiry(true);
	EXPECT_EQ(0, count_buffer_mappings());
	EXPECT_EQ(0, read_counter("carveout/cached"));
}

TEST_F(cache, steady_cycle_alternates_between_two_buffers)
{
	uint64_t reuse_count;

	run_cycles(10 * PAGE, 3);
	reuse_count = read_counter("reuses");
	for (int round = 0; round < 20; round++) {
		BPU_MEMORY_S mem = alloc_zeroed(10 * PAGE - round);

		free_with_old_data(mem);
		EXPECT_EQ(BPU_ERR_INVALID_PARAMETER, HB_SYS_getMemInfo(mem.virAddr, NULL, NULL));
		EXPECT_EQ(BPU_ERR_INVALID_PARAMETER, HB_SYS_bpuMemFree(&mem));
	}
	EXPECT_EQ(reuse_count + 20, read_counter("reuses"));
	EXPECT_EQ(2, count_buffer_mappings());
}

TEST_F(cache, size_that_does_not_repeat_is_not_cached)
{
	for (size_t page_count = 1; page_count < 40; page_count++)
		run_cycles(page_count * PAGE, 1);
	EXPECT_EQ(0, count_buffer_mappings());
}

TEST_F(cache, modes_are_not_mixed)
{
	BPU_MEMORY_S uncached;
	uint64_t addr;

	for (int round = 0; round < 4; round++) {
		addr = hbmem_alloc(PAGE, HBMEM_BPU_FLAGS | HBMEM_CACHEABLE, "hbmem");
		ASSERT_NE(0, addr);
		/* hbmem_alloc() skips the zeroing of the process's own buffer. */
		EXPECT_EQ(round == 3 ? OLD_DATA : 0, *(char *)(uintptr_t)addr);
		memset((void *)(uintptr_t)addr, OLD_DATA, PAGE);
		hbmem_cache_clean(addr, PAGE);
		hbmem_free(addr);
	}
	run_cycles(PAGE, 4);
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("", PAGE, false, &uncached));
	EXPECT_EQ(0, HB_SYS_isMemCachable(&uncached));
	free_with_old_data(uncached);
}

TEST_F(cache, holds_at_most_16_buffers_and_64_mib)
{
	const struct { size_t size, count, expected_count; } cases[] = {
		{ PAGE, 30, 16 }, { 22 * MIB, 4, 2 },
	};
	BPU_MEMORY_S buffers[30];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (size_t j = 0; j < cases[i].count; j++)
			buffers[j] = alloc_zeroed(cases[i].size);
		for (size_t j = 0; j < cases[i].count; j++)
			free_with_old_data(buffers[j]);
		EXPECT_EQ(cases[i].expected_count, count_buffer_mappings());
		bpu_mem_trim();
	}
}

TEST_F(cache, is_dropped_before_emfile)
{
	BPU_MEMORY_S mem = alloc_zeroed(PAGE);

	for (int is_export = 0; is_export < 2; is_export++) {
		set_fd_limit(64 + 4 * is_export);
		run_cycles((5 + is_export) * PAGE, 3);
		while (dup(STDIN_FILENO) >= 0)
			;
		if (is_export)
			TEST_ASSERT(!close(bpu_mem_export(mem.virAddr)));
		else
			run_cycles(2 * PAGE, 1);
	}
	free_with_old_data(mem);
}

TEST_F(cache, reclaimed_buffers_are_replaced_and_caching_backs_off)
{
	run_cycles(PAGE, 3);
	/* Writing the present size reclaims every cached buffer. */
	ASSERT_EQ(0, write_file(SYSFS "cma_carveout_size", read_file(SYSFS "cma_carveout_size")));
	run_cycles(PAGE, 2);
	EXPECT_EQ(1, count_buffer_mappings());
	run_cycles(PAGE, 4);
	EXPECT_EQ(2, count_buffer_mappings());
}

TEST_F(cache, exported_buffer_is_not_reused)
{
	BPU_MEMORY_S mem, import;
	int fd;

	run_cycles(PAGE, 3);
	mem = alloc_zeroed(PAGE);
	fd = bpu_mem_export(mem.virAddr);
	free_with_old_data(mem);
	run_cycles(PAGE, 5);
	ASSERT_EQ(0, bpu_mem_import(fd, &import));
	EXPECT_TRUE(is_filled_with(import.virAddr, PAGE, OLD_DATA));
	close(fd);
	free_with_old_data(import);
}

TEST_F(cache, child_process_inherits_no_cached_buffer)
{
	pid_t child;

	run_cycles(PAGE, 3);
	child = fork();
	if (!child) {
		TEST_ASSERT(!count_buffer_mappings());
		run_cycles(PAGE, 5);
		_exit(0);
	}
	EXPECT_TRUE(wait_for_success(child));
	run_cycles(PAGE, 5);
}

TEST_F(cache, closed_fds_are_not_reused_or_closed_again)
{
	run_cycles(PAGE, 3);
	for (int fd = 3; fd < 32; fd++)
		ASSERT_EQ(fd, dup2(STDIN_FILENO, fd));
	run_cycles(PAGE, 5);
	bpu_mem_trim();
	for (int fd = 3; fd < 32; fd++)
		EXPECT_EQ(0, close(fd));
}

TEST_HARNESS_MAIN
