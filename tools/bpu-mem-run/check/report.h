/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_REPORT_H
#define BPU_CHECK_REPORT_H

#include "buffer.h"

/**
 * struct report - a finding
 * @kind:	the word after "bpu_mem: "
 * @is_warning:	it does not change the exit status
 * @buffer:	the buffer, or NULL
 * @range:	the bytes of @buffer, if not empty; offsets before its start are negative
 * @stack:	the offending call, or NULL for the current one
 * @stack_title: the heading of that call, or NULL if there is none
 * @flush:	the BPU_SYNC_* flush to add, or 0
 * @remedy:	when to add @flush, or else the whole remedy; can be NULL
 */
struct report {
	const char *kind;
	bool is_warning;
	const struct buffer *buffer;
	struct range range;
	const struct stack *stack;
	const char *stack_title;
	unsigned int flush;
	const char *remedy;
};

/* Prints @report, once for each pair of allocating and offending stacks. Requires the lock. */
__attribute__((format(printf, 2, 3))) void print_report(const struct report *report,
							const char *format, ...);

#endif
