// SPDX-License-Identifier: GPL-2.0
/*
 * The pool of the bound device. Open files look it up for each request and hold
 * no reference, so that an idle program cannot pin the carve-out after an unbind.
 */
#include <linux/spinlock.h>

#include "binding.h"

static struct bpu_pool *bound_pool;
static DEFINE_SPINLOCK(bound_pool_lock);

/* Returns a new reference to the pool, or NULL if no device is bound. */
struct bpu_pool *bpu_binding_get_pool(void)
{
	struct bpu_pool *pool;

	spin_lock(&bound_pool_lock);
	pool = bound_pool;
	if (pool)
		kref_get(&pool->ref);
	spin_unlock(&bound_pool_lock);
	return pool;
}

/* Sets the bound pool to @new if it equals @old. Returns whether it did. */
bool bpu_binding_replace_pool(struct bpu_pool *old, struct bpu_pool *new)
{
	bool replaced;

	spin_lock(&bound_pool_lock);
	replaced = bound_pool == old;
	if (replaced)
		bound_pool = new;
	spin_unlock(&bound_pool_lock);
	return replaced;
}
