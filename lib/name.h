/* SPDX-License-Identifier: MIT */
/*
 * Buffer names, which have no NUL if they fill their field.
 */
#ifndef BPU_NAME_H
#define BPU_NAME_H

#include <linux/bpu_mem.h>
#include <stdio.h>
#include <string.h>

#define BPU_ESCAPED_NAME_SIZE (4 * BPU_MEM_NAME_LEN + 1)

/* @field is zeroed. @name can be NULL, or longer than @field. */
static inline void bpu_copy_name(char field[BPU_MEM_NAME_LEN], const char *name)
{
	if (name)
		memcpy(field, name, strnlen(name, BPU_MEM_NAME_LEN));
}

static inline void bpu_escape_name(const char *name, char escaped[BPU_ESCAPED_NAME_SIZE])
{
	for (int i = 0; i < BPU_MEM_NAME_LEN && name[i]; i++) {
		unsigned char c = name[i];

		if (c >= ' ' && c <= '~' && c != '"' && c != '\\')
			*escaped++ = name[i];
		else
			escaped += snprintf(escaped, sizeof("\\xff"), "\\x%02x", c);
	}
	*escaped = '\0';
}

#endif
