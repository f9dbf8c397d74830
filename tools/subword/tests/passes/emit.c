// SPDX-License-Identifier: MIT
/* Loops whose generated code could cause compiler warnings. */
#include <stddef.h>

#include "harness.h"

/* packed */
int fill_small_array(const uint8_t *s, int n)
{
	uint8_t row[20] = { 0 };

	n %= 21;
	for (int i = 0; i < n; i++)
		row[i] = s[i] / 2;
	return row[n / 2] + row[19];
}

/* packed */
void fill_global_array(int p)
{
	for (size_t i = 0; i != 1400; i++)
		g_u8[i] = g_s16[i] + p;
}

/* packed */
void scale_whole_vectors(int p)
{
	for (size_t i = 0; i < 1280; i++)
		g_s16[i] = g_s16[i] * 3 + p;
}

/* packed */
void update_global_descending(size_t n)
{
	while (n--)
		g_u8[n] += 3;
}

/* packed */
int use_uninitialised_temporary(const int8_t *s, int n)
{
	int v, best = -200, index = 0;

	for (int i = 0; i < n; i++) {
		v = s[i];
		if (v > best) {
			best = v;
			index = i;
		}
	}
	return index;
}

/* packed */
void use_prefixed_names(uint8_t *sw_n, int sw_left, int n)
{
	for (int sw_v1 = 0; sw_v1 < n; sw_v1++)
		sw_n[sw_v1] ^= sw_left;
}
