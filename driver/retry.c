// SPDX-License-Identifier: GPL-2.0
/*
 * Deciding whether a failure to get a block is transient, and waiting until it may be over.
 */
#include <linux/jiffies.h>
#include <linux/sched/signal.h>

#include "occupancy.h"
#include "retry.h"

/* File I/O pins pages briefly. The delay doubles with each retry: 1.27 s in total. */
#define FIRST_DELAY_MS		10
#define MAX_PINNED_RETRIES	7
#define CMA_TIMEOUT		(5 * HZ)
/* A page that is being allocated or freed is indistinguishable from another driver's. */
#define MAX_OTHER_DRIVERS_RETRIES 2

/* Call before the first attempt. */
void bpu_retry_init(struct bpu_retry *retry, struct bpu_region *region,
		    unsigned long page_count)
{
	retry->region = region;
	retry->page_count = page_count;
	retry->cma_retry_count = 0;
	retry->cma_deadline = jiffies + CMA_TIMEOUT;
	bpu_quarantine_init_waiter(&retry->quarantine);
}

/* Sets @failure to the cause of a CMA failure, and returns whether to retry. */
static bool should_retry_cma(struct bpu_retry *retry, enum bpu_mem_failure *failure)
{
	unsigned int max_retries = MAX_PINNED_RETRIES;
	struct bpu_occupancy occupancy;

	bpu_occupancy_scan(retry->region, retry->page_count, &occupancy);
	if (!occupancy.has_range) {
		*failure = BPU_MEM_FAILURE_OTHER_DRIVERS;
		max_retries = MAX_OTHER_DRIVERS_RETRIES;
	}
	return retry->cma_retry_count < max_retries && time_before(jiffies, retry->cma_deadline);
}

/**
 * bpu_retry_wait() - wait until another attempt can succeed
 * @retry:	the request's state
 * @failure:	the cause of the last attempt's failure; receives a more precise one
 *
 * The caller holds no lock.
 *
 * Return: 0 to try again, -ENOMEM if the failure is final, or -EINTR after a fatal signal.
 */
int bpu_retry_wait(struct bpu_retry *retry, enum bpu_mem_failure *failure)
{
	int ret;

	if (fatal_signal_pending(current))
		return -EINTR;

	if (*failure == BPU_MEM_FAILURE_PINNED && should_retry_cma(retry, failure)) {
		unsigned int delay_ms = FIRST_DELAY_MS << retry->cma_retry_count++;

		schedule_timeout_killable(msecs_to_jiffies(delay_ms));
		return 0;
	}

	ret = bpu_quarantine_wait(&retry->quarantine);
	if (ret == -ETIMEDOUT)
		*failure = BPU_MEM_FAILURE_QUARANTINE;
	return !ret || ret == -EINTR ? ret : -ENOMEM;
}
