// SPDX-License-Identifier: MIT
/*
 * Labels for the buffers of an API that has no names: FUNCTION+OFFSET if the caller
 * is an exported C function, and otherwise FILE+ADDRESS, as addr2line takes it.
 */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "label.h"
#include "lock.h"

#define CACHE_SIZE 256

/* dladdr1() scans a symbol table. An entry is written once, under bpu_lock(). */
static struct cache_entry {
	const void *_Atomic caller;
	char label[BPU_LABEL_SIZE];
} cache[CACHE_SIZE];

static void format_label(const char *caller, char label[BPU_LABEL_SIZE])
{
	const char *name = program_invocation_short_name;
	uintptr_t offset = (uintptr_t)caller;
	struct link_map *object;
	char suffix[20];
	Dl_info info;
	int length;

	if (dladdr1(caller, &info, (void **)&object, RTLD_DL_LINKMAP)) {
		/* A truncated C++ symbol could not be demangled. */
		if (info.dli_sname && strncmp(info.dli_sname, "_Z", 2) != 0) {
			name = info.dli_sname;
			offset -= (uintptr_t)info.dli_saddr;
		} else {
			name = basename(info.dli_fname);
			offset -= object->l_addr;
		}
	}
	length = snprintf(suffix, sizeof(suffix), "+%#lx", (unsigned long)offset);
	memcpy(stpncpy(label, name, BPU_MEM_NAME_LEN - length), suffix, length + 1);
}

/* Returns the entry of @caller, a free entry, or NULL if the cache is full. */
static struct cache_entry *find_entry(const void *caller)
{
	for (size_t i = 0; i < CACHE_SIZE; i++) {
		struct cache_entry *entry = &cache[((uintptr_t)caller / 4 + i) % CACHE_SIZE];
		const void *key = entry->caller;

		if (!key || key == caller)
			return entry;
	}
	return NULL;
}

const char *bpu_get_caller_label(const void *return_address, char storage[BPU_LABEL_SIZE])
{
	/* Inside the call instruction, so that the address has the call's line number. */
	const char *caller = (const char *)return_address - 1;
	struct cache_entry *entry = find_entry(caller);

	if (entry && entry->caller == caller)
		return entry->label;

	format_label(caller, storage);
	if (bpu_lock())
		return storage;
	entry = find_entry(caller);
	if (entry && !entry->caller) {
		memcpy(entry->label, storage, BPU_LABEL_SIZE);
		entry->caller = caller;
	}
	bpu_unlock();
	return storage;
}
