// SPDX-License-Identifier: MIT
/* Lowers C operators, and makes integer promotion and wraparound explicit. */
#include "frontend/lower.h"

static const enum op operators[CXBinaryOperator_Last + 1] = {
	[CXBinaryOperator_Mul] = OP_MUL, [CXBinaryOperator_MulAssign] = OP_MUL,
	[CXBinaryOperator_Div] = OP_DIV, [CXBinaryOperator_DivAssign] = OP_DIV,
	[CXBinaryOperator_Rem] = OP_MOD, [CXBinaryOperator_RemAssign] = OP_MOD,
	[CXBinaryOperator_Add] = OP_ADD, [CXBinaryOperator_AddAssign] = OP_ADD,
	[CXBinaryOperator_Sub] = OP_SUB, [CXBinaryOperator_SubAssign] = OP_SUB,
	[CXBinaryOperator_Shl] = OP_SHL, [CXBinaryOperator_ShlAssign] = OP_SHL,
	[CXBinaryOperator_Shr] = OP_SHR, [CXBinaryOperator_ShrAssign] = OP_SHR,
	[CXBinaryOperator_And] = OP_AND, [CXBinaryOperator_AndAssign] = OP_AND,
	[CXBinaryOperator_Xor] = OP_XOR, [CXBinaryOperator_XorAssign] = OP_XOR,
	[CXBinaryOperator_Or] = OP_OR,	 [CXBinaryOperator_OrAssign] = OP_OR,
};

static struct node *build_equal(struct node *a, struct node *b, struct type type)
{
	return type.is_float ? build_float_op(OP_FEQ, a, b, type.bits) : build_binary(OP_EQ, a, b);
}

struct node *build_less_than(struct node *a, struct node *b, struct type type)
{
	return type.is_float ? build_float_op(OP_FLT, a, b, type.bits) : build_binary(OP_LT, a, b);
}

static struct node *build_less_or_equal(struct node *a, struct node *b, struct type type)
{
	return type.is_float ? build_float_op(OP_FLE, a, b, type.bits) :
			       build_not(build_binary(OP_LT, b, a));
}

static struct node *build_nonzero_mask(struct node *n, struct type type)
{
	return build_not(build_equal(n, build_const(0), type));
}

static struct node *build_bool_from_mask(struct node *mask)
{
	return build_binary(OP_SUB, build_const(0), mask);
}

struct node *lower_condition(struct lowering *l, CXCursor c)
{
	struct node *value = lower_expr(l, c);

	return build_nonzero_mask(value, get_scalar_type(l, get_type(c)));
}

/* Also records a variable that the condition tests for 0, as a candidate for specialisation. */
struct node *lower_branch_condition(struct lowering *l, CXCursor c)
{
	struct node *mask = lower_condition(l, c);
	struct node *test = mask->op == OP_XOR && is_const(mask->arg[1], -1) ? mask->arg[0] : mask;

	if (test->op == OP_EQ && test->arg[0]->op == OP_VAR && is_const(test->arg[1], 0) &&
	    !l->loop->flag_candidate)
		l->loop->flag_candidate = test->arg[0]->var;
	return mask;
}

struct node *convert_value(struct lowering *l, struct node *n, CXType from, CXType to)
{
	if (to.kind == CXType_Void)
		return build_const(0);
	if (to.kind == CXType_Bool)
		return build_bool_from_mask(build_nonzero_mask(n, get_scalar_type(l, from)));
	if (is_float(from) || is_float(to))
		return convert_float(l, n, get_scalar_type(l, from), get_scalar_type(l, to));
	return build_wrap(n, get_scalar_type(l, to));
}

/* Returns the address of element @index of an array whose elements have @size bytes. */
struct node *build_address_add(struct node *address, struct node *index, long size)
{
	return build_binary_imm(
		OP_ZEXT, build_binary(OP_ADD, address, build_binary_imm(OP_MUL, index, size)), 64);
}

