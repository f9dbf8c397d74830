// SPDX-License-Identifier: MIT
/*
 * Loop distribution classifies each strongly connected component, in topological order. An
 * associative cycle becomes a reduction or a prefix sum. Any other cycle stays scalar, with
 * packed operands and users. After this pass no packed value contains an OP_PHI.
 */
#include "passes/passes.h"

struct distributor {
	struct plan *plan;
	struct rewriter outer;	/* maps the loop's values to packed values */
	int component;
	bool extract_operands;	/* the ranges are final, so create operand statements */
};

#define for_each_member(s, plan, c) \
	for_each_stmt(s, plan) \
		for_each_if(s->component == (c) && s->var && s->kind != STMT_SCALAR_OPERAND)

static struct range get_type_range(const struct var *v)
{
	return range_from_type(v->type.bits, v->type.is_signed);
}

static struct node *build_phi(struct var *v)
{
	return build_leaf(OP_PHI, v, get_type_range(v));
}

/*
 * Returns x such that @n equals "@v @op x", or NULL. @op is associative with identity element
 * @identity. Conditions move into x: c ? v + y : v becomes v + (c ? y : 0).
 */
static struct node *extract_operand(struct node *n, struct var *v, enum op op, int128_t identity,
				    int *visit_budget)
{
	struct node *a, *b;
	int side;

	if (op != OP_MIN && op != OP_MAX)
		n = strip_wraps(n, v->type);
	if (n == build_phi(v))
		return build_const(identity);
	if (--*visit_budget < 0)
		return NULL;
	if (n->op == OP_SELECT && !find_leaf(n->arg[0], OP_PHI, v)) {
		a = extract_operand(n->arg[1], v, op, identity, visit_budget);
		b = extract_operand(n->arg[2], v, op, identity, visit_budget);
		return a && b ? build_node(OP_SELECT, n->arg[0], a, b) : NULL;
	}
	if (n->op != op && (n->op != OP_SUB || op != OP_ADD))
		return NULL;
	side = !!find_leaf(n->arg[1], OP_PHI, v);
	if (find_leaf(n->arg[!side], OP_PHI, v) || (side && n->op == OP_SUB))
		return NULL;
	a = extract_operand(n->arg[side], v, op, identity, visit_budget);
	return a ? build_binary(n->op, a, n->arg[!side]) : NULL;
}

static struct node *match_reduction(const struct stmt *s, enum op op, int128_t identity)
{
	int visit_budget = 200;

	return extract_operand(s->value, s->var, op, identity, &visit_budget);
}

#define for_each_reader(t, plan, s) \
	for_each_stmt(t, plan) for_each_if(t != (s) && stmt_reads(t, (s)->var))

/* Returns true if another statement reads the intermediate values of @s. */
static bool has_other_readers(struct plan *plan, const struct stmt *s)
{
	for_each_reader(t, plan, s)
		return true;
	return false;
}

/* If @s is "if (mask) v = f(j)", sets @mask and returns f(j). Otherwise returns NULL. */
static struct node *match_index_update(struct plan *plan, const struct stmt *s, struct node **mask)
{
	struct node *n, *index_value;
	bool negated;

	if (!s->var || !s->cyclic || has_other_readers(plan, s))
		return NULL;
	n = strip_wraps(s->value, s->var->type);
	if (n->op != OP_SELECT)
		return NULL;
	negated = n->arg[1] == build_phi(s->var);
	index_value = n->arg[1 + negated];
	if (n->arg[2 - negated] != build_phi(s->var) || find_leaf(index_value, OP_PHI, NULL) ||
	    find_leaf(index_value, OP_LOAD, NULL))
		return NULL;
	*mask = negated ? build_not(n->arg[0]) : n->arg[0];
	return build_wrap(index_value, s->var->type);
}

static void set_minmax_index(struct stmt *s, struct node *index_value, struct stmt *minmax)
{
	s->value = index_value;
	s->kind = STMT_MINMAX_INDEX;
	s->minmax = minmax;
	minmax->has_index = true;
}

/* A minimum or maximum packs if its only other readers record the iteration that updated it. */
static bool classify_minmax(struct plan *plan, struct stmt *s, enum op op)
{
	struct range r = get_type_range(s->var);
	struct node *operand = match_reduction(s, op, op == OP_MAX ? r.lo : r.hi), *low, *high,
		    *mask;
	int tie_rules = 0;

	if (!operand || !range_is_subset(operand->range, r))
		return false;
	low = op == OP_MAX ? build_phi(s->var) : operand;
	high = op == OP_MAX ? operand : build_phi(s->var);
	for_each_reader(t, plan, s) {
		if (!match_index_update(plan, t, &mask))
			return false;
		s->prefer_last = mask == build_not(build_binary(OP_LT, high, low));
		if (!s->prefer_last && mask != build_binary(OP_LT, low, high))
			return false;
		tie_rules |= 1 << s->prefer_last;
	}
	if (tie_rules == 3)
		return false;
	for_each_reader(t, plan, s)
		set_minmax_index(t, match_index_update(plan, t, &mask), s);
	s->kind = STMT_MINMAX;
	s->op = op;
	s->value = operand;
	return true;
}

