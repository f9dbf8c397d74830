// SPDX-License-Identifier: MIT
/* Inlines calls, and binds parameters and references. */
#include "frontend/lower.h"

/* Returns true if a reference binds to the object that @c designates, and not to a temporary. */
static bool is_addressable(CXCursor c)
{
	CXCursor inner = strip_parens_and_casts(c), decl = clang_getCursorReferenced(inner);

	if (!is_same_unqualified_type(get_type(c), get_type(inner)))
		return false;
	if (inner.kind == CXCursor_DeclRefExpr)
		return decl.kind != CXCursor_EnumConstantDecl;
	if (inner.kind == CXCursor_CallExpr)
		return is_reference(clang_getCanonicalType(clang_getCursorResultType(decl)));
	if (inner.kind == CXCursor_UnaryOperator)
		return clang_getCursorUnaryOperatorKind(inner) != CXUnaryOperator_Minus &&
		       clang_getCursorUnaryOperatorKind(inner) != CXUnaryOperator_Not;
	/* The other kinds may be lvalues. lower_address() rejects the unsupported ones. */
	if (inner.kind == CXCursor_BinaryOperator)
		return clang_getCursorBinaryOperatorKind(inner) >= CXBinaryOperator_Assign;
	return !is_literal(inner) && inner.kind != CXCursor_FloatingLiteral &&
	       !(is_explicit_cast(inner) && is_implicit_cast(get_child(inner, -1)));
}

/* Returns the value for the slot of the variable or parameter @decl, initialised with @init. */
struct node *lower_binding(struct lowering *l, CXCursor decl, CXCursor init)
{
	int slot;

	if (!is_reference(get_type(decl)))
		return convert_value(l, lower_expr(l, init), get_type(init), get_type(decl));
	if (is_addressable(init))
		return lower_address(l, init);
	slot = add_slot(l, (struct slot){ .decl = clang_getNullCursor(),
					  .type = get_scalar_type(l, get_type(init)) });
	write_slot(l, slot, lower_expr(l, init));
	return build_slot_address(slot);
}

static struct node *inline_call(struct lowering *l, struct frame frame, struct node **args,
				int count)
{
	struct node *outer = l->state->result, *result;

	for (int i = 0; i < l->nr_calls; i++)
		if (clang_equalCursors(l->calls[i].function, frame.function))
			reject_loop("%s() is recursive", get_name(frame.function));
	*PUSH(l->calls, l->nr_calls, "nested calls") = frame;
	for (int i = 0; i < count; i++)
		write_slot(l, declare_local(l, clang_Cursor_getArgument(frame.function, i)),
			   args[i]);
	l->state->result = NULL;
	lower_body(l, get_child(frame.function, -1));
	result = l->state->result ?: build_const(0);
	l->state->result = outer;
	l->nr_calls--;
	return result;
}

/* Returns the value of @call, or with @as_address the address of the reference that it returns. */
struct node *lower_call(struct lowering *l, CXCursor call, bool as_address)
{
	CXCursor callee = clang_getCursorReferenced(call);
	struct frame frame = { clang_getCursorDefinition(callee), NULL, as_address };
	bool returns_reference =
		is_reference(clang_getCanonicalType(clang_getCursorResultType(callee)));
	int count = clang_Cursor_getNumArguments(frame.function);
	/* The first argument of a member operator is its object. */
	int first = clang_Cursor_getNumArguments(call) - count;
	struct node *result, **args;

	if (as_address && !returns_reference)
		reject_loop("the loop takes the address of the result of %s()", get_name(callee));
	result = lower_container_call(l, call);
	if (result && returns_reference && !as_address)
		return read_lvalue(l, dereference_address(l, result, get_type(call)));
	if (!result && !as_address)
		result = lower_library_call(l, call);
	if (result)
		return result;

	if (!can_inline(frame.function) || clang_Cursor_isVariadic(frame.function) || first < 0 ||
	    first > (callee.kind == CXCursor_CXXMethod) ||
	    (callee.kind == CXCursor_CXXMethod &&
	     clang_Cursor_isAnonymous(clang_getCursorSemanticParent(callee))))
		reject_loop("the loop calls %s(), which cannot be inlined", get_name(callee));
	if (callee.kind == CXCursor_CXXMethod && !clang_CXXMethod_isStatic(callee))
		frame.this_pointer = lower_method_object(l, call);
	args = (struct node **)arena_alloc(count * sizeof(*args));
	for (int i = 0; i < count; i++)
		args[i] = lower_binding(l, clang_Cursor_getArgument(frame.function, i),
					clang_Cursor_getArgument(call, first + i));
	return inline_call(l, frame, args, count);
}
