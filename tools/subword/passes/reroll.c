// SPDX-License-Identifier: MIT
/*
 * Loop rerolling. If the body consists of 2 or 4 copies of one shorter body, as after manual
 * unrolling, the packed code executes that body with proportionally smaller strides. This avoids
 * interleaved accesses, and turns a chain of updates into a reduction.
 *
 * The factor divides the iterations of every vector step, so a step executes whole iterations of
 * the source loop, and the alias checks remain valid.
 */
#include "passes/passes.h"

#define MAX_FACTOR	MIN_LANES
/* Limits the subexpressions that are tried as the update of one variable. */
#define MAX_CANDIDATES	64

struct reroller {
	struct loop *loop;
	int factor;
	int copy;				/* the copy that visit_copy() builds */
	bool has_unmatched_index;
	struct node *body[MAX_STMTS];		/* the values of the statements of copy 0 */
	struct node *state[MAX_STMTS][MAX_FACTOR + 1];	/* of each variable, before each copy */
};

static bool is_scaled_index(const struct node *n)
{
	return n->op == OP_MUL && n->arg[0]->op == OP_INDEX && n->arg[1]->op == OP_CONST;
}

/* If @n is a loop-invariant value plus c * j, returns the step from one copy to the next, or 0. */
static int128_t get_copy_step(const struct reroller *r, const struct node *n)
{
	if (n->op == OP_ADD && n->arg[0]->varying != n->arg[1]->varying)
		n = n->arg[n->arg[1]->varying];
	if (!is_scaled_index(n) || n->arg[1]->value % r->factor)
		return 0;
	return n->arg[1]->value / r->factor;
}

/* Returns the current copy of @n, the operand of @wrap, with the same wrap applied. */
static struct node *build_wrapped_copy(struct rewriter *rewriter, const struct node *wrap,
				       struct node *n)
{
	const struct reroller *r = rewriter->data;
	int128_t step = get_copy_step(r, n);

	if (step)
		n = build_binary_imm(OP_ADD, build_binary(wrap->op, n, wrap->arg[1]),
				     step * r->copy);
	else
		n = rewrite_node(rewriter, n);
	return build_binary(wrap->op, n, wrap->arg[1]);
}

static struct node *visit_copy(struct rewriter *rewriter, struct node *n)
{
	struct reroller *r = rewriter->data;
	struct node *x = n->arg[0];

	/* An identity hoists the wrap of an induction variable out of a select. */
	if (is_wrap(n->op) && x->op == OP_SELECT && get_copy_step(r, x->arg[1]))
		return build_node(OP_SELECT, rewrite_node(rewriter, x->arg[0]),
				  build_wrapped_copy(rewriter, n, x->arg[1]),
				  build_wrapped_copy(rewriter, n, x->arg[2]));
	if (is_wrap(n->op))
		return build_wrapped_copy(rewriter, n, x);
	if (n->op == OP_LOAD)
		return build_load(n->stream,
				  (long)n->value + n->stream->stride / r->factor * r->copy);
	for_each_stmt(s, r->loop)
		if (n->op == OP_PHI && n->var == s->var)
			return r->state[s - r->loop->stmts][r->copy];
	r->has_unmatched_index |= n->op == OP_INDEX;
	return NULL;
}

/* Returns the expression of copy number @copy that corresponds to @n in copy 0. */
static struct node *build_copy(struct reroller *r, struct node *n, int copy)
{
	r->copy = copy;
	return rewrite_node(&(struct rewriter){ .visit = visit_copy, .data = r }, n);
}

/* Returns the subexpression of @n that yields the value of @s if it is applied once per copy. */
static struct node *find_update(struct reroller *r, const struct stmt *s, struct node *n,
				int *candidate_count)
{
	struct node **state = r->state[s - r->loop->stmts], *update = NULL;

	if (is_leaf(n->op) || !find_leaf(n, OP_PHI, s->var) || ++*candidate_count > MAX_CANDIDATES)
		return NULL;
	state[0] = find_leaf(n, OP_PHI, s->var);
	if (n != s->value && range_is_subset(n->range, state[0]->range)) {
		for (int copy = 0; copy < r->factor; copy++)
			state[copy + 1] = build_copy(r, n, copy);
		if (state[r->factor] == s->value)
			return n;
	}
	/* The condition of a select contains the same updates as its arms. */
	for_each_arg(i, n)
		if (i || n->op != OP_SELECT)
			update = update ?: find_update(r, s, n->arg[i], candidate_count);
	return update;
}

static bool reads_unmatched_variable(const struct reroller *r, const struct stmt *s)
{
	for_each_stmt(t, r->loop)
		if (t != s && t->var && !r->body[t - r->loop->stmts] && stmt_reads(s, t->var))
			return true;
	return false;
}

