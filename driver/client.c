// SPDX-License-Identifier: GPL-2.0
/*
 * Per-process accounting, and the per-process limit.
 */
#include <linux/pfn.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "client.h"

/* Needs pool->lock. */
static struct bpu_client *find_client(struct bpu_pool *pool, struct pid *tgid)
{
	struct bpu_client *client;

	hash_for_each_possible(pool->clients, client, node, (unsigned long)tgid)
		if (client->tgid == tgid)
			return client;
	return NULL;
}

/* Needs pool->lock, and drops it to allocate. Returns NULL on failure. */
static struct bpu_client *find_or_create_client(struct bpu_pool *pool, struct pid *tgid)
{
	struct bpu_client *client = find_client(pool, tgid), *new_client;

	if (client)
		return client;

	spin_unlock(&pool->lock);
	new_client = kzalloc(sizeof(*new_client), GFP_KERNEL);
	spin_lock(&pool->lock);

	client = find_client(pool, tgid);
	if (client || !new_client) {
		kfree(new_client);
		return client;
	}
	new_client->tgid = get_pid(tgid);
	hash_add(pool->clients, &new_client->node, (unsigned long)tgid);
	return new_client;
}

/* Returns false if @client would exceed the per-process limit. Needs pool->lock. */
bool bpu_client_try_charge(struct bpu_pool *pool, struct bpu_client *client,
			   unsigned long page_count)
{
	u64 limit = READ_ONCE(pool->process_limit);

	if (limit && PFN_PHYS(client->used_pages + page_count) > limit)
		return false;
	client->used_pages += page_count;
	return true;
}

/**
 * bpu_client_charge() - charge pages to the current process
 * @pool:	the pool
 * @page_count:	the number of pages
 * @failure:	receives the cause of a failure
 *
 * The charge precedes the allocation, so that concurrent threads cannot exceed the limit.
 *
 * Return: the process's client, or NULL.
 */
struct bpu_client *bpu_client_charge(struct bpu_pool *pool, unsigned long page_count,
				     enum bpu_mem_failure *failure)
{
	struct bpu_client *client;

	spin_lock(&pool->lock);
	client = find_or_create_client(pool, task_tgid(current));
	if (!client) {
		*failure = BPU_MEM_FAILURE_UNSPECIFIED;
	} else if (!bpu_client_try_charge(pool, client, page_count)) {
		*failure = BPU_MEM_FAILURE_PROCESS_LIMIT;
		bpu_client_free_if_unused(client);
		client = NULL;
	}
	spin_unlock(&pool->lock);
	return client;
}

/* Can free @client. Needs pool->lock. */
void bpu_client_uncharge(struct bpu_client *client, unsigned long page_count)
{
	client->used_pages -= page_count;
	bpu_client_free_if_unused(client);
}

/* Needs pool->lock. */
void bpu_client_free_if_unused(struct bpu_client *client)
{
	if (client->used_pages || client->held_pages || client->cached_count)
		return;
	hash_del(&client->node);
	put_pid(client->tgid);
	kfree(client);
}
