/* SPDX-License-Identifier: MIT */
/* Describes the functions that the harness compares. */
#ifndef SUBWORD_HARNESS_H
#define SUBWORD_HARNESS_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_ARGS	8
#define MAX_FLOAT_ARGS	2

enum arg_kind {
	ARG_NONE,
	ARG_LENGTH,
	ARG_OFFSET,
	ARG_SHIFT,
	ARG_STRIDE,
	ARG_SCALAR,
	ARG_POINTER,
	ARG_RESTRICT
};

/* AArch64 passes these in registers, and the callee ignores unused registers and high bits. */
typedef uint64_t test_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
			       uint64_t, float, float);

struct test_case {
	const char *name;
	test_function *source, *packed;
	test_function *optimised;	/* if not NULL, the source built like @packed */
	int result_size;
	bool uses_globals;	/* the function accesses the g_* variables */
	struct {
		enum arg_kind kind;
		int size;	/* the element size, for a pointer */
		bool is_float;	/* of the elements */
		bool is_table;	/* packed code may load the entries between those that are used */
	} args[MAX_ARGS];		/* excluding the parameters of type float */
};

/* Terminated by an entry whose name is NULL. */
extern const struct test_case test_cases[];

extern uint8_t g_u8[2800];
extern int16_t g_s16[2800];
extern int g_int;

/* Returns the encoding of @value, or 1 for any NaN. */
static inline uint64_t hash_float(double value)
{
	uint64_t encoding;

	__builtin_memcpy(&encoding, &value, sizeof(value));
	return __builtin_isnan(value) ? 1 : encoding;
}

#endif
