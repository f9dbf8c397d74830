// SPDX-License-Identifier: MIT
/*
 * Emits nodes as scalar C without undefined behaviour, because some expressions are hoisted
 * above the conditions that guard them in the source. An operation uses int or int64_t if the
 * ranges prove that it cannot overflow, and uint64_t otherwise.
 */
#include <limits.h>
#include <math.h>

#include "codegen/emitter.h"

/* Limits in characters: for an expression without a temporary, and for any expression. */
#define MAX_INLINE_LENGTH	60
#define MAX_EXPRESSION_LENGTH	2000

enum ctype {
	C_INT,
	C_INT64,
	C_UINT64
};

static const char *const ctypes[] = { "int", "int64_t", "uint64_t" };

static const char *const symbols[NR_OPS] = {
	[OP_ADD] = "+",	 [OP_SUB] = "-", [OP_MUL] = "*", [OP_DIV] = "/",
	[OP_MOD] = "%",	 [OP_AND] = "&", [OP_OR] = "|",	 [OP_XOR] = "^",
	[OP_SHR] = ">>", [OP_MIN] = "<", [OP_MAX] = ">",
	[OP_FEQ] = "==", [OP_FLT] = "<", [OP_FLE] = "<=",
	[OP_FADD] = "+", [OP_FSUB] = "-", [OP_FMUL] = "*", [OP_FDIV] = "/",
};

static const char *emit_as_ctype(struct block *b, struct node *n, enum ctype t);
static const char *emit_float(struct block *b, struct node *n, int bits);

const char *format_scalar_type(struct type t)
{
	if (t.is_float)
		return t.bits == 32 ? "float" : "double";
	return format_string("%sint%d_t", t.is_signed ? "" : "u", t.bits);
}

static enum ctype get_ctype(struct range r)
{
	if (range_fits(r, 32, true))
		return C_INT;
	return range_fits(r, 64, true) ? C_INT64 : C_UINT64;
}

static bool is_modular(enum op op)
{
	return op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_AND || op == OP_OR ||
	       op == OP_XOR || op == OP_SHL || op == OP_SELECT;
}

/* Returns the C type in which the operation of @n is evaluated. */
static enum ctype get_operation_ctype(const struct node *n)
{
	struct range r = n->op == OP_LT || n->op == OP_EQ ? RANGE_BOTTOM : n->range;

	if (is_leaf(n->op) || is_wrap(n->op))
		return get_ctype(r);
	for_each_arg(i, n)
		r = range_join(r, n->arg[i]->range);
	/* INT_MIN % -1 and shift counts above 31 need a 64-bit type. */
	if ((n->op == OP_MOD && r.lo == INT_MIN) || (n->op == OP_SHR && n->arg[1]->range.hi > 31))
		r = range_join(r, RANGE(0, UINT_MAX));
	if (!is_modular(n->op) && (range_get_bits(r) > 64 || (n->op == OP_MOD && r.lo == LONG_MIN &&
							      n->arg[1]->range.lo < 0)))
		reject_loop("the loop needs a scalar %s of more than 64 bits", op_names[n->op]);
	return get_ctype(r);
}

static const char *format_literal(int128_t v, enum ctype t)
{
	if (t == C_UINT64)
		return format_string("%luUL", (unsigned long)v);
	if (v == (t == C_INT ? INT_MIN : LONG_MIN))
		return t == C_INT ? "INT32_MIN" : "INT64_MIN";
	return format_string(v < 0 ? "(%ld%s)" : "%ld%s", (long)v,
			     get_ctype(RANGE(v, v)) ? "L" : "");
}

/* Removes the parentheses that enclose all of @text, if any. */
static const char *strip_parens(const char *text)
{
	size_t last = strlen(text) - 1;
	int depth = 0;

	for (size_t i = 0; i < last; i++) {
		depth += (text[i] == '(') - (text[i] == ')');
		if (!depth)
			return text;
	}
	return last ? format_string("%.*s", (int)last - 1, text + 1) : text;
}

static bool is_mask(const struct node *n)
{
	return range_is_subset(n->range, RANGE_MASK);
}

/* A constant operand needs no cast, because the usual arithmetic conversions apply. */
static const char *emit_binary(struct block *b, const struct node *n, const char *symbol)
{
	enum ctype t = get_operation_ctype(n);

	return format_string("(%s %s %s)", emit_as_ctype(b, n->arg[0], t), symbol,
			     emit_as_ctype(b, n->arg[1], t));
}

