// SPDX-License-Identifier: MIT
/* Lowers lvalues to variable slots and memory references. */
#include "frontend/lower.h"

static bool is_dereference(CXCursor c)
{
	return clang_getCursorUnaryOperatorKind(c) == CXUnaryOperator_Deref;
}

/* Returns the text of @lvalue, such as p->k[2], if it is valid before the loop, otherwise NULL. */
const char *format_invariant_lvalue(struct lowering *l, CXCursor lvalue)
{
	CXCursor c = strip_parens_and_casts(lvalue), base = get_child(c, 0);
	const char *text;
	int128_t index;
	int slot;

	if (c.kind == CXCursor_DeclRefExpr) {
		slot = find_slot(l, get_declaration(c));
		if (slot < 0 || !l->slots[slot].var || l->state->value[slot])
			return NULL;
		return l->slots[slot].var->name + (*l->slots[slot].var->name == '&');
	}
	if (is_member_of_this(c)) {
		struct node *address = lower_this_member(l, c);

		return address->op == OP_VAR && *address->var->name == '&' && !l->nr_calls ?
			       address->var->name + 1 :
			       NULL;
	}
	if (!is_dereference(c) && c.kind != CXCursor_MemberRefExpr &&
	    c.kind != CXCursor_ArraySubscriptExpr)
		return NULL;
	text = format_invariant_lvalue(l, base);
	if (!text)
		return NULL;
	if (is_dereference(c))
		return format_string("(*%s)", text);
	/* A member that an inlined function uses may be private. */
	if (c.kind == CXCursor_MemberRefExpr && *get_name(c) &&
	    (!l->nr_calls ||
	     clang_getCXXAccessSpecifier(clang_getCursorReferenced(c)) <= CX_CXXPublic))
		return format_string("%s%s%s", text, is_pointer(get_type(base)) ? "->" : ".",
				     get_name(c));
	if (c.kind == CXCursor_ArraySubscriptExpr && is_literal(get_child(c, 1)) &&
	    evaluate_constant(get_child(c, 1), &index))
		return format_string("%s[%s]", text, format_int128(index));
	return NULL;
}

static struct node *lower_member_address(struct lowering *l, CXCursor c)
{
	CXCursor field = clang_getCursorReferenced(c), base = get_child(c, 0);
	CXType t = get_type(base);
	long bits;

	if (field.kind != CXCursor_FieldDecl || clang_Cursor_isBitField(field))
		reject_loop("the loop uses %s, which is a bit-field or not a data member",
			    get_name(c));
	if (is_member_of_this(c))
		return lower_this_member(l, c);
	/*
	 * libclang may omit an anonymous member from the AST, so get the offset from the base
	 * type.
	 */
	bits = clang_Type_getOffsetOf(is_pointer(t) ? get_pointee_type(t) : t, get_name(field));
	if (bits < 0 || is_reference(get_type(field)))
		reject_loop("the loop uses an anonymous member or a reference member");
	return build_address_add(is_pointer(t) ? lower_expr(l, base) : lower_address(l, base),
				 build_const(bits / 8), 1);
}

static struct node *lower_variable_address(struct lowering *l, CXCursor decl)
{
	int slot = get_variable_slot(l, decl);

	if (is_reference(get_type(decl)) || (l->slots[slot].var && is_aggregate(decl)))
		return read_slot(l, slot);
	return build_slot_address(slot);
}

static struct node *lower_element_address(struct lowering *l, CXCursor c)
{
	CXCursor base = get_child(c, 0), index = get_child(c, 1);
	struct node *address;

	if (is_pointer(get_type(index))) {
		index = base;
		base = get_child(c, 1);
	}
	if (get_type(base).kind == CXType_Vector)
		return build_address_add(lower_address(l, base), lower_expr(l, index),
					 get_type_size(get_type(c)));
	address = lower_expr(l, base);
	return build_address_add(address, lower_expr(l, index), get_pointee_size(get_type(base)));
}

struct node *lower_address(struct lowering *l, CXCursor c)
{
	CXCursor operand = get_child(c, 0);

