// SPDX-License-Identifier: GPL-2.0
/*
 * Test helpers: allocation failures, and processes that exit with buffers.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/allocation.h"

struct buf alloc_buf(size_t size)
{
	struct buf buf;

	TEST_ASSERT(!try_alloc(&buf, size, 0, "test"));
	return buf;
}

int get_alloc_failure(uint64_t size)
{
	struct buf buf;
	int error = try_alloc(&buf, size, 0, "test");

	TEST_ASSERT(!error || error == ENOMEM);
	return error ? -buf.fd : 0;
}

uint64_t get_quarantined_bytes(void)
{
	return read_counter("carveout/quarantined") + read_counter("shared/quarantined");
}

bool wait_for_empty_quarantine(void)
{
	return wait_for_counter("carveout/quarantined", 0, WAIT_TIMEOUT_MS) &&
	       wait_for_counter("shared/quarantined", 0, WAIT_TIMEOUT_MS);
}

pid_t fork_dependent_child(void)
{
	pid_t child = fork();

	TEST_ASSERT(child >= 0);
	if (!child)
		TEST_ASSERT(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	return child;
}

/* Aborts if @child has already terminated. */
void kill_child(pid_t child)
{
	int status;

	TEST_ASSERT(!waitpid(child, &status, WNOHANG));
	TEST_ASSERT(!kill(child, SIGKILL) && waitpid(child, &status, 0) == child);
}
