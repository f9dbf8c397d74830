// SPDX-License-Identifier: MIT
/*
 * Four image, four audio and four tensor loops, model-written after the tuning was done.
 * They are only measured: move one to common.c before tuning for it.
 */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static inline int clamp_int(int v, int lo, int hi)
{
	return v < lo ? lo : v > hi ? hi : v;
}

/* bench: amount=24 */
void apply_unsharp_mask(uint8_t *dst, const uint8_t *src, const uint8_t *blurred, int amount, int n)
{
	for (int x = 0; x < n; x++) {
		int detail = src[x] - blurred[x];

		dst[x] = clamp_int(src[x] + (detail * amount >> 4), 0, 255);
	}
}

/* bench: limit=12 */
void denoise_temporal(uint8_t *frame, const uint8_t *previous, int limit, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		int a = frame[i], b = previous[i];

		frame[i] = abs(a - b) <= limit ? (a + b + 1) / 2 : a;
	}
}

void compute_skin_mask(uint8_t *mask, const uint8_t *uv, int n)
{
	while (n-- > 0) {
		int u = *uv++, v = *uv++;

		*mask++ = u >= 77 && u <= 127 && v >= 133 && v <= 173;
	}
}

void interpolate_bayer_green(uint8_t *green, const uint8_t *above, const uint8_t *row,
			     const uint8_t *below, int n)
{
	for (int x = 2; x < n - 1; x += 2) {
		green[x] = (above[x] + below[x] + row[x - 1] + row[x + 1] + 2) >> 2;
		green[x + 1] = row[x + 1];
	}
}

/* bench: left=23170 right=11585 */
void pan_stereo(int16_t *stereo, const int16_t *mono, int16_t left, int16_t right, int n)
{
	for (int i = 0; i < n; i++) {
		stereo[2 * i] = mono[i] * left >> 15;
		stereo[2 * i + 1] = mono[i] * right >> 15;
	}
}

/* bench: lag=16 */
uint32_t sum_magnitude_difference(const int16_t *pcm, int lag, int n)
{
	uint32_t total = 0;

	lag &= 63;
	for (int i = 0; i < n; i++)
		total += abs(pcm[i] - pcm[i + lag]);
	return total;
}

void apply_soft_limiter(int16_t *pcm, int n)
{
	for (int16_t *end = pcm + n; pcm != end; pcm++) {
		int x = *pcm;

		if (x > 24576)
			x = 24576 + ((x - 24576) >> 2);
		else if (x < -24576)
			x = -24576 + ((x + 24576) >> 2);
		*pcm = x;
	}
}

void remove_dc_offset(int16_t *out, const int16_t *in, int n)
{
	int32_t mean = 0;

	for (int i = 0; i < n; i++) {
		mean += (in[i] * 256 - mean) >> 10;
		out[i] = clamp_int(in[i] - (mean >> 8), INT16_MIN, INT16_MAX);
	}
}

void apply_hard_swish(int8_t *out, const int8_t *in, int n)
{
	for (int i = 0; i < n; i++)
		out[i] = in[i] * clamp_int(in[i] + 48, 0, 96) / 96;
}

/* bench: shift=7 */
void multiply_tensors(int8_t *out, const int8_t *a, const int8_t *b, int shift, int n)
{
	for (int i = 0; i < n; i++)
		out[i] = clamp_int((a[i] * b[i] + (1 << (shift - 1))) >> shift, -128, 127);
}

/* bench: floor=40 */
int find_peaks(uint8_t *keep, const int8_t *heat, int floor, int n)
{
	int count = 0;

	for (int i = 1; i + 1 < n; i++) {
		int l = heat[i - 1], c = heat[i], r = heat[i + 1];

		keep[i] = c > floor && c >= l && c > r;
		count += keep[i];
	}
	return count;
}

int compute_channel_mean(const int8_t *nhwc, unsigned int n)
{
	int32_t sum = 0;

	for (unsigned int i = 0; i < n; i++)
		sum += nhwc[4 * i + 1];
	return n ? sum / (int)n : 0;
}
