/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_ACCESS_H
#define BPU_CHECK_ACCESS_H

#include "buffer.h"

/*
 * All of these require lock_checker(). The first two end the process if the access
 * is outside a live buffer.
 */

/*
 * Checks an instruction that has faulted at @addr, and unprotects at least that page.
 * Returns whether the page must be protected again after the instruction.
 */
bool check_fault(struct buffer *buffer, const char *addr, bool is_write);
/* Checks a system call's access, and returns an unprotected address for the same memory. */
void *check_kernel_access(struct buffer *buffer, const char *addr, size_t size, bool is_write);

#endif
