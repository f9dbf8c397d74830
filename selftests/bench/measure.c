// SPDX-License-Identifier: GPL-2.0
/*
 * Measures jobs and prints the results. Times are in nanoseconds, which equal
 * instructions under QEMU's icount.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define FRAME_PAUSE_US	33000
#define DRAIN_TIME_US	200000
#define WARM_UP_COUNT	6
/* Short calls are timed in batches of about this duration, to amortise the clock reads. */
#define BATCH_NS	20000

int sample_count = 100;
bool measure_total_cost = true;

/* Buffers above 4 MiB get fewer samples: their cycles are slow and vary little. */
static int get_sample_count(const struct job *job)
{
	return job->size <= 4 * MIB ? sample_count : 3 + (int)(4 * MIB * sample_count / job->size);
}

static double get_time_ns(void)
{
	return get_monotonic_seconds() * 1e9;
}

void print_heading(void)
{
	struct utsname kernel;

	TEST_ASSERT(!uname(&kernel));
	printf("# Linux %s\n", kernel.release);
	printf("%-24s %-10s %9s %-9s  figures\n", "case", "interface", "bytes", "mode");
}

static void print_label(const struct job *job)
{
	printf("%-24s %-10s %9zu %-9s", job->name, job->backend->name, job->size,
	       job->cacheable ? "cacheable" : "uncached");
}

static void print_figure(const char *label, double value)
{
	printf("  %s %.*f", label, value < 100 && value != (long)value, value);
}

void print_value(const struct job *job, const char *label, double value)
{
	print_label(job);
	print_figure(label, value);
	putchar('\n');
}

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Allocates and maps a buffer, writes each page once, and frees it. */
void run_cycle(struct job *job)
{
	struct frame frame;

	TEST_ASSERT(job->backend->alloc(&frame, job->size, job->cacheable));
	for (volatile uint8_t *page = frame.map, *end = page + job->size; page < end; page += PAGE)
		*page = 1;
	job->backend->free(&frame);
}

/* Returns the mean duration of @count runs of @job. */
double time_batch(struct job *job, int count)
{
	double start = get_time_ns();

	for (int i = 0; i < count; i++)
		job->run(job);
	return (get_time_ns() - start) / count;
}

static double take_sample(struct job *job, int batch_size, int pause_us)
{
	double time = time_batch(job, batch_size);

	if (job->after_sample)
		job->after_sample(job);
	if (pause_us)
		usleep(pause_us);
	return time;
}

/* Sorts @times. Does not end the line. */
static void print_percentiles(const struct job *job, double *times, int count)
{
	qsort(times, count, sizeof(*times), compare_doubles);
	print_label(job);
	print_figure("median", times[count / 2]);
	print_figure("p99", times[(count * 99 + 99) / 100 - 1]);
}

/* Sorts @times. */
void print_latencies(const struct job *job, double *times, int count)
{
	print_percentiles(job, times, count);
	print_figure("max", times[count - 1]);
	print_figure("samples", count);
	putchar('\n');
}

static void print_samples(struct job *job, int batch_size, int pause_us)
{
	int count = get_sample_count(job);
	double times[count];

	for (int i = 0; i < count; i++)
		times[i] = take_sample(job, batch_size, pause_us);
	print_percentiles(job, times, count);
}

