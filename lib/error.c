// SPDX-License-Identifier: MIT
/*
 * The messages on stderr. Many programs never check the result of an allocation.
 */
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "device.h"
#include "enomem.h"
#include "error.h"
#include "lock.h"
#include "name.h"

#define MAX_CAUSE_SIZE 512

static const char *explain_mmap_enomem(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_AS, &limit);
	if (limit.rlim_cur != RLIM_INFINITY)
		return "out of memory mappings: the limit on address space (ulimit -v) or vm.max_map_count is reached; free buffers or raise it";
	return "out of memory mappings: each buffer needs one, and vm.max_map_count is reached; free buffers or raise it (sysctl)";
}

static const char *explain_failure(const struct bpu_failure *failure, char *text, size_t size)
{
	struct rlimit limit = { 0 };

	switch (failure->error) {
	case ENOENT:
	case ENODEV:
		return "there is no " BPU_DEVICE_PATH
		       "; load the module (modprobe bpu_mem), or run bpu-memstat --check";
	case EACCES:
		return "no permission to write " BPU_DEVICE_PATH
		       "; join its group, or run bpu-memstat --check";
	case EMFILE:
		getrlimit(RLIMIT_NOFILE, &limit);
		snprintf(
			text, size,
			"each buffer needs an fd, and the limit of %llu open files is reached; free buffers or raise it (ulimit -n)",
			(unsigned long long)limit.rlim_cur);
		return text;
	case ENOMEM:
		return failure->in_mmap ? explain_mmap_enomem() :
					  bpu_explain_enomem(&failure->request, text, size);
	case BPU_EUNTRANSLATABLE:
		return "the BPU runtime binds to the vendor's libhbmem, which cannot translate bpu_mem's addresses; start the program with bpu-mem-run, or link or load bpu_mem before the vendor's libraries";
	default:
		return strerror_r(failure->error, text, size);
	}
}

static void print_failure(const char *prefix, const char *action, const struct bpu_failure *failure)
{
	char name[BPU_ESCAPED_NAME_SIZE], cause[MAX_CAUSE_SIZE];

	bpu_escape_name(failure->request.name, name);
	fprintf(stderr, "bpu_mem: %s %s %llu bytes for \"%s\": %s\n", prefix, action,
		(unsigned long long)failure->request.size, name,
		explain_failure(failure, cause, sizeof(cause)));
}

void bpu_report_failure(const char *action, const struct bpu_failure *failure)
{
	print_failure("cannot", action, failure);
	errno = failure->error;
}

void bpu_report_fallback(const struct bpu_failure *failure)
{
	static atomic_bool reported[UINT8_MAX + 1];

	if (!atomic_exchange(&reported[(uint8_t)failure->error], true))
		print_failure("using the vendor's allocator to", "allocate", failure);
}

void bpu_report_flush_failure(const void *addr, int error)
{
	DEFER_CANCELLATION();
	static atomic_bool reported;
	char text[MAX_CAUSE_SIZE];

	if (!atomic_exchange(&reported, true))
		fprintf(stderr,
			"bpu_mem: cannot flush the buffer at %p: %s; do not close the library's fds\n",
			addr, strerror_r(error, text, sizeof(text)));
}
