// SPDX-License-Identifier: MIT
/* Addresses, strides and conditional accesses. */
#include "harness.h"

/* packed ... [4 * j] ... [-2 * j] */
void use_mixed_strides(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[-2 * i] = s[4 * i] + 1;
}

/* packed ... checks: */
void split_planes(uint8_t *restrict d, const uint8_t *restrict s, int n)
{
	for (int i = 0; i < n; i++) {
		d[i] = s[2 * i];
		d[i + 200] = s[2 * i + 1];
	}
}

/* left alone: the stride of s is 5 bytes */
void use_stride_5(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n / 2; i++)
		d[i] = s[5 * i];
}

/* left alone: a subscript is not */
void look_up_words(uint8_t *d, const uint16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[d[i]];
}

/* packed ... the index of a minimum or maximum */
int find_max_by_index(const uint8_t *s, int n)
{
	int best = 0;

	for (int i = 1; i < n; i++)
		if (s[i] >= s[best])
			best = i;
	return best;
}

/* packed ... a sum */
void accumulate_in_memory(uint32_t *total, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		*total += s[i];
}

/* packed ... masked_load( */
void load_conditionally(int16_t *d, const uint8_t *m, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = m[i] > 1 && s[i] < 0;
}

/* packed ... masked_load( */
int reload_conditionally(const uint8_t *m, const uint8_t *s, int n)
{
	int sum = 0;

	for (int i = 0; i < n; i++)
		if (m[i] && s[i] > 2)
			sum += s[i];
	return sum;
}

/* packed ... if t */
void store_conditionally(uint8_t *d, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		if (s[i] > 0)
			d[i] += 7;
}

/* left alone: the loop accesses s only conditionally */
void load_optional_input(uint8_t *d, const uint8_t *s, int p, int n)
{
	for (int i = 0; i < n; i++)
		d[i] += p & 1 ? s[i] : 1;
}

/* packed */
void access_long_long(long long *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] += s[i];
}

/* packed ... specialised for: step == 1 ... specialised for: step == 4 */
void use_variable_stride(uint8_t *d, const uint8_t *s, int step, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i * step] ^ 1;
}

/* packed ... lookup(s[j]) */
void apply_table(uint8_t *d, const uint8_t *s, const uint8_t *table, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = table[s[i]];
}

/* packed ... lookup(d[j]) */
void apply_table_in_place(uint8_t *d, const int8_t *table, int off, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = table[off + d[i]] >> 1;
}

/* left alone: the loop modifies a table or its later indices */
void apply_table_to_result(uint8_t *d, const uint8_t *table, int n)
{
	for (int i = 0; i < n; i++)
		d[i + 20] = table[d[i]];
}
