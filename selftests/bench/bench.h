/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_BENCH_H
#define BPU_BENCH_H

#include "harness/helpers.h"

#define MAX_LIVE_BUFFERS	10000
#define MAX_SIZE_COUNT		31
#define NV12_1080P		3110400

/* A mapped buffer of any back end. */
struct frame {
	uint8_t *map;
	size_t size;
	uint64_t phys;
	int fd;
};

struct backend {
	const char *name;
	bool (*is_available)(void);
	/* Returns false if the allocation fails. */
	bool (*alloc)(struct frame *frame, size_t size, bool cacheable);
	void (*free)(struct frame *frame);
	/* NULL where the interface has no such call. */
	void (*flush)(struct frame *frame, size_t offset, size_t size, bool clean);
	void (*lookup)(struct frame *frame);
	bool is_bpu_mem;
	bool cacheable_only;
};

struct bench_case {
	const char *name;
	void (*run)(void);
	bool is_disruptive;
};

/*
 * Each program defines these lists, which end in a zeroed entry. @baseline_backends
 * has one back end for each allocator.
 */
extern const struct backend *const all_backends[], *const baseline_backends[];
extern const struct bench_case program_cases[];

/* The back ends of @list that this machine has. */
#define for_each_backend(list) \
	for (const struct backend *const *backend = (list); *backend; backend++) \
		if ((*backend)->is_available())

/* backends.c */
extern const struct backend predict_backend, dnn_backend, ioctl_backend, heap_ioctl_backend;
extern const struct backend mainline_backend;

/* An operation to measure, and the label of its output line. */
struct job {
	const char *name;
	const struct backend *backend;
	size_t size;
	bool cacheable;
	void (*run)(struct job *job);
	/* Runs untimed after each sample, if set. */
	void (*after_sample)(struct job *job);
	struct frame frame;
};

/* measure.c */
extern int sample_count;
extern bool measure_total_cost;
void wait_until_idle(void);
void print_heading(void);
void run_cycle(struct job *job);
double time_batch(struct job *job, int count);
void time_calls(struct job *job);
void time_frames(struct job *job, bool with_total);
void count_work(struct job *job);
void print_value(const struct job *job, const char *label, double value);
void print_latencies(const struct job *job, double *times, int count);

/* common_cases.c */
extern const struct bench_case common_cases[];
extern size_t buffer_sizes[MAX_SIZE_COUNT + 1];
struct job make_cycle_job(const char *name, const struct backend *backend, size_t size);
size_t allocate_buffers(const struct backend *backend, size_t count, size_t size);
void free_buffers(const struct backend *backend, size_t count);

/* checker.c */
void bench_checker(void);

/* latency.c */
void bench_latency(void);

#endif
