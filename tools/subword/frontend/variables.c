// SPDX-License-Identifier: MIT
/* Creates the slots of variables that are declared inside or outside the loop. */
#include "frontend/lower.h"

/* Any range suffices that excludes NULL and leaves room for offsets. */
#define SLOT_ADDRESS_RANGE	RANGE((int128_t)1 << 32, (int128_t)1 << 48)

struct node *build_slot_address(int slot)
{
	return intern_node(
		(struct node){ .op = OP_ADDRESS, .value = slot, .range = SLOT_ADDRESS_RANGE });
}

/* A union has a single slot, so that its members overlap. */
static struct type get_local_type(struct lowering *l, CXCursor decl)
{
	CXType t = get_type(decl);
	long size = get_type_size(t);

	if (is_reference(t))
		return POINTER_TYPE;
	if (!is_aggregate(decl))
		return get_scalar_type(l, t);
	if (size <= 0 || !clang_isPODType(t) || clang_isVolatileQualifiedType(t))
		reject_loop("the type of %s is not a plain aggregate of constant size",
			    get_name(decl));
	if (clang_getTypeDeclaration(t).kind == CXCursor_UnionDecl && 8 % size == 0)
		return (struct type){ 8 * (int)size, false };
	return (struct type){};
}

/* Returns the slot of the loop-local @decl, with its value and those of its members unset. */
int declare_local(struct lowering *l, CXCursor decl)
{
	int slot = find_slot(l, decl);

	if (slot < 0)
		slot = add_slot(l, (struct slot){ .decl = decl, .type = get_local_type(l, decl) });
	for (int i = slot; i < l->nr_slots; i++)
		if (i == slot || l->slots[i].aggregate == &l->slots[slot])
			l->state->value[i] = NULL;
	return slot;
}

/* In a specialised version of the loop, the initial value has the assumed range. */
int add_variable_slot(struct lowering *l, CXCursor decl, struct var *v)
{
	struct node *initial = build_var(v);

	for (const struct assumption *a = l->loop->assumption; a; a = a->outer)
		if (!strcmp(a->var->name, v->name))
			initial = a->range.lo == a->range.hi ? build_const(a->range.lo) :
							       build_leaf(OP_VAR, v, a->range);
	return add_slot(l, (struct slot){ .decl = decl, .type = v->type, .var = v,
					  .initial = initial });
}

/* Returns the prefix, such as "::a::b::", that names the namespace or class @scope. */
static const char *format_scope(struct lowering *l, CXCursor scope)
{
	const char *outer;

	if (scope.kind == CXCursor_TranslationUnit)
		return "::";
	/* A static member may be private, and thus accessible only to the inlined function. */
	if (scope.kind != CXCursor_Namespace && scope.kind != CXCursor_LinkageSpec &&
	    (l->nr_calls || clang_Type_getNumTemplateArguments(get_type(scope)) > 0 ||
	     (scope.kind != CXCursor_ClassDecl && scope.kind != CXCursor_StructDecl)))
		reject_loop("the loop uses a static member of %s", get_name(scope));
	outer = format_scope(l, clang_getCursorSemanticParent(scope));
	if (scope.kind == CXCursor_LinkageSpec || clang_Cursor_isAnonymous(scope))
		return outer;
	return format_string("%s%s::", outer, get_name(scope));
}

/* Returns a name that refers to @decl at the loop. An inlined function may use any global. */
static const char *format_variable_name(struct lowering *l, CXCursor decl)
{
	const struct source_loop *source_loop = l->source_loop;
	const struct usage *u = get_usage(source_loop, decl);
	bool is_cxx = source_loop->source->is_cxx;
	bool declared_later = clang_Location_isFromMainFile(clang_getCursorLocation(decl)) &&
			      get_start_offset(decl) > source_loop->start;

	if (u && (u->local || !is_cxx) && !l->nr_calls)
		return get_name(decl);
	if (declared_later || (!is_cxx && is_shadowed(source_loop, decl)) ||
	    clang_getCursorLinkage(decl) == CXLinkage_NoLinkage ||
	    clang_getCursorLexicalParent(decl).kind == CXCursor_FunctionDecl)
		reject_loop("an inlined function uses %s, which is not in scope at the loop",
			    get_name(decl));
	if (!is_cxx)
		return get_name(decl);
	return format_string("%s%s", format_scope(l, clang_getCursorSemanticParent(decl)),
			     get_name(decl));
}

/* The variable of a structure or a reference is its address. */
static struct var *create_var(struct lowering *l, CXCursor decl)
{
	const char *name = format_variable_name(l, decl);
	CXType t = get_type(decl);
	struct var *v;

	if (t.kind != CXType_Record && t.kind != CXType_Vector && !is_reference(t)) {
		v = add_var(l->loop, name, get_scalar_type(l, t));
		if (is_pointer(t))
			set_pointee(v, get_pointee_type(t));
		v->pointee_const |= is_array(t) && clang_isConstQualifiedType(t);
		return v;
	}
	if (clang_Cursor_getStorageClass(decl) == CX_SC_Register)
		reject_loop("the register variable %s has no address", name);
	v = add_var(l->loop, format_string("&%s", name), POINTER_TYPE);
	v->pointer = true;
	return v;
}

int get_variable_slot(struct lowering *l, CXCursor decl)
{
	const struct source_loop *source_loop = l->source_loop;
	const struct usage *u = get_usage(source_loop, decl);
	bool escapes = !u || u->escapes || clang_Cursor_hasVarDeclGlobalStorage(decl) == 1;
	CXType t = get_type(decl);
	bool is_const_qualified = clang_isConstQualifiedType(t);
	int slot = find_slot(l, decl);
	struct var *v;

	if (slot >= 0)
		return slot;
	if (decl.kind != CXCursor_VarDecl && decl.kind != CXCursor_ParmDecl)
		reject_loop("the loop uses %s as a value", get_name(decl));
	v = create_var(l, decl);
	v->is_object = is_aggregate(decl);
	v->is_dereferenceable = v->is_object || is_reference(t);
	/* In C++, a constructor may save the address, and members may be mutable. */
	if (t.kind == CXType_Record)
		v->is_unaliased = (!escapes && clang_isPODType(t)) ||
				  (is_const_qualified && !source_loop->source->is_cxx);
	else
		v->is_unaliased = v->is_object && is_const_qualified;
	v->may_alias = !v->is_dereferenceable && !is_const_qualified && escapes;
	if (u && !v->may_alias && !is_reference(t)) {
		v->restricted = clang_isRestrictQualifiedType(t) && !u->assigned;
		v->is_parameter = decl.kind == CXCursor_ParmDecl && !u->assigned &&
				  !source_loop->is_in_lambda;
	}
	v->live_out = !u || v->may_alias ||
		      u->first_use < MAX(source_loop->start, source_loop->init_end) ||
		      u->last_use >= source_loop->end || clang_Cursor_hasAttrs(decl);
	return add_variable_slot(l, decl, v);
}
