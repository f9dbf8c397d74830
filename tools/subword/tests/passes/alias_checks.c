// SPDX-License-Identifier: MIT
/* Aliasing that is excluded statically or checked at run time. */
#include "harness.h"

/* packed ... !checks: */
void store_through_restrict(uint8_t *restrict d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i] * 3;
}

/* packed ... checks: */
void use_equal_steps(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i] + s[i + 2];
}

/* packed ... checks: */
void use_different_steps(uint8_t *d, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[n - i] = s[i] >> 3;
}

/* packed ... checks: */
void derive_from_restrict(uint8_t *restrict d, int off, int n)
{
	const uint8_t *s = d - off;

	for (int i = 0; i < n; i++)
		d[i] = s[i] + 1;
}

/* packed ... checks: */
void load_factor_from_memory(uint8_t *d, const uint8_t *k, int n)
{
	for (int i = 0; i < n; i++)
		d[i] *= k[0];
}
