// SPDX-License-Identifier: GPL-2.0
/*
 * The case "latency": the frame cycle of a SCHED_FIFO thread in each tier, while
 * lower-priority work uses the driver.
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "bench.h"
#include "harness/memory_pressure.h"

#define CARVEOUT_MIB		32
#define FRAME_PRIORITY		90
#define FRAME_INTERVAL_US	3000

#define BUSY_PRIORITY		10
#define BUSY_TIMEOUT_SECONDS	0.1

#define MODEL_SIZE		(300 * MIB)
#define MODEL_INTERVAL_US	50000
#define MAX_MODEL_SAMPLES	100000

#define SCRUB_SIZE		(16 * MIB)
#define LIVE_BUFFER_COUNT	1023

/* A process at normal priority. The structure is in shared memory. */
struct background_process {
	pid_t pid;
	atomic_bool stop;
	atomic_int iteration_count;
};

static sem_t busy_start;
static atomic_bool busy_stop;
static struct frame live_buffers[LIVE_BUFFER_COUNT];

/* A @priority of 0 selects SCHED_OTHER. */
static void set_priority(int priority)
{
	TEST_ASSERT(!sched_setscheduler(0, priority ? SCHED_FIFO : SCHED_OTHER,
					&(struct sched_param){ priority }));
}

