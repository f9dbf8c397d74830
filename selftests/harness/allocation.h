/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_ALLOCATION_H
#define BPU_TEST_ALLOCATION_H

#include "harness/helpers.h"

/* Allocates an unmapped buffer, and aborts on failure. */
struct buf alloc_buf(size_t size);

/*
 * Requests @size bytes. Returns the enum bpu_mem_failure of an ENOMEM, or 0 after a
 * success, whose buffer stays allocated until the process exits.
 */
int get_alloc_failure(uint64_t size);

uint64_t get_quarantined_bytes(void);
bool wait_for_empty_quarantine(void);

/* Like fork(), but the child is killed when its parent exits. Aborts on failure. */
pid_t fork_dependent_child(void);
void kill_child(pid_t child);

#endif
