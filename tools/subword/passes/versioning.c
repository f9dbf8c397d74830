// SPDX-License-Identifier: MIT
/*
 * Loop versioning. Narrow lanes often require an int parameter to be small, as it usually is.
 * This pass evaluates candidate ranges for each parameter and selects the widest whose cost is
 * near the minimum. The output checks the ranges at run time, and has a second plan for wider
 * values.
 */
#include <limits.h>
#include <math.h>

#include "passes/passes.h"

#define MAX_PARAMS	6
#define COST_TOLERANCE	1.08
/* More lanes raise the minimum trip count, so they must reduce the cost to this ratio. */
#define MORE_LANES_COST_RATIO	0.9

/* @fallback_index is the index of the narrowest range that the second plan may assume. */
struct candidate_range {
	long lo, hi;
	int fallback_index;
};

#define MAX_CANDIDATE_RANGES	6

/* How the loop uses a parameter. If it has several uses, the highest value applies. */
enum param_use {
	USE_NONE,
	USE_COMPARISON,
	USE_ADDEND,
	USE_FACTOR,
	USE_Q15_FACTOR,
	USE_Q31_FACTOR,
	USE_SHIFT_COUNT
};

/* From widest to narrowest. The entry at index 0 is empty and assumes nothing. */
static const struct candidate_range candidate_ranges[][MAX_CANDIDATE_RANGES] = {
	[USE_COMPARISON] = { {}, { -32768, 32767 }, { 0, 65535 }, { -128, 127 }, { 0, 255 } },
	[USE_ADDEND] = { {},
			 { -32767, 32767 },
			 { -2047, 2047, 1 },
			 { -128, 127, 2 },
			 { 0, 255, 2 } },
	[USE_FACTOR] = { {},
			 { -INT_MAX, INT_MAX },
			 { -32767, 32767, 1 },
			 { -127, 127, 2 },
			 { 0, 255, 2 },
			 { 1, 255, 2 } },
	[USE_Q15_FACTOR] = { {}, { -INT_MAX, INT_MAX }, { -32767, 32767, 1 } },
	[USE_Q31_FACTOR] = { {}, { -INT_MAX, INT_MAX } },
	[USE_SHIFT_COUNT] = { {}, { 1, 62, 1 }, { 1, 31, 2 }, { 1, 15, 2 } },
};

struct param {
	struct var *var;
	enum param_use use;
	int range_index;
};

struct plan_search {
	struct loop *loop;
	void (*run_plan_passes)(struct plan *plan);
	struct param params[MAX_PARAMS];
	int nr_params;
	struct node_map visited;
};

#define for_each_param(p, s) \
	for (struct param *p = (s)->params; p < (s)->params + (s)->nr_params; p++)

/* If a product is shifted right by @fraction_bits, its factor is fixed-point with about as many. */
static enum param_use classify_use(const struct node *n, int i, enum param_use outer,
				   int fraction_bits)
{
	if ((n->op == OP_SHL || n->op == OP_SHR) && i == 1)
		return USE_SHIFT_COUNT;
	if (n->op == OP_LT || n->op == OP_EQ || is_float_op(n->op))
		return USE_COMPARISON;
	if (n->op == OP_MUL && !n->arg[i]->varying && n->arg[!i]->varying)
		return fraction_bits > 16 ? USE_Q31_FACTOR :
		       fraction_bits > 8  ? USE_Q15_FACTOR :
					    USE_FACTOR;
	return n->op == OP_ADD || n->op == OP_SUB || n->op == OP_MUL ? MAX(outer, USE_ADDEND) :
								       outer;
}

static void find_params(struct plan_search *s, struct node *n, enum param_use use,
			int fraction_bits)
{
	int *visited = node_map_get_int(&s->visited, n);

	if ((int)use <= *visited)
		return;
	if (n->op == OP_VAR && !*visited && n->var->type.bits > 8 && !n->var->pointer &&
	    !n->var->type.is_float && !n->var->step && s->nr_params < MAX_PARAMS)
		s->params[s->nr_params++].var = n->var;
	*visited = use;
	if (n->op == OP_SHR && n->arg[1]->op == OP_CONST)
		fraction_bits = (int)n->arg[1]->value;
	for_each_arg(i, n)
		find_params(s, n->arg[i], classify_use(n, i, use, fraction_bits), fraction_bits);
}

