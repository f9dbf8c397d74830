// SPDX-License-Identifier: MIT
/* Escape analysis: finds how a function uses each variable, also through the functions it calls. */
#include "frontend/source.h"

/* An address that is passed through more calls than this is assumed to escape. */
#define MAX_CALL_DEPTH	3

enum effect {
	EFFECT_ASSIGN = 1 << 0,
	EFFECT_INCREMENT = 1 << 1,
	EFFECT_ESCAPE = 1 << 2,
};

struct parameter_scan {
	CXCursor parameter;
	int call_depth;
	int effects;
};

static int trace_use(const struct ancestry *node, bool is_address, int call_depth);

static struct usage *find_usage(const struct usage_table *table, CXCursor decl)
{
	decl = clang_getCanonicalCursor(decl);
	for (int i = table->count - 1; i >= 0; i--)
		if (clang_equalCursors(table->entries[i].decl, decl))
			return &table->entries[i];
	return NULL;
}

static struct usage *get_or_add_usage(struct usage_table *table, CXCursor decl)
{
	struct usage *u = find_usage(table, decl);

	if (u)
		return u;
	table->entries = check_alloc(reallocarray(table->entries, table->count + 1, sizeof(*u)));
	u = &table->entries[table->count++];
	*u = (struct usage){ .decl = clang_getCanonicalCursor(decl), .first_use = ~0U };
	return u;
}

static void scan_parameter_use(const struct ancestry *node, void *data)
{
	struct parameter_scan *s = data;

	/* A lambda that captures the parameter may outlive the call. */
	if (node->cursor.kind == CXCursor_LambdaExpr)
		s->effects |= EFFECT_ESCAPE;
	if (node->cursor.kind == CXCursor_DeclRefExpr &&
	    clang_equalCursors(clang_getCursorReferenced(node->cursor), s->parameter))
		s->effects |= trace_use(node, !is_reference(get_type(s->parameter)), s->call_depth);
}

/* Returns the effects on a variable whose address or reference is the argument @node. */
static int trace_argument(const struct ancestry *node, bool is_address, int call_depth)
{
	CXCursor call = node->parent->cursor, callee = clang_getCursorReferenced(call);
	CXCursor function = clang_getCursorDefinition(callee);
	struct parameter_scan s = { .call_depth = call_depth + 1 };
	const char *name = get_library_name(callee);
	int count = clang_Cursor_getNumArguments(call);
	bool is_found = false;

	/* These return their argument. */
	if (!strcmp(name, "memcpy"))
		return EFFECT_ASSIGN | trace_use(node->parent, true, call_depth);
	if (!is_address && is_in_std(callee) &&
	    (!strcmp(name, "min") || !strcmp(name, "max") || !strcmp(name, "clamp")))
		return trace_use(node->parent, false, call_depth);

	if (call_depth == MAX_CALL_DEPTH || !can_inline(function) ||
	    count != clang_Cursor_getNumArguments(function))
		return EFFECT_ESCAPE;
	for (int i = 0; i < count; i++) {
		if (clang_hashCursor(clang_Cursor_getArgument(call, i)) !=
		    clang_hashCursor(node->cursor))
			continue;
		s.parameter = clang_Cursor_getArgument(function, i);
		is_found = is_address != is_reference(get_type(s.parameter)) &&
			   walk_cursors(&(struct ancestry){ .cursor = function },
					scan_parameter_use, &s);
	}
	if (!is_found)
		return EFFECT_ESCAPE;
	return s.effects & EFFECT_INCREMENT ? s.effects | EFFECT_ASSIGN : s.effects;
}

static bool is_field_access(CXCursor c)
{
	CXCursor field = clang_getCursorReferenced(c);

	return c.kind == CXCursor_MemberRefExpr && field.kind == CXCursor_FieldDecl &&
	       !is_array(get_type(field));
}

static int trace_address(const struct ancestry *user, int call_depth)
{
	CXCursor c = user->cursor;

	if (is_implicit_cast(c) || is_explicit_cast(c))
		return get_type(c).kind == CXType_Pointer ? trace_use(user, true, call_depth) :
							    EFFECT_ESCAPE;
	if (clang_getCursorUnaryOperatorKind(c) == CXUnaryOperator_Deref ||
	    c.kind == CXCursor_ArraySubscriptExpr || is_field_access(c))
		return trace_use(user, false, call_depth);
	return EFFECT_ESCAPE;
}

