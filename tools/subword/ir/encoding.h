/* SPDX-License-Identifier: MIT */
/* Converts between floating-point values and their IEEE 754 encodings of 32 or 64 bits. */
#ifndef SUBWORD_ENCODING_H
#define SUBWORD_ENCODING_H

#include <stdint.h>

#include "support/support.h"

union encoding {
	float f32;
	double f64;
	uint32_t u32;
	uint64_t u64;
};

static inline int128_t encode_float(double value, int bits)
{
	return bits == 32 ? (union encoding){ .f32 = (float)value }.u32 :
			    (union encoding){ .f64 = value }.u64;
}

static inline double decode_float(int128_t encoding, int bits)
{
	return bits == 32 ? (union encoding){ .u32 = (uint32_t)encoding }.f32 :
			    (union encoding){ .u64 = (uint64_t)encoding }.f64;
}

#endif
