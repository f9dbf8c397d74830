/* SPDX-License-Identifier: MIT */
/* A seeded random number generator with a bias towards boundary values. */
#ifndef SUBWORD_TEST_RANDOM_H
#define SUBWORD_TEST_RANDOM_H

#include <math.h>
#include <stdint.h>

#include "ir/encoding.h"

static uint64_t random_state = 1;

/* SplitMix64 */
static inline uint64_t random_bits(void)
{
	uint64_t z = random_state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

static inline int random_below(int limit)
{
	return (int)(random_bits() % limit);
}

/* Returns +-(2^k + d), where k < @bits and d is -1, 0 or 1. */
static inline int64_t random_boundary(int bits)
{
	uint64_t v = (1UL << random_below(bits)) + random_below(3) - 1;

	return (int64_t)(random_below(3) ? v : -v);
}

/* Returns the encoding of a finite value with a full significand and a magnitude below 300. */
static inline uint64_t random_finite_float(int bits)
{
	return (uint64_t)encode_float((double)(int64_t)random_bits() * (300 / 0x1p63), bits);
}

/* Also returns zeros, infinities, quiet NaNs, subnormal values and multiples of one half. */
static inline uint64_t random_float(int bits)
{
	static const double special_values[] = { 0, INFINITY, NAN, 1e-42, 3e38, 0x1p31, 0x1p24, 1 };
	double value = random_below(2) ? special_values[random_below(8)] : random_below(600) / 2.0;

	if (random_below(2))
		return random_finite_float(bits);
	return (uint64_t)encode_float(random_below(2) ? value : -value, bits);
}

static inline __int128 random_between(__int128 lo, __int128 hi)
{
	__int128 offset = random_bits();

	if (random_below(2))
		offset = random_below(3) ? 0 : random_below(3);
	offset %= hi - lo + 1;
	return random_below(2) ? lo + offset : hi - offset;
}

#endif
