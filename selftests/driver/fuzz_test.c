// SPDX-License-Identifier: GPL-2.0
/*
 * Random calls of the ioctls and writes to sysfs, with valid and slightly invalid
 * arguments. Each result is compared with the documented one. Needs guest/dts/small.dtsi.
 * SEED and OPERATIONS come from the environment.
 */
#include <glob.h>
#include <linux/dma-heap.h>

#include "harness/harness.h"
#include "harness/helpers.h"

#define FD_LIMIT 40

static uint64_t seed, region_size, process_limit;
/* The requested size of each fd's buffer, or 0 if the fd is not a buffer. */
static uint64_t sizes[FD_LIMIT];
/* A writable page, a read-only page and an inaccessible page. */
static uint8_t *arena;
static glob_t sysfs_files;
static long call_count, success_count;

static uint64_t random_below(uint64_t limit)
{
	return get_random_below(&seed, limit);
}

/* Returns @valid_value 7 times in 8, and otherwise a boundary value or a random one. */
static uint64_t mutate_value(uint64_t valid_value)
{
	switch (random_below(24)) {
	case 0:
		return get_random(&seed);
	case 1:
		return (1ULL << random_below(64)) + random_below(3) - 1;
	case 2:
		return -random_below(2 * PAGE);
	default:
		return valid_value;
	}
}

static int get_random_fd(void)
{
	return (int)mutate_value(random_below(FD_LIMIT));
}

static uint64_t get_buffer_size(int fd)
{
	return fd >= 0 && fd < FD_LIMIT ? sizes[fd] : 0;
}

static int get_expected_fd_error(int fd)
{
	return get_buffer_size(fd) ? 0 : fcntl(fd, F_GETFD) < 0 ? EBADF : EINVAL;
}

static void fill_random(void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)data)[i] = get_random(&seed);
}

/* Returns whether the state of the pool can make a valid call of @cmd fail with @error. */
static bool depends_on_pool(unsigned long cmd, int error)
{
	if (cmd == BPU_MEM_IOCTL_CACHE)
		return error == ENOSPC;
	if (cmd == BPU_MEM_IOCTL_REUSE)
		return error == ESTALE;
	return _IOC_NR(cmd) == 0 && (error == ENOMEM || error == EMFILE);
}

/* Returns the errno. Sometimes passes @arg at an unreadable or a read-only address. */
static int call_ioctl(unsigned long cmd, void *arg, size_t size, int expected)
{
	size_t pointer_kind = random_below(40);
	int error;

	call_count++;
	if (pointer_kind == 0) {
		TEST_ASSERT(ERRNO(ioctl(get_device_fd(), cmd,
					arena + 2 * PAGE - random_below(size))) == EFAULT);
		return EFAULT;
	}
	if (pointer_kind == 1 && _IOC_DIR(cmd) & _IOC_READ) {
		/* The last byte of @arg is the first of the read-only page, which is zero. */
		if (!((uint8_t *)arg)[size - 1] && !expected) {
			error = ERRNO(ioctl(get_device_fd(), cmd,
					    memcpy(arena + PAGE - size + 1, arg, size - 1)));
			TEST_ASSERT(error == EFAULT || error == ENOMEM || error == EMFILE);
			return EFAULT;
		}
	}
	error = ERRNO(ioctl(get_device_fd(), cmd, arg));
	success_count += !error;
	TEST_ASSERT(error == expected || (!expected && depends_on_pool(cmd, error)));
	return error;
}

static uint64_t get_random_size(void)
{
	return mutate_value(random_below(random_below(100) ? 12 * PAGE : 4 * MIB));
}

static uint64_t sum_buffer_sizes(void)
{
	uint64_t sum = 0;

	for (int fd = 0; fd < FD_LIMIT; fd++)
		sum += align_to_page(sizes[fd]);
	return sum;
}

static bool exceeds_process_limit(uint64_t size)
{
	return process_limit && sum_buffer_sizes() + align_to_page(size) > process_limit;
}

