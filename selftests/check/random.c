// SPDX-License-Identifier: GPL-2.0
/*
 * A random sequence of writes, reads, flushes and submissions, determined by $SEED.
 * It prints each operation before executing it. Without the checker, it ends with the
 * model's verdict on the first operation that uses or loses data, if there is one.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client.h"

#define OPERATION_COUNT	60
#define MAX_SLICE_COUNT	4
/* Slices and stores have this alignment, so that two slices can share a line. */
#define WORD_SIZE	((size_t)16)
#define BUFFER_SIZE	(3 * PAGE - 5 * WORD_SIZE)

enum operation { CPU_WRITE, CPU_READ, CLEAN_SLICE, INVALIDATE_SLICE, BPU_READ, BPU_WRITE };

static const char *const operation_names[] = {
	"cpu-write", "cpu-read", "clean", "invalidate", "bpu-read", "bpu-write",
};

static struct tensor buffer;
static uint64_t seed;
static bool is_checked;
/* What a coherent memory would contain. */
static uint8_t expected[BUFFER_SIZE];

static void report_verdict(const char *kind)
{
	printf("model: %s\n", kind);
	exit(0);
}

static size_t get_offset(struct tensor tensor)
{
	return tensor.data - buffer.data;
}

static struct tensor get_random_part(struct tensor tensor)
{
	size_t word_count = tensor.size / WORD_SIZE, first = get_random_below(&seed, word_count);

	if (get_random_below(&seed, 2))
		return tensor;
	return get_slice(tensor, first * WORD_SIZE,
			 (1 + get_random_below(&seed, word_count - first)) * WORD_SIZE);
}

/* No two writes have the same value. */
static void record_write(struct tensor tensor, uint8_t value)
{
	memset(expected + get_offset(tensor), value, tensor.size);
}

/* A load uses a whole line, which is stale if any of its bytes is. */
static void read_on_cpu(struct tensor tensor)
{
	size_t start = get_offset(tensor) & -MODEL_LINE;
	size_t end = (get_offset(tensor) + tensor.size + MODEL_LINE - 1) & -MODEL_LINE;

	for (size_t i = start; i < end && i < BUFFER_SIZE; i += WORD_SIZE)
		if (read_byte(buffer.data + i) != expected[i] && !is_checked)
			report_verdict("missing-invalidate");
}

static const uint8_t *read_dram(void)
{
	static uint8_t dram[BUFFER_SIZE];

	model_read_dram(buffer.phys, dram, sizeof(dram));
	return dram;
}

static void submit_slice(struct tensor slice)
{
	size_t offset = get_offset(slice);

	TEST_ASSERT(submit_tensor(slice) == slice.phys);
	if (!is_checked && memcmp(read_dram() + offset, expected + offset, slice.size) != 0)
		report_verdict("missing-clean");
}

/* A write is lost if neither the cache nor DRAM has it. */
static void flush_slice(struct tensor slice, int flag)
{
	const uint8_t *dram;

	flush_tensor(slice, flag);
	dram = read_dram();
	for (size_t i = 0; i < BUFFER_SIZE && !is_checked; i++)
		if (dram[i] != expected[i] && buffer.data[i] != expected[i])
			report_verdict("lost-write");
}

static void run_operation(enum operation operation, struct tensor slice, uint8_t value)
{
	struct tensor part = get_random_part(slice);

	printf("%s: slice %zu+%zu, part %zu+%zu\n", operation_names[operation], get_offset(slice),
	       slice.size, get_offset(part), part.size);
	switch (operation) {
	case CPU_WRITE:
		memset(part.data, value, part.size);
		record_write(part, value);
		break;
	case CPU_READ:
		read_on_cpu(part);
		break;
	case CLEAN_SLICE:
	case INVALIDATE_SLICE:
		flush_slice(slice, operation == CLEAN_SLICE ? FLUSH_CLEAN : FLUSH_INVALIDATE);
		break;
	case BPU_READ:
		submit_slice(slice);
		break;
	case BPU_WRITE:
		submit_slice(slice);
		model_fill_dram(part.phys, part.size, value);
		record_write(part, value);
		break;
	}
}

static size_t split_buffer(struct tensor *slices)
{
	size_t count = 1 + get_random_below(&seed, MAX_SLICE_COUNT), start = 0;
	size_t alignment = get_random_below(&seed, 3) ? MODEL_LINE : WORD_SIZE;

	for (size_t i = 0; i < count; i++) {
		size_t end = (i + 1) * BUFFER_SIZE / count;

		if (i < count - 1)
			end = (end - get_random_below(&seed, 2000)) & -alignment;
		slices[i] = get_slice(buffer, start, end - start);
		start = end;
	}
	return count;
}

/* The flush that the cache rules require after a write is usually the next operation. */
static void run_sequence(void)
{
	struct tensor slices[MAX_SLICE_COUNT];
	size_t slice_count;

	setlinebuf(stdout);
	seed = get_env_number("SEED", 1);
	is_checked = getenv("LD_PRELOAD");
	buffer = alloc_tensor(BUFFER_SIZE, true);
	slice_count = split_buffer(slices);
	/* As in the model, every line is in the cache. The flushes define the slices. */
	read_on_cpu(buffer);
	for (size_t i = 0; i < slice_count; i++)
		flush_tensor(slices[i], FLUSH_CLEAN);

	for (int i = 1; i <= OPERATION_COUNT; i++) {
		enum operation operation = get_random_below(&seed, ARRAY_SIZE(operation_names));
		struct tensor slice = slices[get_random_below(&seed, slice_count)];

		run_operation(operation, slice, i);
		if ((operation == CPU_WRITE || operation == BPU_WRITE) && get_random_below(&seed, 8))
			run_operation(operation == CPU_WRITE ? CLEAN_SLICE : INVALIDATE_SLICE, slice,
				      0);
	}
	puts("end");
	/* Otherwise the model could miss that the scrub zeroes a stale line. */
	model_evict_lines(buffer.phys, buffer.size);
	free_tensor(buffer);
}

const struct scenario scenarios[] = { SCENARIO(run_sequence), { 0 } };