static int trace_lvalue(const struct ancestry *user, int call_depth)
{
	CXCursor c = user->cursor;
	enum CXBinaryOperatorKind op = clang_getCursorBinaryOperatorKind(c);
	enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(c);
	CXType t = get_type(c);

	if (op == CXBinaryOperator_AddAssign || op == CXBinaryOperator_SubAssign ||
	    (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec))
		return EFFECT_INCREMENT;
	if (op >= CXBinaryOperator_Assign && op <= CXBinaryOperator_OrAssign)
		return EFFECT_ASSIGN;
	if (unary == CXUnaryOperator_AddrOf)
		return trace_use(user, true, call_depth);
	if (c.kind == CXCursor_ConditionalOperator || is_field_access(c))
		return trace_use(user, false, call_depth);
	/* An implicit cast reads the value, unless it prepares the binding of a reference. */
	if (c.kind == CXCursor_UnexposedExpr) {
		if (clang_isConstQualifiedType(t) || clang_isVolatileQualifiedType(t) ||
		    t.kind == CXType_Record)
			return trace_use(user, false, call_depth);
		return is_array(get_type(get_child(c, 0))) && t.kind == CXType_Pointer &&
				       strip_parens_and_casts(c).kind != CXCursor_DeclRefExpr ?
			       EFFECT_ESCAPE :
			       0;
	}
	/* The operands of sizeof and typeof are not evaluated. */
	if (c.kind == CXCursor_UnaryExpr || (clang_isDeclaration(c.kind) && !is_reference(t) &&
					     c.kind != CXCursor_Constructor))
		return 0;
	return EFFECT_ESCAPE;
}

/* Returns the effects on a variable that @node designates, or with @is_address points to. */
static int trace_use(const struct ancestry *node, bool is_address, int call_depth)
{
	const struct ancestry *user = node->parent;

	if (user->cursor.kind == CXCursor_ParenExpr)
		return trace_use(user, is_address, call_depth);
	if (user->cursor.kind == CXCursor_CompoundStmt)
		return 0;
	if (user->cursor.kind == CXCursor_CallExpr)
		return trace_argument(node, is_address, call_depth);
	return is_address ? trace_address(user, call_depth) : trace_lvalue(user, call_depth);
}

static bool is_captured(const struct ancestry *node, CXCursor decl)
{
	for (; node; node = node->parent)
		if (node->cursor.kind == CXCursor_LambdaExpr)
			return get_start_offset(decl) <= get_start_offset(node->cursor);
	return false;
}

/* Adds @node to @table if it declares or uses a variable. */
void record_usage(struct usage_table *table, const struct ancestry *node)
{
	CXCursor c = node->cursor;
	struct usage *u;
	int effects;

	if (table->count > MAX_NAMES)
		return;
	if (clang_isDeclaration(c.kind) && c.kind != CXCursor_FieldDecl)
		get_or_add_usage(table, c)->local = true;
	if (c.kind != CXCursor_DeclRefExpr)
		return;
	u = get_or_add_usage(table, clang_getCursorReferenced(c));
	effects = u->escapes ? EFFECT_ASSIGN : trace_use(node, false, 0);
	u->first_use = MIN(u->first_use, get_start_offset(c));
	u->last_use = MAX(u->last_use, get_start_offset(c));
	u->assigned |= effects & EFFECT_ASSIGN;
	u->incremented |= effects & EFFECT_INCREMENT;
	u->escapes |= effects & EFFECT_ESCAPE || (effects && is_captured(node, u->decl));
}

/* Returns NULL if only an inlined function uses @decl. */
const struct usage *get_usage(const struct source_loop *source_loop, CXCursor decl)
{
	return find_usage(source_loop->usages, decl);
}

/* Returns true if a local of the enclosing function has the same name as @decl. */
bool is_shadowed(const struct source_loop *source_loop, CXCursor decl)
{
	const struct usage *decl_usage = get_usage(source_loop, decl);
	const char *name = get_name(decl);

	for (int i = 0; i < source_loop->usages->count; i++) {
		const struct usage *u = &source_loop->usages->entries[i];

		if (u != decl_usage && u->local && !strcmp(get_name(u->decl), name))
			return true;
	}
	return false;
}
