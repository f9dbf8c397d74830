// SPDX-License-Identifier: MIT
/* Helpers for loops and plans that several passes share. */
#include "ir/loop.h"

struct var *add_var(struct loop *loop, const char *name, struct type type)
{
	struct var *v = PUSH(loop->vars, loop->nr_vars, "variables");

	v->name = name;
	v->type = type;
	return v;
}

struct node *build_var(struct var *var)
{
	return build_leaf(OP_VAR, var, range_from_type(var->type.bits, var->type.is_signed));
}

/* Returns a leaf for an int64_t variable that the generated code declares. */
struct node *build_named_value(const char *name, struct range range)
{
	struct var *v = NEW(struct var);

	v->name = name;
	v->type = (struct type){ 64, true };
	return build_leaf(OP_VAR, v, range);
}

struct node *build_load(struct stream *s, long offset)
{
	return intern_node(
		(struct node){ .op = OP_LOAD,
			       .stream = s,
			       .value = offset,
			       .range = range_from_type(s->type.bits, s->type.is_signed) });
}

struct node *build_carry(const struct stmt *s, enum carry_phase phase)
{
	return intern_node(
		(struct node){ .op = OP_CARRY, .var = s->var, .value = phase, .range = s->range });
}

struct node *build_assumption_check(const struct assumption *a)
{
	if (a->range.lo == a->range.hi)
		return build_binary_imm(OP_EQ, build_var(a->var), a->range.lo);
	return build_range_check(build_var(a->var), a->range);
}

void add_guard(struct guards *guards, struct node *mask)
{
	if (is_const(mask, -1))
		return;
	for (int i = 0; i < guards->count; i++)
		if (guards->mask[i] == mask)
			return;
	*PUSH(guards->mask, guards->count, "run-time checks") = mask;
}

/* Returns true if the value of @s is computed in vector registers. */
bool is_packed(const struct stmt *s)
{
	return s->kind != STMT_SERIAL && s->kind != STMT_MINMAX_INDEX;
}

/* Returns true if @s uses the value of @var on entry to the iteration. */
bool stmt_reads(const struct stmt *s, const struct var *var)
{
	return find_leaf(s->value, OP_PHI, var) || (s->mask && find_leaf(s->mask, OP_PHI, var));
}

void rewrite_stmt(struct stmt *s, struct rewriter *rewriter)
{
	s->value = rewrite_node(rewriter, s->value);
	if (s->mask)
		s->mask = rewrite_node(rewriter, s->mask);
	if (s->mask && is_const(s->mask, -1))
		s->mask = NULL;
}

void rewrite_packed_stmts(struct plan *plan, struct rewriter *rewriter)
{
	for_each_stmt(s, plan)
		if (is_packed(s))
			rewrite_stmt(s, rewriter);
}

void count_packed_uses(struct plan *plan, struct node_map *uses)
{
	for_each_stmt(s, plan) {
		if (!is_packed(s))
			continue;
		count_uses(uses, s->value);
		if (s->mask)
			count_uses(uses, s->mask);
	}
}

/* Returns the iterations of the shortest vector step of @plan that needs no mask. */
int get_min_step(const struct plan *plan)
{
	return plan->lanes >> plan->has_half_step;
}

long get_element_size(const struct stream *s)
{
	return s->type.bits / 8;
}

void reject_contraction(const char *cause)
{
	reject_loop("FMA contraction may differ, because %s; see -ffp-contract=off", cause);
}