static struct plan *build_plan(struct plan_search *s)
{
	struct plan *plan = NEW(struct plan);
	struct rewriter narrowed = {};

	plan->loop = s->loop;
	for_each_param(p, s) {
		const struct candidate_range *r = &candidate_ranges[p->use][p->range_index];
		struct node *n = build_var(p->var), *to;

		if (!p->range_index)
			continue;
		to = build_leaf(OP_VAR, p->var, range_meet(n->range, RANGE(r->lo, r->hi)));
		*node_map_get_slot(&narrowed.replacements, n) = to;
		add_guard(&plan->guards, build_range_check(n, to->range));
	}
	for_each_stmt(t, s->loop) {
		plan->stmts[plan->nr_stmts] = *t;
		rewrite_stmt(&plan->stmts[plan->nr_stmts++], &narrowed);
	}
	s->run_plan_passes(plan);
	return plan;
}

/* Widens the range of each parameter in turn, within COST_TOLERANCE of the minimum cost. */
static struct plan *widen_ranges(struct plan_search *s)
{
	for_each_param(p, s) {
		double cost[MAX_CANDIDATE_RANGES] = {}, min_cost = INFINITY;

		for (; p->range_index >= 0; p->range_index--) {
			cost[p->range_index] = build_plan(s)->cost;
			min_cost = MIN(min_cost, cost[p->range_index]);
		}
		for (p->range_index = 0; cost[p->range_index] > min_cost * COST_TOLERANCE;)
			p->range_index++;
	}
	return build_plan(s);
}

/*
 * By default, the narrowest array determines the lane count. If that has 32-bit elements but the
 * values are narrower, as for byte fields, more lanes allow narrower arithmetic instructions.
 */
static void choose_min_lanes(struct plan_search *s)
{
	struct loop *loop = s->loop;
	struct plan *best;

	loop->min_lanes = MIN_LANES;
	best = build_plan(s);
	if (best->lanes > MIN_LANES)
		return;
	for (int lanes = 2 * MIN_LANES; lanes <= MAX_LANES; lanes *= 2) {
		struct plan *plan;

		loop->min_lanes = lanes;
		plan = build_plan(s);
		if (plan->cost < MORE_LANES_COST_RATIO * best->cost)
			best = plan;
	}
	loop->min_lanes = best->lanes;
}

void choose_plans(struct loop *loop, void (*run_plan_passes)(struct plan *plan))
{
	struct plan_search s = { .loop = loop, .run_plan_passes = run_plan_passes };
	struct plan *first, *second = NULL;
	bool narrowed = false;
	const char *reason;

	loop->scalar_cost = estimate_scalar_cost(loop);
	for_each_stmt(t, loop)
		find_params(&s, t->value, USE_COMPARISON, 0);
	for_each_stmt(t, loop)
		if (t->mask)
			find_params(&s, t->mask, USE_COMPARISON, 0);
	for_each_param(p, &s) {
		p->use = *node_map_get_int(&s.visited, build_var(p->var));
		for (p->range_index = MAX_CANDIDATE_RANGES - 1;
		     !candidate_ranges[p->use][p->range_index].hi;)
			p->range_index--;
	}

	choose_min_lanes(&s);
	first = widen_ranges(&s);
	for_each_param(p, &s) {
		int fallback_index = candidate_ranges[p->use][p->range_index].fallback_index;

		narrowed |= fallback_index != p->range_index && p->use != USE_COMPARISON;
		p->range_index = fallback_index;
	}
	if (narrowed)
		second = widen_ranges(&s);

	loop->graph = first;
	reason = check_profitability(first);
	if (reason)
		reject_loop("%s", reason);
	loop->plans[loop->nr_plans++] = first;
	loop->min_trip_count = choose_min_trip_count(first);
	if (loop->count->range.hi - loop->needs_scalar_epilogue < loop->min_trip_count)
		reject_loop("packing is unprofitable below %d iterations", loop->min_trip_count);
	if (second && !check_profitability(second)) {
		second->has_half_step = second->has_only_half_steps;
		add_guard(&second->guards,
			  build_not(build_binary_imm(OP_LT, loop->trip_count,
						     choose_min_trip_count(second))));
		loop->plans[loop->nr_plans++] = second;
	}
}