static const char *emit_comparison(struct block *b, struct node *n, bool negated, int depth)
{
	if (n->op == OP_XOR && is_const(n->arg[1], -1))
		return emit_comparison(b, n->arg[0], !negated, depth);
	if (n->op == OP_LT)
		return emit_binary(b, n, negated ? ">=" : "<");
	if (is_float_comparison(n->op))
		return format_string("(%s(%s %s %s))", negated ? "!" : "",
				     emit_float(b, n->arg[0], get_float_bits(n)), symbols[n->op],
				     emit_float(b, n->arg[1], get_float_bits(n)));
	if (n->op == OP_EQ)
		return emit_binary(b, n, negated ? "!=" : "==");
	if (depth && n->op == OP_AND && !negated && is_mask(n->arg[0]) && is_mask(n->arg[1]))
		return format_string("(%s && %s)",
				     strip_parens(emit_comparison(b, n->arg[0], false, depth - 1)),
				     strip_parens(emit_comparison(b, n->arg[1], false, depth - 1)));
	return format_string("(%s %s 0)", emit_as_ctype(b, n, C_INT), negated ? "==" : "!=");
}

const char *emit_condition(struct block *b, struct node *mask)
{
	return strip_parens(emit_comparison(b, mask, false, 2));
}

static const char *format_variable(const struct node *n)
{
	const struct var *v = n->var;
	enum ctype t = get_ctype(n->range);

	if (v->pointer)
		return format_string("(uintptr_t)%s", v->name);
	if (t == C_INT ? v->type.bits < 32 + v->type.is_signed :
			 v->type.bits == 64 && v->type.is_signed == (t == C_INT64))
		return v->name;
	return format_string("(%s)%s", ctypes[t], v->name);
}

static const char *emit_wrap(struct block *b, struct node *n)
{
	struct type to = { (int)n->arg[1]->value, n->op != OP_ZEXT };
	struct node *x = n->arg[0];
	const char *text = format_string("(%s)%s", format_scalar_type(to),
					 emit_as_ctype(b, x, get_ctype(x->range)));
	enum ctype t = get_ctype(n->range);

	if (t == get_ctype(range_from_type(to.bits, to.is_signed)) &&
	    (to.bits != 32 || to.is_signed))
		return text;
	return format_string("(%s)%s", ctypes[t], text);
}

/* Returns an expression of type @t, or of type int for a comparison. */
static const char *emit_operation(struct block *b, struct node *n, enum ctype t)
{
	const char *x, *y;

	if (n->op == OP_LT || n->op == OP_EQ)
		return format_string("(%s ? -1 : 0)", emit_comparison(b, n, false, 0));
	if (n->op == OP_SELECT)
		return format_string("(%s ? %s : %s)", emit_comparison(b, n->arg[0], false, 1),
				     emit_as_ctype(b, n->arg[1], t),
				     emit_as_ctype(b, n->arg[2], t));
	if (n->op == OP_SHL)
		return format_string("(%s)(%s << %s)", ctypes[t],
				     emit_as_ctype(b, n->arg[0], C_UINT64),
				     emit_as_ctype(b, n->arg[1], C_INT));
	x = emit_as_ctype(b, n->arg[0], t);
	if (n->op == OP_ABS)
		return format_string("(%s < 0 ? -%s : %s)", x, x, x);
	if (n->op == OP_ADD && n->arg[1]->op == OP_CONST && n->arg[1]->value < 0 &&
	    n->arg[1]->value > INT_MIN)
		return format_string("(%s - %s)", x, format_literal(-n->arg[1]->value, t));
	/* A shift has the type of its left operand, so a literal there needs a cast. */
	if (n->arg[0]->op == OP_CONST && n->op == OP_SHR)
		x = format_string("(%s)%s", ctypes[t], x);
	y = emit_as_ctype(b, n->arg[1], t);
	if (n->op == OP_MIN || n->op == OP_MAX)
		return format_string("(%s %s %s ? %s : %s)", x, symbols[n->op], y, x, y);
	if ((n->op == OP_DIV || n->op == OP_MOD) && range_is_subset(RANGE(0, 0), n->arg[1]->range))
		return format_string("(%s != 0 ? %s %s %s : 0)", y, x, symbols[n->op], y);
	return format_string("(%s %s %s)", x, symbols[n->op], y);
}

