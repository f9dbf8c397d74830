// SPDX-License-Identifier: MIT
/*
 * Tests the range lattice exhaustively on all pairs of ranges of signed or unsigned 4-bit
 * values.
 */
#include "helpers.h"

#define MIN_VALUE	(-8)
#define MAX_VALUE	15

/* Includes one empty range for each lower bound. */
#define for_each_range(r) \
	for (struct range r = RANGE(MIN_VALUE, MIN_VALUE - 1); r.lo <= MAX_VALUE; \
	     r = r.hi < MAX_VALUE ? RANGE(r.lo, r.hi + 1) : RANGE(r.lo + 1, r.lo))
#define for_each_value(v, r)	for (int128_t v = (r).lo; v <= (r).hi; v++)

static unsigned int get_member_set(struct range r)
{
	unsigned int set = 0;

	for_each_value(v, r)
		set |= 1U << (v - MIN_VALUE);
	return set;
}

static unsigned int get_convex_hull(unsigned int set)
{
	return set ? (2U << (31 - __builtin_clz(set))) - (set & -set) : 0;
}

static const char *format_error(const char *description, struct range a, struct range b)
{
	return format_string("%s for [%d, %d] and [%d, %d]", description, (int)a.lo, (int)a.hi,
			     (int)b.lo, (int)b.hi);
}

static const char *check_lattice(void)
{
	for_each_range(a) {
		for_each_range(b) {
			if (get_member_set(range_join(a, b)) !=
			    get_convex_hull(get_member_set(a) | get_member_set(b)))
				return format_error("join", a, b);
			if (get_member_set(range_meet(a, b)) !=
			    (get_member_set(a) & get_member_set(b)))
				return format_error("meet", a, b);
			if (range_is_subset(a, b) != !(get_member_set(a) & ~get_member_set(b)))
				return format_error("within", a, b);
			if (range_is_subset(a, b) && (!range_is_subset(a, range_widen(a, b)) ||
						      !range_is_subset(range_widen(a, b), b)))
				return format_error("widen", a, b);
		}
	}
	return NULL;
}

static const char *check_pair(enum op op, struct range a, struct range b)
{
	bool exact = op != OP_AND && op != OP_OR && op != OP_XOR && op != OP_MOD &&
		     op != OP_MASKED_LOAD;
	struct range actual = RANGE_BOTTOM, computed = range_apply_op(op, a, b);

	for_each_value(x, a)
		for_each_value(y, b)
			actual = range_join(actual, RANGE(evaluate_op(op, x, y, 0),
							  evaluate_op(op, x, y, 0)));
	if (!range_is_subset(actual, computed))
		return format_error("unsound", a, b);
	return exact && !range_is_subset(computed, actual) ? format_error("imprecise", a, b) : NULL;
}

static const char *check_operation(enum op op)
{
	for_each_range(a) {
		for_each_range(b) {
			const char *error;

			if (((op == OP_SHL || op == OP_SHR) && b.lo < 0) ||
			    (is_wrap(op) && (b.lo < 1 || b.hi != b.lo)))
				continue;
			error = check_pair(op, a, op == OP_ABS ? a : b);
			if (error)
				return error;
		}
	}
	return NULL;
}

static const char *check_lane_widths(void)
{
	for (int bits = 8; bits <= 64; bits *= 2) {
		for (int is_signed = 0; is_signed < 2; is_signed++) {
			struct range r = range_from_type(bits, is_signed);

			if (truncate_bits(r.hi + 1, bits, is_signed) != r.lo ||
			    range_get_bits(r) != bits ||
			    range_get_bits(RANGE(r.lo - 1, r.hi)) != 2 * bits ||
			    range_get_bits(RANGE(r.lo, r.hi + 1)) != 2 * bits)
				return format_string("%d bits", bits);
		}
	}
	return NULL;
}

int main(void)
{
	report_result("join, meet, order and widening", check_lattice());
	report_result("lane widths", check_lane_widths());
	for (int op = OP_ADD; op < OP_SELECT; op++)
		report_result(op_names[op], check_operation(op));
	return 0;
}
