// SPDX-License-Identifier: GPL-2.0
/*
 * The cases that both benchmark programs run, on each of their back ends.
 */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

#define MAX_THREAD_COUNT	64
#define PIPELINE_DEPTH		8

size_t buffer_sizes[MAX_SIZE_COUNT + 1] = {
	12, PAGE, 33000, 150528, 460800, FRAME_SIZE, NV12_1080P, 12441600, 64 * MIB
};

struct job make_cycle_job(const char *name, const struct backend *backend, size_t size)
{
	return (struct job){ name, backend, size, true, .run = run_cycle };
}

static struct frame live_buffers[MAX_LIVE_BUFFERS];

size_t allocate_buffers(const struct backend *backend, size_t count, size_t size)
{
	size_t allocated_count = 0;

	while (allocated_count < count &&
	       backend->alloc(&live_buffers[allocated_count], size, true))
		allocated_count++;
	return allocated_count;
}

void free_buffers(const struct backend *backend, size_t count)
{
	while (count)
		backend->free(&live_buffers[--count]);
}

static void bench_cycle(void)
{
	for (const size_t *size = buffer_sizes; *size; size++) {
		for_each_backend(all_backends) {
			struct job job = make_cycle_job("cycle", *backend, *size);

			time_frames(&job, true);
			job.cacheable = false;
			if (!job.backend->cacheable_only)
				time_frames(&job, true);
		}
	}
}

static void clean_buffer(struct job *job)
{
	job->backend->flush(&job->frame, (job->frame.size - job->size) / 2, job->size, true);
}

static void invalidate_buffer(struct job *job)
{
	job->backend->flush(&job->frame, (job->frame.size - job->size) / 2, job->size, false);
}

static void time_flushes(const struct backend *backend, size_t size, size_t flush_size,
			 bool cacheable)
{
	struct job job = { flush_size == size ? "clean" : "clean-slice", backend, flush_size,
			   cacheable, .run = clean_buffer };

	TEST_ASSERT(backend->alloc(&job.frame, size, cacheable));
	time_calls(&job);
	job.name = flush_size == size ? "invalidate" : "invalidate-slice";
	job.run = invalidate_buffer;
	time_calls(&job);
	backend->free(&job.frame);
}

static void bench_flush(void)
{
	for_each_backend(all_backends) {
		if (!(*backend)->flush)
			continue;
		for (const size_t *size = buffer_sizes; *size; size++)
			time_flushes(*backend, *size, *size, true);
		time_flushes(*backend, FRAME_SIZE, FRAME_SIZE, false);
		time_flushes(*backend, 16 * MIB, PAGE, true);
	}
}

static size_t live_buffer_count;

static void look_up_buffer(struct job *job)
{
	static size_t index;

	index = (index + 7919) % live_buffer_count;
	job->backend->lookup(&live_buffers[index]);
}

static void time_with_live_buffers(const struct backend *backend, size_t count)
{
	const char *name = count == MAX_LIVE_BUFFERS ? "cycle-of-10000" : "cycle-of-10";
	struct job job = make_cycle_job(name, backend, PAGE);

	live_buffer_count = count;
	TEST_ASSERT(allocate_buffers(backend, count, PAGE) == count);
	time_frames(&job, false);
	job.size = FRAME_SIZE;
	time_frames(&job, false);
	job = (struct job){ count == MAX_LIVE_BUFFERS ? "lookup-of-10000" : "lookup-of-10", backend,
			    PAGE, true, .run = look_up_buffer };
	if (backend->lookup)
		time_calls(&job);
	free_buffers(backend, count);
}

static void bench_crowd(void)
{
	for_each_backend(baseline_backends) {
		time_with_live_buffers(*backend, 10);
		time_with_live_buffers(*backend, MAX_LIVE_BUFFERS);
	}
}

static uint64_t size_seed;

/* Uniform between 1 byte and 4 MiB, so that a size rarely repeats. */
static void run_random_cycle(struct job *job)
{
	struct job random_job = *job;

	random_job.size = 1 + get_random_below(&size_seed, 4 * MIB);
	run_cycle(&random_job);
}

/* A size that repeats only after 100 others. */
static size_t get_unused_size(size_t base_size)
{
	static size_t index;

	return base_size + ++index % 100 * PAGE;
}

static void run_first_cycle(struct job *job)
{
	struct job first_job = *job;

	first_job.size = get_unused_size(job->size);
	run_cycle(&first_job);
}

