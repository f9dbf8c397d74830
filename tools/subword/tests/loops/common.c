// SPDX-License-Identifier: MIT
/* Common loops in a variety of coding styles. Used for tuning. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define MIN(a, b)	((a) < (b) ? (a) : (b))
#define MAX(a, b)	((a) > (b) ? (a) : (b))
#define CLAMP(v, l, h)	MIN(MAX(v, l), h)

struct rgb {
	uint8_t r, g, b;
};

static inline uint8_t clip_u8(int v)
{
	return v & ~255 ? (-v) >> 31 : v;
}

static inline int16_t saturate_s16(int32_t v)
{
	if (v > INT16_MAX)
		return INT16_MAX;
	if (v < INT16_MIN)
		return INT16_MIN;
	return (int16_t)v;
}

/* bench: delta=20 */
void adjust_brightness(uint8_t *p, int delta, size_t n)
{
	for (size_t i = 0; i < n; i++)
		p[i] = clip_u8(p[i] + delta);
}

/* bench: gain=300 */
void adjust_contrast(uint8_t *d, const uint8_t *s, int gain, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = CLAMP((((s[i] - 128) * gain) >> 8) + 128, 0, 255);
}

/* bench: alpha=90 */
void crossfade_rows(uint8_t *d, const uint8_t *a, const uint8_t *b, int alpha, int n)
{
	while (n--)
		*d++ = (*a++ * alpha + *b++ * (256 - alpha)) >> 8;
}

void yuv_to_rgb(struct rgb *d, const uint8_t *y, const uint8_t *u, const uint8_t *v, int n)
{
	for (int i = 0; i < n; i++) {
		int c = y[i] - 16, e = u[i] - 128, f = v[i] - 128;

		d[i].r = CLAMP((298 * c + 409 * f + 128) >> 8, 0, 255);
		d[i].g = CLAMP((298 * c - 100 * e - 208 * f + 128) >> 8, 0, 255);
		d[i].b = CLAMP((298 * c + 516 * e + 128) >> 8, 0, 255);
	}
}

void swap_channels(uint8_t *p, int n)
{
	for (int i = 0; i < 3 * n; i += 3) {
		uint8_t t = p[i];

		p[i] = p[i + 2];
		p[i + 2] = t;
	}
}

void average_channels(uint8_t *restrict d, const struct rgb *restrict s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[i].r + s[i].g + s[i].b) / 3;
}

void downscale_2x2(uint8_t *restrict d, const uint8_t *a, const uint8_t *b, int n)
{
	for (int x = 0; x < n; x++)
		d[x] = (a[2 * x] + a[2 * x + 1] + b[2 * x] + b[2 * x + 1] + 2) / 4;
}

void filter_sobel(uint8_t *restrict d, const uint8_t *a, const uint8_t *b, const uint8_t *c, int n)
{
	for (int x = 1; x < n - 1; x++) {
		int gx = a[x + 1] - a[x - 1] + 2 * (b[x + 1] - b[x - 1]) + c[x + 1] - c[x - 1];
		int gy = c[x - 1] + 2 * c[x] + c[x + 1] - a[x - 1] - 2 * a[x] - a[x + 1];

		d[x] = MIN(abs(gx) + abs(gy), 255);
	}
}

void filter_gauss5(uint8_t *restrict d, const uint8_t *restrict s, int n)
{
	for (int i = 2; i < n - 2; i++)
		d[i] = (s[i - 2] + 4 * s[i - 1] + 6 * s[i] + 4 * s[i + 1] + s[i + 2] + 8) >> 4;
}

void mirror_row(uint8_t *restrict d, const uint8_t *restrict s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[n - 1 - i];
}

void pack_rgb565(uint16_t *d, const uint8_t *s, int n)
{
	for (; n > 0; n--, s += 3)
		*d++ = (s[0] >> 3) << 11 | (s[1] >> 2) << 5 | s[2] >> 3;
}

void copy_masked(uint8_t *d, const uint8_t *s, const uint8_t *m, int n)
{
	for (int i = 0; i < n; i++)
		if (m[i])
			d[i] = s[i];
}

/* bench: t=30 */
int count_changed(const uint8_t *a, const uint8_t *b, int t, int n)
{
	int count = 0;

	for (int i = 0; i < n; i++)
		if (abs(a[i] - b[i]) > t)
			count++;
	return count;
}

/* bench: lo=50 hi=200 */
void threshold_range(uint8_t *d, const uint8_t *s, int lo, int hi, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i] >= lo && s[i] <= hi ? 255 : 0;
}

uint64_t compute_moments(const uint8_t *s, int n)
{
	uint32_t sum = 0;
	uint64_t squares = 0;

	for (int i = 0; i < n; i++) {
		sum += s[i];
		squares += s[i] * s[i];
	}
	return squares ^ sum;
}

int compute_value_range(const uint8_t *s, int n)
{
	uint8_t lo = 255, hi = 0;

	for (const uint8_t *end = s + n; s < end; s++) {
		if (*s < lo)
			lo = *s;
		else if (*s > hi)
			hi = *s;
	}
	return hi - lo;
}

