/* SPDX-License-Identifier: MIT */
/* Helpers for the unit tests, which link with the passes. */
#ifndef SUBWORD_TEST_HELPERS_H
#define SUBWORD_TEST_HELPERS_H

#include "passes/passes.h"
#include "semantics.h"
#include "tests/harness/random.h"

/* Prints "ok NAME" if @error is NULL, otherwise "not ok NAME: ERROR". */
void report_result(const char *name, const char *error);
const char *format_node(const struct node *n);

/* Returns a loop-varying leaf. VALUE() is the value that evaluate_node() uses for it. */
struct node *build_unknown(struct range range);
#define VALUE(n)	((n)->var->step)
int128_t evaluate_node(const struct node *n);

struct node *build_unsimplified(enum op op, struct node *a, struct node *b, struct node *c);
struct node *instantiate_pattern(const struct pattern *p, struct binding *b,
				 struct node *(*choose_operand)(int letter));

#endif
