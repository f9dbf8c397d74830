// SPDX-License-Identifier: MIT
/* Loops that can become slower when packed. test_performance.py also measures their cycles. */
#include "harness.h"

/* packed ... 16 lanes */
void decorrelate_words(uint32_t *p, int t, int n)
{
	int8_t k0 = t, k1 = t >> 1, k2 = t >> 2;

	for (int i = 0; i < n; i++) {
		uint32_t w = p[i];
		int8_t c1 = w >> 8, c2 = w >> 16;
		uint32_t high = (c2 - (k0 * c1 >> 5)) & 255;
		uint32_t low = ((w & 255) - (k1 * c1 >> 5) - (k2 * c2 >> 5)) & 255;

		p[i] = (w & 0xff00ff00) | high << 16 | low;
	}
}

/* not an innermost loop ... packed */
void average_short_rows(uint8_t *d, const uint8_t *a, const uint8_t *b, int off, int n)
{
	int width = off + 1;

	for (int row = 0; row + width <= n; row += width)
		for (int x = 0; x < width; x++)
			d[row + x] = (a[row + x] * 5 + b[row + x] * 3 + 4) >> 3;
}

/* not an innermost loop ... packed */
uint32_t sum_moments_of_16(const uint8_t *a, const uint8_t *b, int n)
{
	uint32_t sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;

	for (int y = 0; y < n / 16; y++, a += 16, b += 16) {
		for (int i = 0; i < 16; i++) {
			sum_a += a[i];
			sum_b += b[i];
			sum_aa += a[i] * a[i];
			sum_bb += b[i] * b[i];
			sum_ab += a[i] * b[i];
		}
	}
	return sum_a ^ sum_b ^ sum_aa ^ sum_bb ^ sum_ab;
}

/* packed ... unrolled into the enclosing packed loop */
uint32_t sum_moments_of_8(const uint16_t *a, const uint16_t *b, int n)
{
	uint32_t sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;

	for (int y = 0; y < n / 8; y++, a += 8, b += 8) {
		for (int i = 0; i < 8; i++) {
			sum_a += a[i];
			sum_b += b[i];
			sum_aa += (uint32_t)a[i] * a[i];
			sum_bb += (uint32_t)b[i] * b[i];
			sum_ab += (uint32_t)a[i] * b[i];
		}
	}
	return sum_a ^ sum_b ^ sum_aa ^ sum_bb ^ sum_ab;
}

/* left alone: packing 10 iterations is unprofitable */
uint32_t reduce_rows_of_10(const uint32_t *a, const uint32_t *b, int n)
{
	uint32_t sum = 0, parity = 0, any = 0;

	for (int y = 0; y < n / 10; y++, a += 10, b += 10) {
		for (int i = 0; i < 10; i++) {
			sum += a[i];
			parity ^= b[i];
			any |= a[i] + b[i];
		}
	}
	return sum ^ parity ^ any;
}
