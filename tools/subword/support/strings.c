// SPDX-License-Identifier: MIT
/* String formatting into the arena. */
#include "support/support.h"

char *vformat_string(const char *fmt, va_list ap)
{
	char *text, *copy;
	int len = vasprintf(&text, fmt, ap);

	if (len < 0)
		fatal_error("out of memory");
	copy = memcpy(arena_alloc(len + 1), text, len);
	free(text);
	return copy;
}

char *format_string(const char *fmt, ...)
{
	va_list ap;
	char *text;

	va_start(ap, fmt);
	text = vformat_string(fmt, ap);
	va_end(ap);
	return text;
}

char *format_int128(int128_t v)
{
	if (v < 0)
		return format_string("-%s", format_int128(-v));
	return format_string("%s%d", v > 9 ? format_int128(v / 10) : "", (int)(v % 10));
}
