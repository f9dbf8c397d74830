/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_STACK_H
#define BPU_CHECK_STACK_H

struct stack;

/*
 * Returns the program's call stack. Equal stacks have equal addresses, and none is
 * ever freed. Both functions require lock_checker().
 */
const struct stack *capture_stack(void);
void print_stack(const char *title, const struct stack *stack);

#endif
