// SPDX-License-Identifier: MIT
/* Builds and rewrites expressions. Every new node is simplified, which may build further nodes. */
#include "ir/ir.h"

struct node *build_from_pattern(const struct pattern *p, const struct binding *b)
{
	struct node *arg[3] = {};

	if (p->op == PAT_VARIABLE)
		return BOUND(b, p->value);
	if (p->op == OP_CONST || p->op == PAT_LOG2)
		return build_const(pattern_evaluate(p, b).lo);
	for_each_arg(i, p)
		arg[i] = build_from_pattern(p->arg[i], b);
	return build_node(p->op, arg[0], arg[1], arg[2]);
}

static struct node *simplify_node(struct node *n)
{
	static struct {
		const struct pattern *from, *to, *conditions;
	} *parsed;

	if (n->range.lo == n->range.hi)
		return build_const(n->range.lo);
	if (is_float_op(n->op))
		return fold_float_op(n) ?: n;
	if (!parsed)
		parsed = check_alloc(calloc(nr_identities, sizeof(*parsed)));

	for (int i = 0; i < nr_identities; i++) {
		if (!parsed[i].from) {
			parsed[i].from = pattern_parse(identities[i].from);
			parsed[i].to = pattern_parse(identities[i].to);
			parsed[i].conditions = pattern_parse(identities[i].conditions);
		}
		if (parsed[i].from->op != (int)n->op)
			continue;
		for (int order = 0; order < pattern_count_orders(parsed[i].from); order++) {
			struct binding b = {};

			if (pattern_match(parsed[i].from, n, order, &b) &&
			    pattern_prove(parsed[i].conditions, &b))
				return build_from_pattern(parsed[i].to, &b);
		}
	}
	return n;
}

struct node *build_node(enum op op, struct node *a, struct node *b, struct node *c)
{
	struct node key = { .op = op, .arg = { a, b, c } };
	struct node *n;

	/* Canonical operand order: by id, with a constant on the right. */
	if (b && is_commutative(op) && b->op != OP_CONST && (a->op == OP_CONST || a->id > b->id)) {
		key.arg[0] = b;
		key.arg[1] = a;
	}
	n = intern_node(key);
	if (!n->simplified) {
		n->simplified = n;
		n->simplified = simplify_node(n);
	}
	return n->simplified;
}

struct node *build_binary(enum op op, struct node *a, struct node *b)
{
	return build_node(op, a, b, NULL);
}

struct node *build_binary_imm(enum op op, struct node *a, int128_t k)
{
	return build_binary(op, a, build_const(k));
}

/* @b is NULL for a unary operation. */
struct node *build_float_op(enum op op, struct node *a, struct node *b, int bits)
{
	return b ? build_node(op, a, b, build_const(bits)) : build_binary_imm(op, a, bits);
}

struct node *build_not(struct node *mask)
{
	return build_binary_imm(OP_XOR, mask, -1);
}

struct node *build_wrap(struct node *n, struct type type)
{
	return build_binary_imm(type.is_signed ? OP_SEXT : OP_ZEXT, n, type.bits);
}

/* Returns a mask that is set if @n is in @r. */
struct node *build_range_check(struct node *n, struct range r)
{
	return build_binary(OP_AND, build_not(build_binary_imm(OP_LT, n, r.lo)),
			    build_binary_imm(OP_LT, n, r.hi + 1));
}

struct node *rewrite_operands(struct rewriter *rewriter, struct node *n)
{
	struct node *arg[3] = {};

	if (is_leaf(n->op))
		return n;
	for_each_arg(i, n)
		arg[i] = rewrite_node(rewriter, n->arg[i]);
	return build_node(n->op, arg[0], arg[1], arg[2]);
}

struct node *rewrite_node(struct rewriter *rewriter, struct node *n)
{
	struct node *to = *node_map_get_slot(&rewriter->replacements, n);

	if (!to) {
		to = rewriter->visit ? rewriter->visit(rewriter, n) : NULL;
		to = to ?: rewrite_operands(rewriter, n);
		*node_map_get_slot(&rewriter->replacements, n) = to;
	}
	return to;
}

struct node *substitute_node(struct node *n, struct node *from, struct node *to)
{
	struct rewriter rewriter = {};

	*node_map_get_slot(&rewriter.replacements, from) = to;
	return rewrite_node(&rewriter, n);
}