static bool match_updates(struct reroller *r)
{
	bool is_complete = false;

	for (int round = 0; round < r->loop->nr_stmts && !is_complete; round++) {
		is_complete = true;
		for_each_stmt(s, r->loop) {
			struct node **body = &r->body[s - r->loop->stmts];

			if (!s->var || *body)
				continue;
			if (reads_unmatched_variable(r, s)) {
				is_complete = false;
				continue;
			}
			*body = find_update(r, s, s->value, NEW(int));
			if (!*body)
				return false;
		}
	}
	return is_complete;
}

static struct stmt *find_store(struct loop *loop, const struct stream *stream, long offset)
{
	for_each_stmt(s, loop)
		if (s->stream == stream && s->offset == offset)
			return s;
	return NULL;
}

static bool match_stores(struct reroller *r)
{
	int unmatched_count = 0;

	for_each_stmt(s, r->loop) {
		long stride = s->var ? 0 : s->stream->stride / r->factor;

		unmatched_count += !s->var;
		if (s->var || s->offset >= s->stream->lo + stride)
			continue;
		for (int copy = 0; copy < r->factor; copy++, unmatched_count--) {
			const struct stmt *t =
				find_store(r->loop, s->stream, s->offset + copy * stride);

			if (!t || t->mask || t->value != build_copy(r, s->value, copy))
				return false;
		}
		r->body[s - r->loop->stmts] = s->value;
	}
	return !unmatched_count;
}

static struct node *visit_induction(struct rewriter *rewriter, struct node *n)
{
	const struct reroller *r = rewriter->data;

	return is_scaled_index(n) ? build_binary_imm(OP_MUL, n->arg[0], get_copy_step(r, n)) : NULL;
}

/* Keeps the references that every copy accesses, at its own offset. */
static bool select_memory_refs(const struct reroller *r, bool *is_kept)
{
	struct loop *loop = r->loop;
	struct node_map uses = {};

	for (int i = 0; i < loop->nr_stmts; i++)
		if (r->body[i])
			count_uses(&uses, r->body[i]);
	for_each_memory_ref(ref, loop) {
		struct stream *s = ref->stream;
		long stride = s->stride / r->factor;
		bool is_loaded = stride && *node_map_get_int(&uses, build_load(s, ref->offset));

		is_kept[ref - loop->refs] =
			!stride || is_loaded || (ref->value && ref->offset < s->lo + stride);
		if (is_loaded && s->written && ref->offset >= s->lo + stride)
			return false;
		for (int copy = 1; is_loaded && copy < r->factor; copy++)
			if (!is_accessed(loop, s, ref->offset + copy * stride))
				return false;
	}
	return true;
}

static void replace_body(struct reroller *r, const bool *is_kept)
{
	struct rewriter inductions = { .visit = visit_induction, .data = r };
	struct loop *loop = r->loop;
	int stmt_count = 0, ref_count = 0;

	for (int i = 0; i < loop->nr_stmts; i++) {
		if (!r->body[i])
			continue;
		loop->stmts[stmt_count] = loop->stmts[i];
		loop->stmts[stmt_count++].value = rewrite_node(&inductions, r->body[i]);
	}
	for (int i = 0; i < loop->nr_refs; i++)
		if (is_kept[i])
			loop->refs[ref_count++] = loop->refs[i];
	for_each_stream(s, loop) {
		s->hi = MAX(s->lo, s->hi - s->stride / r->factor * (r->factor - 1));
		s->stride /= r->factor;
	}
	loop->nr_stmts = stmt_count;
	loop->nr_refs = ref_count;
	loop->reroll_factor = r->factor;
	/* The groups of loaded elements have changed, and may now end in a gap. */
	forward_stores(loop);
}

static bool has_divisible_streams(struct loop *loop, int factor)
{
	for_each_stream(s, loop)
		if (s->stride < 0 || s->stride % factor ||
		    (s->stride && s->written && s->hi - s->lo >= s->stride))
			return false;
	return true;
}

void reroll_loop(struct loop *loop)
{
	loop->reroll_factor = 1;
	for (int factor = MAX_FACTOR; factor > 1; factor /= 2) {
		struct reroller r = { .loop = loop, .factor = factor };
		bool is_kept[MAX_MEMORY_REFS] = {};

		if (has_divisible_streams(loop, factor) && match_updates(&r) && match_stores(&r) &&
		    !r.has_unmatched_index && select_memory_refs(&r, is_kept)) {
			replace_body(&r, is_kept);
			return;
		}
	}
}
