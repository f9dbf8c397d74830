/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_ESCAPE_H
#define BPU_ESCAPE_H

#include <linux/types.h>

/* The maximum size, with the NUL, of bpu_escape_string()'s result for @len bytes. */
#define BPU_ESCAPED_LEN(len)	(4 * (len) + 1)

char *bpu_escape_string(char *dst, const char *field, size_t len);

#endif