/*
 * Matches "if (x > best) best = x" with any ordered comparison. A NaN is never selected, so the
 * operation is associative.
 */
static bool classify_float_minmax(struct plan *plan, struct stmt *s)
{
	struct node *test = s->value->arg[0], *operand = s->value->arg[1], *mask;
	struct node *phi = build_phi(s->var);

	if (s->value->op != OP_SELECT || s->value->arg[2] != phi ||
	    (test->op != OP_FLT && test->op != OP_FLE) || find_leaf(operand, OP_PHI, s->var) ||
	    test->arg[test->arg[0] == phi] != operand || test->arg[test->arg[0] != phi] != phi)
		return false;
	for_each_reader(t, plan, s)
		if (!match_index_update(plan, t, &mask) || mask != test)
			return false;
	for_each_reader(t, plan, s)
		set_minmax_index(t, match_index_update(plan, t, &mask), s);
	s->kind = STMT_FLOAT_MINMAX;
	s->op = test->arg[0] == phi ? OP_MAX : OP_MIN;
	s->prefer_last = test->op == OP_FLE;
	/* Widening preserves the order. */
	s->value = s->var->type.bits == 64 && operand->op == OP_FCVT ? operand->arg[0] : operand;
	if (s->var->type.bits == 64 && s->value == operand)
		reject_loop("%s is a minimum or maximum of double values", s->var->name);
	add_guard(&plan->guards, build_binary_imm(OP_LT, plan->loop->trip_count,
						  MAX_FLOAT_INDEX / plan->loop->reroll_factor));
	return true;
}

static struct stmt *add_stmt(struct distributor *d, enum stmt_kind kind, struct node *value)
{
	struct stmt *s = PUSH(d->plan->stmts, d->plan->nr_stmts, "statements");

	*s = (struct stmt){ .kind = kind,
			    .value = value,
			    .component = d->component,
			    .var = NEW(struct var),
			    .range = value->range };
	return s;
}

/* The last iteration in which a condition is true is the last maximum of its 0 or 1 value. */
static bool classify_find_last(struct distributor *d, struct stmt *s)
{
	struct node *mask, *index_value = match_index_update(d->plan, s, &mask);
	struct stmt *matched;

	if (!index_value || find_leaf(mask, OP_PHI, s->var))
		return false;
	matched = add_stmt(d, STMT_MINMAX,
			   build_binary(OP_SUB, build_const(0), rewrite_node(&d->outer, mask)));
	*matched->var = (struct var){ .name = "1", .type = { 32, true }, .synthetic = true };
	matched->op = OP_MAX;
	matched->prefer_last = true;
	set_minmax_index(s, index_value, matched);
	return true;
}

static bool classify_bitwise_reduction(struct plan *plan, struct stmt *s, enum op op)
{
	struct node *operand = match_reduction(s, op, op == OP_AND ? -1 : 0);

	if (!operand || has_other_readers(plan, s))
		return false;
	s->kind = STMT_BITWISE_REDUCTION;
	s->op = op;
	s->value = build_wrap(operand, s->var->type);
	return true;
}

static void set_replacement(struct distributor *d, struct node *from, struct node *to)
{
	*node_map_get_slot(&d->outer.replacements, from) = to;
}

static bool classify_sum(struct distributor *d, struct stmt *s)
{
	struct node *operand = match_reduction(s, OP_ADD, 0), *after;

	if (!operand)
		return false;
	operand = rewrite_node(&d->outer, operand);
	s->kind = has_other_readers(d->plan, s) ? STMT_PREFIX_SUM : STMT_SUM;
	after = build_carry(s, CARRY_AFTER);
	set_replacement(d, s->value, after);
	set_replacement(d, build_phi(s->var),
			build_wrap(build_binary(OP_SUB, after, operand), s->var->type));
	s->value = operand;
	return true;
}

static struct node *add_scalar_operand(struct distributor *d, struct node *value)
{
	struct stmt *s = add_stmt(d, STMT_SCALAR_OPERAND, value);

	s->var->name = format_string("operand %d", d->plan->nr_stmts);
	return build_leaf(OP_PHI, s->var, value->range);
}

/*
 * Rewrites the operations inside the component's cycle, and extracts the others as packed
 * values.
 */
static struct node *visit_inner(struct rewriter *rewriter, struct node *n)
{
	struct distributor *d = rewriter->data;

