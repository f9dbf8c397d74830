// SPDX-License-Identifier: MIT
/* Floating-point operations, and the loops whose rounding packing could change. */
#include <math.h>

#include "harness.h"

/* packed ... itof ... fmul */
void dequantise_row(float *d, const int8_t *s, int shift, int n)
{
	float scale = 1.0f / (float)(1U << shift);

	for (int i = 0; i < n; i++)
		d[i] = s[i] * scale;
}

/* packed ... fmuladd */
void normalise_pixels(float *d, const uint8_t *s, float scale, float offset, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i] * scale + offset;
}

/* packed ... ftos */
void quantise_row(int8_t *d, const float *s, float scale, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (int8_t)roundf(fminf(fmaxf(s[i] * scale, -128), 127));
}

/* packed ... a floating-point minimum or maximum ... the index */
uint64_t find_best_score(const float *s, float best, int n)
{
	int id = -1;

	for (int i = 0; i < n; i++) {
		if (s[i] > best) {
			best = s[i];
			id = i;
		}
	}
	return hash_float(best) + id;
}

/* left alone: the floating-point recurrence of sum is not associative */
uint64_t sum_floats(const float *s, int n)
{
	float sum = 0;

	for (int i = 0; i < n; i++)
		sum += s[i];
	return hash_float(sum);
}

/* left alone: FMA contraction may differ, because a product has several uses */
void reuse_product(float *restrict d, float *restrict e, const float *s, float scale, int n)
{
	for (int i = 0; i < n; i++) {
		float product = s[i] * scale;

		d[i] = product + 1;
		e[i] = product;
	}
}

/* packed */
uint64_t find_minimum_below_zero(const float *s, int n)
{
	float lowest = 0;

	for (int i = 0; i < n; i++)
		lowest = s[i] < lowest ? s[i] : lowest;
	return hash_float(lowest);
}

/* left alone: FMA contraction may differ */
void add_doubled(float *d, const float *s, float offset, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = offset + (s[i] + s[i]);
}

/* left alone: FMA contraction may differ */
void subtract_zero(float *d, const float *s, float scale, int n)
{
	for (int i = 0; i < n; i++)
		d[i] += s[i] * scale - 0.0f;
}
