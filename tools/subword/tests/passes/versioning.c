// SPDX-License-Identifier: MIT
/* The candidate ranges of parameters. */
#include "harness.h"

/* assumes: t < 256 && t >= 0 ... !plan 2 */
void compare_with_parameter(uint8_t *d, int t, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = d[i] > t;
}

/* packed ... !assumes: */
void add_low_bits(uint8_t *d, int p, int n)
{
	for (int i = 0; i < n; i++)
		d[i] += p;
}

/* shift < 16 ... vrshlq ... plan 2 */
void shift_by_parameter(int16_t *d, int shift, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = ((d[i] + (1 << (shift - 1))) >> shift) > 9;
}

/* packed ... vqrdmulhq ... !scale < 128 */
void scale_fixed_point(int8_t *d, const int32_t *s, int scale, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = ((int64_t)s[i] * scale + (1 << 30)) >> 31;
}

/* left alone: packing is unprofitable */
int compute_serial_hash(const uint8_t *s, int n)
{
	uint32_t hash = 0;

	for (int i = 0; i < n; i++)
		hash = (hash * 31 ^ hash >> 7) + (s[i] ^ 1);
	return hash;
}
