// SPDX-License-Identifier: MIT
/* Arithmetic loops that compilers already vectorise well. Used for tuning. */
#include <stdint.h>
#include <stdlib.h>

void overlay_rgba(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		int a = s[4 * i + 3];

		for (int c = 0; c < 3; c++)
			d[3 * i + c] = (s[4 * i + c] * a + d[3 * i + c] * (255 - a)) / 255;
	}
}

void premultiply_alpha(uint8_t *p, int n)
{
	for (int i = 0; i < n; i++, p += 4) {
		unsigned int a = p[3];

		for (int c = 0; c < 3; c++) {
			unsigned int t = p[c] * a + 128;

			p[c] = (t + (t >> 8)) >> 8;
		}
		p[3] = a;
	}
}

void blend_screen(uint8_t *d, const uint8_t *a, const uint8_t *b, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = 255 - (255 - a[i]) * (255 - b[i]) / 255;
}

void sharpen_row(uint8_t *d, const uint8_t *a, const uint8_t *b, const uint8_t *c, int n)
{
	for (int i = 1; i < n - 1; i++) {
		int v = 5 * b[i] - b[i - 1] - b[i + 1] - a[i] - c[i];

		d[i] = v < 0 ? 0 : v > 255 ? 255 : v;
	}
}

void filter_median3(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 1; i < n - 1; i++) {
		int a = s[i - 1], b = s[i], c = s[i + 1], t;

		if (a > b) {
			t = a;
			a = b;
			b = t;
		}
		if (b > c) {
			b = c;
		}
		d[i] = a > b ? a : b;
	}
}

void rgb_to_u(uint8_t *d, const uint8_t *p, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = ((-38 * p[3 * i] - 74 * p[3 * i + 1] + 112 * p[3 * i + 2] + 128) >> 8) + 128;
}

void rgb_to_grey_q14(uint8_t *d, const uint8_t *p, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (p[3 * i] * 1868 + p[3 * i + 1] * 9617 + p[3 * i + 2] * 4899 + 8192) >> 14;
}

void rgb_to_grey_percent(uint8_t *d, const uint8_t *p, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (p[3 * i] * 30 + p[3 * i + 1] * 59 + p[3 * i + 2] * 11) / 100;
}

void update_background(uint8_t *b, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		b[i] += (s[i] - b[i]) >> 3;
}

void update_background_rounded(uint8_t *b, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		b[i] = (b[i] * 7 + s[i] + 4) / 8;
}

void upscale_row(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		d[2 * i] = (3 * s[i] + s[i + 1] + 2) >> 2;
		d[2 * i + 1] = (s[i] + 3 * s[i + 1] + 2) >> 2;
	}
}

uint32_t sum_squared_error(const uint8_t *a, const uint8_t *b, int n)
{
	uint32_t s = 0;

	for (int i = 0; i < n; i++) {
		int d = a[i] - b[i];

		s += d * d;
	}
	return s;
}

void u8_to_s16(int16_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[i] - 128) * 256;
}

void s16_to_u8(uint8_t *d, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[i] >> 8) + 128;
}

void swap_bytes(uint16_t *p, int n)
{
	for (int i = 0; i < n; i++)
		p[i] = (uint16_t)(p[i] << 8 | p[i] >> 8);
}

/* bench: t=60 */
void apply_noise_gate(int16_t *d, const int16_t *s, int t, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = abs(s[i]) < t ? 0 : s[i];
}

void encode_mid_side(int16_t *m, int16_t *e, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		m[i] = (s[2 * i] + s[2 * i + 1]) >> 1;
		e[i] = (s[2 * i] - s[2 * i + 1]) >> 1;
	}
}

void apply_window(int16_t *d, const int16_t *s, const int16_t *w, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[i] * w[i] + 16384) >> 15;
}

/* bench: g=200 */
void apply_gain_q8(int16_t *d, const int16_t *s, int g, int n)
{
	for (int i = 0; i < n; i++) {
		int v = s[i] * g / 256;

		d[i] = v > 32767 ? 32767 : v < -32768 ? -32768 : v;
	}
}

int count_clipped(const int16_t *s, int n)
{
	int c = 0;

	for (int i = 0; i < n; i++)
		if (s[i] == 32767 || s[i] == -32768)
			c++;
	return c;
}

/* bench: ma=90 mb=70 */
void add_tensors(int8_t *d, const int8_t *a, const int8_t *b, int ma, int mb, int n)
{
	for (int i = 0; i < n; i++) {
		int v = (a[i] * ma + b[i] * mb + 64) >> 7;

		d[i] = v > 127 ? 127 : v < -128 ? -128 : v;
	}
}

/* bench: shift=9 */
void add_bias(int8_t *d, const int32_t *a, const int32_t *b, int shift, int n)
{
	for (int i = 0; i < n; i++) {
		int v = (a[i] + b[i]) >> shift;

		if (v < 0)
			v = 0;
		if (v > 127)
			v = 127;
		d[i] = v;
	}
}

/* bench: g=200 z=3 */
void dequantise_tensor(int16_t *d, const int8_t *s, int z, int g, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[i] - z) * g;
}

void multiply_add(int32_t *d, const int8_t *a, const int8_t *b, int n)
{
	for (int i = 0; i < n; i++)
		d[i] += a[i] * b[i];
}

int compute_mixed_dot_product(const uint8_t *a, const int8_t *b, int n)
{
	int s = 0;

	for (int i = 0; i < n; i++)
		s += a[i] * b[i];
	return s;
}

int count_mismatches(const uint8_t *a, const uint8_t *b, int n)
{
	int s = 0;

	for (int i = 0; i < n; i++)
		s += a[i] != b[i];
	return s;
}

void compute_sign(int8_t *d, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[i] > 0) - (s[i] < 0);
}

void unpack_rgb565(uint8_t *d, const uint16_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		int r = s[i] >> 11, g = s[i] >> 5 & 63, b = s[i] & 31;

		d[3 * i] = r << 3 | r >> 2;
		d[3 * i + 1] = g << 2 | g >> 4;
		d[3 * i + 2] = b << 3 | b >> 2;
	}
}

void argb_to_grey(uint8_t *d, const uint32_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = ((s[i] >> 16 & 255) * 77 + (s[i] >> 8 & 255) * 150 + (s[i] & 255) * 29) >> 8;
}

void expand_video_range(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		int v = (s[i] - 16) * 255 / 219;

		d[i] = v < 0 ? 0 : v > 255 ? 255 : v;
	}
}

/* bench: t=60 */
void subtract_saturating(uint8_t *d, const uint8_t *a, int t, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = a[i] > t ? a[i] - t : 0;
}

/* bench: t=60 */
void raw10_to_u8(uint8_t *d, const uint16_t *s, int t, int n)
{
	for (int i = 0; i < n; i++) {
		int v = s[i] - t;

		if (v < 0)
			v = 0;
		v >>= 2;
		d[i] = v > 255 ? 255 : v;
	}
}

void interleave_planes(uint8_t *d, const uint8_t *a, const uint8_t *b, int n)
{
	for (int i = 0; i < n; i++) {
		d[2 * i] = a[i];
		d[2 * i + 1] = b[i];
	}
}

void average_three_rows(uint16_t *d, const uint8_t *a, const uint8_t *b, const uint8_t *c, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (a[i] + b[i] + c[i] + 1) / 3;
}
