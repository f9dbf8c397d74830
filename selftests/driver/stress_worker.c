// SPDX-License-Identifier: GPL-2.0
/*
 * One process of the stress test. Until it is killed, its threads apply random
 * operations to their buffers and compare each buffer with a copy on the heap.
 *
 * The data is never zero. So a new buffer that overlaps a live one is detected, and
 * the model, which cannot detect a store of an unchanged value, detects every scrub.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/model_client.h"
#include "harness/helpers.h"
#include "stress.h"

#define THREAD_COUNT		2
#define SLOT_COUNT		12
#define MAX_SLICE	(2 * PAGE)

struct slot {
	BPU_MEMORY_S mem;
	uint8_t *expected;	/* NULL while the slot is empty */
	bool dirty;		/* the CPU has written and not cleaned */
};

static struct stress *state;
static __thread uint64_t seed;
static __thread struct slot slots[SLOT_COUNT];

static size_t random_below(size_t limit)
{
	return get_random_below(&seed, limit);
}

static void flush_cache(BPU_MEMORY_S mem, int flag)
{
	TEST_ASSERT(!HB_SYS_flushMemCache(&mem, flag));
}

static void clean_if_dirty(struct slot *slot)
{
	if (slot->dirty)
		flush_cache(slot->mem, HB_SYS_MEM_CACHE_CLEAN);
	slot->dirty = false;
}

static BPU_MEMORY_S get_random_slice(const struct slot *slot)
{
	size_t offset = random_below(slot->mem.memSize), remaining = slot->mem.memSize - offset;

	return (BPU_MEMORY_S){ slot->mem.phyAddr + offset, (char *)slot->mem.virAddr + offset,
			       1 + random_below(remaining < MAX_SLICE ? remaining : MAX_SLICE) };
}

static uint8_t *get_expected_data(const struct slot *slot, BPU_MEMORY_S slice)
{
	return slot->expected + (slice.phyAddr - slot->mem.phyAddr);
}

/* Chooses new contents for @slice, and returns them. */
static uint8_t *randomize_expected_data(const struct slot *slot, BPU_MEMORY_S slice)
{
	return memset(get_expected_data(slot, slice), 1 + random_below(255), slice.memSize);
}

static void verify_cpu_view(const struct slot *slot, BPU_MEMORY_S slice)
{
	TEST_ASSERT(!memcmp(slice.virAddr, get_expected_data(slot, slice), slice.memSize));
}

static void verify_bpu_view(const struct slot *slot, BPU_MEMORY_S slice)
{
	uint8_t actual[MAX_SLICE];

	model_read_dram(slice.phyAddr, actual, slice.memSize);
	TEST_ASSERT(!memcmp(actual, get_expected_data(slot, slice), slice.memSize));
}

static void evict_lines(struct slot *slot)
{
	BPU_MEMORY_S slice = get_random_slice(slot);

	model_evict_lines(slice.phyAddr, slice.memSize);
}

static void fill_buffer(struct slot *slot)
{
	memcpy(slot->mem.virAddr, randomize_expected_data(slot, slot->mem), slot->mem.memSize);
	slot->dirty = true;
	clean_if_dirty(slot);
}

static size_t get_random_size(void)
{
	size_t kind = random_below(200);

	return 1 + random_below(kind < 120 ? 2 * PAGE :
				kind < 194 ? 16 * PAGE :
				kind < 199 ? MIB :
					     5 * MIB);
}

static void allocate_buffer(struct slot *slot)
{
	BPU_MEMORY_S *mem = &slot->mem;
	size_t aligned_size;

	if (HB_SYS_bpuMemAlloc("stress", get_random_size(), random_below(3), mem)) {
		TEST_ASSERT(errno == ENOMEM);
		return;
	}
	aligned_size = align_to_page(mem->memSize);
	TEST_ASSERT(!model_count_lines(mem->phyAddr, aligned_size).dirty &&
		    model_dram_equals(mem->phyAddr, aligned_size, 0));
	TEST_ASSERT(is_filled_with(mem->virAddr, aligned_size, 0));
	model_set_type(mem->phyAddr, aligned_size, model_get_type(mem->virAddr));
	slot->expected = malloc(mem->memSize);
	TEST_ASSERT(slot->expected);
	fill_buffer(slot);
}

static void free_slot(struct slot *slot)
{
	TEST_ASSERT(!HB_SYS_bpuMemFree(&slot->mem));
	free(slot->expected);
	*slot = (struct slot){ 0 };
}

static void verify_and_free(struct slot *slot)
{
	verify_cpu_view(slot, slot->mem);
	/* The driver zeroes through the kernel's linear map, which is cacheable. */
	model_set_type(slot->mem.phyAddr, slot->mem.memSize, MODEL_TYPE_CACHEABLE);
	free_slot(slot);
}

