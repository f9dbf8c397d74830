// SPDX-License-Identifier: MIT
/*
 * Rejects a loop if a compiler might fuse a floating-point product into an addition in only one of
 * the source and the packed code. lower_float.c has checked the syntax; this checks the data flow.
 */
#include "passes/passes.h"

struct contraction_check {
	struct loop *loop;
	struct node_map uses, visited;
	struct node_map unconditional;	/* the nodes that every iteration needs */
};

static void mark_unconditional(struct node_map *marks, struct node *n)
{
	if ((*node_map_get_int(marks, n))++)
		return;
	/* An operation on two masks may be a && or ||. */
	if ((n->op == OP_AND || n->op == OP_OR) && range_is_subset(n->range, RANGE_MASK))
		return;
	for_each_arg(i, n)
		if (!i || n->op != OP_SELECT)
			mark_unconditional(marks, n->arg[i]);
}

/* GCC reuses a product in a later iteration if that loads the same element. */
static bool reloads_elements(struct loop *loop)
{
	for_each_stream(s, loop)
		if (s->stride && s->hi - s->lo >= ABS(s->stride))
			return true;
	for_each_stmt(s, loop)
		if (s->var && !s->var->type.is_float && find_leaf(s->value, OP_LOAD, NULL))
			for_each_stmt(t, loop)
				if (t != s && stmt_reads(t, s->var))
					return true;
	return false;
}

static void check_product(struct contraction_check *c, struct node *sum, struct node *product)
{
	if (*node_map_get_int(&c->uses, product) > 1 || c->loop->overwrites_product)
		reject_contraction("a product has several uses");
	if (!product->varying &&
	    (sum->varying || sum->op != OP_FMULADD ||
	     (product->arg[0]->op == OP_CONST && product->arg[1]->op == OP_CONST)))
		reject_contraction("a product is loop-invariant");
	/* GCC moves the product into the branch that computes its operand. */
	if (find_op(product, OP_SELECT, OP_SELECT) || find_op(product, OP_MIN, OP_MAX))
		reject_contraction("a product has a conditional operand");
	if (reloads_elements(c->loop))
		reject_contraction("two iterations may compute the same product");
}

static bool has_negative_factor(const struct node *product)
{
	for (int i = 0; i < 2; i++)
		if (product->arg[i]->op == OP_FNEG ||
		    (product->arg[i]->op == OP_CONST &&
		     product->arg[i]->value >> (get_float_bits(product) - 1)))
			return true;
	return false;
}

static void check_node(struct contraction_check *c, struct node *n)
{
	int product_count = 0;
	bool has_negative = false;

	if ((*node_map_get_int(&c->visited, n))++)
		return;
	for_each_arg(i, n)
		check_node(c, n->arg[i]);
	if (n->op != OP_FADD && n->op != OP_FSUB && n->op != OP_FMULADD)
		return;
	for (int i = 0; i < 2; i++) {
		struct node *operand = n->arg[i];

		if (!may_be_product(operand))
			continue;
		if (operand->op == OP_FNEG && *node_map_get_int(&c->uses, operand) == 1)
			operand = operand->arg[0];
		check_product(c, n, operand);
		has_negative |= has_negative_factor(operand);
		product_count++;
	}
	/* GCC fuses the first product, and reorders them when it sinks the sum or folds a sign. */
	if (product_count == 2 && (has_negative || !*node_map_get_int(&c->unconditional, n)))
		reject_contraction("either of two products may be fused");
}

/* Must run while the statements still include the updates of temporaries. */
void check_contraction(struct loop *loop)
{
	struct contraction_check c = { .loop = loop };

	if (!loop->may_contract)
		return;
	for_each_stmt(s, loop) {
		if (s->var && !s->var->live_out && may_be_product(s->value))
			continue;
		count_uses(&c.uses, s->value);
		if (s->mask)
			count_uses(&c.uses, s->mask);
		if (s->kind == STMT_STORE)
			mark_unconditional(&c.unconditional, s->mask ?: s->value);
	}
	count_uses(&c.uses, loop->count);
	check_node(&c, loop->count);
	for_each_stmt(s, loop) {
		check_node(&c, s->value);
		if (s->mask)
			check_node(&c, s->mask);
	}
}