static struct node *build_pointer_add(struct node *pointer, struct node *index, CXType type)
{
	return build_address_add(pointer, index, get_pointee_size(type));
}

static struct type promote_type(struct type t)
{
	return t.bits < 32 ? (struct type){ 32, true } : t;
}

static struct node *build_arithmetic(enum op op, struct node *a, struct node *b, struct type t)
{
	bool no_signed_wrap = t.is_signed && (op == OP_ADD || op == OP_SUB || op == OP_MUL);

	/* A count of t.bits or more is undefined. Mask it as AArch64 does. */
	if (op == OP_SHL || op == OP_SHR)
		b = build_binary_imm(OP_AND, b, t.bits - 1);
	if (no_signed_wrap)
		return build_binary_imm(OP_NSW, build_binary(op, a, b), t.bits);
	return build_wrap(build_binary(op, a, b), t);
}

/* Builds @a @op @b. libclang has already converted @right to the type of the operation. */
static struct node *build_typed_binary(struct lowering *l, enum op op, struct node *a,
				       CXCursor left, struct node *b, CXCursor right)
{
	CXType type_a = get_type(left), type_b = get_type(right);
	struct type t =
		promote_type(get_scalar_type(l, op == OP_SHL || op == OP_SHR ? type_a : type_b));

	if (t.is_float)
		return build_float_arithmetic(
			l, op, (struct node *[]){ convert_value(l, a, type_a, type_b), b },
			(CXCursor[]){ left, right }, t.bits);
	if (is_pointer(type_a) && is_pointer(type_b))
		return build_binary_imm(OP_DIV,
					build_binary_imm(OP_SEXT, build_binary(OP_SUB, a, b), 64),
					get_pointee_size(type_a));
	if (is_pointer(type_a))
		return build_pointer_add(
			a, op == OP_SUB ? build_binary(OP_SUB, build_const(0), b) : b, type_a);
	if (is_pointer(type_b))
		return build_pointer_add(b, a, type_b);
	return build_arithmetic(op, build_wrap(a, t), b, t);
}

/* Lowers @mask ? @a : @b with @lower_arm. A null cursor evaluates to @default_value. */
static struct node *lower_conditional(struct lowering *l, struct node *mask, CXCursor a, CXCursor b,
				      int default_value,
				      struct node *(*lower_arm)(struct lowering *, CXCursor))
{
	struct state *before, *taken;
	struct node *x, *y;

	if (mask->op == OP_CONST) {
		a = mask->value ? a : b;
		return clang_Cursor_isNull(a) ? build_const(default_value) : lower_arm(l, a);
	}
	before = fork_state(l);
	x = clang_Cursor_isNull(a) ? build_const(default_value) : lower_arm(l, a);
	taken = fork_state(l);
	*l->state = *before;
	y = clang_Cursor_isNull(b) ? build_const(default_value) : lower_arm(l, b);
	merge_states(l, mask, taken);
	return build_node(OP_SELECT, mask, x, y);
}

static struct node *lower_assignment(struct lowering *l, enum op op, CXCursor left, CXCursor right)
{
	struct node *value = lower_expr(l, right);
	struct lvalue lvalue = lower_lvalue(l, left);

	if (op)
		value = build_typed_binary(l, op, read_lvalue(l, lvalue), left, value, right);
	value = convert_value(l, value, get_type(right), get_type(left));
	write_lvalue(l, lvalue, value);
	return value;
}

static struct node *build_comparison(enum CXBinaryOperatorKind kind, struct node *a, struct node *b,
				     struct type type)
{
	switch (kind) {
	case CXBinaryOperator_LT:
		return build_less_than(a, b, type);
	case CXBinaryOperator_GT:
		return build_less_than(b, a, type);
	case CXBinaryOperator_LE:
		return build_less_or_equal(a, b, type);
	case CXBinaryOperator_GE:
		return build_less_or_equal(b, a, type);
	case CXBinaryOperator_EQ:
		return build_equal(a, b, type);
	default:
		return build_not(build_equal(a, b, type));
	}
}

