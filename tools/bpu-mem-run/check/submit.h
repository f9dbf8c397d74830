/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_SUBMIT_H
#define BPU_CHECK_SUBMIT_H

#include "buffer.h"

/* These need a buffer with a shadow, and lock_checker(). */
void check_submission(struct buffer *buffer, size_t offset);
/* For when the program can no longer clean the rest of a submitted buffer. */
void report_short_clean(struct buffer *buffer);

#endif
