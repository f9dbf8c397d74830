/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_STRESS_H
#define BPU_TEST_STRESS_H

#include <stdatomic.h>
#include <stdint.h>

/* Shared by all processes of a stress run. */
struct stress {
	atomic_long operations;
	atomic_long received;
	int sockets[2];		/* transfers buffers between any two workers */
};

__attribute__((noreturn)) void run_stress_worker(struct stress *state, uint64_t seed);

#endif
