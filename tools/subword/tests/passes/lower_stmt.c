// SPDX-License-Identifier: MIT
/* Statements and calls. */
#include "harness.h"

static int get_magnitude(int v)
{
	if (v >= 0)
		return v;
	return -v;
}

static void add_to_byte(uint8_t *p, int delta)
{
	*p += delta;
}

static int sum_recursively(int v)
{
	return v ? v + sum_recursively(v - 1) : 0;
}

/* packed ... vabdq */
void call_inlined_functions(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		add_to_byte(&d[i], get_magnitude(s[i] - 9));
}

/* packed ... a sum */
int skip_with_continue(const int8_t *s, int n)
{
	int sum = 0;

	for (int i = 0; i < n; i++) {
		if (__builtin_expect(s[i] < 0, 0))
			continue;
		sum += s[i];
	}
	return sum;
}

/* packed ... unrolled into the enclosing packed loop */
void unroll_channel_loop(int8_t *d, const uint8_t *s, int n)
{
	static const uint8_t mean[] = { 104, 117, 123 };

	for (int i = 0; i < n; i++)
		for (int c = 0; c < 3; c++)
			d[3 * i + c] = s[3 * i + 2 - c] - mean[c];
}

/* left alone: the loop has an early exit */
int exit_with_break(const uint8_t *s, int n)
{
	int i;

	for (i = 0; i < n; i++)
		if (!s[i])
			break;
	return i;
}

/* left alone: sum_recursively() is recursive */
void call_recursive_function(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = sum_recursively(d[i] & 3);
}

/* left alone: the loop calls __builtin_popcount() */
void call_builtin(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = __builtin_popcount(d[i]);
}
