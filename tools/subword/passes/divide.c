// SPDX-License-Identifier: MIT
/* NEON has no integer division. Expands division by a constant into multiplies and shifts. */
#include "passes/passes.h"

/*
 * With m = ceil(2^s / divisor), x * m >> s equals x / divisor for all x in [0, max_magnitude]
 * if max_magnitude * (m * divisor - 2^s) < 2^s. For negative x the result is too low by 1.
 */
static struct node *divide_by_reciprocal(struct node *x, int128_t divisor)
{
	int128_t max_magnitude = MAX(x->range.hi, -x->range.lo), m;
	int shift = 0;

	do {
		shift++;
		m = (((int128_t)1 << shift) + divisor - 1) / divisor;
	} while (max_magnitude * (m * divisor - ((int128_t)1 << shift)) >= (int128_t)1 << shift);
	return build_binary(OP_SUB, build_binary_imm(OP_SHR, build_binary_imm(OP_MUL, x, m), shift),
			    build_binary_imm(OP_LT, x, 0));
}

static struct node *divide_by_constant(struct node *x, int128_t divisor)
{
	int log = 0;

	if (divisor < 0)
		return build_binary(OP_SUB, build_const(0), divide_by_constant(x, -divisor));
	while ((int128_t)1 << log < divisor)
		log++;
	/* Halving adds, truncating or rounding, need no wider lane. */
	if (divisor == 2 &&
	    range_get_bits(x->range) > range_get_bits(build_binary_imm(OP_SHR, x, 1)->range))
		return build_node(OP_SELECT,
				  build_binary_imm(OP_LT, build_binary_imm(OP_SHR, x, 1), 0),
				  build_binary_imm(OP_SHR, build_binary_imm(OP_ADD, x, 1), 1),
				  build_binary_imm(OP_SHR, x, 1));
	if (divisor == (int128_t)1 << log)
		return build_binary_imm(OP_SHR,
					build_binary(OP_ADD, x,
						     build_binary_imm(OP_AND,
								      build_binary_imm(OP_LT, x, 0),
								      divisor - 1)),
					log);
	/* Division by 255 or 65535 needs two shifts and no wider lane. */
	if (divisor == ((int128_t)1 << log) - 1 && log % 8 == 0 &&
	    range_is_subset(x->range, RANGE(0, divisor * (divisor + 2) - 1))) {
		struct node *next = build_binary_imm(OP_ADD, x, 1);

		/*
		 * x + 1 gives the same result here, and lets (x + 127) / 255 use rounding
		 * shifts.
		 */
		if (x->op == OP_ADD && is_const(x->arg[1], divisor / 2))
			x = next;
		return build_binary_imm(
			OP_SHR, build_binary(OP_ADD, next, build_binary_imm(OP_SHR, x, log)), log);
	}
	return divide_by_reciprocal(x, divisor);
}

static struct node *expand_division(struct rewriter *m, struct node *n)
{
	struct node *x, *quotient;
	int128_t divisor;

	if ((n->op != OP_DIV && n->op != OP_MOD) || !n->varying || n->arg[1]->op != OP_CONST)
		return NULL;
	x = rewrite_node(m, n->arg[0]);
	divisor = n->arg[1]->value;
	if (!divisor || ABS(divisor) >> 32 ||
	    range_get_bits(x->range) > (ABS(divisor) & (ABS(divisor) - 1) ? 32 : 64))
		return NULL;
	if (n->op == OP_MOD && divisor > 0 && !(divisor & (divisor - 1)) && x->range.lo >= 0)
		return build_binary_imm(OP_AND, x, divisor - 1);
	quotient = refine_range(divide_by_constant(x, divisor),
				range_apply_op(OP_DIV, x->range, n->arg[1]->range));
	return n->op == OP_DIV ?
		       quotient :
		       refine_range(build_binary(OP_SUB, x,
						 build_binary_imm(OP_MUL, quotient, divisor)),
				    n->range);
}

void expand_divisions(struct plan *plan)
{
	rewrite_packed_stmts(plan, &(struct rewriter){ .visit = expand_division });
}
