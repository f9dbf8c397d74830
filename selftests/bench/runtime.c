// SPDX-License-Identifier: GPL-2.0
/*
 * The back end of the program "bench-runtime": the memory calls of the vendor's
 * libcnn_intf. That program does not link with bpu_mem, so it measures the vendor's
 * allocator, or under bpu-mem-run what an unmodified program gets.
 */
#include <dlfcn.h>
#include <stddef.h>

#include "bench.h"

#define FLUSH_INVALIDATE	1
#define FLUSH_CLEAN		2

static uint64_t (*mem_alloc)(int size, int cacheable);
static void (*mem_free)(uint64_t addr);
static void (*mem_cache_flush)(uint64_t addr, int size, int flag);
static uint64_t (*mem_phyaddr)(uint64_t addr);

static struct backend runtime_backend;

static bool load_runtime(void)
{
	void *runtime = dlopen("libcnn_intf.so.1", RTLD_LAZY);

	if (!runtime)
		return false;
	mem_alloc = dlsym(runtime, "bpu_mem_alloc");
	mem_free = dlsym(runtime, "bpu_mem_free");
	mem_cache_flush = dlsym(runtime, "bpu_mem_cache_flush");
	mem_phyaddr = dlsym(runtime, "bpu_mem_phyaddr");
	TEST_ASSERT(mem_alloc && mem_free && mem_cache_flush && mem_phyaddr);
	runtime_backend.is_bpu_mem = dlsym(RTLD_DEFAULT, "bpu_mem_export");
	runtime_backend.name = runtime_backend.is_bpu_mem ? "preloaded" : "vendor";
	return true;
}

static bool runtime_alloc(struct frame *frame, size_t size, bool cacheable)
{
	frame->map = (uint8_t *)(uintptr_t)mem_alloc((int)size, cacheable);
	frame->size = size;
	return frame->map;
}

static void runtime_free(struct frame *frame)
{
	mem_free((uintptr_t)frame->map);
}

static void runtime_flush(struct frame *frame, size_t offset, size_t size, bool clean)
{
	mem_cache_flush((uintptr_t)frame->map + offset, (int)size,
			clean ? FLUSH_CLEAN : FLUSH_INVALIDATE);
}

static void runtime_lookup(struct frame *frame)
{
	TEST_ASSERT(mem_phyaddr((uintptr_t)frame->map));
}

static struct backend runtime_backend = {
	NULL, load_runtime, runtime_alloc, runtime_free, runtime_flush, .lookup = runtime_lookup,
};

const struct backend *const all_backends[] = { &runtime_backend, NULL };
const struct backend *const baseline_backends[] = { &runtime_backend, NULL };
const struct bench_case program_cases[] = { { 0 } };
