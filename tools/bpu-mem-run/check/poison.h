/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_POISON_H
#define BPU_CHECK_POISON_H

#include "buffer.h"

/* These need a buffer with a shadow, and lock_checker(). */

/* Precedes the CPU's writes to @lines, some of which are stale. */
void poison_stale_bytes(struct buffer *buffer, struct range lines);
/* Returns whether a clean of the dirty and stale line at @offset loses the device's writes. */
bool loses_device_writes(const struct buffer *buffer, size_t offset);

#endif
