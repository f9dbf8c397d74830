/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_BOUNDS_H
#define BPU_CHECK_BOUNDS_H

#include "buffer.h"

/* All of these require lock_checker(). */

/* Reports @addr unless it is inside the live @buffer. @action starts the description. */
bool check_address(const struct buffer *buffer, const void *addr, size_t size, const char *action);
/* The same for an access by the CPU, which cannot continue after a report. */
void require_valid_access(const struct buffer *buffer, const void *addr, size_t size,
			  bool is_write);

void create_redzone(struct buffer *buffer);
void check_redzone(struct buffer *buffer);

#endif