	count_step(l);
	if (c.kind == CXCursor_ParenExpr ||
	    (is_implicit_cast(c) && is_same_unqualified_type(get_type(c), get_type(operand))))
		return lower_address(l, operand);
	if (is_dereference(c))
		return lower_expr(l, operand);
	if (c.kind == CXCursor_MemberRefExpr)
		return lower_member_address(l, c);
	if (c.kind == CXCursor_DeclRefExpr)
		return lower_variable_address(l, get_declaration(c));
	if (c.kind == CXCursor_ArraySubscriptExpr)
		return lower_element_address(l, c);
	if (c.kind == CXCursor_CallExpr)
		return lower_call(l, c, true);
	reject_loop("the loop takes the address of a temporary or of a base class");
}

struct lvalue lower_lvalue(struct lowering *l, CXCursor c)
{
	struct lvalue lvalue = dereference_address(l, lower_address(l, c), get_type(c));
	struct memory_ref *ref = l->slots[lvalue.slot].ref;

	if (ref && !ref->text)
		ref->text = format_invariant_lvalue(l, c);
	return lvalue;
}

/* Returns true if @decl is a local integer that is never modified after its initialisation. */
static bool is_immutable(struct lowering *l, CXCursor decl)
{
	const struct usage *u = get_usage(l->source_loop, decl);

	return u && u->local && !u->assigned && !u->incremented && !u->escapes &&
	       clang_Cursor_hasVarDeclGlobalStorage(decl) != 1 &&
	       get_stdint_type(get_type(decl)).bits &&
	       !clang_isVolatileQualifiedType(get_type(decl));
}

/* Returns true if @c consists of +, -, << and constants, and at most one immutable variable. */
static bool is_simple_initialiser(struct lowering *l, CXCursor c, int *variable_count)
{
	int op = (int)clang_getCursorBinaryOperatorKind(c);

	if (!get_stdint_type(get_type(c)).bits)
		return false;
	if (is_explicit_cast(c))
		return is_simple_initialiser(l, get_child(c, -1), variable_count);
	if (!clang_equalCursors(c, strip_parens_and_casts(c)) ||
	    clang_getCursorUnaryOperatorKind(c) == CXUnaryOperator_Minus)
		return is_simple_initialiser(l, get_child(c, 0), variable_count);
	if (c.kind == CXCursor_DeclRefExpr)
		return !(*variable_count)++ && is_immutable(l, get_declaration(c)) &&
		       !is_shadowed(l->source_loop, get_declaration(c));
	if (op >= CXBinaryOperator_Add && op <= CXBinaryOperator_Shl)
		return is_simple_initialiser(l, get_child(c, 0), variable_count) &&
		       is_simple_initialiser(l, get_child(c, 1), variable_count);
	return is_literal(c);
}

/*
 * Lowers the initialiser of an immutable variable such as round = 1 << (shift - 1), so that the
 * rounding rules can match its uses. Returns NULL if @decl is not such a variable.
 */
static struct node *lower_definition(struct lowering *l, CXCursor decl)
{
	CXCursor init = clang_Cursor_getVarDeclInitializer(decl);
	int variable_count = 0;

	if (decl.kind != CXCursor_VarDecl || clang_Cursor_isNull(init) || find_slot(l, decl) >= 0 ||
	    l->source_loop->is_in_lambda || !is_immutable(l, decl) ||
	    !is_simple_initialiser(l, init, &variable_count))
		return NULL;
	return lower_expr(l, init);
}

/* Returns true if @c indexes a named array with a literal, as for a filter coefficient. */
static bool is_table_entry(CXCursor c)
{
	return c.kind == CXCursor_ArraySubscriptExpr &&
	       strip_parens_and_casts(get_child(c, 0)).kind == CXCursor_DeclRefExpr &&
	       is_literal(get_child(c, 1));
}

static bool is_array_parameter(CXCursor decl)
{
	return decl.kind == CXCursor_ParmDecl && is_array(get_type(decl));
}

struct node *lower_read(struct lowering *l, CXCursor c)
{
	bool is_variable = c.kind == CXCursor_DeclRefExpr;
	struct node *definition = NULL;
	int128_t value;

	if (is_array(get_type(c)) && !(is_variable && is_array_parameter(get_declaration(c))))
		return lower_address(l, c);
	if ((is_variable || is_table_entry(c)) && evaluate_constant(c, &value))
		return build_const(value);
	if (is_variable)
		definition = lower_definition(l, get_declaration(c));
	return definition ?: read_lvalue(l, lower_lvalue(l, c));
}
