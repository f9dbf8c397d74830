// SPDX-License-Identifier: MIT
/* Selects, for each node and lane width, the cheapest rule whose conditions are proved. */
#include <math.h>

#include "isel/isel.h"

/* At equal cost, prefer a non-saturating instruction. */
#define SATURATION_PENALTY	0.001

struct parsed_rule {
	const struct pattern *pattern, *conditions, *extra_operand;
};

static const struct parsed_rule *get_parsed_rule(const struct rule *rule)
{
	static struct parsed_rule *entries;

	if (!entries) {
		entries = check_alloc(calloc(nr_neon_rules, sizeof(*entries)));
		for (int i = 0; i < nr_neon_rules; i++) {
			entries[i].pattern = pattern_parse(neon_rules[i].pattern);
			entries[i].conditions = pattern_parse(neon_rules[i].conditions);
			entries[i].extra_operand = pattern_parse(
				neon_rules[i].extra_operand ? neon_rules[i].extra_operand + 2 :
							      NULL);
		}
	}
	return &entries[rule - neon_rules];
}

bool is_immediate(int letter)
{
	return letter == 'k' || letter == 'l';
}

struct type get_operand_lane(int letter, struct type form)
{
	if (strchr("pqrsoO", letter))
		form = FLOAT_TYPE(form.bits);
	if (strchr("hio", letter))
		form.bits /= 2;
	if (strchr("XYPATO", letter))
		form.bits *= 2;
	if (strchr("md", letter))
		form.is_signed = letter == 'd';
	return form;
}

int get_natural_bits(const struct plan *plan, const struct node *n)
{
	return MAX(range_get_bits(n->range), plan->min_lane_bits);
}

int count_registers(const struct plan *plan, int bits)
{
	return bits / plan->min_lane_bits;
}

#define for_each_operand(c, rule) \
	for (const char *c = strchr((rule)->code, '%'); c++; c = strchr(c, '%'))

static struct node *build_clamp(struct node *n, struct type lane)
{
	struct range r = range_from_type(lane.bits, lane.is_signed);

	return build_binary_imm(OP_MIN, build_binary_imm(OP_MAX, n, r.lo), r.hi);
}

/* Returns x if @n equals x clamped to @lane, otherwise NULL. A value in range is its own clamp. */
static struct node *strip_clamp(struct node *n, struct type lane)
{
	struct range r = range_from_type(lane.bits, lane.is_signed);
	bool has_upper_bound = n->op == OP_MIN && is_const(n->arg[1], r.hi), has_lower_bound;

	n = has_upper_bound ? n->arg[0] : n;
	has_lower_bound = n->op == OP_MAX && is_const(n->arg[1], r.lo);
	n = has_lower_bound ? n->arg[0] : n;
	return (has_upper_bound || n->range.hi <= r.hi) &&
			       (has_lower_bound || n->range.lo >= r.lo) ?
		       n :
		       NULL;
}

/* Returns true if each operand in @b satisfies the constraint of its letter. */
static bool operands_fit(const struct plan *plan, const struct rule *rule, struct type form,
			 struct binding *b)
{
	bool no_overflow = rule->flags & NO_SIGNED_WRAP && form.is_signed;

	for_each_operand(c, rule) {
		struct type lane = get_operand_lane(*c, form);

		if (is_immediate(*c))
			continue;
		if (lane.bits < plan->min_lane_bits)
			return false;
		if (*c == 't' || *c == 'T')
			BOUND(b, *c) = build_clamp(BOUND(b, *c), lane);
		if ((no_overflow || strchr("abchiA", *c)) &&
		    !range_fits(BOUND(b, *c)->range, lane.bits, lane.is_signed))
			return false;
	}
	return true;
}

/* The cost of an operand is divided among its users. */
static double get_rule_cost(struct plan *plan, const struct rule *rule, struct node *n,
			    struct type form, const struct binding *b)
{
	double cost = rule->cost * count_registers(plan, form.bits) +
		      (rule->flags & SATURATING ? SATURATION_PENALTY : 0);

	/* A destructive instruction needs a copy of a loop-invariant first operand. */
	if (rule->flags & DESTRUCTIVE && !BOUND(b, strchr(rule->code, '%')[1])->varying)
		cost += count_registers(plan, form.bits);
	for_each_operand(c, rule) {
		struct node *arg = BOUND(b, *c);
		int users = arg == n ? 1 : *node_map_get_int(&plan->uses, arg);

		if (!is_immediate(*c))
			cost += select_rule(plan, arg, get_operand_lane(*c, form).bits)->cost /
				MAX(users, 1);
	}
	return cost;
}

/* Returns the cheapest match of @rule in @form on @n, with infinite cost if there is none. */
struct choice apply_rule(struct plan *plan, const struct rule *rule, struct node *n,
			 struct type form)
{
	struct type result = { form.bits, form.is_signed && !(rule->flags & UNSIGNED_RESULT) };
	struct range lane = range_from_type(form.bits, form.is_signed);
	struct node *inner = rule->flags & SATURATING ? strip_clamp(n, result) : n;
	const struct parsed_rule *p = get_parsed_rule(rule);
	struct choice best = { .cost = INFINITY };

