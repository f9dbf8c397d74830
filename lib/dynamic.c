// SPDX-License-Identifier: MIT
/*
 * Queries of the dynamic linker. None of them leaves an error for the program's dlerror().
 */
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "dynamic.h"
#include "lock.h"

/* @library is a handle, RTLD_DEFAULT or RTLD_NEXT. */
void *bpu_find_symbol(void *library, const char *symbol)
{
	void *addr = dlsym(library, symbol);

	if (!addr)
		dlerror();
	return addr;
}

/* The handle is never closed, because callers cache its symbols. */
void *bpu_open_library(const char *path, int flags)
{
	DEFER_CANCELLATION();
	/* A direct call would load a second libc into a statically linked program. */
	__typeof__(dlopen) *open_function = bpu_find_symbol(RTLD_DEFAULT, "dlopen");
	void *library = open_function ? open_function(path, RTLD_LAZY | flags) : NULL;

	if (!library)
		dlerror();
	return library;
}

/* fork() does not reset the lock of dl_iterate_phdr(), but it does wait for bpu_lock(). */
static int iterate_objects(int (*callback)(struct dl_phdr_info *, size_t, void *), void *context)
{
	int result;

	if (bpu_lock())
		return 0;
	result = dl_iterate_phdr(callback, context);
	bpu_unlock();
	return result;
}

struct name_search {
	const char *prefix;
	char *path;
};

static int match_file_name(struct dl_phdr_info *object, size_t size, void *context)
{
	struct name_search *search = context;

	(void)size;
	if (strncmp(basename(object->dlpi_name), search->prefix, strlen(search->prefix)) != 0)
		return 0;
	if (search->path)
		snprintf(search->path, PATH_MAX, "%s", object->dlpi_name);
	return 1;
}

bool bpu_is_library_loaded(const char *name_prefix)
{
	return iterate_objects(match_file_name, &(struct name_search){ name_prefix, NULL });
}

/* Finds a library of any version, in any directory, also if it was loaded with RTLD_LOCAL. */
void *bpu_open_loaded_library(const char *name_prefix)
{
	char path[PATH_MAX];

	if (!iterate_objects(match_file_name, &(struct name_search){ name_prefix, path }))
		return NULL;
	return bpu_open_library(path, RTLD_NOLOAD);
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count)
{
	(void)size;
	*(unsigned long long *)count = object->dlpi_adds;
	return 1;
}

/* Returns a number that increases whenever the process loads a library. Requires bpu_lock(). */
unsigned long long bpu_get_load_count(void)
{
	unsigned long long count = 0;

	dl_iterate_phdr(read_load_count, &count);
	return count;
}