static void write_from_cpu(struct slot *slot)
{
	BPU_MEMORY_S slice = get_random_slice(slot);

	memcpy(slice.virAddr, randomize_expected_data(slot, slice), slice.memSize);
	if (random_below(4)) {
		flush_cache(slice, HB_SYS_MEM_CACHE_CLEAN);
		verify_bpu_view(slot, slice);
	} else {
		slot->dirty = true;
	}
}

static void write_from_bpu(struct slot *slot)
{
	BPU_MEMORY_S slice = get_random_slice(slot);

	clean_if_dirty(slot);
	model_write_dram(slice.phyAddr, randomize_expected_data(slot, slice), slice.memSize);
	if (random_below(2))
		evict_lines(slot);
	flush_cache(slice, HB_SYS_MEM_CACHE_INVALIDATE);
	verify_cpu_view(slot, slice);
}

static void verify_both_views(struct slot *slot)
{
	clean_if_dirty(slot);
	verify_cpu_view(slot, get_random_slice(slot));
	verify_bpu_view(slot, get_random_slice(slot));
}

static void map_slice(struct slot *slot)
{
	BPU_MEMORY_S view = get_random_slice(slot);

	TEST_ASSERT(!HB_SYS_virAddrAlloc(&view.virAddr, &view.phyAddr, view.memSize));
	verify_cpu_view(slot, view);
	memcpy(view.virAddr, randomize_expected_data(slot, view), view.memSize);
	flush_cache(view, HB_SYS_MEM_CACHE_CLEAN);
	verify_bpu_view(slot, view);
	TEST_ASSERT(!HB_SYS_virAddrFree(view.virAddr));
}

static void send_buffer(struct slot *slot)
{
	int fd = bpu_mem_export(slot->mem.virAddr);
	uint8_t tag;

	TEST_ASSERT(fd >= 0);
	verify_cpu_view(slot, slot->mem);
	fill_buffer(slot);
	tag = slot->expected[0];
	free_slot(slot);
	send_fd(state->sockets[0], fd, tag);
	close(fd);
}

static void receive_buffer(struct slot *slot)
{
	uint8_t tag;
	int fd = receive_fd(state->sockets[1], &tag);

	if (fd < 0)
		return;
	TEST_ASSERT(!bpu_mem_import(fd, &slot->mem) && !close(fd));
	slot->expected = malloc(slot->mem.memSize);
	TEST_ASSERT(slot->expected);
	memset(slot->expected, tag, slot->mem.memSize);
	verify_both_views(slot);
	state->received++;
}

/* The child exits with a buffer of its own, which is then quarantined. */
static void fork_child(struct slot *slot)
{
	struct slot child_slot = { 0 };
	pid_t child = fork();

	if (!child) {
		verify_cpu_view(slot, slot->mem);
		free_slot(slot);
		allocate_buffer(&child_slot);
		_exit(0);
	}
	TEST_ASSERT(wait_for_success(child));
}

static void resize_carveout(struct slot *slot)
{
	char mib[8];
	int error;

	for (slot = slots; slot < slots + SLOT_COUNT; slot++)
		if (slot->expected)
			verify_and_free(slot);
	snprintf(mib, sizeof(mib), "%zu", random_below(12));
	error = write_file(SYSFS "cma_carveout_size", mib);
	TEST_ASSERT(!error || error == EBUSY || error == ENOMEM);
}

static const struct {
	void (*run)(struct slot *slot);
	size_t per_mille;
} operations[] = {
	{ write_from_cpu, 270 }, { write_from_bpu, 230 },  { verify_both_views, 100 },
	{ evict_lines, 100 },	 { verify_and_free, 210 }, { map_slice, 50 },
	{ send_buffer, 34 },	 { fork_child, 3 },	   { resize_carveout, 3 },
};

static __attribute__((noreturn)) void *run_worker_thread(void *thread_seed)
{
	for (seed = (uintptr_t)thread_seed;; state->operations++) {
		struct slot *slot = &slots[random_below(SLOT_COUNT)];
		size_t choice = random_below(1000), i;

		if (!slot->expected) {
			(choice < 200 ? receive_buffer : allocate_buffer)(slot);
			continue;
		}
		for (i = 0; choice >= operations[i].per_mille; i++)
			choice -= operations[i].per_mille;
		operations[i].run(slot);
	}
}

void run_stress_worker(struct stress *shared, uint64_t process_seed)
{
	pthread_t thread;

	state = shared;
	/* Running out of memory is part of the test. */
	TEST_ASSERT(freopen("/dev/null", "w", stderr));
	for (int i = 1; i < THREAD_COUNT; i++)
		TEST_ASSERT(!pthread_create(&thread, NULL, run_worker_thread,
					    (void *)get_random(&process_seed)));
	run_worker_thread((void *)get_random(&process_seed));
}
