/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_FLUSH_H
#define BPU_CHECK_FLUSH_H

#include "buffer.h"

/* These need a buffer with a shadow, and lock_checker(). They return 0 or a negative errno. */
int flush_shadow(struct buffer *buffer, struct range bytes, unsigned int flags);
int clean_lines(struct buffer *buffer, struct range lines);

#endif
