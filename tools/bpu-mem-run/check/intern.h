/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_INTERN_H
#define BPU_CHECK_INTERN_H

#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

/* Returns the copy of @object in the tsearch() tree @tree, and sets @is_new unless it is NULL. */
static inline void *intern_object(void **tree, const void *object, size_t size,
				  int (*compare)(const void *, const void *), bool *is_new)
{
	void **node = tsearch(object, tree, compare);

	require_success(node, "allocate memory");
	if (is_new)
		*is_new = *node == object;
	if (*node == object) {
		*node = malloc(size);
		require_success(*node, "allocate memory");
		memcpy(*node, object, size);
	}
	return *node;
}

#endif
