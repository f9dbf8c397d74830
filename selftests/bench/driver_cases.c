// SPDX-License-Identifier: GPL-2.0
/*
 * The cases of the program "bench" that need bpu_mem's own interfaces.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <stdio.h>
#include <unistd.h>

#include "bench.h"
#include "harness/memory_pressure.h"

static void bench_work(void)
{
	for_each_backend(all_backends) {
		struct job job = make_cycle_job("work", *backend, FRAME_SIZE);

		count_work(&job);
	}
}

static void bench_shared(void)
{
	struct frame filler;

	TEST_ASSERT(ioctl_backend.alloc(&filler, read_counter("carveout/largest_free"), false));
	for (const size_t *size = buffer_sizes; *size; size++) {
		struct job job = make_cycle_job("shared", &predict_backend, *size);

		time_frames(&job, true);
	}
	ioctl_backend.free(&filler);
}

static struct memory_pressure memory_pressure;

/* Simulates file I/O, which reuses the pages that the last cycle freed. */
static void refill_page_cache(struct job *job)
{
	add_page_cache(&memory_pressure, 4 * job->size / PAGE * PAGE);
}

static void bench_pressure(void)
{
	add_anon_memory(&memory_pressure, read_meminfo_kib("MemAvailable") / 2048 * MIB);
	add_page_cache(&memory_pressure, read_meminfo_kib("MemAvailable") / 1024 * MIB);
	for_each_backend(baseline_backends) {
		struct job job = make_cycle_job("pressure", *backend, FRAME_SIZE);

		job.after_sample = refill_page_cache;
		time_frames(&job, false);
	}
	drop_page_cache(&memory_pressure);
	free_anon_memory(&memory_pressure, SIZE_MAX);
}

/* Not the library, which would continue with the vendor's allocator. */
static const struct backend *const capacity_backends[] = { &ioctl_backend, &mainline_backend,
							   NULL };

static void bench_capacity(void)
{
	size_t carveout_mib = read_counter("cma_carveout_size");

	for_each_backend(capacity_backends) {
		struct job job = make_cycle_job("capacity", *backend, FRAME_SIZE);
		size_t count;

		TEST_ASSERT(!set_carveout(job.backend->is_bpu_mem ? carveout_mib : 0));
		count = allocate_buffers(job.backend, MAX_LIVE_BUFFERS, FRAME_SIZE);
		free_buffers(job.backend, count);
		print_value(&job, "percent",
			    100.0 * (double)(count * FRAME_SIZE) /
				    (double)read_counter("region_size"));
	}
	TEST_ASSERT(!set_carveout(carveout_mib));
}

static void export_buffer(struct job *job)
{
	TEST_ASSERT(!close(bpu_mem_export(job->frame.map)));
}

static void import_buffer(struct job *job)
{
	BPU_MEMORY_S mem;

	TEST_ASSERT(!bpu_mem_import(job->frame.fd, &mem) && !HB_SYS_bpuMemFree(&mem));
}

static void map_physical(struct job *job)
{
	void *addr;

	TEST_ASSERT(!HB_SYS_virAddrAlloc(&addr, &job->frame.phys, job->size) &&
		    !HB_SYS_virAddrFree(addr));
}

static void bench_share(void)
{
	struct job jobs[] = {
		{ "export", &predict_backend, FRAME_SIZE, true, .run = export_buffer },
		{ "import", &predict_backend, FRAME_SIZE, true, .run = import_buffer },
		{ "virAddrAlloc", &predict_backend, FRAME_SIZE, true, .run = map_physical },
	};

	for (struct job *job = jobs; job < jobs + ARRAY_SIZE(jobs); job++) {
		TEST_ASSERT(predict_backend.alloc(&job->frame, FRAME_SIZE, true));
		job->frame.fd = bpu_mem_export(job->frame.map);
		time_calls(job);
		close(job->frame.fd);
		predict_backend.free(&job->frame);
	}
}

static void resize_carveout(struct job *job)
{
	TEST_ASSERT(!set_carveout(job->size / MIB));
}

static void reload_module(struct job *job)
{
	char parameter[32];

	snprintf(parameter, sizeof(parameter), "carveout_mib=%zu", job->size / MIB);
	TEST_ASSERT(!unload_module() && !load_module(parameter));
}

static void wait_for_scrub(struct job *job)
{
	wait_until_idle();
	TEST_ASSERT(read_counter("carveout/size") == job->size);
}

static void bench_admin(void)
{
	struct job job = { "resize", &ioctl_backend, read_counter("carveout/size"), true,
			   resize_carveout, .after_sample = wait_for_scrub };

	time_calls(&job);
	/* The library's device fd pins the module. The library reopens it on demand. */
	bpu_mem_trim();
	close_device_fd();
	for (int fd = STDERR_FILENO + 1; fd < 2 * MAX_LIVE_BUFFERS; fd++)
		close(fd);
	job.name = "reload";
	job.run = reload_module;
	time_calls(&job);
}

const struct bench_case program_cases[] = {
	{ "work", bench_work, false },
	{ "shared", bench_shared, false },
	{ "share", bench_share, false },
	{ "checker", bench_checker, false },
	{ "pressure", bench_pressure, true },
	{ "latency", bench_latency, true },
	{ "capacity", bench_capacity, true },
	{ "admin", bench_admin, true },	/* last: it closes every fd */
	{ 0 },
};
