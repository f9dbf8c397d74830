// SPDX-License-Identifier: GPL-2.0
/*
 * The library's lookup and threading, on the host under the sanitizers. The
 * linker routes its calls to the driver to mocks, in which a memfd replaces the dma-buf.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/helpers.h"

#define THREAD_COUNT	4
#define ROUND_COUNT	20000
#define SLOT_COUNT	32

int __real_open64(const char *path, int flags);

int __wrap_open64(const char *path, int flags)
{
	(void)path;
	return __real_open64("/dev/null", flags);
}

/* Returns the size of @fd. Its inode number, which is unique, serves as the physical address. */
static uint64_t query_memfd(int fd, uint64_t *phys)
{
	struct stat status;

	TEST_ASSERT(!fstat(fd, &status) && S_ISREG(status.st_mode));
	*phys = (uint64_t)status.st_ino << 32;
	return status.st_size;
}

int __wrap_ioctl(int fd, unsigned long request, void *arg)
{
	struct bpu_mem_alloc *alloc = arg;
	struct bpu_mem_query *query = arg;
	struct bpu_mem_reuse *reuse = arg;
	struct bpu_mem_sync *sync = arg;
	uint64_t phys;

	if (request == BPU_MEM_IOCTL_ALLOC) {
		alloc->fd = memfd_create("dmabuf", MFD_CLOEXEC);
		TEST_ASSERT(!ftruncate(alloc->fd, (off_t)alloc->size));
		query_memfd(alloc->fd, &phys);
		alloc->phys = phys;
	} else if (request == BPU_MEM_IOCTL_QUERY && query->fd < 0) {
		errno = EBADF;
		return -1;
	} else if (request == BPU_MEM_IOCTL_QUERY) {
		query->size = query_memfd(query->fd, &phys);
		query->phys = phys;
		query->flags = BPU_MEM_CACHED;
	} else if (request == BPU_MEM_IOCTL_SYNC) {
		TEST_ASSERT(sync->offset + sync->size <= query_memfd(sync->fd, &phys));
	} else if (request == BPU_MEM_IOCTL_CACHE || request == BPU_MEM_IOCTL_REUSE) {
		/* Both structures start with the fd. One call in four fails. */
		static _Thread_local unsigned int call_count;

		query_memfd(*(int *)arg, &phys);
		if (request == BPU_MEM_IOCTL_REUSE)
			TEST_ASSERT(!ftruncate(reuse->fd, (off_t)reuse->size));
		errno = ESTALE;
		return ++call_count % 4 ? 0 : -1;
	} else {
		query_memfd(fd, &phys);
	}
	return 0;
}

/* Every thread's buffers, for the others to use while they are being freed. */
static void *_Atomic shared_addresses[THREAD_COUNT * SLOT_COUNT];
static atomic_int next_thread_index;

static void use_own_buffer(BPU_MEMORY_S *mem, uint64_t *seed)
{
	size_t offset = get_random_below(seed, mem->memSize);
	BPU_MEMORY_S view = { mem->phyAddr + offset, NULL, mem->memSize - offset }, copy;
	uint64_t phys;
	int fd;

	TEST_ASSERT(!HB_SYS_getMemInfo((char *)mem->virAddr + offset, &phys, NULL) &&
		    phys == view.phyAddr);
	TEST_ASSERT(!HB_SYS_virAddrAlloc(&view.virAddr, &view.phyAddr, view.memSize));
	TEST_ASSERT(!HB_SYS_flushMemCache(&view, HB_SYS_MEM_CACHE_CLEAN));
	fd = bpu_mem_export(view.virAddr);
	TEST_ASSERT(!HB_SYS_virAddrFree(view.virAddr));
	TEST_ASSERT(!bpu_mem_import(fd, &copy) && !close(fd));
	TEST_ASSERT(copy.phyAddr == mem->phyAddr && copy.memSize == mem->memSize);
	TEST_ASSERT(!HB_SYS_bpuMemFree(&copy));
}

static void use_random_buffer(uint64_t *seed)
{
	char *addr = shared_addresses[get_random_below(seed, ARRAY_SIZE(shared_addresses))];
	BPU_MEMORY_S slice = { 0, (void *)((uintptr_t)addr + get_random_below(seed, PAGE)),
			       SIZE_MAX };
	int ret = HB_SYS_flushMemCache(&slice, HB_SYS_MEM_CACHE_INVALIDATE);

	TEST_ASSERT(!ret || ret == BPU_ERR_INVALID_PARAMETER);
	TEST_ASSERT(HB_SYS_getMemInfo((void *)(get_random(seed) | 1ULL << 50), NULL, NULL));
}

static void *run_worker(void *unused)
{
	int thread = next_thread_index++;
	uint64_t seed = get_env_number("SEED", 1) * THREAD_COUNT + thread;
	BPU_MEMORY_S buffers[SLOT_COUNT] = { 0 };

	for (int round = 0; round < ROUND_COUNT; round++) {
		size_t slot = get_random_below(&seed, SLOT_COUNT);

		TEST_ASSERT(!HB_SYS_bpuMemFree(&buffers[slot]));
		TEST_ASSERT(!HB_SYS_bpuMemAlloc(
			"", 1 + get_random_below(&seed, round % 200 ? MIB / 8 : 40 * MIB), true,
			&buffers[slot]));
		shared_addresses[thread * SLOT_COUNT + slot] = buffers[slot].virAddr;
		if (round % 4 == 0)
			use_own_buffer(&buffers[slot], &seed);
		for (int i = 0; i < 4; i++)
			use_random_buffer(&seed);
	}
	for (size_t slot = 0; slot < SLOT_COUNT; slot++)
		TEST_ASSERT(!HB_SYS_bpuMemFree(&buffers[slot]));
	return unused;
}

int main(void)
{
	pthread_t threads[THREAD_COUNT];
	int fd_count = count_open_fds();

	for (int i = 0; i < THREAD_COUNT; i++)
		TEST_ASSERT(!pthread_create(&threads[i], NULL, run_worker, NULL));
	for (int i = 0; i < THREAD_COUNT; i++)
		pthread_join(threads[i], NULL);
	bpu_mem_trim();
	/* Only the device's fd stays open. */
	TEST_ASSERT(count_open_fds() == fd_count + 1 &&
		    !count_substring(read_file("/proc/self/maps"), "memfd:dmabuf"));
	return 0;
}
