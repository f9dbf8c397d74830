/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_STEP_H
#define BPU_CHECK_STEP_H

#include <signal.h>
#include <stdbool.h>

void create_step_area(void);

/*
 * For the SIGSEGV handler, with lock_checker(). start_step() makes the thread execute
 * only its faulting instruction, and then fault again, for which finish_step() returns
 * true. It fails for an instruction that cannot be stepped.
 */
bool start_step(ucontext_t *context);
bool finish_step(ucontext_t *context);
/* Abandons the thread's step, if it is in one, because the instruction has faulted again. */
bool cancel_step(ucontext_t *context);

#endif
