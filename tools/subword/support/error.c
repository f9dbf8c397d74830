// SPDX-License-Identifier: MIT
/* Fatal errors. */
#include "support/support.h"

void fatal_error(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	fputs("subword: ", stderr);
	/* NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not know C23's va_start */
	vfprintf(stderr, fmt, ap);
	fputc('\n', stderr);
	va_end(ap);
	exit(1);
}

void *check_alloc(void *pointer)
{
	if (!pointer)
		fatal_error("out of memory");
	return pointer;
}