void wait_until_idle(void)
{
	TEST_ASSERT(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	usleep(FRAME_PAUSE_US);
}

void time_calls(struct job *job)
{
	double single_call_ns = 0;

	wait_until_idle();
	for (int i = 0; i < WARM_UP_COUNT; i++)
		single_call_ns = take_sample(job, 1, 0);
	print_samples(job, job->after_sample ? 1 : 1 + (int)(BATCH_NS / (single_call_ns + 1)), 0);
	putchar('\n');
}

/* Returns the sum of the non-idle time of all CPUs, in nanoseconds. */
static double read_busy_clock(void)
{
	const char *text = read_file("/proc/timer_list");
	double time = strtod(strstr(text, "now at ") + strlen("now at "), NULL), busy = 0;

	while ((text = strstr(text, ".idle_entrytime"))) {
		/* idle_sleeptime excludes the CPU's current idle period, if any. */
		double entry = strtod(strchr(text, ':') + 1, NULL);

		text = strstr(text, ".idle_sleeptime");
		TEST_ASSERT(text);
		busy += (entry < time ? entry : time) - strtod(strchr(text, ':') + 1, NULL);
	}
	return busy;
}

/* Returns the CPU time of @count runs of @job (NULL for a baseline), with background work. */
static double measure_busy_time(struct job *job, int count, int pause_us)
{
	double start;

	wait_until_idle();
	start = read_busy_clock();
	for (int i = 0; i < count; i++) {
		if (job)
			job->run(job);
		if (pause_us)
			usleep(pause_us);
	}
	usleep(DRAIN_TIME_US);
	return read_busy_clock() - start;
}

static void warm_up(struct job *job)
{
	for (int i = 0; i < WARM_UP_COUNT; i++)
		take_sample(job, 1, FRAME_PAUSE_US);
}

static double measure_total(struct job *job, int pause_us)
{
	int count = get_sample_count(job);
	double baseline;

	/* Otherwise the baseline would include the reclaim of the previous run's buffers. */
	TEST_ASSERT(wait_for_counter("carveout/cached", 0, WAIT_TIMEOUT_MS) &&
		    wait_for_counter("shared/cached", 0, WAIT_TIMEOUT_MS));
	baseline = measure_busy_time(NULL, count, pause_us);
	warm_up(job);
	return (measure_busy_time(job, count, pause_us) - baseline) / count;
}

/* Prints the caller's latency at 30 frames per second and, if @with_total, the CPU time. */
void time_frames(struct job *job, bool with_total)
{
	wait_until_idle();
	warm_up(job);
	print_samples(job, 1, FRAME_PAUSE_US);
	if (with_total && measure_total_cost) {
		print_figure("total", measure_total(job, 0));
		print_figure("paced", measure_total(job, FRAME_PAUSE_US));
	}
	putchar('\n');
}

static int count_system_calls(struct job *job)
{
	int status, stop_count = 0;
	pid_t child;

	fflush(stdout);
	child = fork();
	if (!child) {
		for (int i = 0; i < WARM_UP_COUNT; i++)
			job->run(job);
		TEST_ASSERT(!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
		kill(getpid(), SIGSTOP);
		job->run(job);
		_exit(0);
	}
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		stop_count += WSTOPSIG(status) == SIGTRAP;
		TEST_ASSERT(!ptrace(PTRACE_SYSCALL, child, NULL, NULL));
	}
	TEST_ASSERT(!status);
	/* The child stops twice for each system call, and once for _exit(). */
	return stop_count / 2;
}

/* Prints the system calls, page faults, and bytes zeroed and maintained in one run. */
void count_work(struct job *job)
{
	int call_count = count_system_calls(job);
	double zeroed = 0, maintained = 0;
	long fault_count;

	for (int i = 0; i < WARM_UP_COUNT; i++)
		job->run(job);
	wait_until_idle();
	if (job->backend->is_bpu_mem) {
		zeroed = (double)read_counter("bytes_zeroed");
		maintained = (double)read_counter("bytes_maintained");
	}
	get_minor_fault_count();
	fault_count = get_minor_fault_count();
	job->run(job);
	fault_count = get_minor_fault_count() - fault_count;
	wait_until_idle();

	print_label(job);
	print_figure("calls", call_count);
	print_figure("faults", (double)fault_count);
	if (job->backend->is_bpu_mem) {
		print_figure("zeroed", (double)read_counter("bytes_zeroed") - zeroed);
		print_figure("maintained", (double)read_counter("bytes_maintained") - maintained);
	}
	putchar('\n');
}
