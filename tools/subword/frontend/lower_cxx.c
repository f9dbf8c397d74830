// SPDX-License-Identifier: MIT
/* Lowers the constructs of C++ that yield addresses: this, containers and range-based for. */
#include "frontend/lower.h"

/* In libstdc++ and libc++, each of these begins with its data, or with a pointer to it. */
enum container {
	CONTAINER_NONE,
	CONTAINER_ARRAY,
	CONTAINER_VECTOR,		/* the second pointer addresses the end */
	CONTAINER_SMART_POINTER,
};

static struct node *get_named_address(struct lowering *l, const char *name)
{
	struct var *v;

	for_each_var(existing, l->loop)
		if (!strcmp(existing->name, name))
			return build_var(existing);
	v = add_var(l->loop, name, POINTER_TYPE);
	v->pointer = true;
	v->is_dereferenceable = true;
	return build_var(v);
}

static struct node *get_inlined_this(struct lowering *l)
{
	return l->nr_calls ? l->calls[l->nr_calls - 1].this_pointer : NULL;
}

struct node *lower_this(struct lowering *l)
{
	return get_inlined_this(l) ?: get_named_address(l, "this");
}

/* libclang omits an implicit this from the children, but not a qualifier such as Base::. */
bool is_member_of_this(CXCursor member)
{
	CXCursor base = strip_parens_and_casts(get_child(member, 0));

	return member.kind == CXCursor_MemberRefExpr &&
	       (!clang_isExpression(base.kind) || base.kind == CXCursor_CXXThisExpr);
}

static bool is_in_current_class(struct lowering *l, CXCursor member)
{
	CXCursor function =
		l->nr_calls ? l->calls[l->nr_calls - 1].function : l->source_loop->function;

	return clang_equalCursors(clang_getCursorSemanticParent(member),
				  clang_getCursorSemanticParent(function));
}

/* Returns the address of a data member of *this. libclang has no offset for an inherited one. */
struct node *lower_this_member(struct lowering *l, CXCursor member)
{
	CXCursor field = clang_getCursorReferenced(member);
	CXCursor owner = clang_getCursorSemanticParent(field);
	bool is_inherited = !is_in_current_class(l, field);
	long bits = clang_Cursor_getOffsetOfField(field);

	if (!get_inlined_this(l) && !clang_Cursor_isAnonymous(owner))
		return get_named_address(l, format_string("&this->%s%s%s",
							  is_inherited ? get_name(owner) : "",
							  is_inherited ? "::" : "",
							  get_name(field)));
	if (is_inherited || bits < 0 || is_reference(get_type(field)))
		reject_loop("the offset of the member %s is unknown", get_name(field));
	return build_address_add(lower_this(l), build_const(bits / 8), 1);
}

/* Returns the object of a method call, or a pointer to it. It is the first operand or a member. */
static CXCursor get_object(CXCursor call)
{
	if (clang_Cursor_getNumArguments(call) >
	    clang_Cursor_getNumArguments(clang_getCursorReferenced(call)))
		return clang_Cursor_getArgument(call, 0);
	if (strip_parens_and_casts(get_child(call, 0)).kind != CXCursor_MemberRefExpr)
		reject_loop("the loop calls %s() indirectly", get_name(call));
	return get_child(strip_parens_and_casts(get_child(call, 0)), 0);
}

static struct node *lower_object_address(struct lowering *l, CXCursor object)
{
	return is_pointer(get_type(object)) ? lower_expr(l, object) : lower_address(l, object);
}

/* Returns the this pointer of a method call, or NULL for the object of the loop's function. */
struct node *lower_method_object(struct lowering *l, CXCursor call)
{
	CXCursor object = get_object(call);

	if (clang_isExpression(object.kind))
		return lower_object_address(l, object);
	if (!is_in_current_class(l, clang_getCursorReferenced(call)))
		reject_loop("the loop calls the inherited method %s()", get_name(call));
	return get_inlined_this(l);
}

static CXType get_template_argument(CXType t, int index)
{
	return clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(t, index));
}

static bool is_std_class(CXType t, const char *name)
{
	CXCursor decl = clang_getTypeDeclaration(t);

	return t.kind == CXType_Record && is_in_std(decl) && !strcmp(get_name(decl), name);
}

static enum container classify_container(CXType t)
{
	if (is_std_class(t, "array"))
		return CONTAINER_ARRAY;
	if (is_std_class(t, "vector") && is_std_class(get_template_argument(t, 1), "allocator") &&
	    get_template_argument(t, 0).kind != CXType_Bool && get_type_size(t) == 24)
		return CONTAINER_VECTOR;
	if (is_std_class(t, "shared_ptr") ||
	    (is_std_class(t, "unique_ptr") &&
	     is_std_class(get_template_argument(t, 1), "default_delete")))
		return CONTAINER_SMART_POINTER;
	return CONTAINER_NONE;
}

