// SPDX-License-Identifier: GPL-2.0
/*
 * Test helpers: control over when the driver's workers run.
 */
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>

#include "harness/helpers.h"
#include "harness/scheduling.h"

#define WORKQUEUE_CPUMASK "/sys/devices/virtual/workqueue/cpumask"

static char saved_cpumask[64];
static cpu_set_t saved_affinity;

void start_preempting_workers(void)
{
	struct sched_param param = { .sched_priority = 50 };
	cpu_set_t affinity;

	snprintf(saved_cpumask, sizeof(saved_cpumask), "%s", read_file(WORKQUEUE_CPUMASK));
	TEST_ASSERT(!write_file(WORKQUEUE_CPUMASK, "1"));

	CPU_ZERO(&affinity);
	CPU_SET(0, &affinity);
	TEST_ASSERT(!sched_getaffinity(0, sizeof(saved_affinity), &saved_affinity));
	TEST_ASSERT(!sched_setaffinity(0, sizeof(affinity), &affinity));
	TEST_ASSERT(!sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &param));
}

/* Does nothing unless start_preempting_workers() has been called. */
void stop_preempting_workers(void)
{
	struct sched_param param = { 0 };

	if (!*saved_cpumask)
		return;
	TEST_ASSERT(!sched_setscheduler(0, SCHED_OTHER, &param));
	TEST_ASSERT(!sched_setaffinity(0, sizeof(saved_affinity), &saved_affinity));
	TEST_ASSERT(!write_file(WORKQUEUE_CPUMASK, saved_cpumask));
	*saved_cpumask = '\0';
}

long get_sleep_count(void)
{
	struct rusage usage;

	TEST_ASSERT(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}