static void record_buffer(int fd, uint64_t size)
{
	TEST_ASSERT(fd < FD_LIMIT && !sizes[fd] && size <= region_size);
	TEST_ASSERT(!exceeds_process_limit(size));
	sizes[fd] = size;
}

static void verify_failure(const struct bpu_mem_alloc *request)
{
	bool too_large = request->size > region_size;

	TEST_ASSERT(request->fd < -BPU_MEM_FAILURE_UNSPECIFIED);
	TEST_ASSERT((request->fd == -BPU_MEM_FAILURE_TOO_LARGE) == too_large);
	TEST_ASSERT((request->fd == -BPU_MEM_FAILURE_PROCESS_LIMIT) ==
		    (!too_large && exceeds_process_limit(request->size)));
}

static void fuzz_alloc(void)
{
	struct bpu_mem_alloc arg = {
		.size = get_random_size(),
		.flags = mutate_value(random_below(2)),
		.fd = get_random_fd(),
		.reserved = mutate_value(0),
	};
	bool invalid = !align_to_page(arg.size) || arg.flags > BPU_MEM_CACHEABLE || arg.reserved;
	int error;

	fill_random(arg.name, random_below(sizeof(arg.name) + 1));
	error = call_ioctl(BPU_MEM_IOCTL_ALLOC, &arg, sizeof(arg), invalid ? EINVAL : 0);
	if (!error)
		record_buffer(arg.fd, arg.size);
	else if (error == ENOMEM)
		verify_failure(&arg);
}

static void fuzz_heap_alloc(void)
{
	struct dma_heap_allocation_data arg = {
		.len = get_random_size(),
		.fd = mutate_value(0),
		.fd_flags = mutate_value(random_below(4)),
		.heap_flags = mutate_value(0),
	};
	bool invalid = !align_to_page(arg.len) || arg.fd ||
		       arg.fd_flags & ~DMA_HEAP_VALID_FD_FLAGS || arg.heap_flags;
	size_t encoded_size =
		sizeof(arg) + (random_below(4) ? 0 : random_below(_IOC_SIZEMASK - sizeof(arg)));

	if (!call_ioctl(_IOC(_IOC_READ | _IOC_WRITE, DMA_HEAP_IOC_MAGIC, 0, encoded_size), &arg,
			sizeof(arg), invalid ? EINVAL : 0))
		record_buffer((int)arg.fd, arg.len);
}

static void fuzz_query(void)
{
	struct bpu_mem_query arg = { .fd = get_random_fd(),
				     .flags = mutate_value(0),
				     .reserved = mutate_value(0) };

	if (!call_ioctl(BPU_MEM_IOCTL_QUERY, &arg, sizeof(arg),
			arg.reserved ? EINVAL : get_expected_fd_error(arg.fd)))
		TEST_ASSERT(arg.size == get_buffer_size(arg.fd));
}

static void fuzz_sync(void)
{
	int fd = get_random_fd();
	uint64_t end = align_to_page(get_buffer_size(fd)),
		 offset = mutate_value(random_below(end + 2));
	struct bpu_mem_sync arg = {
		.fd = fd,
		.flags = mutate_value(random_below(8)),
		.offset = offset,
		.size = mutate_value(random_below(2) ? end - offset + random_below(2) :
						       random_below(PAGE)),
		.reserved = mutate_value(0),
	};
	bool invalid_flags = arg.flags > 7 || !(arg.flags & DMA_BUF_SYNC_RW);
	bool out_of_range = offset > end || arg.size > end - offset;

	call_ioctl(BPU_MEM_IOCTL_SYNC, &arg, sizeof(arg),
		   invalid_flags || arg.reserved ? EINVAL :
		   get_expected_fd_error(fd)	 ?:
		   out_of_range			 ? EINVAL :
						   0);
	if (end && !random_below(4))
		TEST_ASSERT(sync_whole(fd, arg.flags) == (invalid_flags ? EINVAL : 0));
}

