// SPDX-License-Identifier: MIT
/* Floating-point constants, and the properties of floating-point nodes. */
#include "ir/ir.h"

/* Limits the operand depth that may_be_product() visits. */
#define MAX_PRODUCT_DEPTH	10

/* Returns the width of the floating-point operation @n. */
int get_float_bits(const struct node *n)
{
	return (int)(n->arg[2] ?: n->arg[1])->value;
}

/*
 * Returns the value of a conversion or negation of a constant, otherwise NULL. Arithmetic is left
 * to the compiler, because its result can depend on contraction.
 */
struct node *fold_float_op(const struct node *n)
{
	int128_t x = n->arg[0]->value;
	int bits = get_float_bits(n);

	if (n->arg[0]->op != OP_CONST)
		return NULL;
	if (n->op == OP_ITOF)
		return build_const(encode_float(bits == 32 ? (float)x : (double)x, bits));
	if (n->op == OP_FCVT)
		return build_const(encode_float(decode_float(x, bits == 32 ? 64 : 32), bits));
	return n->op == OP_FNEG ? build_const(x ^ (int128_t)1 << (bits - 1)) : NULL;
}

static bool is_float_zero(const struct node *n, int bits)
{
	return n->op == OP_CONST && decode_float(n->value, bits) == 0;
}

static bool may_be_product_recursive(const struct node *n, int depth)
{
	if (!depth || n->op == OP_FMUL)
		return true;
	/* Compilers replace a division by a power of 2, whose fraction is 0, with a product. */
	if (n->op == OP_FDIV)
		return n->arg[1]->op == OP_CONST &&
		       !(n->arg[1]->value & ((1L << (get_float_bits(n) == 32 ? 23 : 52)) - 1));
	/* GCC removes the addition of a zero, and the absolute value of a square. */
	for (int i = 0; (n->op == OP_FADD || n->op == OP_FSUB || n->op == OP_FMULADD) && i < 2; i++)
		if (is_float_zero(n->arg[i], get_float_bits(n)))
			return may_be_product_recursive(n->arg[!i], depth - 1);
	if (n->op == OP_FABS)
		return n->arg[0]->op == OP_FMUL && n->arg[0]->arg[0] == n->arg[0]->arg[1];
	if (n->op == OP_SELECT)
		return may_be_product_recursive(n->arg[1], depth - 1) ||
		       may_be_product_recursive(n->arg[2], depth - 1);
	/* GCC computes (float)((double)x * y) in float if that gives the same result. */
	return (n->op == OP_FNEG || (n->op == OP_FCVT && get_float_bits(n) == 32)) &&
	       may_be_product_recursive(n->arg[0], depth - 1);
}

/* Returns true if a compiler may fuse @n into an addition that uses it. */
bool may_be_product(const struct node *n)
{
	return may_be_product_recursive(n, MAX_PRODUCT_DEPTH);
}
