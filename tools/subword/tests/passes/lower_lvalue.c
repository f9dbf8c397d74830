// SPDX-License-Identifier: MIT
/* Variables, members and globals. */
#include "harness.h"

struct image {
	uint8_t *data;
	int width;
	int16_t bias;
};

/* packed ... checks: */
void access_members(uint8_t *d, int p, int n)
{
	struct image image = { d, n, p }, *im = &image;

	for (int i = 0; i < im->width; i++)
		im->data[i] += im->bias;
}

/* packed */
void access_globals(const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		g_s16[i] = s[i] - g_u8[i + 1];
		g_int = s[i] > g_int ? s[i] : g_int;
	}
}

/* packed ... vrshlq */
void use_hoisted_constants(int16_t *d, int shift, int n)
{
	const int half = (1 << shift) - (1 << shift) / 2, round = 1 << (shift - 1);

	for (int i = 0; i < n; i++)
		d[i] = ((d[i] + round) >> shift) ^ half;
}

/* packed ... with a scalar last iteration */
int carry_across_outer_loop(uint8_t *d, int n)
{
	int last = 0, i;

	for (int y = 0; y < 2; y++)
		for (i = last & 3; i < n; i++) {
			last = d[i];
			d[i] += 5;
		}
	return i;
}

/* left alone: the loop accesses a volatile object */
void store_volatile(volatile uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = i;
}
