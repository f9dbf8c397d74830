/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_LOCK_H
#define BPU_CHECK_LOCK_H

/* Returns 0 or an errno. */
int create_lock(void);

/*
 * The one lock for all of the checker's state. Its holder has signals blocked and
 * cancellation disabled, and must not call dlopen(), dlsym() or dladdr().
 */
void lock_checker(void);
void unlock_checker(void);

/* Increases with each fork(), in both processes. */
unsigned int get_fork_count(void);

#endif
