/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_RETRY_H
#define BPU_RETRY_H

#include <linux/bpu_mem.h>

#include "quarantine.h"
#include "region.h"

/**
 * struct bpu_retry - the state of a request that needs a new block
 * @region:	the region
 * @page_count:	the request's size
 * @cma_retry_count: the number of retries after a CMA failure so far
 * @cma_deadline: the time in jiffies after which a CMA failure is final
 * @quarantine:	the quarantined memory that the request can wait for
 */
struct bpu_retry {
	struct bpu_region *region;
	unsigned long page_count;
	unsigned int cma_retry_count;
	unsigned long cma_deadline;
	struct bpu_quarantine_waiter quarantine;
};

void bpu_retry_init(struct bpu_retry *retry, struct bpu_region *region,
		    unsigned long page_count);
int bpu_retry_wait(struct bpu_retry *retry, enum bpu_mem_failure *failure);

#endif
