// SPDX-License-Identifier: MIT
/*
 * The checks at exit, and the leak reports.
 */
#include <stdlib.h>
#include <unistd.h>

#include "arena.h"
#include "lifetime.h"
#include "lock.h"
#include "report.h"

static void report_leaks_like(struct buffer *first, pid_t pid)
{
	static const char *const remedies[] = {
		[API_PREDICT] = "call HB_SYS_bpuMemFree(&mem)",
		[API_DNN] = "call hbSysFreeMem(&mem)",
		[API_HBMEM] = "release the model or task, or call hbmem_free(addr)",
	};
	struct report report = {
		.kind = "leak",
		.is_warning = true,
		.buffer = first,
		.remedy = remedies[first->api],
	};
	size_t count = 0, size = 0;

	for (struct buffer *buffer = first; buffer; buffer = get_next_live_buffer(buffer)) {
		if (buffer->owner == pid && buffer->alloc_stack == first->alloc_stack) {
			count++;
			size += buffer->real.size;
			buffer->owner = 0;
		}
	}
	print_report(&report, "%zu bytes in %zu buffer%s from one call site %s not freed", size,
		     count, count == 1 ? "" : "s", count == 1 ? "was" : "were");
}

static void check_live_buffers(int status, void *argument)
{
	pid_t pid = getpid();

	(void)status;
	(void)argument;
	if (!has_arena())
		return;
	lock_checker();
	for_each_live_buffer(buffer)
		if (buffer->owner == pid)
			check_final_state(buffer);
	for_each_live_buffer(buffer)
		if (buffer->owner == pid)
			report_leaks_like(buffer, pid);
	unlock_checker();
}

/* Unlike a destructor or atexit(), this runs after the destructors of all libraries. */
static __attribute__((constructor)) void register_exit_handler(void)
{
	on_exit(check_live_buffers, NULL);
}