/* Returns the width of @n if it is a floating-point variable or result, otherwise 0. */
int get_float_width(const struct node *n)
{
	if (n->op == OP_SELECT)
		return get_float_width(n->arg[1]) ?: get_float_width(n->arg[2]);
	if (has_float_result(n->op))
		return get_float_bits(n);
	return n->var && n->var->type.is_float ? n->var->type.bits : 0;
}

/* The digits suffice to identify the value. Hexadecimal literals need C99 or C++17. */
static const char *format_float_literal(double value, int bits)
{
	const char *suffix = bits == 32 ? "f" : "", *sign = signbit(value) ? "-" : "";
	const char *digits = format_string("%.*g", bits == 32 ? 9 : 17, fabs(value));

	if (isinf(value))
		return format_string("(%s__builtin_inf%s())", sign, suffix);
	digits = format_string("%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix);
	return *sign ? format_string("(-%s)", digits) : digits;
}

static const char *emit_float_operation(struct block *b, struct node *n, int bits)
{
	const char *ctype = format_scalar_type(FLOAT_TYPE(bits)), *x;
	struct node *operand = n->arg[0];

	if (n->op == OP_ITOF)
		return format_string("(%s)%s", ctype,
				     emit_as_ctype(b, operand, get_ctype(operand->range)));
	if (n->op == OP_FCVT)
		return format_string("(%s)%s", ctype, emit_float(b, operand, bits == 32 ? 64 : 32));
	/* The products of an OP_FMULADD get no temporary, which would prevent contraction. */
	if (n->op == OP_FMULADD)
		return format_string("(%s + %s)", emit_float(NULL, operand, bits),
				     emit_float(NULL, n->arg[1], bits));
	x = emit_float(b, operand, bits);
	if (n->op == OP_FNEG)
		return format_string("(-%s)", x);
	if (symbols[n->op])
		return format_string("(%s %s %s)", x, symbols[n->op],
				     emit_float(b, n->arg[1], bits));
	if (n->arg[2])
		x = format_string("%s, %s", x, emit_float(b, n->arg[1], bits));
	return format_string("__builtin_%s%s(%s)", op_names[n->op], bits == 32 ? "f" : "", x);
}

/* Returns a floating-point expression of width @bits whose encoding is @n. */
static const char *emit_float(struct block *b, struct node *n, int bits)
{
	const char *text;

	if (n->op == OP_CONST && !isnan(decode_float(n->value, bits)))
		return format_float_literal(decode_float(n->value, bits), bits);
	if (n->op == OP_SELECT)
		text = format_string("(%s ? %s : %s)", emit_comparison(b, n->arg[0], false, 1),
				     emit_float(b, n->arg[1], bits),
				     emit_float(b, n->arg[2], bits));
	else if (get_float_width(n) != bits)
		text = format_string("vget_lane_f%d(vcreate_f%d(%s), 0)", bits, bits,
				     emit_as_ctype(b, n, C_UINT64));
	else
		text = is_leaf(n->op) ? n->var->name : emit_float_operation(b, n, bits);
	if (strlen(text) > MAX_EXPRESSION_LENGTH)
		reject_loop("a floating-point expression exceeds the length limit");
	return text;
}

/* Returns an integer expression for a floating-point operation or variable. */
static const char *emit_float_as_integer(struct block *b, struct node *n)
{
	int bits = is_leaf(n->op) ? get_float_width(n) : get_float_bits(n);

	if (is_float_comparison(n->op))
		return format_string("(%s ? -1 : 0)", emit_comparison(b, n, false, 0));
	/* Unlike a cast, the intrinsic is defined for all values. */
	if (n->op == OP_FTOS || n->op == OP_FTOU)
		return format_string("vcvt%c_%c%d_f%d(%s)", bits == 32 ? 's' : 'd',
				     n->op == OP_FTOS ? 's' : 'u', bits, bits,
				     emit_float(b, n->arg[0], bits));
	return format_string("vget_lane_u%d(vreinterpret_u%d_f%d(vdup_n_f%d(%s)), 0)", bits, bits,
			     bits, bits, emit_float(b, n, bits));
}

/* Returns an expression of type get_ctype(n->range). */
static const char *emit_expression(struct block *b, struct node *n)
{
	enum ctype node_ctype = get_ctype(n->range);
	const char *text = b ? *node_map_get_slot(&b->scalars, n) : NULL;

	if (text)
		return text;
	if (is_float_op(n->op) || (is_leaf(n->op) && get_float_width(n))) {
		text = format_string("(%s)%s", ctypes[node_ctype], emit_float_as_integer(b, n));
	} else if (is_leaf(n->op)) {
		text = format_variable(n);
	} else if (is_wrap(n->op)) {
		text = emit_wrap(b, n);
	} else {
		text = emit_operation(b, n, get_operation_ctype(n));
		if (node_ctype != get_operation_ctype(n))
			text = format_string("(%s)%s", ctypes[node_ctype], text);
	}
	if (b && strlen(text) > MAX_INLINE_LENGTH)
		text = emit_temp(b, ctypes[node_ctype], strip_parens(text));
	if (strlen(text) > MAX_EXPRESSION_LENGTH)
		reject_loop("an address expression exceeds the length limit");
	if (b)
		*node_map_get_slot(&b->scalars, n) = (void *)text;
	return text;
}

/* Returns an expression of type @t that equals @n modulo the width of @t. */
static const char *emit_as_ctype(struct block *b, struct node *n, enum ctype t)
{
	enum ctype node_ctype = get_ctype(n->range);
	const char *text;

	if (n->op == OP_CONST)
		return format_literal(n->value, t);
	if (b && b->hoist && !n->varying) {
		text = *node_map_get_slot(&b->scalars, n);
		if (!text)
			text = emit_temp(b->hoist, ctypes[node_ctype],
					 emit_expression(b->hoist, n));
		*node_map_get_slot(&b->scalars, n) = (void *)text;
	} else {
		text = emit_expression(b, n);
	}
	return node_ctype == t ? text : format_string("(%s)%s", ctypes[t], text);
}

/* Returns an expression of type @t, or one that converts to @t without a warning. */
const char *emit_scalar(struct block *b, struct node *n, struct type t)
{
	enum ctype node_ctype;

	if (t.is_float)
		return strip_parens(emit_float(b, n, t.bits));
	n = strip_wraps(n, t);
	if (n->op == OP_CONST)
		n = build_wrap(n, t);
	node_ctype = get_ctype(n->range);
	if (n->op == OP_CONST ||
	    (t.is_signed && node_ctype != C_UINT64 && t.bits >= (node_ctype == C_INT ? 32 : 64)))
		return strip_parens(emit_as_ctype(b, n, node_ctype));
	return format_string("(%s)%s", format_scalar_type(t), emit_as_ctype(b, n, node_ctype));
}

/* Returns @n / @size, or NULL unless the structure of @n proves the division exact. */
static struct node *divide_exactly(struct node *n, long size)
{
	struct node *a, *b;

	if (size == 1)
		return n;
	if (n->op == OP_CONST)
		return n->value % size ? NULL : build_const(n->value / size);
	if (n->op != OP_ADD && n->op != OP_SUB && n->op != OP_MUL)
		return NULL;
	a = n->op == OP_MUL ? n->arg[0] : divide_exactly(n->arg[0], size);
	b = divide_exactly(n->arg[1], size);
	return a && b ? build_binary(n->op, a, b) : NULL;
}

static const char *format_pointer_add(const char *pointer, struct node *offset)
{
	if (is_const(offset, 0))
		return pointer;
	offset = build_binary_imm(OP_SEXT, offset, 64);
	return format_string("%s + %s", pointer,
			     emit_as_ctype(NULL, offset, get_ctype(offset->range)));
}

/* Returns a pointer to @ctype that addresses element @offset of @s in iteration 0. */
const char *format_address(const struct stream *s, long offset, const char *ctype)
{
	struct node *bytes =
		build_binary_imm(OP_ADD, s->start, (int128_t)offset * get_element_size(s));
	struct node *index = divide_exactly(bytes, get_element_size(s));
	const char *qualifier = s->written ? "" : "const ";
	const struct var *base = s->base;

	if (index && types_equal(base->pointee, s->type) && !(base->pointee_const && s->written))
		return format_pointer_add(base->name, index);
	return format_string(
		"(%s%s *)(%svoid *)(%s)", strchr(ctype, '*') ? "" : qualifier, ctype, qualifier,
		format_pointer_add(format_string("(%schar *)%s", qualifier, base->name), bytes));
}
