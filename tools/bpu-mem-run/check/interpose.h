/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_INTERPOSE_H
#define BPU_CHECK_INTERPOSE_H

#include <dlfcn.h>

/*
 * Starts the definition of a replacement for libc's function @name, and defines
 * get_next_NAME(), which returns the original. The assembler name avoids the macros and
 * inline functions of libc's headers. A constructor calls dlsym(), so that a signal
 * handler never does.
 */
#define INTERPOSE(type, name, parameters)						\
	__attribute__((visibility("default"))) type wrap_##name parameters __asm__(#name); \
											\
	static __typeof__(wrap_##name) *get_next_##name(void)				\
	{										\
		static __typeof__(wrap_##name) *_Atomic next;				\
											\
		if (!next)								\
			next = dlsym(RTLD_NEXT, #name);					\
		return next;								\
	}										\
											\
	static __attribute__((constructor)) void resolve_##name(void)			\
	{										\
		get_next_##name();							\
	}										\
											\
	type wrap_##name parameters

#endif
