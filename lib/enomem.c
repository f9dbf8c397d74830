// SPDX-License-Identifier: MIT
/*
 * The cause of, and remedy for, an ENOMEM from the driver.
 */
#include <stdio.h>
#include <stdlib.h>

#include "enomem.h"

#define SYSFS "/sys/class/misc/bpu_mem/"

/* Returns the byte count in @path in KiB, or -1 if it cannot be read. */
static long long read_kib(const char *path)
{
	FILE *file = fopen(path, "re");
	long long kib = -1;
	char text[32];

	if (!file)
		return -1;
	if (fgets(text, sizeof(text), file))
		kib = strtoll(text, NULL, 10) / 1024;
	fclose(file);
	return kib;
}

static const char *describe_failure(long long failure)
{
	switch (failure) {
	case BPU_MEM_FAILURE_TOO_LARGE:
		return "the request is larger than the CMA region; enlarge the region";
	case BPU_MEM_FAILURE_CARVEOUT:
		return "the carve-out splits the region into parts that are all smaller than the request; write 0 or a larger size to " SYSFS
		       "cma_carveout_size";
	case BPU_MEM_FAILURE_FULL:
		return "existing buffers leave no contiguous range of this size; free buffers (bpu-memstat lists them) or enlarge the region";
	case BPU_MEM_FAILURE_OTHER_DRIVERS:
		return "other drivers have allocated the rest of the CMA region; shrink ION's carve-out or enlarge the region";
	case BPU_MEM_FAILURE_PINNED:
		return "pinned pages in the CMA region cannot be migrated; retry when file I/O has finished, or enlarge the carve-out";
	case BPU_MEM_FAILURE_LOW_MEMORY:
		return "the system has no room to migrate pages out of the CMA region; reduce the memory use of processes and tmpfs, or enlarge the carve-out";
	case BPU_MEM_FAILURE_KERNEL_MEMORY:
		return "too little memory is left outside CMA for another buffer's file; use fewer buffers, or reduce the memory use of processes and tmpfs";
	case BPU_MEM_FAILURE_PROCESS_LIMIT:
		return "the process would exceed the per-process limit; free its buffers or raise " SYSFS
		       "process_limit";
	case BPU_MEM_FAILURE_QUARANTINE:
		return "memory is quarantined for a process that is blocked in its exit; look for it in state D with ps";
	default:
		return "a kernel allocation or mapping failed; check the system's free memory and ulimit -v";
	}
}

const char *bpu_explain_enomem(const struct bpu_mem_alloc *request, char *text, size_t size)
{
	const char *description = describe_failure(-(long long)request->fd);
	long long carveout_free = read_kib(SYSFS "carveout/free");
	long long carveout_largest = read_kib(SYSFS "carveout/largest_free");
	long long shared_free = read_kib(SYSFS "shared/free");
	long long shared_largest = read_kib(SYSFS "shared/largest_free");

	if (carveout_free < 0 || carveout_largest < 0 || shared_free < 0 || shared_largest < 0)
		snprintf(text, size, "out of memory; see bpu-memstat: %s", description);
	else
		snprintf(text, size,
			 "out of memory: %s. The carve-out has %lld KiB free (%lld contiguous), shared memory up to %lld KiB (%lld contiguous)",
			 description, carveout_free, carveout_largest, shared_free, shared_largest);
	return text;
}