static void fuzz_command(void)
{
	bool heap = random_below(2);
	unsigned int cmd = _IOC(random_below(4), heap ? DMA_HEAP_IOC_MAGIC : BPU_MEM_IOC_MAGIC,
				random_below(7), random_below(80));
	int error;

	/* Random bytes are never valid, because each request has a field that must be zero. */
	fill_random(arena, 128);
	call_count++;
	error = ERRNO(ioctl(get_device_fd(), cmd, arena));
	if (cmd == BPU_MEM_IOCTL_ALLOC || cmd == BPU_MEM_IOCTL_QUERY || cmd == BPU_MEM_IOCTL_SYNC ||
	    cmd == BPU_MEM_IOCTL_CACHE || cmd == BPU_MEM_IOCTL_REUSE || (heap && !_IOC_NR(cmd)))
		TEST_ASSERT(error == EINVAL);
	else
		TEST_ASSERT(error == ENOTTY);
}

/* A successful mapping is inside the buffer, and its bytes are 0 or the buffer's fd number. */
static void fuzz_mmap(void)
{
	int fd = (int)random_below(FD_LIMIT), prot = (int)random_below(4) | PROT_READ;
	uint64_t end = align_to_page(sizes[fd]),
		 offset = mutate_value(random_below(end + PAGE)) & -PAGE;
	size_t size = mutate_value(random_below(end + PAGE));
	uint8_t *map;

	if (!end)
		return;
	call_count++;
	map = mmap(NULL, size, prot, random_below(8) ? MAP_SHARED : MAP_PRIVATE, fd, (off_t)offset);
	if (map == MAP_FAILED)
		return;
	TEST_ASSERT(offset < end && size <= end - offset);
	TEST_ASSERT(!map[size - 1] || map[size - 1] == fd);
	TEST_ASSERT(is_filled_with(map, 1, 0) || map[0] == fd);
	if (prot & PROT_WRITE)
		memset(map, fd, size);
	TEST_ASSERT(!munmap(map, size));
	success_count++;
}

static void fuzz_close(void)
{
	int first = (int)random_below(FD_LIMIT), count = random_below(100) ? 3 : FD_LIMIT;

	for (int i = 0; i < count; i++) {
		int fd = (first + i) % FD_LIMIT;

		if (sizes[fd])
			TEST_ASSERT(!close(fd));
		sizes[fd] = 0;
	}
}

static void fuzz_sysfs(void)
{
	const char *const settings[] = { SYSFS "cma_carveout_size", SYSFS "process_limit" };
	size_t index = random_below(ARRAY_SIZE(settings));
	bool is_setting = random_below(3);
	const char *path = is_setting ? settings[index] :
					sysfs_files.gl_pathv[random_below(sysfs_files.gl_pathc)];
	uint64_t value = random_below(4) * (index ? 200000 : 1), old_value;
	char text[48];
	int error;

	/* Accessing a file needs one more fd. */
	set_fd_limit(FD_LIMIT + 1);
	TEST_ASSERT(get_used_bytes() == sum_buffer_sizes() && *read_file(path));

	old_value = strtoull(read_file(path), NULL, 10);
	snprintf(text, sizeof(text), "%llu\n", (unsigned long long)mutate_value(value));
	if (!random_below(3))
		fill_random(text + random_below(2), 1);
	call_count++;
	error = write_file(path, text);
	value = strtoull(read_file(path), NULL, 10);
	if (!error)
		TEST_ASSERT(!*text || value == strtoull(text, NULL, 10));
	else if (is_setting || error != EACCES)
		TEST_ASSERT((error == EINVAL || error == EBUSY || error == ENOMEM) &&
			    value == old_value);
	process_limit = read_counter("process_limit");
	set_fd_limit(FD_LIMIT);
}

/*
 * Maps a buffer, caches it, and reuses it after other calls may have reclaimed it. A buffer
 * that does not become live again is closed.
 */