	if (!inner || !(rule->flags & form.bits) ||
	    !(rule->flags & (form.is_signed ? SIGNED : UNSIGNED)) ||
	    (p->pattern->op != PAT_VARIABLE && p->pattern->op != (int)inner->op) ||
	    (rule->flags & NO_SIGNED_WRAP && form.is_signed && !range_is_subset(n->range, lane)))
		return best;

	for (int order = 0; order < pattern_count_orders(p->pattern); order++) {
		struct binding b = {};
		double cost;

		BOUND(&b, 'W') = build_const(form.bits);
		BOUND(&b, 'L') = build_const(lane.lo);
		BOUND(&b, 'H') = build_const(lane.hi);
		if (!pattern_match(p->pattern, inner, order, &b) ||
		    !pattern_prove(p->conditions, &b))
			continue;
		if (rule->extra_operand)
			BOUND(&b, *rule->extra_operand) = build_from_pattern(p->extra_operand, &b);
		if (!operands_fit(plan, rule, form, &b))
			continue;
		cost = get_rule_cost(plan, rule, n, form, &b);
		if (cost >= best.cost)
			continue;
		best = (struct choice){ .rule = rule, .is_signed = form.is_signed, .cost = cost };
		best.binding = memcpy(NEW(struct binding), &b, sizeof(b));
	}
	return best;
}

static bool improve_choice(struct plan *plan, struct node *n, int bits, bool conversions_only)
{
	struct choice *best = select_rule(plan, n, bits);
	double old_cost = best->cost;

	for (const struct rule *rule = neon_rules; rule < neon_rules + nr_neon_rules; rule++) {
		if (conversions_only && get_parsed_rule(rule)->pattern->op != PAT_VARIABLE)
			continue;
		/* Try the signedness of the range first, which needs fewer casts. */
		for (int i = 0; i < 2; i++) {
			struct choice c = apply_rule(plan, rule, n,
						     (struct type){ bits, (n->range.lo < 0) != i });

			if (c.cost < best->cost)
				*best = c;
		}
	}
	return best->cost < old_cost;
}

/* Returns the instructions for @n if it is a memory access that has an operand, otherwise 0. */
static int get_access_cost(const struct plan *plan, const struct node *n)
{
	if (n->op == OP_LOOKUP)
		return LOOKUP_COST;
	return n->op == OP_MASKED_LOAD ? MASKED_ACCESS_COST(plan) : 0;
}

static double get_leaf_cost(struct plan *plan, const struct node *n, int bits)
{
	if (!n->varying)
		return 0;
	if (n->op == OP_INDEX)
		return 2 * count_registers(plan, bits);
	if (get_access_cost(plan, n) && bits == get_natural_bits(plan, n))
		return get_access_cost(plan, n) + select_rule(plan, n->arg[0], bits)->cost;
	return is_leaf(n->op) && bits == get_natural_bits(plan, n) ? 0 : INFINITY;
}

/*
 * A recursive call for a node in progress returns its current best choice, which prevents
 * cycles.
 */
struct choice *select_rule(struct plan *plan, struct node *n, int bits)
{
	struct choice *entries = *node_map_get_slot(&plan->choices, n);
	bool changed = n->varying;

	if (!entries) {
		entries = arena_alloc(NR_WIDTHS * sizeof(*entries));
		*node_map_get_slot(&plan->choices, n) = entries;
		for (int i = 0; i < NR_WIDTHS; i++)
			entries[i].cost = get_leaf_cost(plan, n, 8 << i);
		for (int round = 0; changed; round++) {
			changed = false;
			for (int w = plan->min_lane_bits; w <= 64; w *= 2)
				changed |= improve_choice(plan, n, w, round);
			changed |= !round;
		}
	}
	return &entries[__builtin_ctz(bits / 8)];
}

/* Adds @uses uses to the choice for @n and @bits. Returns the number of instructions added. */
int commit_choice(struct plan *plan, struct node *n, int bits, int uses)
{
	struct choice *c = select_rule(plan, n, bits);
	struct type form = { bits, c->is_signed };
	int cost;

	c->uses += uses;
	if (c->uses > uses)
		return 0;
	if (!c->rule && get_access_cost(plan, n))
		return get_access_cost(plan, n) + commit_choice(plan, n->arg[0], bits, 1);
	if (!c->rule)
		return (int)c->cost;
	cost = c->rule->cost * count_registers(plan, bits);
	for_each_operand(letter, c->rule) {
		int lane = get_operand_lane(*letter, form).bits;

		if (!is_immediate(*letter))
			cost += commit_choice(plan, BOUND(c->binding, *letter), lane,
					      lane < bits ? 2 : 1);
	}
	return cost;
}
