/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_CACHED_H
#define BPU_TEST_CACHED_H

#include "harness/helpers.h"

/* These take a mapped buffer, and return 0 or an errno. */
int cache_buf(const struct buf *buf, unsigned int flags);
int reuse_buf(const struct buf *buf);

/* Allocates, maps and caches a cacheable buffer. Aborts on failure. */
struct buf alloc_cached(size_t size);

/* With expiry disabled, a test of cached buffers does not depend on the guest's speed. */
void set_cache_expiry(bool enabled);

#endif
