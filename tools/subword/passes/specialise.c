// SPDX-License-Identifier: MIT
/*
 * Proposes assumptions under which a rejected loop may pack: a run-time stride has one of a few
 * small values, or a loop-invariant flag is clear or set.
 */
#include "passes/passes.h"

/* Returns the variable of @n if @n is a loop-invariant multiple of an integer variable. */
static struct var *match_scaled_var(struct node *n)
{
	while (is_wrap(n->op) || (n->op == OP_MUL && n->arg[1]->op == OP_CONST) ||
	       (n->op == OP_AND && n->arg[1]->op == OP_CONST))
		n = n->arg[0];
	return n->op == OP_VAR && !n->var->pointer && !n->var->in_memory && !n->var->next ? n->var :
											    NULL;
}

/* Records a variable that scales the counter in the address @n, or that increments a pointer. */
void find_stride_candidate(struct loop *loop, struct node *n)
{
	struct node *phi = find_leaf(n, OP_PHI, NULL);
	int budget = 20;

	if (phi && phi->var->next) {
		n = strip_wraps(phi->var->next, phi->var->type);
		for (int i = 0; n->op == OP_ADD && i < 2; i++)
			if (n->arg[i] == build_var(phi->var))
				loop->stride_candidate = match_scaled_var(n->arg[!i]);
		return;
	}
	while (n->arg[1] && budget--) {
		int side = !n->arg[0]->varying;

		if (n->op == OP_MUL && match_scaled_var(n->arg[!side]))
			loop->stride_candidate = match_scaled_var(n->arg[!side]);
		if (n->op == OP_SHL && !side)
			loop->shift_candidate = match_scaled_var(n->arg[1]);
		n = n->arg[side];
	}
}

/* Fills @assumptions, in the order in which the output tests them. Returns their count. */
int propose_assumptions(const struct loop *loop, struct assumption *assumptions)
{
	struct var *v = loop->stride_candidate ?: loop->shift_candidate ?: loop->flag_candidate;
	bool is_stride = loop->stride_candidate;
	bool has_stride = loop->assumption && loop->assumption->has_stride;
	int count = is_stride ? MAX_ASSUMPTIONS : 2;

	/* Two small strides are unlikely, and each version adds to the register pressure. */
	if (!v || v->next || (is_stride && has_stride))
		return 0;
	for (int i = 0; i < count; i++)
		assumptions[i] = (struct assumption){ RANGE(i + is_stride, i + is_stride), v,
						      loop->assumption, is_stride || has_stride };
	if (!is_stride && !loop->shift_candidate)
		assumptions[1].range.hi = build_var(v)->range.hi;
	return count;
}
