// SPDX-License-Identifier: MIT
/*
 * Normalises a loop to iterations j = 0, 1, ... of a list of statements. Each statement is a
 * store or the update of a loop-carried variable.
 */
#include "passes/passes.h"

#define MAX_TRIP_COUNT	((int128_t)1 << 62)

/*
 * Returns true if @n is @var plus a constant, which it adds to @step. Clears @exact if it may
 * wrap.
 */
static bool find_step(struct node *n, struct var *var, int128_t *step, bool *exact)
{
	while (n != build_var(var)) {
		if (n->op == OP_ADD && n->arg[1]->op == OP_CONST)
			*step += n->arg[1]->value;
		else if (is_wrap(n->op) && n->arg[1]->value >= var->type.bits)
			*exact &= n->op == OP_NSW;
		else
			return false;
		n = n->arg[0];
	}
	return true;
}

static struct node *build_iteration_value(struct var *var)
{
	struct node *index = build_leaf(OP_INDEX, NULL, RANGE(0, MAX_TRIP_COUNT)), *value;
	bool exact = true;
	int128_t step = 0;

	if (!var->type.is_float && find_step(var->next, var, &step, &exact))
		var->step = build_binary_imm(OP_SEXT, build_const(step), var->type.bits)->value;
	if (!var->step)
		return build_leaf(OP_PHI, var, build_var(var)->range);
	value = build_binary(OP_ADD, var->initial ?: build_var(var),
			     build_binary_imm(OP_MUL, index, var->step));
	if (exact && var->step == step)
		return build_binary_imm(OP_NSW, value, var->type.bits);
	return build_wrap(value, var->type);
}

/*
 * Sets loop->count to a lower bound, which suffices because the source loop executes the rest.
 * For low < high or low != high, it is the initial distance divided by the net step.
 */
static void count_iterations(struct loop *loop, struct node *test)
{
	bool negated = test->op == OP_XOR && is_const(test->arg[1], -1);
	struct node *c = negated ? test->arg[0] : test, *distance;
	struct affine low = {}, high = {};
	bool strict = c->op == OP_LT && !negated;
	int128_t net_step;

	if (c->op != OP_LT && (c->op != OP_EQ || !negated))
		reject_loop("the condition is not a single comparison of a counter with a bound");
	if (!affine_add(loop, &low, c->arg[negated], 1) ||
	    !affine_add(loop, &high, c->arg[!negated], 1))
		reject_loop("the trip count is not known on loop entry");
	net_step = low.step - high.step;
	if (!net_step || ABS(net_step) > MAX_TRIP_COUNT ||
	    (c->op == OP_LT && (low.step < 0 || high.step > 0)))
		reject_loop("the counter does not approach its bound");

	distance = build_binary(OP_SUB, affine_build_start(&high), affine_build_start(&low));
	if (net_step < 0)
		distance = build_binary(OP_SUB, build_const(0), distance);
	net_step = ABS(net_step);
	distance = build_binary_imm(OP_SEXT, build_binary_imm(OP_SUB, distance, strict), 64);
	if (net_step & (net_step - 1))
		distance = build_binary_imm(OP_DIV, distance, net_step);
	else
		distance =
			build_binary_imm(OP_SHR, distance, __builtin_ctzl((unsigned long)net_step));
	loop->count = build_binary_imm(OP_ADD, distance, c->op == OP_LT);

	/* Only a distance between 64-bit values can overflow and change sign. */
	loop->entry_condition = build_const(-1);
	if (range_get_bits(c->arg[0]->range) > 32 || range_get_bits(c->arg[1]->range) > 32)
		loop->entry_condition =
			substitute_node(test, find_leaf(test, OP_INDEX, NULL), build_const(0));
}

static void collect_statements(struct loop *loop, struct rewriter *values)
{
	for_each_memory_ref(ref, loop) {
		if (!ref->value || !ref->stream->stride)
			continue;
		*PUSH(loop->stmts, loop->nr_stmts, "statements") = (struct stmt){
			.kind = STMT_STORE,
			.stream = ref->stream,
			.offset = ref->offset,
			.value = rewrite_node(values, ref->value),
			.order = ref->order,
			.mask = is_const(ref->written, -1) ? NULL :
							     rewrite_node(values, ref->written),
		};
	}
	for_each_var(v, loop) {
		if (!v->next || v->step)
			continue;
		*PUSH(loop->stmts, loop->nr_stmts, "statements") = (struct stmt){
			.kind = STMT_UPDATE,
			.var = v,
			.value = rewrite_node(values, v->next),
			.order = v->order,
		};
	}
}

static void mark_live(struct loop *loop, struct stmt *s, bool *live)
{
	if (live[s - loop->stmts])
		return;
	live[s - loop->stmts] = true;
	for_each_stmt(t, loop)
		if (t->var && stmt_reads(s, t->var))
			mark_live(loop, t, live);
}

/* Removes updates of variables that no later iteration reads, wherever they are declared. */
static void remove_temporaries(struct loop *loop)
{
	bool live[MAX_STMTS] = {};
	int kept_count = 0;

	for_each_stmt(s, loop)
		if (!s->var || (s->var->live_out && find_leaf(s->value, OP_PHI, NULL)))
			mark_live(loop, s, live);
	for_each_stmt(s, loop) {
		if (s->var && s->var->pointer && live[s - loop->stmts])
			reject_loop("the pointer %s does not advance by a constant", s->var->name);
		if (live[s - loop->stmts])
			loop->stmts[kept_count++] = *s;
		else if (s->var && s->var->live_out)
			s->var->final = s->value;
	}
	loop->nr_stmts = kept_count;
}

static int compare_stmt_order(const void *a, const void *b)
{
	const struct stmt *s = a, *t = b;

	return s->order - t->order ?: (int)s->kind - (int)t->kind;
}

/* Subscripts may assume no signed overflow. Data values wrap, as they do in hardware. */
static struct node *replace_nsw_with_sext(struct rewriter *rewriter, struct node *n)
{
	return n->op == OP_NSW ?
		       build_binary(OP_SEXT, rewrite_node(rewriter, n->arg[0]), n->arg[1]) :
		       NULL;
}

void normalise_loop(struct loop *loop)
{
	struct rewriter values = {}, wraps = { .visit = replace_nsw_with_sext };

	loop->trip_count = build_named_value(format_string("%sn", loop->prefix),
					     RANGE(1, MAX_TRIP_COUNT));
	for_each_var(v, loop) {
		struct node *value;

		if (v->next == build_var(v))
			v->next = NULL;
		value = v->next ? build_iteration_value(v) : build_var(v);
		*node_map_get_slot(&values.replacements, build_var(v)) = value;
	}
	find_streams(loop, &values);
	count_iterations(loop, rewrite_node(&values, loop->condition));
	collect_statements(loop, &values);

	for_each_stmt(s, loop)
		rewrite_stmt(s, &wraps);
	check_contraction(loop);
	forward_stores(loop);
	remove_temporaries(loop);
	qsort(loop->stmts, loop->nr_stmts, sizeof(loop->stmts[0]), compare_stmt_order);
}
