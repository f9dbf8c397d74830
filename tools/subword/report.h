/* SPDX-License-Identifier: MIT */
/* The output of --explain and --dot. */
#ifndef SUBWORD_REPORT_H
#define SUBWORD_REPORT_H

#include "ir/loop.h"

void explain_loop(FILE *out, const char *location, struct loop *loop, const char *reason);
void print_dot_graph(FILE *out, const char *location, int loop_index, struct loop *loop);

#endif
