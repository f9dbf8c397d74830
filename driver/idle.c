// SPDX-License-Identifier: GPL-2.0
/*
 * Empty shared blocks. They are cached so that a steady allocate/free cycle makes
 * no CMA call, but only briefly, because the kernel and the camera use the region too.
 */
#include <linux/jiffies.h>

#include "block.h"
#include "client.h"
#include "idle.h"

#define IDLE_TIMEOUT	(3 * HZ / 4)

/*
 * Returns the oldest idle block of the client that has the most idle pages, or NULL
 * within the limit. A process that frees much thus cannot evict the block of another
 * process's frame cycle.
 */
static struct bpu_block *find_excess_block(struct bpu_pool *pool)
{
	struct bpu_block *block, *victim = NULL;

	if (pool->idle_pages <= BPU_MAX_IDLE_PAGES)
		return NULL;
	list_for_each_entry(block, &pool->idle_blocks, idle_link)
		if (!victim || block->owner->idle_pages > victim->owner->idle_pages)
			victim = block;
	return victim;
}

/* Returns an excess block if it is @owner's. Another client's is left to the worker. */
static struct bpu_block *select_own_excess(struct bpu_pool *pool, const struct bpu_client *owner)
{
	struct bpu_block *block = find_excess_block(pool);

	if (!block || block->owner == owner)
		return block;
	mod_delayed_work(system_dfl_wq, &pool->idle_work, 0);
	return NULL;
}

static struct bpu_block *select_oldest(struct bpu_pool *pool, const struct bpu_client *unused)
{
	return list_first_entry_or_null(&pool->idle_blocks, struct bpu_block, idle_link);
}

/* Returns an excess or expired block. If there is none, queues the worker for the next expiry. */
static struct bpu_block *select_expired(struct bpu_pool *pool, const struct bpu_client *unused)
{
	struct bpu_block *block = find_excess_block(pool);
	long remaining;

	if (block)
		return block;
	block = select_oldest(pool, NULL);
	remaining = block ? block->idle_deadline - jiffies : 0;
	if (remaining <= 0)
		return block;
	mod_delayed_work(system_dfl_wq, &pool->idle_work, remaining);
	return NULL;
}

/* Releases blocks until @select, which runs under pool->lock, returns NULL. */
static void release_blocks(struct bpu_pool *pool, const struct bpu_client *owner,
			   struct bpu_block *(*select)(struct bpu_pool *pool,
						       const struct bpu_client *owner))
{
	struct bpu_block *block;

	do {
		rt_mutex_lock(&pool->release_lock);
		spin_lock(&pool->scrub_lock);
		spin_lock(&pool->lock);
		block = select(pool, owner);
		if (block) {
			bpu_idle_remove_block(pool, block);
			bpu_block_unlink(pool, block);
		}
		spin_unlock(&pool->lock);
		spin_unlock(&pool->scrub_lock);
		if (block)
			bpu_block_destroy(pool, block);
		rt_mutex_unlock(&pool->release_lock);
	} while (block);
}

/* Returns whether the caller must call bpu_idle_release_excess(). Needs pool->lock. */
bool bpu_idle_add_block(struct bpu_pool *pool, struct bpu_block *block)
{
	block->idle_deadline = jiffies + IDLE_TIMEOUT;
	list_add_tail(&block->idle_link, &pool->idle_blocks);
	block->owner->idle_pages += block->page_count;
	pool->idle_pages += block->page_count;
	queue_delayed_work(system_dfl_wq, &pool->idle_work, IDLE_TIMEOUT);
	return select_own_excess(pool, block->owner);
}

/* Needs pool->lock. */
void bpu_idle_remove_block(struct bpu_pool *pool, struct bpu_block *block)
{
	list_del_init(&block->idle_link);
	block->owner->idle_pages -= block->page_count;
	pool->idle_pages -= block->page_count;
}

/* Releases @owner's blocks in excess of the limit. @owner is only compared, and may be freed. */
void bpu_idle_release_excess(struct bpu_pool *pool, const struct bpu_client *owner)
{
	release_blocks(pool, owner, select_own_excess);
}

/* Also waits for a release that another thread has started. */
void bpu_idle_release_all(struct bpu_pool *pool)
{
	release_blocks(pool, NULL, select_oldest);
}

void bpu_idle_work_fn(struct work_struct *work)
{
	struct bpu_pool *pool = container_of(to_delayed_work(work), struct bpu_pool, idle_work);

	release_blocks(pool, NULL, select_expired);
}
