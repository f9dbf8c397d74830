// SPDX-License-Identifier: MIT
/* Lane counts, unroll factors and remainder iterations. */
#include "harness.h"

/* 16 lanes, unroll factor 4, masked remainder */
void invert_bytes(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = ~d[i];
}

/* 4 lanes */
void invert_words(uint32_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = ~d[i];
}

/* 8 lanes ... scalar remainder */
void scale_one_channel(int16_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[2 * i] = d[2 * i] * 3 / 4;
}

/* left alone: the loop is a plain copy or fill */
void copy_bytes(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i];
}

/* left alone: the trip count is less than the lane count */
void increment_7_bytes(uint8_t *d)
{
	for (int i = 0; i < 7; i++)
		d[i]++;
}

/* packed ... plan 1: 8 lanes, unroll factor 1, scalar remainder */
uint32_t accumulate_four_products(const int8_t *a, const int8_t *b, const int16_t *c, int n)
{
	uint32_t sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;

	for (int i = 0; i < n; i++) {
		sum0 += a[i] * c[2 * i];
		sum1 += a[i] * c[2 * i + 1];
		sum2 += b[i] * c[2 * i];
		sum3 += b[i] * c[2 * i + 1];
	}
	return sum0 ^ sum1 << 1 ^ sum2 << 2 ^ sum3 << 3;
}
