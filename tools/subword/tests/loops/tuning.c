// SPDX-License-Identifier: MIT
/* The loops that the tool was designed and tuned for. */
#include <stdint.h>

int find_argmax_s8(const int8_t *restrict s, int n)
{
	int best = -129, index = -1;
	for (int i = 0; i < n; i++)
		if (s[i] > best) {
			best = s[i];
			index = i;
		}
	return index;
}

void average_rounded(uint8_t *restrict d, const uint8_t *restrict a, const uint8_t *restrict b,
		     int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (a[i] + b[i] + 1) >> 1;
}

void blend_alpha(uint8_t *restrict d, const uint8_t *restrict f, const uint8_t *restrict b,
		 const uint8_t *restrict a, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (f[i] * a[i] + b[i] * (255 - a[i]) + 127) / 255;
}

void filter_121(uint8_t *restrict d, const uint8_t *restrict s, int n)
{
	for (int i = 1; i < n - 1; i++)
		d[i] = (s[i - 1] + 2 * s[i] + s[i + 1] + 2) >> 2;
}

void integrate_row(uint32_t *restrict d, const uint32_t *restrict up, const uint8_t *restrict s,
		   int n)
{
	uint32_t sum = 0;
	for (int i = 0; i < n; i++) {
		sum += s[i];
		d[i] = up[i] + sum;
	}
}

int find_max_s8(const int8_t *restrict s, int n)
{
	int best = -128;
	for (int i = 0; i < n; i++)
		if (s[i] > best)
			best = s[i];
	return best;
}

void filter_difference_iir(uint8_t *restrict m, uint8_t *restrict e, const uint8_t *restrict a,
			   const uint8_t *restrict b, int n)
{
	int acc = 0;
	for (int i = 0; i < n; i++) {
		int d = a[i] - b[i];
		m[i] = d < 0 ? -d : d;
		acc = (3 * acc + m[i]) >> 2;
		e[i] = acc;
	}
}

void split_nv12(uint8_t *restrict cb, uint8_t *restrict cr, const uint8_t *restrict uv, int n)
{
	for (int i = 0; i < n; i++) {
		cb[i] = uv[2 * i];
		cr[i] = uv[2 * i + 1];
	}
}

/* bench: shift=4 */
void requantise_s16(int8_t *restrict d, const int16_t *restrict s, int shift, int n)
{
	for (int i = 0; i < n; i++) {
		int v = (s[i] + (1 << (shift - 1))) >> shift;
		d[i] = v < -128 ? -128 : v > 127 ? 127 : v;
	}
}

void rgb_to_y(uint8_t *restrict y, const uint8_t *restrict p, int n)
{
	for (int i = 0; i < n; i++) {
		int r = p[3 * i], g = p[3 * i + 1], b = p[3 * i + 2];
		y[i] = ((66 * r + 129 * g + 25 * b + 128) >> 8) + 16;
	}
}

uint32_t sum_abs_differences(const uint8_t *restrict a, const uint8_t *restrict b, int n)
{
	uint32_t s = 0;
	for (int i = 0; i < n; i++) {
		int d = a[i] - b[i];
		s += d < 0 ? -d : d;
	}
	return s;
}

void add_saturating(uint8_t *restrict d, const uint8_t *restrict a, const uint8_t *restrict b,
		    int n)
{
	for (int i = 0; i < n; i++) {
		int v = a[i] + b[i];
		if (v > 255)
			v = 255;
		if (v < 0)
			v = 0;
		d[i] = v;
	}
}

void add_arrays(int16_t *restrict a, const int16_t *restrict b, const int16_t *restrict c, int n)
{
	for (int i = 2; i < n; i++)
		a[i] = b[i] + c[i];
}

void accumulate_differences(int16_t *restrict C, int16_t *restrict D, const int16_t *restrict A,
			    const int16_t *restrict B, int n)
{
	for (int i = 0; i < n; i++) {
		C[i] = A[i] - B[i];
		D[i + 1] = D[i] + C[i];
	}
}

/* bench: t=127 */
void apply_threshold(uint8_t *restrict d, const uint8_t *restrict s, int t, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i] > t ? 255 : 0;
}

void u8_to_s8(int8_t *restrict d, const uint8_t *restrict s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (int8_t)(s[i] - 128);
}
