// SPDX-License-Identifier: GPL-2.0
/* The pre- and post-processing loops of an image classifier. */
#include "loops.h"

void convert_to_signed(int8_t *input, const uint8_t *pixels, int count)
{
	for (int i = 0; i < count; i++)
		input[i] = (int8_t)(pixels[i] - 128);
}

void requantise_scores(int8_t *scores, const int16_t *output, int shift, int count)
{
	for (int i = 0; i < count; i++) {
		int value = (output[i] + (1 << (shift - 1))) >> shift;

		scores[i] = (int8_t)(value < -128 ? -128 : value > 127 ? 127 : value);
	}
}

int find_argmax(const int8_t *scores, int count)
{
	int8_t best_score = INT8_MIN;
	int best_index = 0;

	for (int i = 0; i < count; i++) {
		if (scores[i] > best_score) {
			best_score = scores[i];
			best_index = i;
		}
	}
	return best_index;
}
