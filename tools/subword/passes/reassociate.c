// SPDX-License-Identifier: MIT
/*
 * Reassociates sums into the order that the rules match: unscaled terms, products for
 * multiply-accumulate, loop-invariant terms, and last the constant for a rounding shift.
 */
#include "passes/passes.h"

/* The alternative, a widening multiply and a narrowing shift, costs six instructions. */
#define MAX_HALVINGS	5

#define for_each_term(t, sum) \
	for (struct term *t = (sum)->terms; t < (sum)->terms + (sum)->nr_terms; t++)

struct term {
	struct node *node;
	int128_t factor;
};

struct sum {
	struct term terms[32];
	int nr_terms;
	int128_t constant;
};

static bool is_scaled(const struct node *n)
{
	return n->op == OP_MUL && n->arg[1]->op == OP_CONST &&
	       ABS(n->arg[1]->value) < (int128_t)1 << 32;
}

static bool is_offset(const struct node *n)
{
	return n->op == OP_ADD && n->arg[1]->op == OP_CONST;
}

static void add_term(struct sum *sum, struct node *n, int128_t factor)
{
	for_each_term(t, sum) {
		if (t->node == n) {
			t->factor += factor;
			return;
		}
	}
	*PUSH(sum->terms, sum->nr_terms, "terms in a sum") = (struct term){ n, factor };
}

static int count_trailing_zeros(const struct node *n, int depth)
{
	if (is_scaled(n))
		return __builtin_ctzl((unsigned long)n->arg[1]->value);
	if (!depth || (n->op != OP_OR && n->op != OP_ADD))
		return 0;
	return MIN(count_trailing_zeros(n->arg[0], depth - 1),
		   count_trailing_zeros(n->arg[1], depth - 1));
}

/* An OR of disjoint bit fields is also a sum. */
static bool is_sum(const struct node *n)
{
	for (int i = 0; n->op == OP_OR && i < 2; i++)
		if (range_fits(n->arg[i]->range, count_trailing_zeros(n->arg[!i], 4), false))
			return true;
	return n->op == OP_ADD || n->op == OP_SUB;
}

/* A subexpression with other users (@is_shared) is not expanded, to avoid duplicating its adds. */
static void collect_terms(struct rewriter *rewriter, struct sum *sum, struct node *n, int sign,
			  bool is_shared)
{
	if (n->op == OP_CONST) {
		sum->constant += sign * n->value;
	} else if (n->varying && (is_offset(n) || (!is_shared && is_sum(n)))) {
		for_each_arg(i, n)
			collect_terms(rewriter, sum, n->arg[i], i && n->op == OP_SUB ? -sign : sign,
				      is_shared ||
					      *node_map_get_int(rewriter->data, n->arg[i]) > 1);
	} else if (n->varying && is_scaled(n) && !is_shared) {
		add_term(sum, rewrite_node(rewriter, n->arg[0]), sign * n->arg[1]->value);
	} else {
		add_term(sum, rewrite_node(rewriter, n), sign);
	}
}

/* Adjacent elements of a stride-2 stream are added pairwise, as the halves of one wide element. */
static void combine_adjacent_loads(struct term *even, struct term *odd)
{
	struct stream *s = even->node->stream;
	struct node *pair;

	if (even->node->op != OP_LOAD || odd->node->op != OP_LOAD || odd->node->stream != s ||
	    s->stride != 2 || s->written || s->type.bits > 16 || even->factor != odd->factor ||
	    odd->node->value != even->node->value + 1)
		return;
	pair = intern_node(
		(struct node){ .op = OP_PAIR,
			       .stream = s,
			       .value = even->node->value,
			       .range = range_from_type(2 * s->type.bits, s->type.is_signed) });
	even->node = build_binary(OP_ADD, build_wrap(pair, s->type),
				  build_binary_imm(OP_SHR, pair, s->type.bits));
	*odd = (struct term){ build_const(0), 0 };
}

static int get_rank(const struct term *t)
{
	bool accumulates = ABS(t->factor) != 1 || t->node->op == OP_MUL || t->node->op == OP_SHR;

	return 4 * !t->node->varying + 2 * accumulates + (t->factor < 0);
}

static int compare_rank(const void *a, const void *b)
{
	const struct term *s = a, *t = b;

	return get_rank(s) - get_rank(t) ?: s->node->id - t->node->id;
}

static struct node *accumulate_term(struct node *total, struct term *t)
{
	struct node *n = build_binary_imm(OP_MUL, t->node, ABS(t->factor));

	total = build_binary(t->factor < 0 ? OP_SUB : OP_ADD, total, n);
	t->factor = 0;
	return total;
}

/*
 * Converts a weighted mean such as (3 * a + b + 2) >> 2 to an exact chain of halving adds. This
 * requires that each bit position of the weights adds one term. Returns NULL otherwise.
 */
static struct node *build_halving_adds(struct sum *sum, int shift)
{
	struct range joined = RANGE_BOTTOM;
	struct node *mean = NULL;
	int128_t weight = 0;

	for_each_term(t, sum) {
		if (t->factor <= 0)
			return NULL;
		joined = range_join(joined, t->node->range);
		weight += t->factor;
	}
	if (weight != 1 << shift || range_get_bits(joined) > 16 || sum->constant >> shift)
		return NULL;
	for (int bit = 0; bit < shift; bit++) {
		int operands = !!mean;

		for_each_term(t, sum)
			if (t->factor >> bit & 1)
				mean = operands++ ? build_binary(OP_ADD, mean, t->node) : t->node;
		if (operands != 2)
			return NULL;
		mean = build_binary_imm(
			OP_SHR, build_binary_imm(OP_ADD, mean, sum->constant >> bit & 1), 1);
	}
	return mean;
}

static struct node *build_sum(struct sum *sum)
{
	struct node *total = build_const(0), *invariant = build_const(0);

	/* A sum of only two terms may not need a wider lane. */
	for_each_term(even, sum)
		for_each_term(odd, sum)
			if (sum->nr_terms > 2)
				combine_adjacent_loads(even, odd);
	qsort(sum->terms, sum->nr_terms, sizeof(sum->terms[0]), compare_rank);
	for_each_term(t, sum)
		if (!t->node->varying)
			invariant = accumulate_term(invariant, t);
	invariant = build_binary_imm(OP_ADD, invariant, sum->constant);

	/* Start with a positive term, to avoid a negation. */
	for_each_term(t, sum)
		if (t->factor > 0 && is_const(total, 0))
			total = accumulate_term(total, t);
	if (is_const(total, 0)) {
		total = invariant;
		invariant = build_const(0);
	}
	for_each_term(t, sum)
		total = accumulate_term(total, t);
	return build_binary(OP_ADD, total, invariant);
}

static struct node *reassociate_node(struct rewriter *rewriter, struct node *n)
{
	struct node *to = NULL;
	struct sum sum = {};

	if (!n->varying)
		return n;
	if (is_sum(n)) {
		collect_terms(rewriter, &sum, n, 1, false);
		to = build_sum(&sum);
	} else if (n->op == OP_SHR && n->arg[1]->op == OP_CONST &&
		   n->arg[1]->value <= MAX_HALVINGS) {
		collect_terms(rewriter, &sum, n->arg[0], 1, false);
		to = build_halving_adds(&sum, (int)n->arg[1]->value);
	}
	return refine_range(to ?: rewrite_operands(rewriter, n), n->range);
}

void reassociate_sums(struct plan *plan)
{
	struct node_map uses = {};

	count_packed_uses(plan, &uses);
	rewrite_packed_stmts(plan, &(struct rewriter){ .visit = reassociate_node, .data = &uses });
}
