// SPDX-License-Identifier: MIT
/* C's promotions and wraparound. */
#include "harness.h"

/* packed */
void mix_signedness(uint8_t *d, const int8_t *s, unsigned int t, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[i] + 0U < t) + (s[i] / 3U >> 24);
}

/* packed */
void assign_compound(uint8_t *d, const int8_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		int8_t v = s[i];

		d[i] /= -3;
		v >>= 1;
		d[i] -= v--;
		d[i] *= v;
	}
}

/* packed */
void convert_to_bool(bool *restrict d, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i] & 0x180;
}

/* packed */
int count_with_short_circuit(const uint8_t *s, int n)
{
	int count = 0;

	for (int i = 0; i < n; i++)
		(void)(s[i] > 9 && (s[i] & 1 || ++count));
	return count;
}

/* packed ... fmul */
void multiply_by_float(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = d[i] * 0.5f;
}
