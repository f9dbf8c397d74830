/* SPDX-License-Identifier: MIT */
#ifndef SUBWORD_SUPPORT_H
#define SUBWORD_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(a)	((int)(sizeof(a) / sizeof((a)[0])))
#define MIN(a, b)	((a) < (b) ? (a) : (b))
#define MAX(a, b)	((a) > (b) ? (a) : (b))
#define ABS(a)		((a) < 0 ? -(a) : (a))

/* Holds any value of a C integer type of up to 64 bits, and intermediate results. */
typedef __int128 int128_t;

/* Returns zeroed memory that is valid until arena_reset(), which is called after each loop. */
void *arena_alloc(size_t size);
void arena_reset(void);
#define NEW(type)	((type *)arena_alloc(sizeof(type)))

[[gnu::format(printf, 1, 2)]] char *format_string(const char *fmt, ...);
[[gnu::format(printf, 1, 0)]] char *vformat_string(const char *fmt, va_list ap);
char *format_int128(int128_t v);
void *check_alloc(void *pointer);
[[gnu::format(printf, 1, 2), gnu::noreturn]] void fatal_error(const char *fmt, ...);

/* Any pass may call reject_loop(), which sets reject_reason and jumps to reject_jmpbuf. */
extern jmp_buf reject_jmpbuf;
extern const char *reject_reason;
[[gnu::format(printf, 1, 2), gnu::noreturn]] void reject_loop(const char *fmt, ...);

/* Filters an iterator macro without a dangling else. */
#define for_each_if(condition)	if (!(condition)) {} else

/*
 * Appends an element to the fixed-size array @a of length @n, and returns its address. If @a is
 * full, rejects the loop with @description in the reason.
 */
#define PUSH(a, n, description)	(&(a)[increment_bounded(&(n), ARRAY_SIZE(a), description)])
int increment_bounded(int *n, int limit, const char *description);

#endif
