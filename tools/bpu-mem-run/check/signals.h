/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_SIGNALS_H
#define BPU_CHECK_SIGNALS_H

#include <signal.h>

/* Installs @handler for SIGSEGV. From then on, the program only sets the chained action. */
void install_fault_handler(void (*handler)(int, siginfo_t *, void *));
/* Handles a SIGSEGV as the program has requested. */
void chain_fault(siginfo_t *info, ucontext_t *context);

#endif
