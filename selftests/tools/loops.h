/* SPDX-License-Identifier: GPL-2.0 */
/* loops.c is linked twice: unmodified, and as subword's output with -DPACKED. */
#ifndef BPU_TEST_LOOPS_H
#define BPU_TEST_LOOPS_H

#include <stdint.h>

void convert_to_signed(int8_t *input, const uint8_t *pixels, int count);
void requantise_scores(int8_t *scores, const int16_t *output, int shift, int count);
int find_argmax(const int8_t *scores, int count);

__typeof__(convert_to_signed) packed_convert_to_signed;
__typeof__(requantise_scores) packed_requantise_scores;
__typeof__(find_argmax) packed_find_argmax;

#ifdef PACKED
#define convert_to_signed packed_convert_to_signed
#define requantise_scores packed_requantise_scores
#define find_argmax packed_find_argmax
#endif

#endif
