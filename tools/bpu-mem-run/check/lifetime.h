/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_LIFETIME_H
#define BPU_CHECK_LIFETIME_H

#include "buffer.h"

/* All of these require lock_checker(). */

/* Starts to check the core's buffer @real, which is zeroed unless @is_imported. */
struct buffer *create_buffer(const struct bpu_buffer_info *real, const char *name, enum api api,
			     bool is_imported);
/* Ends the checks of flushes, before others can access the real buffer through the cache. */
void share_buffer(struct buffer *buffer);
/* The checks for the end of a buffer's use. */
void check_final_state(struct buffer *buffer);
void destroy_buffer(struct buffer *buffer);

#endif
