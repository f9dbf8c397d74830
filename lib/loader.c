// SPDX-License-Identifier: MIT
/*
 * Selects the process's core. Each shared library and static archive contains a
 * copy, but all use the one in libbpu_mem_hbmem. So there is one buffer table,
 * however they were linked or loaded. The local copy serves only if that library
 * cannot be loaded, as in a statically linked program.
 */
#include "binding.h"
#include "dynamic.h"
#include "loader.h"

#define STRINGIFY(token) #token
#define SYMBOL_NAME(macro) STRINGIFY(macro)

static const struct bpu_core *load_core(void)
{
	/*
	 * RTLD_GLOBAL makes a runtime that is loaded later bind to our hbmem_* calls.
	 * With lazy binding, it would rebind only some calls of one that is already loaded.
	 */
	int scope = bpu_is_library_loaded(BPU_RUNTIME_LIBRARY) ? RTLD_LOCAL : RTLD_GLOBAL;
	void *library = bpu_open_library("libbpu_mem_hbmem.so.0", scope);
	const struct bpu_core *core =
		library ? bpu_find_symbol(library, SYMBOL_NAME(BPU_CORE_SYMBOL)) : NULL;

	return core ?: &BPU_CORE_SYMBOL;
}

static const struct bpu_core *wrap_core(const struct bpu_core *core)
{
	__typeof__(BPU_WRAPPER_SYMBOL) *wrap =
		bpu_find_symbol(RTLD_DEFAULT, SYMBOL_NAME(BPU_WRAPPER_SYMBOL));

	return wrap ? wrap(core) : core;
}

/* Not pthread_once(), which would deadlock with a call from a constructor inside dlopen(). */
const struct bpu_core *bpu_get_core(void)
{
	static const struct bpu_core *_Atomic selected_core;
	const struct bpu_core *core = selected_core;

	if (!core) {
		core = wrap_core(load_core());
		selected_core = core;
	}
	return core;
}

/* The program can load the runtime before it makes its first memory call. */
static __attribute__((constructor)) void select_core(void)
{
	bpu_get_core();
}
