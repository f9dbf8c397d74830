// SPDX-License-Identifier: GPL-2.0
/*
 * The library's error paths: its messages, and that a failed call leaks nothing.
 * The linker routes the library's calls to libc through the wrappers here.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <search.h>
#include <sys/resource.h>

#include "harness/harness.h"
#include "stderr_capture.h"

/* The wrapped call that decrements @calls_until_failure to 0 fails with @injected_errno. */
static int calls_until_failure, injected_errno;
static int heap_block_count;
/* Off during the first allocation, in which the dynamic linker calls malloc() too. */
static bool malloc_can_fail;

static bool should_fail(void)
{
	if (!calls_until_failure)
		return false;
	if (--calls_until_failure)
		return false;
	errno = injected_errno;
	return true;
}

#define WRAP(type, name, failure, parameters, ...)				\
	type __real_##name parameters;						\
	type __wrap_##name parameters						\
	{									\
		return should_fail() ? (failure) : __real_##name(__VA_ARGS__);	\
	}

WRAP(int, open64, -1, (const char *path, int flags, int mode), path, flags, mode)
WRAP(int, ioctl, -1, (int fd, unsigned long request, void *arg), fd, request, arg)
WRAP(int, fcntl64, -1, (int fd, int cmd, long arg), fd, cmd, arg)
WRAP(void *, mmap64, MAP_FAILED,
     (void *addr, size_t size, int prot, int flags, int fd, off_t offset), addr, size, prot, flags,
     fd, offset)
WRAP(void *, reallocarray, NULL, (void *array, size_t count, size_t size), array, count, size)

void *__real_malloc(size_t size);
void __real_free(void *block);

/* In a static program, this also covers the allocation inside tsearch(). */
void *__wrap_malloc(size_t size)
{
	if (malloc_can_fail && should_fail())
		return NULL;
	heap_block_count++;
	return __real_malloc(size);
}

void __wrap_free(void *block)
{
	heap_block_count -= !!block;
	__real_free(block);
}

/* Allocates, which must fail with @expected_errno. Returns the one line that the library printed. */
static const char *capture_alloc_error(const char *name, size_t size, int expected_errno)
{
	const char *line;
	BPU_MEMORY_S mem;
	int ret, error;

	memset(&mem, 0xa5, sizeof(mem));
	begin_stderr_capture();
	if (expected_errno == EMFILE)
		set_fd_limit(3);
	else if (expected_errno != ENOMEM)
		calls_until_failure = 1;
	injected_errno = expected_errno;
	ret = HB_SYS_bpuMemAlloc(name, size, true, &mem);
	error = errno;
	set_fd_limit(1024);
	line = end_stderr_capture();

	TEST_ASSERT(ret == BPU_ERR_MEM_ALLOC_FAILED && error == expected_errno);
	TEST_ASSERT(is_filled_with(&mem, sizeof(mem), 0));
	TEST_ASSERT(count_substring(line, "\n") == 1);
	return line;
}

TEST(message_names_cause_and_remedy)
{
	const char *line;

	EXPECT_NE(NULL, strstr(capture_alloc_error("a", 1, ENOENT), "modprobe bpu_mem"));
	EXPECT_NE(NULL, strstr(capture_alloc_error("a", 1, EACCES), "join its group"));
	EXPECT_NE(NULL, strstr(capture_alloc_error("a", 1, EMFILE), "limit of 3 open files"));
	EXPECT_STREQ("bpu_mem: cannot allocate 1 bytes for \"\": Input/output error\n",
		     capture_alloc_error(NULL, 1, EIO));

	line = capture_alloc_error("a\n\"\033", 5000 * MIB, ENOMEM);
	EXPECT_NE(NULL, strstr(line, "5242880000 bytes for \"a\\x0a\\x22\\x1b\": out of memory"));
}

