// SPDX-License-Identifier: MIT
/*
 * Propagates backwards the number of low bits of each value that are used. Removes casts and
 * masks that affect only other bits, so that the surrounding sums and products can be combined.
 */
#include "passes/passes.h"

#define ALL_BITS	128

static int get_bit_length(int128_t v)
{
	int bits = 0;

	while (bits < ALL_BITS && v) {
		v = (int128_t)((unsigned __int128)v >> 1);
		bits++;
	}
	return bits;
}

/* Returns the demanded bits of operand @i, given that @bits bits of @n are demanded. */
static int get_operand_demand(const struct node *n, int i, int bits)
{
	switch (n->op) {
	case OP_AND:
		return n->arg[1]->op == OP_CONST ? MIN(bits, get_bit_length(n->arg[1]->value)) :
						   bits;
	case OP_ADD:
	case OP_SUB:
	case OP_MUL:
	case OP_OR:
	case OP_XOR:
		return bits;
	case OP_ZEXT:
	case OP_SEXT:
		return MIN(bits, (int)n->arg[1]->value);
	case OP_SHL:
		return i ? ALL_BITS : bits;
	case OP_SELECT:
		return i ? bits : ALL_BITS;
	default:
		return ALL_BITS;
	}
}

static void propagate_demand(struct node_map *demanded, struct node *n, int bits)
{
	int *recorded_bits = node_map_get_int(demanded, n);

	if (bits <= *recorded_bits)
		return;
	*recorded_bits = bits;
	for_each_arg(i, n)
		propagate_demand(demanded, n->arg[i], get_operand_demand(n, i, bits));
}

static struct node *remove_redundant_op(struct rewriter *rewriter, struct node *n)
{
	int bits = *node_map_get_int(rewriter->data, n);
	int128_t low_mask;

	if (!n->varying)
		return n;
	if (bits > 64)
		return NULL;
	low_mask = ((int128_t)1 << bits) - 1;
	if ((is_wrap(n->op) && n->arg[1]->value >= bits) ||
	    (n->op == OP_AND && n->arg[1]->op == OP_CONST &&
	     (n->arg[1]->value & low_mask) == low_mask))
		return rewrite_node(rewriter, n->arg[0]);
	return NULL;
}

static int get_stmt_demand(const struct stmt *s)
{
	if (s->kind == STMT_STORE)
		return s->stream->type.bits;
	return s->kind == STMT_SUM || s->kind == STMT_PREFIX_SUM ? s->var->type.bits : ALL_BITS;
}

void simplify_demanded_bits(struct plan *plan)
{
	struct node_map demanded = {};

	for_each_stmt(s, plan) {
		propagate_demand(&demanded, s->value, get_stmt_demand(s));
		if (s->mask)
			propagate_demand(&demanded, s->mask, ALL_BITS);
	}
	rewrite_packed_stmts(plan,
			     &(struct rewriter){ .visit = remove_redundant_op, .data = &demanded });
}