void mix_samples(int16_t *d, const int16_t *s, unsigned int n)
{
	for (unsigned int i = 0; i < n; i++)
		d[i] = saturate_s16(d[i] + s[i]);
}

/* bench: gain=20000 */
void scale_volume(int16_t *p, int gain, int n)
{
	for (int i = 0; i < n; i++)
		p[i] = saturate_s16((p[i] * gain + (1 << 14)) >> 15);
}

void stereo_to_mono(int16_t *d, const int16_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = (s[2 * i] + s[2 * i + 1]) / 2;
}

int find_peak(const int16_t *s, int n)
{
	int maximum = 0;

	for (int i = 0; i < n; i++)
		maximum = MAX(maximum, abs(s[i]));
	return maximum;
}

int64_t compute_energy(const int16_t *s, int n)
{
	int64_t e = 0;

	for (int i = 0; i < n; i++)
		e += (int64_t)s[i] * s[i];
	return e;
}

int count_zero_crossings(const int16_t *s, int n)
{
	int count = 0;

	for (int i = 1; i < n; i++)
		count += (s[i - 1] < 0) != (s[i] < 0);
	return count;
}

void apply_preemphasis(int16_t *p, int n)
{
	int previous = 0;

	for (int i = 0; i < n; i++) {
		int x = p[i];

		p[i] = saturate_s16(x - (previous * 31785 >> 15));
		previous = x;
	}
}

int compute_dot_product(const int8_t *a, const int8_t *b, int n)
{
	int sum = 0;

	for (int i = 0; i < n; i++)
		sum += a[i] * b[i];
	return sum;
}

/* bench: za=120 zb=131 */
int compute_quantised_dot_product(const uint8_t *a, const uint8_t *b, int za, int zb, int n)
{
	int sum = 0;

	for (int i = 0; i < n; i++)
		sum += (a[i] - za) * (b[i] - zb);
	return sum;
}

/* bench: top=96 */
void apply_relu6(int8_t *p, int top, int n)
{
	for (int i = 0; i < n; i++) {
		if (p[i] < 0)
			p[i] = 0;
		else if (p[i] > top)
			p[i] = top;
	}
}

void apply_leaky_relu(int8_t *d, const int8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[i] > 0 ? s[i] : s[i] * 13 >> 7;
}

/* bench: scale=1518500250 shift=9 zero=-3 */
void requantise_s32(int8_t *d, const int32_t *s, int32_t scale, int shift, int zero, int n)
{
	for (int i = 0; i < n; i++) {
		int32_t v = (int32_t)(((int64_t)s[i] * scale + (1LL << 30)) >> 31);

		v = (v >> shift) + zero;
		d[i] = (int8_t)CLAMP(v, -128, 127);
	}
}

/* bench: mean=114 scale=75 */
void normalise_pixels(int8_t *d, const uint8_t *s, int mean, int scale, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = CLAMP(((s[i] - mean) * scale + 32) >> 6, -128, 127);
}

int find_argmin(const int16_t *s, int n)
{
	int index = 0;

	for (int i = 1; i < n; i++)
		if (s[i] < s[index])
			index = i;
	return index;
}

/* bench: label=3 */
void update_best_class(int8_t *best, uint8_t *labels, const int8_t *score, int label, int n)
{
	for (int i = 0; i < n; i++) {
		if (score[i] > best[i]) {
			best[i] = score[i];
			labels[i] = label;
		}
	}
}

void apply_max_pool(int8_t *d, const int8_t *a, const int8_t *b, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = MAX(MAX(a[2 * i], a[2 * i + 1]), MAX(b[2 * i], b[2 * i + 1]));
}

void unpack_nibbles(int8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++) {
		d[2 * i] = (s[i] & 15) - 8;
		d[2 * i + 1] = (s[i] >> 4) - 8;
	}
}

uint8_t compute_checksum(const uint8_t *s, int n)
{
	uint8_t x = 0;

	while (n-- > 0)
		x ^= *s++;
	return x;
}

void decode_delta(uint8_t *p, int n)
{
	for (int i = 1; i < n; i++)
		p[i] += p[i - 1];
}

void filter_box5(uint8_t *restrict d, const uint8_t *restrict s, int n)
{
	int sum = 0;

	for (int i = 0; i < n - 5; i++) {
		sum += s[i + 5] - s[i];
		d[i] = sum / 5;
	}
}

void filter_fir4(int16_t *restrict d, const int16_t *restrict s, const int16_t *restrict taps,
		 int n)
{
	for (int i = 0; i < n; i++) {
		int sum = 0;

		for (int k = 0; k < 4; k++)
			sum += s[i + k] * taps[k] >> 2;
		d[i] = saturate_s16(sum >> 13);
	}
}

void select_by_mask(uint8_t *d, const uint8_t *m, const uint8_t *a, const uint8_t *b, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = m[i] > 127 ? a[i] : b[i];
}

void extract_yuyv_luma(uint8_t *d, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		d[i] = s[2 * i];
}

void accumulate_row(uint16_t *sum, const uint8_t *s, int n)
{
	for (int i = n - 1; i >= 0; i--)
		sum[i] += s[i];
}
