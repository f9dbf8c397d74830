/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_POOL_H
#define BPU_POOL_H

#include <linux/bpu_mem.h>
#include <linux/hashtable.h>
#include <linux/kref.h>
#include <linux/rtmutex.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "extent.h"
#include "region.h"

struct bpu_client;

enum bpu_tier_id {
	BPU_CARVEOUT,
	BPU_SHARED,
	BPU_TIER_COUNT
};

/**
 * struct bpu_tier - the counters of the carve-out or of shared memory
 * @held_pages:		the size of the tier's blocks
 * @used_pages:		pages in live buffers
 * @peak_pages:		the maximum of @used_pages
 * @unzeroed_pages:	pages that are queued for zeroing
 * @quarantined_pages:	pages of released buffers that are not yet free
 * @cached_pages:	pages of cached buffers, which count as free
 * @buffer_count:	the number of live buffers
 */
struct bpu_tier {
	unsigned long held_pages;
	unsigned long used_pages;
	unsigned long peak_pages;
	unsigned long unzeroed_pages;
	unsigned long quarantined_pages;
	unsigned long cached_pages;
	unsigned long buffer_count;
};

/**
 * struct bpu_pool - all memory that the driver has allocated from the region
 * @ref:		one for the bound device, one for each live or quarantined buffer
 * @region:		the CMA region
 * @process_limit:	the maximum bytes of each client, or 0; accessed without a lock
 * @scanned_buffer_count: the buffer count at the last headroom scan that passed; likewise
 * @checked_buffer_count: the lowest buffer count since the last headroom check; likewise
 * @grow_lock:		serializes block creation, so that headroom is not counted twice
 * @release_lock:	held from unlinking a shared block until its pages are back in CMA
 * @scrub_lock:		held while the worker zeroes a chunk
 * @lock:		guards the fields below, the blocks and the clients
 * @tiers:		the counters of each tier
 * @carveout:		the carve-out's block, or NULL
 * @carveout_holes:	the free ranges of @carveout
 * @exclusive_holes:	the free ranges of exclusive blocks; never searched
 * @clients:		the processes that own a buffer or a block, by thread group
 * @blocks:		all blocks, by address
 * @idle_blocks:	shared blocks that contain no buffer, oldest first
 * @idle_pages:		the size of @idle_blocks
 * @scrub_blocks:	blocks that have unzeroed pages
 * @cached_buffers:	the allocations of cached buffers, oldest first
 * @cached_block_pages:	the size of the shared blocks that contain a cached buffer
 * @reuse_disabled:	the device has been unbound, so no buffer can be cached
 * @exhausted:		a request had to use another client's block, and no block has been
 *			linked or unlinked since
 * @release_count:	the number of blocks unlinked so far
 * @spill_count:	the number of buffers placed in shared memory so far
 * @failure_count:	the number of requests that failed with -ENOMEM so far
 * @reuse_count:	the number of cached buffers reactivated so far
 * @scrub_work:		empties @scrub_blocks
 * @idle_work:		releases expired and excess idle blocks
 * @reclaim_work:	reclaims expired and excess cached buffers
 *
 * The locks nest in the order above. None permits unbounded priority inversion:
 * the first two have priority inheritance, and the others disable preemption. A
 * request that fits in an existing block takes only the spinlocks.
 */
struct bpu_pool {
	struct kref ref;
	struct bpu_region region;
	u64 process_limit;
	unsigned long scanned_buffer_count;
	unsigned long checked_buffer_count;
	struct rt_mutex grow_lock;
	struct rt_mutex release_lock;
	spinlock_t scrub_lock;		/* see above */
	spinlock_t lock;		/* see above */
	struct bpu_tier tiers[BPU_TIER_COUNT];
	struct bpu_block *carveout;
	struct rb_root carveout_holes;
	struct rb_root exclusive_holes;
	DECLARE_HASHTABLE(clients, 4);
	struct list_head blocks;
	struct list_head idle_blocks;
	unsigned long idle_pages;
	struct list_head scrub_blocks;
	struct list_head cached_buffers;
	unsigned long cached_block_pages;
	bool reuse_disabled;
	bool exhausted;
	unsigned long release_count;
	unsigned long spill_count;
	unsigned long failure_count;
	unsigned long reuse_count;
	struct delayed_work scrub_work;
	struct delayed_work idle_work;
	struct delayed_work reclaim_work;
};

/**
 * struct bpu_block - one CMA allocation, which is divided into extents
 * @head:		an empty extent at the block's first page
 * @page_count:		the block's size
 * @cookie:		for bpu_region_free_pages()
 * @tier:		the block's tier
 * @owner:		the client whose requests the block serves first. NULL for the
 *			carve-out, and for an exclusive block, which holds exactly one buffer
 * @holes:		the tree that indexes the block's free ranges
 * @link:		in &bpu_pool.blocks
 * @idle_link:		in &bpu_pool.idle_blocks while the block is idle
 * @idle_deadline:	the time in jiffies at which an idle block is released
 * @cached_count:	the number of cached buffers in the block
 * @scrub_link:		in &bpu_pool.scrub_blocks while @unzeroed_pages is not 0
 * @unzeroed_pages:	the number of bits set in @unzeroed_bitmap
 * @first_unzeroed:	a lower bound of the first set bit
 * @unzeroed_bitmap:	a bit for each page that is queued for zeroing
 */
struct bpu_block {
	struct bpu_extent head;
	unsigned long page_count;
	void *cookie;
	enum bpu_tier_id tier;
	struct bpu_client *owner;
	struct rb_root *holes;
	struct list_head link;
	struct list_head idle_link;
	unsigned long idle_deadline;
	unsigned long cached_count;
	struct list_head scrub_link;
	unsigned long unzeroed_pages;
	unsigned long first_unzeroed;
	unsigned long unzeroed_bitmap[];
};

/**
 * struct bpu_allocation - the memory of one buffer
 * @extent:	its pages
 * @client:	the process that is charged for them; NULL during quarantine
 * @cached_link: in &bpu_pool.cached_buffers while the buffer is cached
 * @cached_deadline: the time in jiffies at which a cached buffer is reclaimed
 */
struct bpu_allocation {
	struct bpu_extent extent;
	struct bpu_client *client;
	struct list_head cached_link;
	unsigned long cached_deadline;
};

static inline const char *bpu_tier_name(enum bpu_tier_id tier)
{
	return tier == BPU_CARVEOUT ? "carveout" : "shared";
}

/* Needs pool->lock. */
static inline void bpu_pool_count_new_buffer(struct bpu_pool *pool, const struct bpu_extent *extent)
{
	struct bpu_tier *tier = &pool->tiers[extent->block->tier];

	tier->buffer_count++;
	tier->used_pages += extent->page_count;
	tier->peak_pages = max(tier->peak_pages, tier->used_pages);
	if (extent->block->tier == BPU_SHARED)
		pool->spill_count++;
}

/* Needs pool->lock. */
static inline void bpu_tier_remove_buffer(struct bpu_tier *tier, unsigned long page_count)
{
	tier->buffer_count--;
	tier->used_pages -= page_count;
}

struct bpu_pool *bpu_pool_create(struct device *owner);
void bpu_pool_put(struct bpu_pool *pool);
int bpu_pool_alloc(struct bpu_pool *pool, struct bpu_allocation *allocation,
		   unsigned long page_count, enum bpu_mem_failure *failure);
void bpu_pool_quarantine(struct bpu_pool *pool, struct bpu_allocation *allocation);
void bpu_pool_free(struct bpu_pool *pool, struct bpu_allocation *allocation);

#endif
