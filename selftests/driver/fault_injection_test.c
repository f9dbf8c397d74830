// SPDX-License-Identifier: GPL-2.0
/*
 * Fails each allocation and each copy to or from user space that the kernel
 * makes for a call, one at a time. Needs the debug kernel.
 */
#include "harness/model_client.h"
#include "harness/harness.h"
#include "harness/helpers.h"

#define FAIL_NTH "/proc/thread-self/fail-nth"

static int fail_nth_fd;
static struct buf existing;

FIXTURE(fault_injection) {};

FIXTURE_SETUP(fault_injection)
{
	const char *settings[][2] = {
		{ DEBUGFS "failslab/ignore-gfp-wait", "N" },
		{ DEBUGFS "failslab/verbose", "0" },
		{ DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N" },
		{ DEBUGFS "fail_page_alloc/min-order", "0" },
		{ DEBUGFS "fail_page_alloc/verbose", "0" },
		{ DEBUGFS "fail_usercopy/verbose", "0" },
	};

	REQUIRE_GUEST();
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (write_file(settings[i][0], settings[i][1]))
			SKIP(return, "needs fault injection");
	ASSERT_EQ(0, set_carveout(4));
	fail_nth_fd = open(FAIL_NTH, O_RDWR);
	ASSERT_GE(fail_nth_fd, 0);
}

FIXTURE_TEARDOWN(fault_injection) {}

static void arm_fault(int nth)
{
	char text[16];

	TEST_ASSERT(pwrite(fail_nth_fd, text, snprintf(text, sizeof(text), "%d", nth), 0) > 0);
}

/* Returns whether the fault was delivered. */
static bool disarm_fault(void)
{
	char text[16] = "";

	/* If the fault hits this read, it did not hit the call. */
	if (pread(fail_nth_fd, text, sizeof(text) - 1, 0) < 0)
		return false;
	while (pwrite(fail_nth_fd, "0", 1, 0) < 0)
		;
	return text[0] == '0';
}

/*
 * @call returns 0 or an errno, and @undo follows a success. Returns the number of
 * faults that made the call fail.
 */
static int fail_each_step(int (*call)(void), void (*undo)(void))
{
	int failure_count = 0, fds, mappings, error;
	uint64_t used_bytes = get_used_bytes();
	bool delivered = true;

	get_device_fd();
	model_get_fd();
	fds = count_open_fds();
	mappings = count_buffer_mappings();
	for (int nth = 1; delivered; nth++) {
		arm_fault(nth);
		error = call();
		delivered = disarm_fault();
		TEST_ASSERT(!error || (delivered && (error == ENOMEM || error == EFAULT)));
		failure_count += !!error;
		if (!error && undo)
			undo();
		TEST_ASSERT(count_open_fds() == fds && count_buffer_mappings() == mappings &&
			    get_used_bytes() == used_bytes);
	}
	return failure_count;
}

/*
 * Returns whether one sweep makes @call fail at least @count times. Slab refills and page
 * migration shift the fault indices between calls, so a single sweep can miss a step.
 */
static bool has_failing_steps(int (*call)(void), void (*undo)(void), int count)
{
	for (int sweep = 0; sweep < 10; sweep++)
		if (fail_each_step(call, undo) >= count)
			return true;
	return false;
}

static struct buf allocated;

static void free_allocated(void)
{
	free_buf(&allocated);
}

static int alloc_carveout(void)
{
	return try_alloc(&allocated, FRAME_SIZE, 0, "");
}

static int alloc_shared(void)
{
	return try_alloc(&allocated, 17 * MIB, 0, "");
}

static int alloc_heap(void)
{
	allocated.fd = alloc_heap_fd(FRAME_SIZE, O_RDWR);
	return ERRNO(allocated.fd);
}

static int alloc_over_limit(void)
{
	int error = try_alloc(&allocated, 2 * PAGE, 0, "");

	TEST_ASSERT(error);
	return allocated.fd == -BPU_MEM_FAILURE_PROCESS_LIMIT ? 0 : error;
}

/* No failure leaves a charge behind, or the last request would exceed the limit. */
TEST_F(fault_injection, process_limit)
{
	ASSERT_EQ(0, write_file(SYSFS "process_limit", "4096"));
	EXPECT_TRUE(has_failing_steps(alloc_over_limit, NULL, 3));
	ASSERT_EQ(0, write_file(SYSFS "process_limit", "921600"));
	EXPECT_TRUE(has_failing_steps(alloc_carveout, free_allocated, 6));
	ASSERT_EQ(0, write_file(SYSFS "process_limit", "0"));
}

TEST_F(fault_injection, allocation)
{
	EXPECT_TRUE(has_failing_steps(alloc_carveout, free_allocated, 5));
	EXPECT_TRUE(has_failing_steps(alloc_heap, free_allocated, 5));
	EXPECT_TRUE(has_failing_steps(alloc_shared, free_allocated, 4));
	EXPECT_EQ(0, read_counter("shared/held"));
}

static int exact_block_count;

static int alloc_unaligned_size(void)
{
	return try_alloc(&allocated, 4 * MIB + PAGE, 0, "");
}

static void free_and_verify_alignment(void)
{
	exact_block_count += read_counter("shared/held") == allocated.size;
	free_allocated();
	TEST_ASSERT(read_counter("shared/held") % MIB == 0);
	/* The next call must allocate a new block. */
	TEST_ASSERT(wait_for_counter("shared/held", 0, WAIT_TIMEOUT_MS));
}

/* If it stayed idle, it would serve smaller buffers and keep the rest of its last MiB unusable. */
TEST_F(fault_injection, exact_size_block_is_released_immediately)
{
	/* Slab refills shift the fault indices, so a sweep can miss the first block's allocation. */
	for (int sweep = 0; sweep < 30 && !exact_block_count; sweep++)
		fail_each_step(alloc_unaligned_size, free_and_verify_alignment);
	EXPECT_GT(exact_block_count, 0);
}

static int query_buffer(void)
{
	struct bpu_mem_query query = { .fd = existing.fd };

	return ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
}

static int sync_one_byte(void)
{
	return sync_range(existing.fd, CLEAN, 1, 1);
}

static int map_buffer(void)
{
	allocated.map = mmap(NULL, existing.size, PROT_RW, MAP_SHARED, existing.fd, 0);
	return ERRNO(allocated.map);
}

static void unmap_buffer(void)
{
	munmap(allocated.map, existing.size);
}

static int import_buffer(void)
{
	struct model_op import = { .value = existing.fd }, none = { 0 };
	int error = ERRNO(ioctl(model_get_fd(), MODEL_IMPORT, &import)), release;

	do {
		release = ERRNO(ioctl(model_get_fd(), MODEL_RELEASE, &none));
		error = error ?: release;
	} while (release == EFAULT);
	return error;
}

static int proc_mem_fd;

/* Exercises the kernel mapping without dma_buf_vmap(), which WARNs on any failure. */
static int read_proc_mem(void)
{
	char byte;
	int error = ERRNO(pread(proc_mem_fd, &byte, 1, (off_t)existing.map));

	return error == EIO ? ENOMEM : error;
}

TEST_F(fault_injection, buffer_operations)
{
	existing = alloc_mapped(3 * MIB, 0);
	proc_mem_fd = open("/proc/self/mem", O_RDONLY);
	EXPECT_EQ(2, fail_each_step(query_buffer, NULL));
	EXPECT_EQ(1, fail_each_step(sync_one_byte, NULL));
	EXPECT_TRUE(has_failing_steps(map_buffer, unmap_buffer, 2));
	EXPECT_TRUE(has_failing_steps(import_buffer, NULL, 5));
	EXPECT_TRUE(has_failing_steps(read_proc_mem, NULL, 3));
	free_buf(&existing);
	EXPECT_EQ(0, get_used_bytes());
}

static int size_fd;

static int grow_carveout(void)
{
	return ERRNO(pwrite(size_fd, "6", 1, 0));
}

static void shrink_carveout(void)
{
	TEST_ASSERT(read_counter("cma_carveout_size") == 6 && !set_carveout(4));
}

TEST_F(fault_injection, resize)
{
	size_fd = open(SYSFS "cma_carveout_size", O_WRONLY);
	EXPECT_TRUE(has_failing_steps(grow_carveout, shrink_carveout, 2));
	EXPECT_EQ(4, read_counter("cma_carveout_size"));
}

TEST_F(fault_injection, probe)
{
	uint64_t region_size = read_counter("region_size");
	bool delivered = true;
	int failure_count = 0, bind;

	ASSERT_EQ(0, unload_module());
	ASSERT_EQ(0, load_module("carveout_mib=1"));
	bind = open(DRIVER "bind", O_WRONLY);
	for (int nth = 1; delivered; nth++) {
		/* Undoes the previous round, if its probe succeeded. */
		write_file(DRIVER "unbind", "bpu-mem");
		arm_fault(nth);
		failure_count += pwrite(bind, "bpu-mem", 7, 0) < 0;
		delivered = disarm_fault();
	}
	close(bind);
	EXPECT_GE(failure_count, 20);
	EXPECT_EQ(region_size, measure_capacity(MIB));

	/* No failure kept a reference to the module. */
	close_device_fd();
	ASSERT_EQ(0, unload_module());
	ASSERT_EQ(0, load_module(""));
}

TEST_HARNESS_MAIN
