// SPDX-License-Identifier: MIT
/* Conditional stores. The harness fails if the packed code stores where the source does not. */
#include <stddef.h>

#include "harness.h"

/* packed */
void clamp_above(uint8_t *p, int t, int n)
{
	for (int i = 0; i < n; i++)
		if (p[i] > t)
			p[i] = t;
}

/* packed */
void replace_label(uint8_t *p, int n)
{
	for (int i = 0; i < n; i++)
		if (p[i] == 2)
			p[i] = 7;
}

/* packed */
void clamp_descending(int8_t *p, int n)
{
	for (int i = n - 1; i >= 0; i--)
		if (p[i] < 0)
			p[i] = 0;
}

/* packed */
void clamp_mirrored(int8_t *restrict p, const int8_t *restrict s, int n)
{
	for (int i = 0; i < n; i++)
		if (p[n - i] < s[i])
			p[n - i] = s[i];
}

/* packed */
int clear_if_enabled(uint8_t *p, int enabled, int n)
{
	int sum = 0;

	for (int i = 0; i < n; i++) {
		sum += p[i];
		if (enabled & 1)
			p[i] = 0;
	}
	return sum;
}

/* left alone: a conditional store has a stride of 2 */
void clamp_both_channels(uint8_t *p, int n)
{
	for (int i = 0; i < n; i++) {
		if (p[2 * i] > 9)
			p[2 * i] = 9;
		if (p[2 * i + 1] > 9)
			p[2 * i + 1] = 9;
	}
}

/* left alone: a conditional store has a stride of 2 */
void clamp_one_channel(uint8_t *p, int n)
{
	for (int i = 0; i < n; i++) {
		if (p[2 * i] > 9)
			p[2 * i] = 9;
		p[2 * i + 1]++;
	}
}

/* packed */
void update_peak(int *peak, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		if (s[i] > *peak)
			*peak = s[i];
}

/* packed */
void update_global_peak(const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		if (s[i] > g_int)
			g_int = s[i];
}

/* packed */
void count_in_global(const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		if (s[i] == 200)
			g_int++;
}

/* packed */
void set_global_flag(const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		if (s[i] == 200)
			g_int = 1;
}

/* packed ... recurrence, scalar */
void update_serial_state(uint8_t *restrict state, uint8_t *restrict d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		if (s[i] > *state)
			*state = s[i];
		d[i] = (*state * 77 + s[i] * s[i] / 3 + d[i] * 29) / 255;
	}
}