/* Forks a process that calls @iterate repeatedly. */
static struct background_process *start_background_process(void (*iterate)(void))
{
	struct background_process *process =
		mmap(NULL, sizeof(*process), PROT_RW, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t pid;

	TEST_ASSERT(process != MAP_FAILED);
	pid = fork();
	if (!pid) {
		TEST_ASSERT(!prctl(PR_SET_PDEATHSIG, SIGKILL));
		set_priority(0);
		for (; !process->stop; process->iteration_count++)
			iterate();
		_exit(0);
	}
	process->pid = pid;
	return process;
}

/* The process exits between iterations, so it leaves no memory in quarantine. */
static void stop_background_process(struct background_process *process)
{
	process->stop = true;
	TEST_ASSERT(wait_for_success(process->pid) && !munmap(process, sizeof(*process)));
}

/* After each sem_post(), starves the normal-priority tasks of one CPU until busy_stop is set. */
static void *run_busy_thread(void *unused)
{
	set_priority(BUSY_PRIORITY);
	while (!sem_wait(&busy_start)) {
		double deadline = get_monotonic_seconds() + BUSY_TIMEOUT_SECONDS;

		while (!busy_stop && get_monotonic_seconds() < deadline)
			;
	}
	return unused;
}

/* Times one run of @job while a busy thread for each CPU preempts all normal-priority tasks. */
static double time_with_busy_cpus(struct job *job)
{
	double time;

	busy_stop = false;
	for (int i = get_nprocs(); i > 0; i--)
		sem_post(&busy_start);
	time = time_batch(job, 1);
	busy_stop = true;
	return time;
}

static void cycle_model(void)
{
	struct frame model;

	TEST_ASSERT(predict_backend.alloc(&model, MODEL_SIZE, true));
	usleep(MODEL_INTERVAL_US);
	predict_backend.free(&model);
	usleep(MODEL_INTERVAL_US);
}

/* Samples until the other process has completed one model cycle for each 25 of sample_count. */
static void measure_during_model_cycles(struct job *job)
{
	struct background_process *loader = start_background_process(cycle_model);
	static double times[MAX_MODEL_SAMPLES];
	int count = 0;

	do {
		usleep(FRAME_INTERVAL_US);
		times[count++] = time_batch(job, 1);
	} while (count < MAX_MODEL_SAMPLES && loader->iteration_count * 25 < sample_count);
	stop_background_process(loader);
	print_latencies(job, times, count);
}

/* Frees SCRUB_SIZE bytes, and returns once the worker is zeroing them or nothing is pending. */
static void start_scrub(void)
{
	uint64_t bytes_zeroed;
	struct frame frame;

	TEST_ASSERT(predict_backend.alloc(&frame, SCRUB_SIZE, true));
	TEST_ASSERT(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	bytes_zeroed = read_counter("bytes_zeroed");
	predict_backend.free(&frame);
	while (read_counter("bytes_zeroed") == bytes_zeroed && read_counter("scrub_pending"))
		usleep(100);
}

/* A request of SCRUB_SIZE also has to zero the pages that the worker has not reached. */
static void measure_behind_scrub_worker(struct job *job)
{
	const size_t sizes[] = { FRAME_SIZE, SCRUB_SIZE };
	double times[sample_count];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		job->size = sizes[i];
		for (int j = 0; j < sample_count; j++) {
			start_scrub();
			times[j] = time_with_busy_cpus(job);
		}
		print_latencies(job, times, sample_count);
	}
}

static void allocate_live_buffers(void)
{
	for (int i = 0; i < LIVE_BUFFER_COUNT; i++)
		TEST_ASSERT(predict_backend.alloc(&live_buffers[i], PAGE, true));
}

static void free_live_buffers(void)
{
	for (int i = 0; i < LIVE_BUFFER_COUNT; i++)
		predict_backend.free(&live_buffers[i]);
}

/* The page cache is full, so that any scan of the region's pages shows in the result. */
static void measure_with_live_buffers(struct job *job)
{
	struct memory_pressure pressure = { 0 };
	double times[sample_count];

	allocate_live_buffers();
	add_page_cache(&pressure, read_meminfo_kib("MemAvailable") / 1024 * MIB);
	run_cycle(job);
	for (int i = 0; i < sample_count; i++) {
		usleep(FRAME_INTERVAL_US);
		times[i] = time_batch(job, 1);
	}
	print_latencies(job, times, sample_count);
	drop_page_cache(&pressure);
	free_live_buffers();
}

static void read_debugfs(void)
{
	read_file(DEBUGFS "bpu_mem/buffers");
	read_file(DEBUGFS "bpu_mem/holders");
}

static void measure_behind_debugfs_reader(struct job *job)
{
	struct background_process *reader = start_background_process(read_debugfs);
	double times[sample_count];

	allocate_live_buffers();
	run_cycle(job);
	for (int i = 0; i < sample_count; i++) {
		usleep(FRAME_INTERVAL_US);
		times[i] = time_with_busy_cpus(job);
	}
	stop_background_process(reader);
	print_latencies(job, times, sample_count);
	free_live_buffers();
}

static void measure_tier(const char *tier_name, size_t carveout_mib)
{
	static const struct {
		const char *name;
		void (*measure)(struct job *job);
	} scenarios[] = {
		{ "model", measure_during_model_cycles },
		{ "scrub", measure_behind_scrub_worker },
		{ "1023", measure_with_live_buffers },
		{ "debugfs", measure_behind_debugfs_reader },
	};

	TEST_ASSERT(!set_carveout(carveout_mib));
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		char name[32];
		struct job job = { name, &predict_backend, FRAME_SIZE, true, .run = run_cycle };

		snprintf(name, sizeof(name), "latency-%s-%s", scenarios[i].name, tier_name);
		wait_until_idle();
		set_priority(FRAME_PRIORITY);
		run_cycle(&job);
		scenarios[i].measure(&job);
		set_priority(0);
	}
}

void bench_latency(void)
{
	size_t initial_carveout_mib = read_counter("cma_carveout_size");
	int thread_count = get_nprocs();
	pthread_t threads[thread_count];

	TEST_ASSERT(!sem_init(&busy_start, 0, 0));
	for (int i = 0; i < thread_count; i++)
		TEST_ASSERT(!pthread_create(&threads[i], NULL, run_busy_thread, NULL));

	measure_tier("carveout", CARVEOUT_MIB);
	measure_tier("shared", 0);

	for (int i = 0; i < thread_count; i++)
		TEST_ASSERT(!pthread_cancel(threads[i]) && !pthread_join(threads[i], NULL));
	TEST_ASSERT(!set_carveout(initial_carveout_mib));
}
