// SPDX-License-Identifier: MIT
/* Manually unrolled loops. */
#include "harness.h"

/* packed ... reroll factor: 2 ... s[2 * j + 1] */
void split_pairs(uint8_t *u, uint8_t *v, const uint8_t *s, int n)
{
	for (int x = 0; x < n - 1; x += 2, s += 4) {
		u[x] = s[0];
		u[x + 1] = s[2];
		v[x] = s[1];
		v[x + 1] = s[3];
	}
}

/* packed ... reroll factor: 4 ... a sum */
uint32_t multiply_by_fours(const int8_t *a, const int8_t *b, int n)
{
	uint32_t sum = 0;

	for (n >>= 2; n > 0; n--) {
		sum += *a++ * *b++;
		sum += *a++ * *b++;
		sum += *a++ * *b++;
		sum += *a++ * *b++;
	}
	return sum;
}

/* packed ... reroll factor: 4 ... a floating-point minimum or maximum ... the index */
uint64_t find_class_by_fours(const int *s, const float *scale, int n)
{
	double best = -1e300;
	int id = 0;

	for (int c = 0; c < n; c += 4) {
		for (int k = 0; k < 4; k++) {
			float score = s[c + k] * scale[c + k];

			if (score > best) {
				best = score;
				id = c + k;
			}
		}
	}
	return hash_float(best) + id;
}

/* packed ... !reroll factor */
void swap_pairs(uint8_t *d, int n)
{
	for (int x = 0; x < n; x++, d += 2) {
		uint8_t first = d[0];

		d[0] = d[1] + 1;
		d[1] = first + 1;
	}
}

/* packed ... !reroll factor */
void add_different_constants(uint8_t *d, const uint8_t *s, int n)
{
	for (int x = 0; x < n; x++) {
		d[2 * x] = s[2 * x] + 1;
		d[2 * x + 1] = s[2 * x + 1] + 2;
	}
}
