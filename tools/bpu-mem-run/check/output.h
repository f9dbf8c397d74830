/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_OUTPUT_H
#define BPU_CHECK_OUTPUT_H

#include <stdbool.h>

#include "../totals.h"

/* Valid after require_totals(). */
extern struct check_totals *totals;
void require_totals(void);

/* Collects text for stderr. Both require lock_checker(). */
__attribute__((format(printf, 1, 2))) void print_text(const char *format, ...);
void flush_text(void);

/* Prints that the checker cannot do @action because of errno, and ends the process. */
__attribute__((noreturn)) void exit_with_failure(const char *action);

static inline void require_success(bool success, const char *action)
{
	if (!success)
		exit_with_failure(action);
}

#endif
