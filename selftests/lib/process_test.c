// SPDX-License-Identifier: GPL-2.0
/*
 * The library in a process that closes its fds, cancels threads, exits from a
 * signal handler, or frees a buffer twice. The linker routes tfind() and mmap()
 * through the wrappers here.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>

#include "harness/harness.h"
#include "harness/helpers.h"

#define INVALID BPU_ERR_INVALID_PARAMETER
#define MAX_FD 64

static volatile bool raise_in_lookup;
static int mmap_count;

void *__real_tfind(const void *key, void *const *root, __compar_fn_t compare);
void *__real_mmap64(void *addr, size_t size, int prot, int flags, int fd, off_t offset);

/* The library calls this with its lock held. */
void *__wrap_tfind(const void *key, void *const *root, __compar_fn_t compare)
{
	if (raise_in_lookup) {
		raise_in_lookup = false;
		raise(SIGUSR1);
	}
	return __real_tfind(key, root, compare);
}

void *__wrap_mmap64(void *addr, size_t size, int prot, int flags, int fd, off_t offset)
{
	mmap_count++;
	return __real_mmap64(addr, size, prot, flags, fd, offset);
}

static BPU_MEMORY_S alloc_buffer(size_t size)
{
	BPU_MEMORY_S mem;

	TEST_ASSERT(!HB_SYS_bpuMemAlloc("process", size, true, &mem));
	return mem;
}

static void close_fds(int first_fd)
{
	for (int fd = first_fd; fd < MAX_FD; fd++)
		close(fd);
}

static int invalidate_buffer(const BPU_MEMORY_S *mem)
{
	return HB_SYS_flushMemCache(mem, HB_SYS_MEM_CACHE_INVALIDATE);
}

TEST(standard_fds_are_never_used)
{
	pid_t child = fork();

	if (!child) {
		BPU_MEMORY_S mem, import;
		void *view;
		int fd;

		close_fds(0);
		mem = alloc_buffer(PAGE);
		fd = bpu_mem_export(mem.virAddr);
		TEST_ASSERT(!bpu_mem_import(fd, &import));
		TEST_ASSERT(!HB_SYS_virAddrAlloc(&view, &mem.phyAddr, 1));
		for (fd = 0; fd <= STDERR_FILENO; fd++)
			TEST_ASSERT(ERRNO(fcntl(fd, F_GETFD)) == EBADF);
		_exit(invalidate_buffer(&mem));
	}
	EXPECT_TRUE(wait_for_success(child));
}

TEST(closed_fd_is_not_confused_with_a_new_buffer)
{
	BPU_MEMORY_S old, fresh;

	close_fds(3);
	old = alloc_buffer(PAGE);
	close_fds(3);
	fresh = alloc_buffer(PAGE);
	EXPECT_EQ(INVALID, invalidate_buffer(&old));
	EXPECT_EQ(EBADF, ERRNO(bpu_mem_export(old.virAddr)));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&old));
	EXPECT_EQ(1, count_buffer_mappings());
	EXPECT_EQ(0, invalidate_buffer(&fresh));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&fresh));
}

TEST(closed_fd_is_not_confused_with_an_import)
{
	const int buffer_fd = 4; /* after the device's */
	BPU_MEMORY_S old, import;

	close_fds(3);
	old = alloc_buffer(PAGE);
	ASSERT_EQ(buffer_fd, dup2(alloc_heap_fd(PAGE, O_RDWR), buffer_fd));
	ASSERT_EQ(0, bpu_mem_import(buffer_fd, &import));
	EXPECT_EQ(INVALID, invalidate_buffer(&old));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&old));
	EXPECT_EQ(0, sync_whole(buffer_fd, CLEAN));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&import));
}

FIXTURE(reused_fd) {};
FIXTURE_VARIANT(reused_fd) { const char *path; int mode; };
FIXTURE_VARIANT_ADD(reused_fd, null) { "/dev/null", O_RDWR };
FIXTURE_VARIANT_ADD(reused_fd, urandom) { "/dev/urandom", O_RDWR };
FIXTURE_VARIANT_ADD(reused_fd, path_only) { "/", O_PATH };
FIXTURE_VARIANT_ADD(reused_fd, read_only_device) { DEVICE_PATH, O_RDONLY };
FIXTURE_SETUP(reused_fd) {}
FIXTURE_TEARDOWN(reused_fd) {}

