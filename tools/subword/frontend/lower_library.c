// SPDX-License-Identifier: MIT
/* Lowers calls to the functions of the C and C++ libraries that have known semantics. */
#include "frontend/lower.h"

#define MAX_ARGUMENTS	3

struct library_call {
	struct lowering *lowering;
	CXType result_type;
	CXType types[MAX_ARGUMENTS];
	struct node *args[MAX_ARGUMENTS];
	enum op op;
};

struct library_function {
	const char *name;	/* may also have the suffix f */
	struct node *(*lower)(struct library_call *c);
	int argument_count;
	enum op op;
};

static struct type get_result_type(struct library_call *c)
{
	return get_scalar_type(c->lowering, c->result_type);
}

/* The overloads of C++ accept integers, and convert them to the result type. */
static struct node *lower_math(struct library_call *c)
{
	for (int i = 0; c->args[i]; i++)
		c->args[i] = convert_value(c->lowering, c->args[i], c->types[i], c->result_type);
	return build_float_op(c->op, c->args[0], c->args[1], get_result_type(c).bits);
}

static struct node *lower_abs(struct library_call *c)
{
	if (is_float(c->result_type))
		return lower_math(c);
	return build_wrap(build_binary(OP_ABS, c->args[0], NULL), get_result_type(c));
}

static struct node *lower_round_to_long(struct library_call *c)
{
	struct type type = get_scalar_type(c->lowering, c->types[0]);

	return convert_value(c->lowering,
			     type.is_float ? build_float_op(c->op, c->args[0], NULL, type.bits) :
					     c->args[0],
			     c->types[0], c->result_type);
}

/* std::min() and std::max() return the first argument unless the second is strictly better. */
static struct node *build_better(enum op op, struct node *a, struct node *b, struct type type)
{
	return build_node(OP_SELECT,
			  op == OP_MIN ? build_less_than(b, a, type) : build_less_than(a, b, type),
			  b, a);
}

static struct node *lower_min_max(struct library_call *c)
{
	c->lowering->block_index++;
	return build_better(c->op, c->args[0], c->args[1], get_result_type(c));
}

static struct node *lower_clamp(struct library_call *c)
{
	return build_better(OP_MIN, lower_min_max(c), c->args[2], get_result_type(c));
}

static struct lvalue get_untyped_lvalue(struct lowering *l, struct node *address, int size)
{
	struct lvalue lvalue = resolve_address(l, address, (struct type){ 8 * size }, false);
	struct memory_ref *ref = l->slots[lvalue.slot].ref;

	if (ref) {
		ref->is_untyped = true;
		ref->ctype = ref->ctype ?: format_string("uint%d_t", 8 * size);
	}
	return lvalue;
}

static struct node *lower_memcpy(struct library_call *c)
{
	struct lowering *l = c->lowering;
	int128_t size = c->args[2]->op == OP_CONST ? c->args[2]->value : 0;
	struct node *value;

	if (!size || 8 % size)
		reject_loop("the loop calls memcpy() with a size other than 1, 2, 4 or 8");
	value = read_lvalue(l, get_untyped_lvalue(l, c->args[1], (int)size));
	write_lvalue(l, get_untyped_lvalue(l, c->args[0], (int)size), value);
	return c->args[0];
}

static struct node *lower_expect(struct library_call *c)
{
	return c->args[0];
}

/* A correct program never executes the call, so it may do anything. */
static struct node *lower_unreachable(struct library_call *c)
{
	return build_const(0);
}

static const struct library_function library_functions[] = {
	{ "abs", lower_abs, 1, OP_FABS },
	{ "labs", lower_abs, 1 },
	{ "llabs", lower_abs, 1 },
	{ "fabs", lower_math, 1, OP_FABS },
	{ "floor", lower_math, 1, OP_FLOOR },
	{ "ceil", lower_math, 1, OP_CEIL },
	{ "trunc", lower_math, 1, OP_TRUNC },
	{ "round", lower_math, 1, OP_ROUND },
	{ "rint", lower_math, 1, OP_RINT },
	{ "nearbyint", lower_math, 1, OP_RINT },
	{ "fmin", lower_math, 2, OP_FMIN },
	{ "fmax", lower_math, 2, OP_FMAX },
	{ "lround", lower_round_to_long, 1, OP_ROUND },
	{ "lrint", lower_round_to_long, 1, OP_RINT },
	{ "min", lower_min_max, 2, OP_MIN },
	{ "max", lower_min_max, 2, OP_MAX },
	{ "clamp", lower_clamp, 3, OP_MAX },
	{ "memcpy", lower_memcpy, 3 },
	{ "expect", lower_expect, 2 },
	{ "unreachable", lower_unreachable, 0 },
};

static const struct library_function *find_library_function(CXCursor call)
{
	CXCursor callee = clang_getCursorReferenced(call);
	const char *name = get_library_name(callee);

	for (int i = 0; i < ARRAY_SIZE(library_functions); i++) {
		const struct library_function *f = &library_functions[i];
		size_t length = strlen(f->name);
		bool is_c_function = f->lower != lower_min_max && f->lower != lower_clamp &&
				     f->lower != lower_expect && f->lower != lower_unreachable;

		if (!strncmp(name, f->name, length) &&
		    (!name[length] || !strcmp(name + length, "f")) &&
		    clang_Cursor_getNumArguments(call) == f->argument_count &&
		    (is_c_function || is_in_std(callee) || *get_name(callee) == '_'))
			return f;
	}
	return NULL;
}

/* Returns NULL if @call is not a call to a known function. */
struct node *lower_library_call(struct lowering *l, CXCursor call)
{
	const struct library_function *f = find_library_function(call);
	CXCursor callee = clang_getCursorReferenced(call);
	struct library_call c = { .lowering = l, .result_type = get_type(call) };
	int128_t value;

	/* INFINITY, std::numeric_limits<T>::max() and the like. */
	if (!clang_Cursor_getNumArguments(call) &&
	    (*get_library_name(callee) || (clang_CXXMethod_isStatic(callee) &&
					   is_in_std(clang_getCursorSemanticParent(callee)))) &&
	    !strstr(get_name(callee), "is_constant_evaluated") && evaluate_constant(call, &value))
		return build_const(value);
	if (!f)
		return NULL;
	c.op = f->op;
	for (int i = 0; i < f->argument_count; i++) {
		c.types[i] = get_type(clang_Cursor_getArgument(call, i));
		c.args[i] = lower_expr(l, clang_Cursor_getArgument(call, i));
	}
	return f->lower(&c);
}
