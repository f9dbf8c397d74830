// SPDX-License-Identifier: GPL-2.0
/*
 * The shared tier while the kernel uses the region for anonymous memory and page cache.
 * CARVEOUT_MIB in the environment sets the carve-out's size, and RUNS the number of
 * rounds of no_oom_kill_without_migration_target.
 */
#include <pthread.h>
#include <sys/mount.h>
#include <sys/uio.h>

#include "harness/allocation.h"
#include "harness/harness.h"
#include "harness/memory_pressure.h"

#define MAX_RAM_SIZE	(1024 * MIB)
#define FRAME_1080P	((size_t)3110400)

/* Adds page cache until @key of /proc/meminfo falls to @kib, or the cache exceeds RAM. */
static void fill_page_cache(struct memory_pressure *pressure, const char *key, long kib)
{
	while (pressure->read < MAX_RAM_SIZE + 76 * MIB && read_meminfo_kib(key) > kib)
		add_page_cache(pressure, 4 * MIB);
}

/* Linux 4.14 uses CMA only when other memory is full, so that is filled with cache first. */
static void fill_cma_with_anon_pages(struct memory_pressure *pressure, size_t size)
{
	fill_page_cache(pressure, "CmaFree", read_meminfo_kib("CmaFree") - 4096);
	add_anon_memory(pressure, size);
	drop_page_cache(pressure);
}

static void exhaust_non_cma_memory(struct memory_pressure *pressure, long remaining_kib)
{
	while (get_non_cma_kib() > remaining_kib &&
	       read_meminfo_kib("MemAvailable") > 2 * remaining_kib)
		add_anon_memory(pressure, MIB);
}

/* Linux 4.14 has no watermark boost. 15000 is the default of later kernels. */
static void set_watermark_boost(bool enabled)
{
	TEST_ASSERT(is_kernel_4_14() ||
		    !write_file("/proc/sys/vm/watermark_boost_factor", enabled ? "15000" : "0"));
}

/* Fills non-CMA memory down to @remaining_kib, while buffers keep those pages out of the region. */
static void fill_only_non_cma(struct memory_pressure *pressure, long remaining_kib)
{
	struct buf bufs[MAX_RAM_SIZE / (4 * MIB)];
	size_t count = 0;

	while (read_counter("shared/largest_free") > 4 * MIB &&
	       !try_alloc(&bufs[count], 4 * MIB, 0, "placeholder"))
		count++;
	/* A boosted watermark would get this process killed before it reaches @remaining_kib. */
	set_watermark_boost(false);
	while (get_non_cma_kib() > remaining_kib)
		add_anon_memory(pressure, MIB);
	while (count)
		free_buf(&bufs[--count]);
	TEST_ASSERT(wait_for_counter("shared/held", 0, WAIT_TIMEOUT_MS));
	set_watermark_boost(true);
}

static uint64_t get_phys_address(int pagemap_fd, const void *address)
{
	uint64_t entry;

	TEST_ASSERT(pread(pagemap_fd, &entry, sizeof(entry),
			  (off_t)((uintptr_t)address / PAGE * sizeof(entry))) == sizeof(entry));
	return (entry & ((1ULL << 55) - 1)) * PAGE;
}

FIXTURE(pressure) {
	struct memory_pressure pressure;
	size_t carveout_size;
	bool mounted;
};

FIXTURE_SETUP(pressure)
{
	if (!is_guest() || access(DISK, F_OK))
		SKIP(return, "needs the QEMU guest and its disk");
	self->pressure = (struct memory_pressure){ 0 };
	self->carveout_size = get_env_number("CARVEOUT_MIB", 272) * MIB;
	ASSERT_EQ(0, set_carveout(self->carveout_size / MIB));
	ASSERT_EQ(0, mount(DISK, PAGE_CACHE_DIR, "ext2", 0, NULL));
	self->mounted = true;
}

/* Runs in the parent, and so also after an abort. The test's children may not have exited yet. */
FIXTURE_TEARDOWN_PARENT(pressure)
{
	if (self->mounted)
		EXPECT_EQ(0, umount2(PAGE_CACHE_DIR, MNT_DETACH));
}

/* Sets @is_anon_page for each page of the region that @pressure has. Returns their number. */
static size_t find_region_pages(const struct memory_pressure *pressure, bool *is_anon_page)
{
	uint64_t base = read_counter("region_base"), size = read_counter("region_size");
	int pagemap_fd = open("/proc/self/pagemap", O_RDONLY);
	size_t page_count = 0;

	memset(is_anon_page, false, size / PAGE);
	for (size_t i = 0; i < pressure->pages; i++) {
		uint64_t offset = get_phys_address(pagemap_fd, get_anon_page(pressure, i)) - base;

		if (offset < size) {
			is_anon_page[offset / PAGE] = true;
			page_count++;
		}
	}
	close(pagemap_fd);
	return page_count;
}

