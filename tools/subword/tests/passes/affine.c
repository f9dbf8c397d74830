// SPDX-License-Identifier: MIT
/* Affine and non-affine subscripts. */
#include "harness.h"

/* packed ... s[2 * j + 3] ... d[j + 1] */
void halve_index(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 2; i < n; i += 2)
		d[i / 2] = s[i | 1] + 1;
}

/* packed ... [-1 * j - 1] ... [j] */
void complement_index(uint8_t *d, const uint8_t *s, int off, int n)
{
	for (int i = 0; i < n; i++)
		d[(i + off) * 3 - (i << 1)] = s[n + ~i] + 1;
}

/* left alone: a subscript is not */
void duplicate_elements(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i >> 1];
}

/* left alone: a subscript is not */
void divide_negative_index(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = -5; i < n; i += 2)
		d[i] = s[i / 2];
}
