/* SPDX-License-Identifier: MIT */
/* Compiles one source loop to NEON code. */
#ifndef SUBWORD_PIPELINE_H
#define SUBWORD_PIPELINE_H

#include "frontend/source.h"

/*
 * Returns the code that replaces @source_loop, or NULL with the reason in reject_reason.
 * @rewritten_end is the file offset at which the last packed loop ends.
 */
const char *compile_loop(struct loop *loop, struct source_loop *source_loop,
			 unsigned int rewritten_end);

#endif