static void fuzz_reuse(void)
{
	int fd = (int)random_below(FD_LIMIT), error;
	uint64_t size = sizes[fd], end = align_to_page(size);
	uint8_t *map = size ? mmap(NULL, size, PROT_RW, MAP_SHARED, fd, 0) : MAP_FAILED;
	struct bpu_mem_cache cache = {
		.fd = map == MAP_FAILED ? get_random_fd() : fd,
		.flags = mutate_value(random_below(2) * BPU_MEM_NO_ZERO),
		.addr = mutate_value((uintptr_t)map),
		.reserved = mutate_value(0),
	};
	struct bpu_mem_reuse reuse = {
		.fd = fd,
		.flags = mutate_value(0),
		.addr = mutate_value((uintptr_t)map),
		.size = mutate_value(end - random_below(PAGE)),
		.reserved = mutate_value(0),
	};
	int expected = cache.flags & ~BPU_MEM_NO_ZERO || cache.reserved ?
			       EINVAL :
			       get_expected_fd_error(cache.fd);

	if (!expected && (map == MAP_FAILED || cache.addr != (uintptr_t)map))
		expected = EBUSY;
	if (!call_ioctl(BPU_MEM_IOCTL_CACHE, &cache, sizeof(cache), expected)) {
		sizes[fd] = 0;
		(random_below(8) ? fuzz_alloc : fuzz_sysfs)();

		fill_random(reuse.name, random_below(sizeof(reuse.name) + 1));
		expected = reuse.addr != (uintptr_t)map || exceeds_process_limit(size) ? ESTALE : 0;
		if (reuse.flags || reuse.reserved || align_to_page(reuse.size) != end)
			expected = EINVAL;
		error = call_ioctl(BPU_MEM_IOCTL_REUSE, &reuse, sizeof(reuse), expected);
		if (error) {
			TEST_ASSERT(sync_whole(fd, CLEAN) == ESTALE && !close(fd));
		} else {
			record_buffer(fd, reuse.size);
			TEST_ASSERT(cache.flags || is_filled_with(map, end, 0));
		}
	}
	TEST_ASSERT(map == MAP_FAILED || !munmap(map, size));
}

FIXTURE(fuzz) {};
FIXTURE_SETUP(fuzz) {}
FIXTURE_TEARDOWN(fuzz) {}

TEST_F_TIMEOUT(fuzz, results_match_documentation, 24 * 3600)
{
	void (*const fuzzers[])(void) = {
		fuzz_alloc, fuzz_alloc, fuzz_heap_alloc, fuzz_query, fuzz_sync, fuzz_sync,
		fuzz_command, fuzz_mmap, fuzz_reuse, fuzz_close,
	};
	long operations = get_env_number("OPERATIONS", 10000);
	uint64_t reuse_count = read_counter("reuses");

	REQUIRE_GUEST();
	seed = get_env_number("SEED", 1);
	TH_LOG("SEED=%llu", (unsigned long long)seed);
	region_size = read_counter("region_size");
	arena = mmap(NULL, 3 * PAGE, PROT_RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_EQ(0, mprotect(arena + PAGE, PAGE, PROT_READ));
	ASSERT_EQ(0, mprotect(arena + 2 * PAGE, PAGE, PROT_NONE));
	ASSERT_EQ(0, glob(SYSFS "{*_*,spills,reuses,failures,carveout/*,shared/*}", GLOB_BRACE,
			  NULL, &sysfs_files));
	get_device_fd();
	set_fd_limit(FD_LIMIT);

	while (call_count < operations)
		(random_below(50) ? fuzzers[random_below(ARRAY_SIZE(fuzzers))] : fuzz_sysfs)();

	TH_LOG("%ld calls, %ld succeeded", call_count, success_count);
	EXPECT_GT(read_counter("reuses"), reuse_count);
	EXPECT_GT(success_count, operations / 10);
	for (int fd = 0; fd < FD_LIMIT; fd++)
		if (sizes[fd])
			close(fd);
	ASSERT_EQ(0, write_file(SYSFS "process_limit", "0"));
	EXPECT_EQ(region_size, measure_capacity(MIB));
}

TEST_HARNESS_MAIN
