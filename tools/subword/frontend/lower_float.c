// SPDX-License-Identifier: MIT
/*
 * Lowers floating-point conversions and arithmetic.
 *
 * A compiler may fuse a product into an addition, which changes the rounding. Clang does so within
 * one expression, and GCC within one basic block. The output gives the compiler the same choice:
 * OP_FMULADD becomes one expression, and OP_FADD of a product becomes two statements. If the
 * compiler's choice depends on more than that, the loop is rejected here or in contraction.c.
 */
#include "frontend/lower.h"

enum operand_kind {
	OPERAND_OTHER,
	OPERAND_PRODUCT,		/* computed in the same expression */
	OPERAND_SEPARATE_PRODUCT,	/* computed earlier in the same basic block */
};

static bool is_widened_product(const struct node *n)
{
	return n->op == OP_FCVT && may_be_product(n->arg[0]);
}

/* GCC computes (float)((double)x + y) in float if it can, and then fuses a product x. */
static void check_narrowing(struct node *n)
{
	while (n->op == OP_FNEG || n->op == OP_FABS)
		n = n->arg[0];
	if (n->op == OP_SELECT) {
		check_narrowing(n->arg[1]);
		check_narrowing(n->arg[2]);
	}
	if ((n->op == OP_FADD || n->op == OP_FSUB) &&
	    (is_widened_product(n->arg[0]) || is_widened_product(n->arg[1])))
		reject_contraction("a float product is added in double");
}

/* An out-of-range conversion to an integer is undefined. It saturates, as on AArch64. */
static struct node *convert_to_integer(struct node *n, int bits, struct type to)
{
	struct range r = range_from_type(32, to.is_signed || to.bits < 32);

	if (to.bits > bits)
		n = build_float_op(OP_FCVT, n, NULL, bits = 64);
	if (n->op == OP_CONST) {
		double value = decode_float(n->value, bits);

		if (value > (double)r.lo - 1 && value < (double)r.hi + 1)
			return build_wrap(build_const((long)value), to);
	}
	n = build_float_op(to.is_signed || to.bits < 32 ? OP_FTOS : OP_FTOU, n, NULL, bits);
	if (to.bits == 32)
		n = build_binary_imm(OP_MIN, build_binary_imm(OP_MAX, n, r.lo), r.hi);
	return build_wrap(n, to);
}

struct node *convert_float(struct lowering *l, struct node *n, struct type from, struct type to)
{
	if (!from.is_float)
		return build_float_op(OP_ITOF, n, NULL, to.bits);
	if (!to.is_float)
		return convert_to_integer(n, from.bits, to);
	if (to.bits < from.bits && l->loop->may_contract)
		check_narrowing(n);
	return from.bits == to.bits ? n : build_float_op(OP_FCVT, n, NULL, to.bits);
}

static bool is_in_register(struct lowering *l, CXCursor c)
{
	CXCursor decl = get_declaration(c);
	int slot = find_slot(l, decl);

	return c.kind == CXCursor_DeclRefExpr && !is_reference(get_type(decl)) && slot >= 0 &&
	       !(l->slots[slot].var && l->slots[slot].var->may_alias);
}

static enum operand_kind classify_operand(struct lowering *l, struct node *n, CXCursor c)
{
	enum CXBinaryOperatorKind op;

	if (!l->loop->may_contract || !may_be_product(n))
		return OPERAND_OTHER;
	if (n->op != OP_FMUL && n->op != OP_FDIV)
		reject_contraction("a product is selected, negated or converted, and then added");
	if (*node_map_get_int(&l->product_blocks, n) != l->block_index)
		reject_contraction("a branch separates a product from its addition");
	for (c = strip_parens_and_casts(c); is_explicit_cast(c);)
		c = strip_parens_and_casts(get_child(c, -1));
	op = clang_getCursorBinaryOperatorKind(c);
	if (op == CXBinaryOperator_Mul)
		return OPERAND_PRODUCT;
	if (op != CXBinaryOperator_Div && c.kind != CXCursor_CallExpr && !is_in_register(l, c))
		reject_contraction("a product reaches its addition indirectly");
	return OPERAND_SEPARATE_PRODUCT;
}

static struct node *build_sum(struct lowering *l, bool is_difference, struct node *operands[2],
			      const CXCursor cursors[2], int bits)
{
	enum operand_kind left = classify_operand(l, operands[0], cursors[0]),
			  right = classify_operand(l, operands[1], cursors[1]);
	struct node *a = operands[0], *b = operands[1];

	if (left && right &&
	    (is_difference || left != OPERAND_PRODUCT || right != OPERAND_PRODUCT))
		reject_contraction("either of two products may be fused");
	if (left != OPERAND_PRODUCT && right != OPERAND_PRODUCT)
		return build_float_op(is_difference ? OP_FSUB : OP_FADD, a, b, bits);
	if (is_difference)
		b = build_float_op(OP_FNEG, b, NULL, bits);
	return build_float_op(OP_FMULADD, left ? a : b, left ? b : a, bits);
}

/* Applies the integer operation @op to floating-point @operands, whose syntax is @cursors. */
struct node *build_float_arithmetic(struct lowering *l, enum op op, struct node *operands[2],
				    const CXCursor cursors[2], int bits)
{
	struct node *n;

	/* GCC replaces x + x with a product, which does not overflow if it is then fused. */
	if (op == OP_ADD && operands[0] == operands[1] && l->loop->may_contract &&
	    !may_be_product(operands[0])) {
		op = OP_MUL;
		operands[1] = build_const(encode_float(2, bits));
	}
	if (op == OP_ADD || op == OP_SUB)
		return build_sum(l, op == OP_SUB, operands, cursors, bits);
	n = build_float_op(op == OP_MUL ? OP_FMUL : OP_FDIV, operands[0], operands[1], bits);
	*node_map_get_int(&l->product_blocks, n) = l->block_index;
	return n;
}
