/* SPDX-License-Identifier: MIT */
/* Inserts generated code into the text of the input file. */
#ifndef SUBWORD_REWRITE_H
#define SUBWORD_REWRITE_H

#include "frontend/source.h"

struct file_rewriter {
	const struct source *source;
	FILE *out;
	const char *newline;
	const char *prefix;		/* of generated identifiers */
	unsigned int copied_size;	/* the number of input bytes already written */
	bool has_neon_include;
};

void rewrite_begin(struct file_rewriter *rewriter, const struct source *src, FILE *out);
void rewrite_loop(struct file_rewriter *rewriter, const struct source_loop *source_loop,
		  const struct loop *loop, const char *code);
void rewrite_end(struct file_rewriter *rewriter);

#endif