TEST_F(reused_fd, files_of_the_program_stay_open)
{
	BPU_MEMORY_S mem = alloc_buffer(PAGE);

	close_fds(3);
	for (int fd = 3; fd < MAX_FD; fd++)
		ASSERT_EQ(fd, open(variant->path, variant->mode));
	EXPECT_EQ(INVALID, invalidate_buffer(&mem));
	EXPECT_EQ(EBADF, ERRNO(bpu_mem_export(mem.virAddr)));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&mem));
	mem = alloc_buffer(PAGE);
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&mem));
	for (int fd = 3; fd < MAX_FD; fd++)
		ASSERT_EQ(0, close(fd));
}

static void *run_cycle_while_cancelled(void *finished)
{
	BPU_MEMORY_S mem;
	void *view;

	pthread_cancel(pthread_self());
	mem = alloc_buffer(FRAME_SIZE);
	TEST_ASSERT(!invalidate_buffer(&mem));
	TEST_ASSERT(!HB_SYS_virAddrAlloc(&view, &mem.phyAddr, 1) && !HB_SYS_virAddrFree(view));
	TEST_ASSERT(!HB_SYS_bpuMemFree(&mem));
	*(bool *)finished = true;
	pthread_testcancel();
	return NULL;
}

TEST(no_call_is_a_cancellation_point)
{
	uint64_t used_bytes = get_used_bytes();
	bool finished = false;
	pthread_t thread;
	void *result;

	ASSERT_EQ(0, pthread_create(&thread, NULL, run_cycle_while_cancelled, &finished));
	pthread_join(thread, &result);
	EXPECT_EQ(PTHREAD_CANCELED, result);
	EXPECT_TRUE(finished);
	EXPECT_EQ(used_bytes, get_used_bytes());
}

static BPU_MEMORY_S weights;

static void free_weights(void)
{
	TEST_ASSERT(invalidate_buffer(&weights) == INVALID);
	TEST_ASSERT(!HB_SYS_bpuMemFree(&weights));
}

static void exit_on_signal(int signal_number)
{
	(void)signal_number;
	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): programs do this */
	exit(0);
}

TEST(exit_from_a_signal_handler_does_not_deadlock)
{
	pid_t child = fork();

	if (!child) {
		alarm(30);
		weights = alloc_buffer(PAGE);
		atexit(free_weights);
		signal(SIGUSR1, exit_on_signal);
		raise_in_lookup = true;
		invalidate_buffer(&weights);
		_exit(1);
	}
	EXPECT_TRUE(wait_for_success(child));
}

/* A property test: buffers of few sizes, so that the kernel offers the same addresses again. */
TEST(second_free_never_releases_a_new_buffer)
{
	const size_t sizes[] = { PAGE, PAGE - 100, 8 * PAGE, FRAME_SIZE };
	uint64_t seed = get_env_number("SEED", 1);
	BPU_MEMORY_S buffers[6];

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		buffers[i] = alloc_buffer(PAGE);
	for (int round = 0; round < 300; round++) {
		BPU_MEMORY_S *mem = &buffers[get_random_below(&seed, ARRAY_SIZE(buffers))];
		BPU_MEMORY_S copy = *mem;

		ASSERT_EQ(0, HB_SYS_bpuMemFree(mem));
		*mem = alloc_buffer(sizes[get_random_below(&seed, ARRAY_SIZE(sizes))]);
		ASSERT_NE(copy.virAddr, mem->virAddr);
		ASSERT_EQ(INVALID, HB_SYS_bpuMemFree(&copy));
		ASSERT_EQ(1, HB_SYS_isMemCachable(mem));
	}
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		EXPECT_EQ(0, HB_SYS_bpuMemFree(&buffers[i]));
}

TEST(steady_cycle_without_the_cache_maps_each_buffer_once)
{
	BPU_MEMORY_S buffers[3];

	for (size_t count = 1; count <= ARRAY_SIZE(buffers); count++) {
		for (int round = -10; round < 20; round++) {
			if (!round)
				mmap_count = 0;
			for (size_t i = 0; i < count; i++)
				buffers[i] = alloc_buffer(FRAME_SIZE);
			for (size_t i = 0; i < count; i++)
				ASSERT_EQ(0, HB_SYS_bpuMemFree(&buffers[i]));
			bpu_mem_trim();
		}
		EXPECT_EQ(20 * count, mmap_count);
	}
}

TEST_HARNESS_MAIN