	for_each_member(s, d->plan, d->component) {
		if (n == build_phi(s->var))
			return build_leaf(OP_PHI, s->var, s->range);
		if (!find_leaf(n, OP_PHI, s->var))
			continue;
		if (is_float_op(n->op))
			reject_loop("the recurrence of %s has a floating-point operation",
				    s->var->name);
		if (n->op == OP_MASKED_LOAD)
			reject_loop("the condition of a load depends on the recurrence of %s",
				    s->var->name);
		return NULL;
	}
	n = rewrite_node(&d->outer, n);
	return d->extract_operands && n->varying ? add_scalar_operand(d, n) : n;
}

/* Computes the least fixed point of the variables' ranges, and guards their initial values. */
static void solve_ranges(struct distributor *d)
{
	bool changed = true;

	for_each_member(s, d->plan, d->component)
		s->range = RANGE(0, 1);
	while (changed) {
		struct rewriter inner = { .visit = visit_inner, .data = d };

		changed = false;
		for_each_member(s, d->plan, d->component) {
			struct range r =
				range_join(s->range, rewrite_node(&inner, s->value)->range);

			r = range_widen(r, get_type_range(s->var));
			changed |= !range_is_subset(r, s->range);
			s->range = r;
		}
	}
	for_each_member(s, d->plan, d->component)
		add_guard(&d->plan->guards, build_range_check(build_var(s->var), s->range));
}

static void classify_serial(struct distributor *d)
{
	struct rewriter inner = { .visit = visit_inner, .data = d };

	solve_ranges(d);
	d->extract_operands = true;
	for_each_member(s, d->plan, d->component) {
		struct node *next = s->value;

		s->kind = STMT_SERIAL;
		s->value = rewrite_node(&inner, next);
		if (!is_leaf(next->op))
			set_replacement(d, next, build_carry(s, CARRY_AFTER));
		set_replacement(d, build_phi(s->var), build_carry(s, CARRY_BEFORE));
	}
	d->extract_operands = false;
}

/* Returns true if @s keeps the last value for which a condition was true. */
static bool is_conditional_assignment(const struct stmt *s)
{
	struct node *n = strip_wraps(s->value, s->var->type);

	return n->op == OP_SELECT && !find_leaf(n->arg[0], OP_PHI, s->var) &&
	       !(find_leaf(n->arg[1], OP_PHI, s->var) && find_leaf(n->arg[2], OP_PHI, s->var));
}

static bool classify_cycle(struct distributor *d, struct stmt *s)
{
	struct plan *plan = d->plan;

	if (classify_minmax(plan, s, OP_MAX) || classify_minmax(plan, s, OP_MIN) ||
	    classify_bitwise_reduction(plan, s, OP_AND) ||
	    classify_bitwise_reduction(plan, s, OP_OR) ||
	    classify_bitwise_reduction(plan, s, OP_XOR)) {
		s->value = rewrite_node(&d->outer, s->value);
		return true;
	}
	if (classify_sum(d, s) || classify_find_last(d, s))
		return true;
	if (!has_other_readers(plan, s) &&
	    (match_reduction(s, OP_MUL, 1) || is_conditional_assignment(s)))
		plan->reject_reason = format_string(
			"%s would stay scalar, and the compiler can vectorise it", s->var->name);
	return false;
}

static void classify_component(struct distributor *d)
{
	struct stmt *member = NULL;
	bool has_float = false;
	int count = 0;

	for_each_member(s, d->plan, d->component) {
		s->range = get_type_range(s->var);
		has_float |= s->var->type.is_float;
		member = s;
		count++;
	}
	if (!member || member->kind == STMT_MINMAX_INDEX)
		return;
	if (has_float) {
		if (count > 1 || !(classify_float_minmax(d->plan, member) ||
				   classify_find_last(d, member)))
			reject_loop("the floating-point recurrence of %s is not associative",
				    member->var->name);
		if (member->kind == STMT_FLOAT_MINMAX)
			member->value = rewrite_node(&d->outer, member->value);
	} else if (!member->cyclic) {
		solve_ranges(d);
		member->kind = STMT_FIRST_ORDER_RECURRENCE;
		member->value = rewrite_node(&d->outer, member->value);
		set_replacement(d, build_phi(member->var), build_carry(member, CARRY_BEFORE));
	} else if (count > 1 || !classify_cycle(d, member)) {
		classify_serial(d);
	}
}

void distribute_loop(struct plan *plan)
{
	struct distributor d = { .plan = plan };

	for (const struct edge *operand = plan->edges; operand < plan->edges + plan->nr_edges;
	     operand++)
		if (operand->kind == DEP_OUTPUT)
			reject_loop("two iterations store to the same element of %s",
				    plan->stmts[operand->from].stream->base->name);
	for (; d.component < plan->nr_components; d.component++)
		classify_component(&d);
	for_each_stmt(s, plan)
		if (s->kind == STMT_STORE)
			rewrite_stmt(s, &d.outer);
}
