// SPDX-License-Identifier: MIT
/* Dependence edges and strongly connected components. */
#include "harness.h"

/* S2 -> S2: flow, distance 1 ... S1 -> S2: flow, distance 0 ... component 1: S1: parallel */
void carry_flow_dependence(int16_t *restrict c, const int16_t *restrict a, int16_t *restrict d,
			   int n)
{
	int16_t sum = 0;

	for (int i = 0; i < n; i++) {
		c[i] = a[i] - 3;
		sum += c[i];
		d[i] = sum;
	}
}

/* packed ... S1 -> S1: anti, distance 2 */
void carry_anti_dependence(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = d[i + 2] + 1;
}

/* packed ... unroll factor 2 ... flow, distance 40 */
void store_at_distance_40(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i + 40] = d[i] + 1;
}

/* left alone: the dependence distance of 7 iterations */
void store_at_distance_7(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i + 7] = d[i] + 1;
}

/* two iterations store to the same element of d ... output, distance 1 */
void carry_output_dependence(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++) {
		d[i] = 1;
		d[i + 1] = i;
	}
}

/* component 1: S1 S2: a non-associative recurrence */
int update_two_variable_cycle(const uint8_t *s, int n)
{
	uint8_t a = 1, b = 2;

	for (int i = 0; i < n; i++) {
		uint8_t t = a + s[i];

		a = b;
		b = t;
	}
	return a << 8 | b;
}
