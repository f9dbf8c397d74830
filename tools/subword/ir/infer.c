// SPDX-License-Identifier: MIT
/* Infers the range of a node from those of its operands, and refines it if they are correlated. */
#include "ir/ir.h"

/* Limits the operand depth that a refinement visits, and thus the time for each node. */
#define MAX_REFINEMENT_DEPTH	5

static bool is_polynomial(const struct node *n)
{
	return n->op == OP_ADD || n->op == OP_SUB || n->op == OP_MUL;
}

/* Returns the range of @n if @x is in @r. With @polynomial, only +, - and * propagate @r. */
static struct range evaluate_with_range(const struct node *n, const struct node *x, struct range r,
					int depth, bool polynomial)
{
	struct range arg[3] = {};

	if (n == x)
		return r;
	if (!depth || is_leaf(n->op) || n->op >= OP_LOOKUP || (polynomial && !is_polynomial(n)))
		return n->range;
	for_each_arg(i, n)
		arg[i] = evaluate_with_range(n->arg[i], x, r, depth - 1, polynomial);
	if (n->op == OP_SELECT)
		return range_meet(n->range, range_join(arg[1], arg[2]));
	r = range_apply_op(n->op, arg[0], arg[n->arg[1] ? 1 : 0]);
	return polynomial ? r : range_meet(n->range, r);
}

/* Returns the range of @arm under the condition @low + @min_difference <= @high. */
static struct range refine_by_comparison(const struct node *arm, const struct node *low,
					 const struct node *high, int min_difference)
{
	struct range l = low->range, h = high->range;

	if (range_get_bits(l) > 64 || range_get_bits(h) > 64)
		return arm->range;
	return range_meet(
		evaluate_with_range(arm, low, RANGE(l.lo, MIN(l.hi, h.hi - min_difference)),
				    MAX_REFINEMENT_DEPTH, false),
		evaluate_with_range(arm, high, RANGE(MAX(h.lo, l.lo + min_difference), h.hi),
				    MAX_REFINEMENT_DEPTH, false));
}

static struct range infer_select_range(const struct node *n)
{
	const struct node *c = n->arg[0];

	if (c->op != OP_LT)
		return range_join(n->arg[1]->range, n->arg[2]->range);
	return range_join(refine_by_comparison(n->arg[1], c->arg[0], c->arg[1], 1),
			  refine_by_comparison(n->arg[2], c->arg[1], c->arg[0], 0));
}

static int get_degree(const struct node *n, const struct node *x, int depth)
{
	int a, b;

	if (n == x || !depth || !is_polynomial(n))
		return n == x;
	a = get_degree(n->arg[0], x, depth - 1);
	b = get_degree(n->arg[1], x, depth - 1);
	return n->op == OP_MUL ? a + b : MAX(a, b);
}

/*
 * Interval arithmetic overestimates f * a + b * (255 - a), because it treats both uses of a as
 * independent. If @sum is linear in @x, its bounds occur at the bounds of @x.
 */
static struct range infer_linear_range(const struct node *sum, const struct node *x, int depth)
{
	struct range r = x->range;

	if (depth && is_polynomial(x))
		return range_meet(infer_linear_range(sum, x->arg[0], depth - 1),
				  infer_linear_range(sum, x->arg[1], depth - 1));
	if (r.lo == r.hi || range_get_bits(r) > 64 ||
	    !get_degree(sum->arg[0], x, MAX_REFINEMENT_DEPTH - 1) ||
	    get_degree(sum, x, MAX_REFINEMENT_DEPTH) != 1)
		return RANGE_TOP;
	return range_join(
		evaluate_with_range(sum, x, RANGE(r.lo, r.lo), MAX_REFINEMENT_DEPTH, true),
		evaluate_with_range(sum, x, RANGE(r.hi, r.hi), MAX_REFINEMENT_DEPTH, true));
}

struct range infer_range(const struct node *n)
{
	struct range r;

	if (n->op == OP_SELECT)
		return infer_select_range(n);
	if (n->op == OP_LOOKUP)
		return range_from_type(8, false);
	if (is_float_comparison(n->op))
		return RANGE_MASK;
	if (is_float_op(n->op))
		return range_from_type(get_float_bits(n), n->op == OP_FTOS);
	if (!n->arg[1])
		return range_apply_op(n->op, n->arg[0]->range, n->arg[0]->range);
	r = range_apply_op(n->op, n->arg[0]->range, n->arg[1]->range);
	if (n->op == OP_ADD || n->op == OP_SUB)
		r = range_meet(r, infer_linear_range(n, n->arg[1], MAX_REFINEMENT_DEPTH - 1));
	if (n->op == OP_MUL && n->arg[0] == n->arg[1] && r.lo > -RANGE_INF)
		r.lo = MAX(r.lo, 0);
	return r;
}