static struct node *lower_binary(struct lowering *l, CXCursor c)
{
	enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(c);
	CXCursor left = get_child(c, 0), right = get_child(c, 1),
		 null_cursor = clang_getNullCursor();
	struct node *a, *b;

	if (kind >= CXBinaryOperator_Assign && kind <= CXBinaryOperator_OrAssign)
		return lower_assignment(l, operators[kind], left, right);
	if (kind == CXBinaryOperator_LAnd)
		return build_bool_from_mask(lower_conditional(l, lower_branch_condition(l, left),
							      right, null_cursor, 0,
							      lower_condition));
	if (kind == CXBinaryOperator_LOr)
		return build_bool_from_mask(lower_conditional(l, lower_branch_condition(l, left),
							      null_cursor, right, -1,
							      lower_condition));
	a = lower_expr(l, left);
	b = lower_expr(l, right);
	if (kind == CXBinaryOperator_Comma)
		return b;
	if (kind >= CXBinaryOperator_LT && kind <= CXBinaryOperator_NE)
		return build_bool_from_mask(
			build_comparison(kind, a, b, get_scalar_type(l, get_type(left))));
	if (kind > CXBinaryOperator_Last || !operators[kind])
		reject_loop("the loop uses an unsupported operator");
	return build_typed_binary(l, operators[kind], a, left, b, right);
}

static struct node *lower_inc_dec(struct lowering *l, CXCursor c, int delta, bool is_postfix)
{
	CXType t = get_type(c);
	struct lvalue lvalue = lower_lvalue(l, c);
	struct node *old = read_lvalue(l, lvalue), *value;

	if (is_float(t))
		reject_loop("the loop increments or decrements a floating-point value");
	if (is_pointer(t))
		value = build_pointer_add(old, build_const(delta), t);
	else
		value = build_arithmetic(OP_ADD, old, build_const(delta),
					 promote_type(lvalue.type));
	value = convert_value(l, value, t, t);
	write_lvalue(l, lvalue, value);
	return is_postfix ? old : value;
}

static struct node *build_negation(struct node *n, struct type type)
{
	return type.is_float ? build_float_op(OP_FNEG, n, NULL, type.bits) :
			       build_arithmetic(OP_SUB, build_const(0), n, type);
}

static struct node *lower_unary(struct lowering *l, CXCursor c)
{
	CXCursor arg = get_child(c, 0);

	switch (clang_getCursorUnaryOperatorKind(c)) {
	case CXUnaryOperator_PostInc:
		return lower_inc_dec(l, arg, 1, true);
	case CXUnaryOperator_PostDec:
		return lower_inc_dec(l, arg, -1, true);
	case CXUnaryOperator_PreInc:
		return lower_inc_dec(l, arg, 1, false);
	case CXUnaryOperator_PreDec:
		return lower_inc_dec(l, arg, -1, false);
	case CXUnaryOperator_AddrOf:
		return lower_address(l, arg);
	case CXUnaryOperator_Deref:
		return lower_read(l, c);
	case CXUnaryOperator_Plus:
	case CXUnaryOperator_Extension:
		return lower_expr(l, arg);
	case CXUnaryOperator_Minus:
		return build_negation(lower_expr(l, arg), get_scalar_type(l, get_type(c)));
	case CXUnaryOperator_Not:
		return build_wrap(build_not(lower_expr(l, arg)), get_scalar_type(l, get_type(c)));
	case CXUnaryOperator_LNot:
		return build_bool_from_mask(build_not(lower_condition(l, arg)));
	default:
		reject_loop("the loop uses an unsupported operator");
	}
}