TEST_F(pressure, migration_preserves_anon_pages)
{
	static bool is_anon_page[MAX_RAM_SIZE / PAGE];
	uint64_t base = read_counter("region_base");
	size_t migrated_count = 0;

	ASSERT_FALSE(is_shared(alloc_buf(self->carveout_size).fd));

	/* Reclaim can free other memory meanwhile, and the pages then go there instead. */
	do {
		ASSERT_LT(self->pressure.pages, 192 * MIB / PAGE);
		fill_cma_with_anon_pages(&self->pressure, 48 * MIB);
	} while (find_region_pages(&self->pressure, is_anon_page) < 32 * MIB / PAGE);

	while (migrated_count < 16 * MIB / PAGE) {
		struct buf buf = alloc_mapped(16 * MIB, BPU_MEM_CACHEABLE);

		ASSERT_TRUE(is_shared(buf.fd));
		for (size_t offset = 0; offset < buf.size; offset += PAGE) {
			migrated_count += is_anon_page[(buf.phys + offset - base) / PAGE];
			ASSERT_EQ(0, *(uint64_t *)(buf.map + offset));
			buf.map[offset] = 1;
		}
	}
	EXPECT_TRUE(verify_anon_memory(&self->pressure));
}

/* Pins one page of @pressure that lies in the region, until the returned fd is closed. */
static int pin_region_page(const struct memory_pressure *pressure)
{
	uint64_t base = read_counter("region_base"), size = read_counter("region_size");
	int pagemap_fd = open("/proc/self/pagemap", O_RDONLY), pipe_fds[2];
	struct iovec page = { .iov_len = PAGE };
	size_t index = pressure->pages;

	do {
		TEST_ASSERT(index);
		page.iov_base = get_anon_page(pressure, --index);
	} while (get_phys_address(pagemap_fd, page.iov_base) - base >= size);
	TEST_ASSERT(!pipe(pipe_fds) && vmsplice(pipe_fds[1], &page, 1, 0) == PAGE);
	close(pipe_fds[1]);
	close(pagemap_fd);
	return pipe_fds[0];
}

TEST_F(pressure, allocation_is_retried_while_page_is_pinned)
{
	size_t size = read_counter("shared/size");
	uint64_t scan_count;
	double start_time;
	int pin_fd;

	fill_cma_with_anon_pages(&self->pressure, 16 * MIB);
	/* A mounted file system pins pages too. */
	ASSERT_EQ(0, umount(PAGE_CACHE_DIR));
	self->mounted = false;
	pin_fd = pin_region_page(&self->pressure);
	start_time = get_monotonic_seconds();
	EXPECT_EQ(BPU_MEM_FAILURE_PINNED, get_alloc_failure(size));
	/* The delays between the retries add up to 1.27 s. */
	EXPECT_TRUE(get_monotonic_seconds() - start_time >= 1.2);

	/* The driver scans the region at most twice before an attempt, and once after a failure. */
	scan_count = read_counter("region_scans");
	if (!fork_dependent_child()) {
		while (read_counter("region_scans") < scan_count + 3)
			usleep(1000);
		_exit(0);
	}
	close(pin_fd);
	EXPECT_EQ(0, get_alloc_failure(size));
}

static __attribute__((noreturn)) void run_file_writer(void)
{
	static char data[MIB];
	int fd = open(PAGE_CACHE_DIR, O_TMPFILE | O_RDWR, 0600);

	for (size_t offset = 0;; offset = (offset + MIB) % (500 * MIB))
		TEST_ASSERT(pwrite(fd, data, MIB, (off_t)offset) == MIB);
}

TEST_F(pressure, allocation_succeeds_during_file_io)
{
	long cma_free_kib = read_meminfo_kib("CmaFree");
	double deadline = get_monotonic_seconds() + 30;
	pid_t writer = fork_dependent_child();

	if (!writer)
		run_file_writer();
	/* Linux 4.14 uses CMA only when reclaim lags behind, so the wait has a timeout. */
	while (read_meminfo_kib("CmaFree") > cma_free_kib - 64 * 1024 &&
	       read_meminfo_kib("\nCached") < 450 * 1024 && get_monotonic_seconds() < deadline)
		usleep(50000);
	TH_LOG("%ld KiB of page cache; %ld KiB of it in CMA", read_meminfo_kib("\nCached"),
	       cma_free_kib - read_meminfo_kib("CmaFree"));

	for (int round = 0; round < 6; round++) {
		struct buf buf = alloc_buf(self->carveout_size + 32 * MIB);

		free_buf(&buf);
		usleep(100000);
	}
	kill_child(writer);
}

/* Allocates kernel memory continually, as a system's other processes do. */
static __attribute__((noreturn)) void run_kernel_allocation_loop(void)
{
	static char data[64 << 10];
	int pipe_fds[2];

	for (;;) {
		TEST_ASSERT(!pipe(pipe_fds) && write(pipe_fds[1], data, sizeof(data)) > 0);
		close(pipe_fds[0]);
		close(pipe_fds[1]);
		usleep(2000);
	}
}

static void *allocate_until_enomem(void *size)
{
	int failure;

	while (!(failure = get_alloc_failure(*(size_t *)size)))
		;
	return (void *)(intptr_t)failure;
}

