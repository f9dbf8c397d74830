/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_CLIENT_H
#define BPU_CLIENT_H

#include <linux/pid.h>

#include "pool.h"

/**
 * struct bpu_client - a process that owns buffers or shared blocks
 * @node:	in &bpu_pool.clients
 * @tgid:	the process; holds a reference
 * @holes:	the free ranges of its blocks
 * @used_pages:	the size of the live and pending buffers that it created, in both tiers
 * @held_pages:	the size of its blocks
 * @idle_pages:	the size of its idle blocks
 * @cached_count: the number of its cached buffers
 *
 * A client exists while @used_pages, @held_pages or @cached_count is not 0.
 */
struct bpu_client {
	struct hlist_node node;
	struct pid *tgid;
	struct rb_root holes;
	unsigned long used_pages;
	unsigned long held_pages;
	unsigned long idle_pages;
	unsigned int cached_count;
};

struct bpu_client *bpu_client_charge(struct bpu_pool *pool, unsigned long page_count,
				     enum bpu_mem_failure *failure);
bool bpu_client_try_charge(struct bpu_pool *pool, struct bpu_client *client,
			   unsigned long page_count);
void bpu_client_uncharge(struct bpu_client *client, unsigned long page_count);
void bpu_client_free_if_unused(struct bpu_client *client);

#endif