/* C++ casts that change an address or reinterpret an object look like any other in libclang. */
static void check_cxx_cast(CXCursor c, CXType from, CXType to)
{
	if (is_pointer(from) && is_pointer(to) && c.kind != CXCursor_CXXReinterpretCastExpr &&
	    get_pointee_type(from).kind == CXType_Record &&
	    get_pointee_type(to).kind == CXType_Record &&
	    !is_same_unqualified_type(get_pointee_type(from), get_pointee_type(to)))
		reject_loop("the loop converts between pointers to different classes");
	/* The operand of a value cast is an implicit cast that does the conversion. */
	if (is_explicit_cast(c) && !is_pointer(to) && to.kind != CXType_Void &&
	    to.kind != CXType_Enum && from.kind != CXType_Enum && from.kind != to.kind)
		reject_loop("the loop casts to a reference type");
}

static struct node *lower_cast(struct lowering *l, CXCursor c)
{
	CXCursor arg = get_child(c, -1);
	CXType from = get_type(arg), to = get_type(c);
	struct node *value = lower_expr(l, arg);

	/* Alias analysis requires every address to derive from a pointer variable. */
	if (is_pointer(to) != is_pointer(from) && value->op != OP_CONST && to.kind != CXType_Void &&
	    to.kind != CXType_Bool)
		reject_loop("the loop converts between a pointer and an integer");
	if (l->source_loop->source->is_cxx)
		check_cxx_cast(c, from, to);
	return convert_value(l, value, from, to);
}

static enum CXChildVisitResult find_non_literal(CXCursor c, CXCursor parent, CXClientData data)
{
	if (is_literal(c) || c.kind == CXCursor_FloatingLiteral || c.kind == CXCursor_TypeRef)
		return CXChildVisit_Continue;
	return c.kind == CXCursor_ParenExpr || c.kind == CXCursor_UnaryOperator ||
			       c.kind == CXCursor_BinaryOperator || is_explicit_cast(c) ||
			       is_implicit_cast(c) ?
		       CXChildVisit_Recurse :
		       CXChildVisit_Break;
}

/* Compilers fold an expression of only literals without contraction, as libclang does. */
static bool is_literal_expression(CXCursor c)
{
	return find_non_literal(c, c, NULL) != CXChildVisit_Break &&
	       !clang_visitChildren(c, find_non_literal, NULL);
}

struct node *lower_expr(struct lowering *l, CXCursor c)
{
	int128_t value;

	count_step(l);
	if (strip_parens_and_casts(c).kind == CXCursor_CXXNullPtrLiteralExpr ||
	    strip_parens_and_casts(c).kind == CXCursor_GNUNullExpr)
		return build_const(0);
	if (is_float(get_type(c)) && is_literal_expression(c) && evaluate_constant(c, &value))
		return build_const(value);
	if (is_explicit_cast(c) || is_implicit_cast(c))
		return lower_cast(l, c);
	if (get_type(c).kind != CXType_Void)
		get_scalar_type(l, get_type(c));

	switch (c.kind) {
	case CXCursor_ParenExpr:
		return lower_expr(l, get_child(c, 0));
	case CXCursor_BinaryOperator:
	case CXCursor_CompoundAssignOperator:
		return lower_binary(l, c);
	case CXCursor_UnaryOperator:
		return lower_unary(l, c);
	case CXCursor_ConditionalOperator:
		return lower_conditional(l, lower_branch_condition(l, get_child(c, 0)),
					 get_child(c, 1), get_child(c, 2), 0, lower_expr);
	case CXCursor_CallExpr:
		return lower_call(l, c, false);
	case CXCursor_CXXThisExpr:
		return lower_this(l);
	case CXCursor_StmtExpr:
		return lower_stmt_expr(l, get_child(c, 0));
	case CXCursor_DeclRefExpr:
	case CXCursor_ArraySubscriptExpr:
	case CXCursor_MemberRefExpr:
		return lower_read(l, c);
	case CXCursor_IntegerLiteral:
	case CXCursor_CXXBoolLiteralExpr:
	case CXCursor_CharacterLiteral:
	case CXCursor_UnaryExpr:
		if (evaluate_constant(c, &value))
			return build_const(value);
		break;
	default:
		break;
	}
	reject_loop("the loop contains an unsupported expression (%s)",
		    take_cx_string(clang_getCursorKindSpelling(c.kind)));
}