/* Allocates buffers of @size in two threads until memory is low. No process may be killed. */
static void exhaust_memory(struct memory_pressure *pressure, size_t size)
{
	pid_t bystander = fork_dependent_child();
	pthread_t threads[2];

	if (!bystander)
		run_kernel_allocation_loop();

	set_fd_limit(200000);
	get_device_fd();
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		TEST_ASSERT(!pthread_create(&threads[i], NULL, allocate_until_enomem, &size));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		void *failure;

		TEST_ASSERT(!pthread_join(threads[i], &failure));
		TEST_ASSERT((intptr_t)failure == BPU_MEM_FAILURE_LOW_MEMORY ||
			    (intptr_t)failure == BPU_MEM_FAILURE_KERNEL_MEMORY);
	}

	usleep(100000);
	kill_child(bystander);
	TEST_ASSERT(verify_anon_memory(pressure));
}

TEST_F(pressure, no_oom_kill_without_migration_target)
{
	const size_t sizes[] = { FRAME_SIZE, PAGE, 64 * MIB, FRAME_1080P, 460800 };

	for (long run = 0; run < get_env_number("RUNS", 2); run++) {
		pid_t child = fork_dependent_child();

		if (!child) {
			struct memory_pressure pressure = { 0 };

			fill_cma_with_anon_pages(&pressure, 128 * MIB);
			exhaust_non_cma_memory(&pressure, (32 - run % 4 * 6) * 1024);
			exhaust_memory(&pressure, sizes[run % ARRAY_SIZE(sizes)]);
			_exit(0);
		}
		ASSERT_TRUE(wait_for_success(child));
		ASSERT_TRUE(wait_for_empty_quarantine());
	}
}

/*
 * Each buffer's file needs non-CMA memory. Those files and the page cache in the
 * region both count as available, but reclaiming them frees no non-CMA memory.
 */
TEST_F(pressure, no_oom_kill_with_many_small_buffers)
{
	fill_only_non_cma(&self->pressure, 32 * 1024);
	add_page_cache(&self->pressure, read_counter("shared/size") - 16 * MIB);
	exhaust_memory(&self->pressure, PAGE);
}

/* Expects mapped frames to fill 90% of the free CMA, in addition to the carve-out. */
static void verify_free_cma_is_usable(void)
{
	uint64_t expected = read_meminfo_kib("CmaFree") * 1024 / 10 * 9;

	while (read_counter("shared/used") < expected)
		alloc_mapped(FRAME_1080P, 0);
}

TEST_F(pressure, free_cma_is_usable_when_other_memory_is_full)
{
	static struct buf bufs[4000];
	/* On 6.x, the margin for more buffers exceeds the memory that remains. */
	size_t count = is_kernel_4_14() ? ARRAY_SIZE(bufs) : 250;

	fill_only_non_cma(&self->pressure, 10 * 1024);
	EXPECT_EQ(0, set_carveout(self->carveout_size / MIB));

	set_fd_limit(ARRAY_SIZE(bufs) + 100);
	for (size_t i = 0; i < count; i++)
		bufs[i] = alloc_buf(PAGE);
	for (size_t i = 0; i < count; i++)
		free_buf(&bufs[i]);
	verify_free_cma_is_usable();
}

TEST_F(pressure, free_cma_is_usable_when_anon_pages_must_migrate)
{
	fill_only_non_cma(&self->pressure, 20 * 1024);
	fill_cma_with_anon_pages(&self->pressure, 128 * MIB);
	verify_free_cma_is_usable();
	EXPECT_TRUE(verify_anon_memory(&self->pressure));
}

/* In this state the driver needs a scan to find out how much of the page cache is outside CMA. */
TEST_F(pressure, steady_cycle_causes_no_scan_at_any_buffer_count)
{
	uint64_t initial_scan_count;
	struct buf buf;

	set_fd_limit(8192);
	for (int live_count = 0; live_count < 1023; live_count++)
		alloc_buf(PAGE);
	buf = alloc_buf(PAGE);
	free_buf(&buf);
	fill_only_non_cma(&self->pressure, 64 * 1024);
	fill_cma_with_anon_pages(&self->pressure, 128 * MIB);
	add_page_cache(&self->pressure, read_counter("shared/size"));

	/* A cycle that began before the page cache grew. */
	initial_scan_count = read_counter("region_scans");
	alloc_buf(PAGE);
	EXPECT_EQ(initial_scan_count, read_counter("region_scans"));

	for (int live_count = 1024; live_count < 4200; live_count++) {
		buf = alloc_buf(PAGE);
		free_buf(&buf);
		alloc_buf(PAGE);
	}
	EXPECT_LE(read_counter("region_scans") - initial_scan_count, 5);
}

TEST_F(pressure, page_cache_does_not_reduce_capacity)
{
	fill_page_cache(&self->pressure, "MemFree", 32 * 1024);
	ASSERT_LT(read_meminfo_kib("MemFree"), 64 * 1024);
	EXPECT_GE(measure_capacity(FRAME_SIZE), read_counter("region_size") / 100 * 95);
}

TEST_HARNESS_MAIN