/* Reads pointer @index of the container at @address. @text evaluates it, or is NULL. */
static struct node *read_container_pointer(struct lowering *l, struct node *address, int index,
					   const char *text)
{
	struct lvalue lvalue = resolve_address(
		l, build_address_add(address, build_const(index), 8), POINTER_TYPE, true);
	struct memory_ref *ref = l->slots[lvalue.slot].ref;

	if (ref) {
		ref->is_immutable = true;
		ref->text = ref->text ?: text;
	}
	return read_lvalue(l, lvalue);
}

static struct node *lower_container_data(struct lowering *l, enum container container,
					 struct node *address, const char *text)
{
	if (container == CONTAINER_ARRAY)
		return address;
	if (text)
		text = format_string("%s%s()", text,
				     container == CONTAINER_VECTOR ? "data" : "get");
	return read_container_pointer(l, address, 0, text);
}

/* Returns the result of a standard container's accessor, as an address if it is a reference. */
struct node *lower_container_call(struct lowering *l, CXCursor call)
{
	CXCursor callee = clang_getCursorReferenced(call), object;
	const char *name = get_name(callee), *text;
	struct node *address, *data, *end;
	enum container container;
	long element_size;
	CXType t;

	if (callee.kind != CXCursor_CXXMethod || clang_CXXMethod_isStatic(callee) ||
	    !is_in_std(clang_getCursorSemanticParent(callee)))
		return NULL;
	object = strip_parens_and_casts(get_object(call));
	t = is_pointer(get_type(object)) ? get_pointee_type(get_type(object)) : get_type(object);
	container = classify_container(t);
	if (!container || !strstr(" operator[] operator-> operator* data get size ",
				  format_string(" %s ", name)))
		reject_loop("the loop calls %s() of the C++ library", name);
	address = lower_object_address(l, object);
	text = format_invariant_lvalue(l, object);
	if (text)
		text = format_string("%s%s", text, is_pointer(get_type(object)) ? "->" : ".");
	data = lower_container_data(l, container, address, text);

	if (!strcmp(name, "operator[]"))
		return build_address_add(data, lower_expr(l, clang_Cursor_getArgument(call, 1)),
					 get_type_size(get_type(call)));
	if (strcmp(name, "size") != 0)
		return data;
	element_size = get_type_size(get_template_argument(t, 0));
	if (container == CONTAINER_ARRAY)
		return build_const(get_type_size(t) / element_size);
	end = read_container_pointer(
		l, address, 1, text ? format_string("(%sdata() + %ssize())", text, text) : NULL);
	return build_binary_imm(
		OP_DIV, build_binary_imm(OP_AND, build_binary(OP_SUB, end, data), INT64_MAX),
		element_size);
}

static int add_range_pointer(struct lowering *l, const char *name, CXType element)
{
	struct var *v =
		add_var(l->loop, format_string("%s%s", l->loop->prefix, name), POINTER_TYPE);

	set_pointee(v, element);
	return add_variable_slot(l, clang_getNullCursor(), v);
}

/*
 * Lowers the header of a range-based for loop as "item != end; variable = *item++", and returns
 * the condition. rewrite.c declares the two pointers.
 */
struct node *lower_range_header(struct lowering *l)
{
	CXCursor variable = l->source_loop->init;
	CXType t = get_type(l->source_loop->condition), variable_type = get_type(variable), element;
	enum container container = classify_container(t);
	struct node *item, *value;
	int item_slot;

	if (variable.kind != CXCursor_VarDecl || (t.kind != CXType_ConstantArray &&
						  container != CONTAINER_ARRAY &&
						  container != CONTAINER_VECTOR))
		reject_loop("the range is not an array, a std::array or a std::vector");
	element = container ? get_template_argument(t, 0) : clang_getArrayElementType(t);
	if (clang_isVolatileQualifiedType(t) || is_array(element) || is_aggregate(variable) ||
	    (is_reference(variable_type) &&
	     !is_same_unqualified_type(clang_getPointeeType(variable_type), element)))
		reject_loop("the variable of the range-based loop is not a scalar or an element");
	item_slot = add_range_pointer(l, "item", element);
	value = item = read_slot(l, item_slot);
	if (!is_reference(variable_type))
		value = convert_value(l, read_lvalue(l, dereference_address(l, item, element)),
				      element, variable_type);
	write_slot(l, declare_local(l, variable), value);
	write_slot(l, item_slot, build_address_add(item, build_const(1), get_type_size(element)));
	return build_not(
		build_binary(OP_EQ, item, read_slot(l, add_range_pointer(l, "end", element))));
}
