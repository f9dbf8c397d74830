// SPDX-License-Identifier: MIT
/* Rejection of a loop that cannot be packed. */
#include "support/support.h"

jmp_buf reject_jmpbuf;
const char *reject_reason;

void reject_loop(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	reject_reason = vformat_string(fmt, ap);
	va_end(ap);
	longjmp(reject_jmpbuf, 1);
}

int increment_bounded(int *n, int limit, const char *description)
{
	if (*n == limit)
		reject_loop("the loop has more than %d %s", limit, description);
	return (*n)++;
}
