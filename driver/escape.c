// SPDX-License-Identifier: GPL-2.0
/*
 * Escapes user-supplied strings for debugfs and the trace. string_escape_mem()
 * is unsuitable: the characters that it escapes differ between kernel versions.
 */
#include <linux/kernel.h>

#include "escape.h"

/**
 * bpu_escape_string() - copy a string and escape its unsafe bytes
 * @dst:	the destination, of at least BPU_ESCAPED_LEN(@len) bytes
 * @field:	the source, which ends at a NUL or after @len bytes
 * @len:	the size of @field
 *
 * Spaces, double quotes, backslashes and bytes outside printable ASCII become \xHH.
 *
 * Return: @dst, which is NUL-terminated.
 */
char *bpu_escape_string(char *dst, const char *field, size_t len)
{
	char *out = dst;

	for (; len && *field; len--, field++) {
		unsigned char c = *field;

		if (c > ' ' && c <= '~' && c != '"' && c != '\\') {
			*out++ = c;
		} else {
			*out++ = '\\';
			*out++ = 'x';
			out = hex_byte_pack(out, c);
		}
	}
	*out = '\0';
	return dst;
}
