// SPDX-License-Identifier: MIT
/* Counters and bounds. */
#include <stddef.h>

#include "harness.h"

/* trip count: 198 ... s[j + 4] ... d[j + 2] */
void use_constant_bounds(int16_t *d, const int16_t *s)
{
	for (int i = 2; i < 200; i++)
		d[i] = s[i + 2] + s[i];
}

/* packed ... i, step -1 */
void count_down(uint8_t *d, const uint8_t *s, size_t n)
{
	for (size_t i = n; i--;)
		d[i] = s[i] >> 1;
}

/* packed ... p, step 2 bytes */
long compare_end_pointer(int16_t *d, int n)
{
	int16_t *p = d;

	while (p != d + n)
		*p++ ^= 1;
	return p - d;
}

/* packed ... i, step 3 ... k, step 1 */
int use_two_counters(uint8_t *d, const uint8_t *s, int n)
{
	int i = 0, k = 0;

	do {
		d[k++] = s[i] ^ s[i + 2];
		i += 3;
	} while (i <= n);
	return i + k;
}

/* packed ... checks: */
void wrap_index(uint8_t *restrict d, const uint8_t *restrict s, uint8_t index, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[index++] + 1;
}

/* packed ... with a scalar last iteration */
int return_last_temporary(uint8_t *d, int n)
{
	int v = -1;

	for (int i = 0; i < n; i++) {
		v = d[i] * 3;
		d[i] = v;
	}
	return v;
}

/* left alone: the condition is not a single comparison */
void test_two_conditions(uint8_t *d, int n)
{
	for (int i = 0; i < n && d[i]; i++)
		d[i]--;
}

/* packed ... !with a scalar last iteration */
int recompute_last_temporary(uint16_t *d, const uint8_t *s, int n)
{
	int v = -1;

	for (int i = 0; i < n; i++) {
		v = s[i] * 3 + s[i + 1];
		d[i] = v;
	}
	return v;
}
