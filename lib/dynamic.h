/* SPDX-License-Identifier: MIT */
#ifndef BPU_DYNAMIC_H
#define BPU_DYNAMIC_H

#include <dlfcn.h>
#include <stdbool.h>

/* These return NULL on failure, as they always do in a statically linked program. */
void *bpu_open_library(const char *path, int flags);
void *bpu_open_loaded_library(const char *name_prefix);
void *bpu_find_symbol(void *library, const char *symbol);

bool bpu_is_library_loaded(const char *name_prefix);
unsigned long long bpu_get_load_count(void);

#endif
