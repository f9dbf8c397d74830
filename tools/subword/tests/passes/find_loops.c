// SPDX-License-Identifier: MIT
/* Loop discovery, and loops whose text cannot be duplicated. */
#include "harness.h"

#define FOR_EACH_INDEX(i, n)	for (int i = 0; i < (n); i++)
#define DECLARE_INDEX		int i = 0;
#define INCREMENT_ELEMENT(i)	do { d[i] = s[i] + 1; } while (0)

/* packed */
void expand_loop_macro(uint8_t *d, int n)
{
	FOR_EACH_INDEX(i, n)
		d[i]++;
}

/* left alone: a macro expands to part of the loop header */
void expand_clause_macro(uint8_t *d, int n)
{
	for (DECLARE_INDEX i < n; i++)
		d[i]++;
}

/* packed */
void expand_body_macro(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		INCREMENT_ELEMENT(i);
}

/* left alone: a pragma applies to the loop */
void apply_pragma(uint8_t *d, int n)
{
#pragma GCC unroll 2
	for (int i = 0; i < n; i++)
		d[i]++;
}

/* packed */
void use_directive_in_body(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++) {
#ifndef DOWN
		d[i]++;
#endif
	}
}

/* left alone: __LINE__ or __COUNTER__ would change in a copy of the loop */
void use_line_number(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i] += __LINE__ > 0;
}

/* not an innermost loop ... packed */
void process_rows(uint8_t *d, int off, int n)
{
	for (int y = 0; y < 3; y++)
		for (int x = 0; x < n; x++)
			d[y * (n + off) + x] += y;
}

/* packed ... packed */
void loop_in_both_branches(uint8_t *d, int p, int n)
{
	if (p & 1) for (int i = 0; i < n; i++) d[i]++; else for (int i = 0; i < n; i++) d[i]--;
}
