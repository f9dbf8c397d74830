// SPDX-License-Identifier: MIT
/*
 * Whether the vendor's runtime can translate this core's addresses. If it cannot,
 * it passes a truncated virtual address to the BPU and reports success. The order
 * of symbol lookup decides, so this file tests a translation.
 */
#include "binding.h"
#include "dynamic.h"
#include "lock.h"
#include "vendor.h"

const char bpu_binding_probe;

/* The last result, and the load count at which it was valid. Guarded by bpu_lock(). */
static enum bpu_binding binding;
static unsigned long long tested_load_count = -1;

static bool translates_probe(void *library, const char *symbol)
{
	__typeof__(hbmem_phyaddr) *translate = library ? bpu_find_symbol(library, symbol) : NULL;

	return translate && translate((uintptr_t)&bpu_binding_probe) == BPU_PROBE_PHYS;
}

static enum bpu_binding test_binding(void)
{
	void *runtime = bpu_open_loaded_library(BPU_RUNTIME_LIBRARY);

	if (runtime)
		return translates_probe(runtime, "bpu_mem_phyaddr") ? BPU_BOUND_TO_CORE :
								      BPU_BOUND_TO_VENDOR;
	/* A runtime that is loaded later searches the global scope first. */
	if (translates_probe(bpu_open_library(NULL, 0), "hbmem_phyaddr"))
		return BPU_BOUND_TO_CORE;
	return bpu_vendor_load_allocator() ? BPU_WOULD_BIND_TO_VENDOR : BPU_BOUND_TO_CORE;
}

/* Repeats the test only after the process has loaded a library. */
enum bpu_binding bpu_get_binding(void)
{
	unsigned long long load_count;
	enum bpu_binding result;

	/* Every caller then fails at its next use of the lock. */
	if (bpu_lock())
		return BPU_BOUND_TO_CORE;
	load_count = bpu_get_load_count();
	result = binding;
	if (load_count != tested_load_count) {
		bpu_unlock();
		result = test_binding();
		bpu_relock();
		binding = result;
		tested_load_count = load_count;
	}
	bpu_unlock();
	return result;
}

/* Returns false also if the test must be repeated. Requires bpu_lock(). */
bool bpu_is_still_bound_to_core(void)
{
	return binding == BPU_BOUND_TO_CORE && tested_load_count == bpu_get_load_count();
}
