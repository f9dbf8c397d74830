// SPDX-License-Identifier: MIT
/* The classification of each kind of dependence cycle. */
#include <stdlib.h>

#include "harness.h"

/* packed ... a prefix sum */
void compute_prefix_sum(int16_t *d, const int8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i + 1] = d[i] + s[i];
}

/* packed ... min= ... max= */
int find_min_and_max(const int16_t *s, int n)
{
	int lo = 40000, hi = -5;

	for (int i = 0; i < n; i++) {
		lo = s[i] < lo ? s[i] : lo;
		if (s[i] >= hi)
			hi = s[i];
	}
	return lo * 9 + hi;
}

/* packed ... the index of a minimum or maximum */
int find_last_match(const uint8_t *s, int n)
{
	int index = -1;

	for (int i = 0; i < n; i++)
		if (s[i] == 2)
			index = i;
	return index;
}

/* packed ... xor= ... and= ... or= */
uint32_t reduce_bitwise(const int8_t *s, int n)
{
	uint32_t x = 5, a = ~0U, o = 0;

	for (int i = 0; i < n; i++) {
		x ^= s[i];
		a &= s[i] + 200;
		o |= s[i] * 4;
	}
	return x + 3 * a + 7 * o;
}

/* packed ... the previous iteration's value */
void subtract_previous(uint8_t *d, int n)
{
	int previous = 0;

	for (int i = 0; i < n; i++) {
		int v = d[i];

		d[i] = v - previous;
		previous = v;
	}
}

/* packed ... recurrence, scalar ... parallel, packed */
void apply_iir_filter(uint8_t *d, const uint8_t *s, int n)
{
	int level = 0;

	for (int i = 0; i < n; i++) {
		level = (level + abs(s[i] - d[i])) >> 1;
		d[i] = level > 9 ? level * 3 : 0;
	}
}

/* left alone: product would stay scalar */
uint32_t compute_product(const uint8_t *s, int n)
{
	uint32_t product = 1;

	for (int i = 0; i < n; i++)
		product *= s[i] | 1;
	return product;
}
