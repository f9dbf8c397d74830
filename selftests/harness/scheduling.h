/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_SCHEDULING_H
#define BPU_TEST_SCHEDULING_H

/*
 * Moves the caller and the kernel's unbound workers to CPU 0, and gives the caller a
 * real-time priority. The workers and the caller's children then run only while it sleeps.
 */
void start_preempting_workers(void);
void stop_preempting_workers(void);

/* The number of times that the calling thread has slept. */
long get_sleep_count(void);

#endif
