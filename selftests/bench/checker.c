// SPDX-License-Identifier: GPL-2.0
/*
 * The cost of bpu-mem-run --check. Run this case with and without it.
 */
#include <stdlib.h>
#include <string.h>

#include "../../lib/hbmem.h"
#include "../../tools/bpu-mem-run/totals.h"
#include "bench.h"

#define BUFFER_COUNT 8

/* Two images that differ in every line. */
static uint8_t images[2][NV12_1080P];

static void submit_frame(struct job *job)
{
	job->backend->flush(&job->frame, 0, job->size, true);
	TEST_ASSERT(hbmem_phyaddr((uintptr_t)job->frame.map));
}

static void set_frame(struct job *job)
{
	static uint8_t value;

	memset(job->frame.map, ++value ?: ++value, job->size);
	submit_frame(job);
}

static void copy_frame(struct job *job)
{
	static bool index;

	index = !index;
	memcpy(job->frame.map, images[index], job->size);
	submit_frame(job);
}

static void copy_to_new_frame(struct job *job)
{
	TEST_ASSERT(job->backend->alloc(&job->frame, job->size, true));
	copy_frame(job);
	job->backend->free(&job->frame);
}

static double get_memory_bytes(void)
{
	return (double)get_used_bytes() +
	       1024.0 * (double)(read_status_kib("RssAnon") + read_status_kib("VmPTE") +
				 read_meminfo_kib("Shmem"));
}

static void measure_memory(struct job *job)
{
	double initial_bytes = get_memory_bytes();
	struct frame frames[BUFFER_COUNT];

	for (int i = 0; i < BUFFER_COUNT; i++) {
		TEST_ASSERT(job->backend->alloc(&job->frame, job->size, true));
		copy_frame(job);
		frames[i] = job->frame;
	}
	print_value(job, "bytes-per-buffer", (get_memory_bytes() - initial_bytes) / BUFFER_COUNT);
	for (int i = 0; i < BUFFER_COUNT; i++)
		job->backend->free(&frames[i]);
}

void bench_checker(void)
{
	const size_t sizes[] = { 150528, NV12_1080P };
	struct backend backend = predict_backend;
	struct job job = { .backend = &backend, .cacheable = true };

	if (getenv(TOTALS_VARIABLE))
		backend.name = "checked";
	memset(images[0], 1, sizeof(images[0]));
	memset(images[1], 2, sizeof(images[1]));

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		job.size = sizes[i];
		TEST_ASSERT(backend.alloc(&job.frame, job.size, true));
		job.name = "fill-memset";
		job.run = set_frame;
		time_calls(&job);
		job.name = "fill-memcpy";
		job.run = copy_frame;
		time_calls(&job);
		backend.free(&job.frame);
		job.name = "fill-new";
		job.run = copy_to_new_frame;
		time_calls(&job);
	}
	job.name = "fill-memory";
	measure_memory(&job);
}
