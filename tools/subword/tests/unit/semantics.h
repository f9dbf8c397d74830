/* SPDX-License-Identifier: MIT */
/* The reference semantics of each IR operation, which the unit tests compare against. */
#ifndef SUBWORD_SEMANTICS_H
#define SUBWORD_SEMANTICS_H

#include <math.h>

#include "ir/ir.h"

static inline int128_t truncate_bits(int128_t v, int128_t bits, bool is_signed)
{
	int128_t size = (int128_t)1 << bits;

	v &= size - 1;
	return is_signed && v >= size / 2 ? v - size : v;
}

/* Returns the encoding of @value in @bits bits. All NaNs have the same encoding. */
static inline int128_t encode_result(double value, int bits)
{
	return encode_float(isnan(value) ? NAN : value, bits);
}

static inline int128_t convert_saturating(double x, int bits, bool is_signed)
{
	int128_t size = (int128_t)1 << bits, lo = is_signed ? -size / 2 : 0;
	int128_t value = isnan(x) ? 0 : (int128_t)fmax(fmin(x, 0x1p100), -0x1p100);

	return MIN(MAX(value, lo), lo + size - 1);
}

/* Double precision suffices for float too: rounding twice is exact for these operations. */
static inline double evaluate_float_arithmetic(enum op op, double x, double y)
{
	switch (op) {
	case OP_FADD:
	case OP_FMULADD:
		return x + y;
	case OP_FSUB:
		return x - y;
	case OP_FMUL:
		return x * y;
	case OP_FDIV:
		return x / y;
	case OP_FMIN:
		return fmin(x, y);
	case OP_FMAX:
		return fmax(x, y);
	case OP_FNEG:
		return -x;
	case OP_FABS:
		return fabs(x);
	case OP_FLOOR:
		return floor(x);
	case OP_CEIL:
		return ceil(x);
	case OP_TRUNC:
		return trunc(x);
	case OP_ROUND:
		return round(x);
	case OP_RINT:
		return rint(x);
	default:
		abort();
	}
}

static inline int128_t evaluate_float_op(enum op op, int128_t a, int128_t b, int bits)
{
	double x = decode_float(a, op == OP_FCVT ? 96 - bits : bits), y = decode_float(b, bits);

	if (is_float_comparison(op))
		return -(op == OP_FEQ ? x == y : op == OP_FLT ? x < y : x <= y);
	if (op == OP_FTOS || op == OP_FTOU)
		return convert_saturating(x, bits, op == OP_FTOS);
	if (op == OP_ITOF)
		return encode_float(bits == 32 ? (float)a : (double)a, bits);
	return encode_result(op == OP_FCVT ? x : evaluate_float_arithmetic(op, x, y), bits);
}

/* For a unary operation, @c is 0. */
static inline int128_t evaluate_op(enum op op, int128_t a, int128_t b, int128_t c)
{
	switch (op) {
	case OP_ADD:
		return a + b;
	case OP_SUB:
		return a - b;
	case OP_MUL:
		return (int128_t)((unsigned __int128)a * b);
	case OP_DIV:
		return b ? a / b : 0;
	case OP_MOD:
		return b ? a % b : 0;
	case OP_AND:
		return a & b;
	case OP_OR:
		return a | b;
	case OP_XOR:
		return a ^ b;
	case OP_MIN:
		return a < b ? a : b;
	case OP_MAX:
		return a > b ? a : b;
	case OP_EQ:
		return -(a == b);
	case OP_LT:
		return -(a < b);
	case OP_SHL:
		return (int128_t)((unsigned __int128)a << b);
	case OP_SHR:
		return a >> b;
	case OP_ZEXT:
		return truncate_bits(a, b, false);
	case OP_SEXT:
	case OP_NSW:
		return truncate_bits(a, b, true);
	case OP_ABS:
		return a < 0 ? -a : a;
	case OP_MASKED_LOAD:
		return a ? b : 0;
	case OP_SELECT:
		return a ? b : c;
	default:
		return evaluate_float_op(op, a, b, (int)(c ?: b));
	}
}

#endif