TEST(message_names_the_limit_on_mappings)
{
	struct rlimit limit = { read_status_kib("VmSize") * 1024 + MIB, RLIM_INFINITY };
	int protection = PROT_READ;

	ASSERT_EQ(0, setrlimit(RLIMIT_AS, &limit));
	EXPECT_NE(NULL, strstr(capture_alloc_error("a", 2 * MIB, ENOMEM), "ulimit -v"));
	limit.rlim_cur = RLIM_INFINITY;
	ASSERT_EQ(0, setrlimit(RLIMIT_AS, &limit));

	/* Alternating protections prevent the kernel from merging the mappings. */
	while (mmap(NULL, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
		protection ^= PROT_READ;
	EXPECT_NE(NULL, strstr(capture_alloc_error("a", 1, ENOMEM), "and vm.max_map_count is"));
}

TEST(allocation_works_up_to_the_fd_limit)
{
	static BPU_MEMORY_S buffers[1024];
	uint64_t used_bytes = get_used_bytes();
	size_t count = 0;

	set_fd_limit(1024);
	ASSERT_NE(NULL, freopen("/dev/null", "w", stderr));
	while (!HB_SYS_bpuMemAlloc("", 12, true, &buffers[count]))
		count++;
	EXPECT_EQ(EMFILE, errno);
	EXPECT_GT(count, 1000);
	while (count)
		ASSERT_EQ(0, HB_SYS_bpuMemFree(&buffers[--count]));
	EXPECT_EQ(used_bytes, get_used_bytes());
}

static BPU_MEMORY_S source, result;
static int source_fd, exported_fd = -1;
static void *view;

/* Each makes one call, and returns whether it succeeded. */
static bool try_alloc_buffer(void)
{
	return !HB_SYS_bpuMemAlloc("", FRAME_SIZE, true, &result);
}

static bool try_import_buffer(void)
{
	return !bpu_mem_import(source_fd, &result);
}

static bool try_export_buffer(void)
{
	exported_fd = bpu_mem_export(source.virAddr);
	return exported_fd >= 0;
}

static bool try_map_buffer(void)
{
	return !HB_SYS_virAddrAlloc(&view, &source.phyAddr, 1);
}

static bool try_flush_buffer(void)
{
	return !HB_SYS_flushMemCache(&source, HB_SYS_MEM_CACHE_CLEAN);
}

static void release_results(void)
{
	TEST_ASSERT(!HB_SYS_bpuMemFree(&result));
	TEST_ASSERT(!view || !HB_SYS_virAddrFree(view));
	TEST_ASSERT(exported_fd < 0 || !close(exported_fd));
	bpu_mem_trim();
	view = NULL;
	exported_fd = -1;
}

TEST(failure_at_each_step_leaks_nothing)
{
	bool (*const calls[])(void) = { try_alloc_buffer, try_import_buffer, try_export_buffer,
					try_map_buffer, try_flush_buffer };
	const int min_step_counts[] = { 4, 6, 2, 5, 1 };

	ASSERT_NE(NULL, freopen("/dev/null", "w", stderr));
	ASSERT_EQ(0, setvbuf(stderr, NULL, _IONBF, 0));
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("", PAGE, true, &source));
	source_fd = bpu_mem_export(source.virAddr);
	injected_errno = EIO;
	malloc_can_fail = true;

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		bool succeeded = false;
		int step;

		for (step = 1; !succeeded; step++) {
			uint64_t used_bytes = get_used_bytes();
			int fd_count = count_open_fds(), block_count = heap_block_count;
			bool injected;

			calls_until_failure = step;
			succeeded = calls[i]();
			injected = !calls_until_failure;
			calls_until_failure = 0;
			release_results();
			ASSERT_EQ(!injected, succeeded);
			ASSERT_EQ(block_count, heap_block_count);
			ASSERT_EQ(fd_count, count_open_fds());
			ASSERT_EQ(1, count_buffer_mappings());
			ASSERT_EQ(used_bytes, get_used_bytes());
		}
		EXPECT_GT(step - 1, min_step_counts[i]);
	}

	/* No failure has leaked a reference to the source buffer. */
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&source));
	EXPECT_EQ(0, count_buffer_mappings());
}

TEST(failure_to_record_an_fd_closes_it)
{
	int fd_count = count_open_fds();

	ASSERT_NE(NULL, freopen("/dev/null", "w", stderr));
	calls_until_failure = 2; /* open(), then reallocarray() */
	EXPECT_FALSE(try_alloc_buffer());
	EXPECT_EQ(fd_count, count_open_fds());
}

TEST(interrupted_flush_is_retried)
{
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("", PAGE, true, &source));
	injected_errno = EINTR;
	calls_until_failure = 1;
	EXPECT_TRUE(try_flush_buffer());
	EXPECT_EQ(0, calls_until_failure);
}

TEST_HARNESS_MAIN
