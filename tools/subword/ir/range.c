// SPDX-License-Identifier: MIT
/* The lattice of value ranges, and the transfer function of each operation. */
#include <stdckdint.h>

#include "ir/ir.h"

static bool is_empty(struct range r)
{
	return r.lo > r.hi;
}

static bool is_unbounded(struct range r)
{
	return r.lo <= -RANGE_INF || r.hi >= RANGE_INF;
}

static struct range range_from_value(int128_t v)
{
	return RANGE(v, v);
}

struct range range_from_type(int bits, bool is_signed)
{
	int128_t size = (int128_t)1 << bits;

	return is_signed ? RANGE(-size / 2, size / 2 - 1) : RANGE(0, size - 1);
}

struct range range_join(struct range a, struct range b)
{
	if (is_empty(a) || is_empty(b))
		return is_empty(a) ? b : a;
	return RANGE(MIN(a.lo, b.lo), MAX(a.hi, b.hi));
}

struct range range_meet(struct range a, struct range b)
{
	return RANGE(MAX(a.lo, b.lo), MIN(a.hi, b.hi));
}

bool range_is_subset(struct range a, struct range b)
{
	return is_empty(a) || (a.lo >= b.lo && a.hi <= b.hi);
}

bool range_fits(struct range r, int bits, bool is_signed)
{
	return range_is_subset(r, range_from_type(bits, is_signed));
}

/* Returns the minimum lane width for @r, signed only if r.lo < 0, or 128 if 64 is too small. */
int range_get_bits(struct range r)
{
	int bits = 8;

	while (bits <= 64 && !range_fits(r, bits, r.lo < 0))
		bits *= 2;
	return bits;
}

/* Widens @r to a lane's full range within @limit, so that fixed-point iteration converges fast. */
struct range range_widen(struct range r, struct range limit)
{
	int bits = range_get_bits(r);

	return bits > 64 ? limit : range_meet(range_from_type(bits, r.lo < 0), limit);
}

static int128_t evaluate_bounds(enum op op, int128_t a, int128_t b)
{
	int128_t product;

	if (op == OP_DIV)
		return a / b;
	if (op == OP_SHR)
		return a >> MIN(b, 127);
	if (op == OP_SHL)
		b = (int128_t)1 << MIN(b, 100);
	return ckd_mul(&product, a, b) ? RANGE_INF : product;
}

/* For operations that are monotonic in each operand when the other is fixed. */
static struct range apply_monotonic_op(enum op op, struct range a, struct range b)
{
	if (is_empty(b))
		return RANGE_BOTTOM;
	return range_join(range_join(range_from_value(evaluate_bounds(op, a.lo, b.lo)),
				     range_from_value(evaluate_bounds(op, a.lo, b.hi))),
			  range_join(range_from_value(evaluate_bounds(op, a.hi, b.lo)),
				     range_from_value(evaluate_bounds(op, a.hi, b.hi))));
}

static struct range apply_div(struct range a, struct range b)
{
	struct range r =
		range_join(apply_monotonic_op(OP_DIV, a, range_meet(b, RANGE(1, RANGE_INF))),
			   apply_monotonic_op(OP_DIV, a, range_meet(b, RANGE(-RANGE_INF, -1))));

	return range_is_subset(range_from_value(0), b) ? range_join(r, range_from_value(0)) : r;
}

static struct range apply_mod(struct range a, struct range b)
{
	int128_t max_magnitude = MAX(MAX(-b.lo, b.hi) - 1, 0);

	if (a.lo == a.hi && b.lo == b.hi)
		return range_from_value(b.lo ? a.lo % b.lo : 0);
	return range_meet(range_join(a, range_from_value(0)), RANGE(-max_magnitude, max_magnitude));
}

static struct range apply_bitwise_op(enum op op, struct range a, struct range b)
{
	struct range joined = range_join(a, b);
	int128_t low_mask = 0;

	if (a.lo == a.hi && b.lo == b.hi)
		return range_from_value(op == OP_AND ? a.lo & b.lo :
					op == OP_OR  ? a.lo | b.lo :
						       a.lo ^ b.lo);
	if (op == OP_XOR && b.lo == -1 && b.hi == -1)
		return RANGE(~a.hi, ~a.lo);
	if (op == OP_AND && (a.lo >= 0 || b.lo >= 0))
		return RANGE(0, MIN(a.lo >= 0 ? a.hi : b.hi, b.lo >= 0 ? b.hi : a.hi));
	while (low_mask < joined.hi || ~low_mask > joined.lo)
		low_mask = 2 * low_mask + 1;
	return RANGE(joined.lo < 0 ? ~low_mask : 0, low_mask);
}

static struct range apply_wrap(struct range a, int bits, bool is_signed)
{
	struct range type = range_from_type(bits, is_signed);
	int128_t shift = (a.lo - type.lo) & -((int128_t)1 << bits);
	struct range r = RANGE(a.lo - shift, a.hi - shift);

	return range_is_subset(r, type) ? r : type;
}

static struct range apply_bounded_op(enum op op, struct range a, struct range b)
{
	switch (op) {
	case OP_ADD:
		return RANGE(a.lo + b.lo, a.hi + b.hi);
	case OP_SUB:
		return RANGE(a.lo - b.hi, a.hi - b.lo);
	case OP_MUL:
		return apply_monotonic_op(op, a, b);
	case OP_SHL:
	case OP_SHR:
		return apply_monotonic_op(op, a, RANGE(MAX(b.lo, 0), MAX(b.hi, 0)));
	case OP_DIV:
		return apply_div(a, b);
	case OP_MOD:
		return apply_mod(a, b);
	case OP_MIN:
		return RANGE(MIN(a.lo, b.lo), MIN(a.hi, b.hi));
	case OP_MAX:
		return RANGE(MAX(a.lo, b.lo), MAX(a.hi, b.hi));
	case OP_ABS:
		return RANGE(MAX(MAX(a.lo, -a.hi), 0), MAX(-a.lo, a.hi));
	case OP_MASKED_LOAD:
		return range_join(b, range_from_value(0));
	case OP_LT:
		return RANGE(-(a.lo < b.hi), -(a.hi < b.lo));
	case OP_EQ:
		if (is_empty(range_meet(a, b)))
			return range_from_value(0);
		return RANGE(-1, -(a.lo == a.hi && b.lo == b.hi));
	case OP_ZEXT:
	case OP_SEXT:
	case OP_NSW:
		return apply_wrap(a, (int)b.lo, op != OP_ZEXT);
	default:
		return apply_bitwise_op(op, a, b);
	}
}

/* @op may be any operation except OP_SELECT. For a unary operation, pass @a as @b too. */
struct range range_apply_op(enum op op, struct range a, struct range b)
{
	struct range r;

	if (is_empty(a) || is_empty(b))
		return RANGE_BOTTOM;
	if (is_unbounded(a) || is_unbounded(b)) {
		if (op == OP_LT || op == OP_EQ)
			return RANGE_MASK;
		if (!is_wrap(op))
			return RANGE_TOP;
	}
	r = apply_bounded_op(op, a, b);
	return is_unbounded(r) ? RANGE_TOP : r;
}
