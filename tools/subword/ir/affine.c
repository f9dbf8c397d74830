// SPDX-License-Identifier: MIT
/* Represents addresses and loop bounds as affine functions of the iteration index. */
#include "ir/loop.h"

static int128_t wrap_to_int64(int128_t v)
{
	return (long)(unsigned long)v;
}

static int128_t multiply_wrapping(int128_t a, int128_t b)
{
	return (long)((unsigned __int128)a * b);
}

static void add_term(struct affine *a, struct node *n, int128_t factor)
{
	int i = 0;

	while (i < a->nr_terms && a->terms[i].node->id < n->id)
		i++;
	if (i == a->nr_terms || a->terms[i].node != n) {
		increment_bounded(&a->nr_terms, ARRAY_SIZE(a->terms), "terms in a subscript");
		memmove(&a->terms[i + 1], &a->terms[i],
			(a->nr_terms - 1 - i) * sizeof(a->terms[0]));
		a->terms[i].node = n;
		a->terms[i].factor = 0;
	}
	a->terms[i].factor = wrap_to_int64(a->terms[i].factor + factor);
}

/* A narrow index is affine only if it does not wrap. Check its first and last value at run time. */
static bool add_wrap_guards(struct loop *loop, struct node *wrap)
{
	struct range type = range_from_type((int)wrap->arg[1]->value, wrap->op != OP_ZEXT);
	struct affine inner = {};
	struct node *first, *last;

	if (!affine_add(loop, &inner, wrap->arg[0], 1))
		return false;
	first = affine_build_start(&inner);
	last = build_binary(OP_ADD, first,
			    build_binary_imm(OP_MUL, build_binary_imm(OP_SUB, loop->trip_count, 1),
					     inner.step));
	add_guard(&loop->guards, build_range_check(build_binary_imm(OP_SEXT, first, 64), type));
	add_guard(&loop->guards, build_range_check(build_binary_imm(OP_SEXT, last, 64), type));
	return true;
}

/* If i counts up by 2 from a constant, then i / 2, i >> 1 and i | 1 are also affine. */
static bool add_aligned_term(struct loop *loop, struct affine *a, struct node *n, int128_t factor)
{
	int128_t k = n->arg[1]->value, alignment = n->op == OP_SHR ? (int128_t)1 << k : k;
	struct affine x = {};

	if (n->op == OP_OR)
		alignment = k > 0 && k < 4 ? 2 << (k > 1) : 0;
	if (alignment <= 0 || !affine_add(loop, &x, n->arg[0], 1) || x.nr_terms ||
	    x.step % alignment || x.step <= 0 || x.constant < 0 || (x.step | x.constant) >> 16)
		return false;
	a->constant = wrap_to_int64(
		a->constant + factor * (n->op == OP_OR ? x.constant | k : x.constant / alignment));
	a->step = wrap_to_int64(a->step + factor * (n->op == OP_OR ? x.step : x.step / alignment));
	return true;
}

/* Adds @n * @factor to @a. Returns false if @n is not affine. */
bool affine_add(struct loop *loop, struct affine *a, struct node *n, int128_t factor)
{
	/* Shared operands are visited once for each use, so limit the exponential worst case. */
	increment_bounded(&a->visit_count, 1000, "operations in a subscript");

	if (n->op == OP_CONST) {
		a->constant = wrap_to_int64(a->constant + multiply_wrapping(n->value, factor));
		return true;
	}
	if (n->op == OP_INDEX) {
		a->step = wrap_to_int64(a->step + factor);
		return true;
	}
	if (n->op == OP_ADD || n->op == OP_SUB)
		return affine_add(loop, a, n->arg[0], factor) &&
		       affine_add(loop, a, n->arg[1], n->op == OP_SUB ? -factor : factor);
	if (n->op == OP_MUL && n->arg[1]->op == OP_CONST)
		return affine_add(loop, a, n->arg[0], multiply_wrapping(factor, n->arg[1]->value));
	if (n->op == OP_XOR && is_const(n->arg[1], -1))
		return affine_add(loop, a, n->arg[0], -factor) &&
		       affine_add(loop, a, n->arg[1], factor);
	if (n->op == OP_NSW || (is_wrap(n->op) && is_const(n->arg[1], 64)))
		return affine_add(loop, a, n->arg[0], factor);
	if (is_wrap(n->op) && n->varying)
		return add_wrap_guards(loop, n) && affine_add(loop, a, n->arg[0], factor);
	if ((n->op == OP_DIV || n->op == OP_SHR || n->op == OP_OR) && n->varying &&
	    n->arg[1]->op == OP_CONST)
		return add_aligned_term(loop, a, n, factor);
	if (!n->varying)
		add_term(a, n, factor);
	return !n->varying;
}

/* Returns the value of @a in iteration 0. */
struct node *affine_build_start(const struct affine *a)
{
	struct node *sum = build_const(0);

	for (int i = 0; i < a->nr_terms; i++)
		if (a->terms[i].factor > 0)
			sum = build_binary(OP_ADD, sum,
					   build_binary_imm(OP_MUL, a->terms[i].node,
							    a->terms[i].factor));
	for (int i = 0; i < a->nr_terms; i++)
		if (a->terms[i].factor < 0)
			sum = build_binary(OP_SUB, sum,
					   build_binary_imm(OP_MUL, a->terms[i].node,
							    -a->terms[i].factor));
	return build_binary_imm(OP_ADD, sum, a->constant);
}