static void bench_random(void)
{
	for_each_backend(baseline_backends) {
		struct job job = { "random", *backend, 4 * MIB, true, .run = run_random_cycle };

		size_seed = 1;
		time_frames(&job, true);
		job.name = "first";
		job.size = PAGE;
		job.run = run_first_cycle;
		time_frames(&job, true);
	}
}

static void load_weights(struct job *job)
{
	size_t size = get_unused_size(job->size);

	TEST_ASSERT(job->backend->alloc(&job->frame, size, true));
	memset(job->frame.map, 1, size);
	job->backend->flush(&job->frame, 0, size, true);
}

static void unload_weights(struct job *job)
{
	job->backend->free(&job->frame);
}

static void bench_model(void)
{
	const size_t weight_sizes[] = { 458752, 3708848, 20 * MIB, 64 * MIB };

	for (size_t i = 0; i < ARRAY_SIZE(weight_sizes); i++) {
		for_each_backend(baseline_backends) {
			struct job job = { "model", *backend, weight_sizes[i], true, load_weights,
					   .after_sample = unload_weights };

			if (job.backend->flush)
				time_frames(&job, false);
		}
	}
}

static void *run_cycles(void *job)
{
	for (int i = 0; i < sample_count; i++)
		run_cycle(job);
	return NULL;
}

static void time_threads(const char *name, const struct backend *backend, int thread_count)
{
	struct job job = make_cycle_job(name, backend, FRAME_SIZE);
	pthread_t threads[MAX_THREAD_COUNT];
	double start;

	wait_until_idle();
	start = get_monotonic_seconds();
	for (int i = 0; i < thread_count; i++)
		TEST_ASSERT(!pthread_create(&threads[i], NULL, run_cycles, &job));
	for (int i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	print_value(&job, "mean",
		    (get_monotonic_seconds() - start) * 1e9 / (thread_count * sample_count));
}

static void bench_threads(void)
{
	for_each_backend(baseline_backends) {
		time_threads("two-threads", *backend, 2);
		time_threads("64-threads", *backend, MAX_THREAD_COUNT);
	}
}

/* The producer writes frames to one pipe, and reads a token from the other before each. */
static int frame_pipe[2], token_pipe[2];

static void *consume_frames(void *job)
{
	struct frame frame;

	while (read(frame_pipe[0], &frame, sizeof(frame)) == sizeof(frame)) {
		((struct job *)job)->backend->free(&frame);
		TEST_ASSERT(write(token_pipe[1], "", 1) == 1);
	}
	return NULL;
}

static void run_pipeline(struct job *job, int request_count)
{
	const size_t sizes[] = { NV12_1080P, FRAME_SIZE, 460800, 150528, 33000, 4000 };
	char tokens[PIPELINE_DEPTH] = { 0 };
	pthread_t consumer;

	TEST_ASSERT(!pipe(frame_pipe) && !pipe(token_pipe));
	TEST_ASSERT(write(token_pipe[1], tokens, sizeof(tokens)) == sizeof(tokens));
	TEST_ASSERT(!pthread_create(&consumer, NULL, consume_frames, job));
	for (int i = 0; i < request_count; i++) {
		struct frame frame;

		TEST_ASSERT(read(token_pipe[0], tokens, 1) == 1);
		TEST_ASSERT(job->backend->alloc(&frame, sizes[i % ARRAY_SIZE(sizes)], true));
		TEST_ASSERT(write(frame_pipe[1], &frame, sizeof(frame)) == sizeof(frame));
	}
	close(frame_pipe[1]);
	pthread_join(consumer, NULL);
	close(frame_pipe[0]);
	close(token_pipe[0]);
	close(token_pipe[1]);
}

static void bench_pipeline(void)
{
	for_each_backend(baseline_backends) {
		struct job job = make_cycle_job("pipeline", *backend, NV12_1080P);
		uint64_t reuse_count = read_counter("reuses");
		int request_count = 12 * sample_count;
		double start = get_monotonic_seconds();

		run_pipeline(&job, request_count);
		print_value(&job, "mean", (get_monotonic_seconds() - start) * 1e9 / request_count);
		reuse_count = read_counter("reuses") - reuse_count;
		if (reuse_count)
			print_value(&job, "percent-reused",
				    100.0 * (double)reuse_count / request_count);
	}
}

const struct bench_case common_cases[] = {
	{ "cycle", bench_cycle, false },
	{ "random", bench_random, false },
	{ "pipeline", bench_pipeline, false },
	{ "model", bench_model, false },
	{ "flush", bench_flush, false },
	{ "crowd", bench_crowd, false },
	{ "threads", bench_threads, false },
	{ 0 },
};
