// SPDX-License-Identifier: MIT
/* Rules whose conditions the ranges do or do not prove. */
#include "harness.h"

/* [0, 510] ... 8-bit lanes (vqaddq) */
void add_saturating(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = d[i] + s[i] > 255 ? 255 : d[i] + s[i];
}

/* packed ... !vqaddq */
void wrap_before_clamp(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (uint8_t)(d[i] + s[i]) > 254 ? 254 : d[i] + s[i];
}

/* [0, 65025], 16-bit lanes ... !32-bit */
void blend_alpha(uint8_t *d, const uint8_t *s, const uint8_t *a, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[i] * a[i] + d[i] * (255 - a[i])) >> 8;
}

/* vpaddlq ... vpadalq */
void add_pairwise(uint8_t *d, const uint8_t *a, const uint8_t *b, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (a[2 * i] + b[2 * i] + a[2 * i + 1] + b[2 * i + 1]) >> 2;
}

/* packed ... vhaddq ... vrhaddq ... !16-bit */
void compute_weighted_mean(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (d[i] * 5 + 3 * s[i] + 4) / 8;
}

/* left alone: NEON has no div */
void divide_by_variable(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] /= s[i] + 1;
}
