// SPDX-License-Identifier: MIT
/* Wraps libclang's cursor API. */
#include "frontend/source.h"

unsigned int get_file_offset(CXSourceLocation location)
{
	unsigned int offset;

	clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
	return offset;
}

unsigned int get_start_offset(CXCursor c)
{
	return get_file_offset(clang_getRangeStart(clang_getCursorExtent(c)));
}

/* If @c ends in a macro argument, the offset is inside the macro's parentheses. */
unsigned int get_end_offset(CXCursor c)
{
	unsigned int offset;

	clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(c)), NULL, NULL, NULL,
			      &offset);
	return offset;
}

const char *take_cx_string(CXString s)
{
	const char *copy = format_string("%s", clang_getCString(s));

	clang_disposeString(s);
	return copy;
}

const char *get_name(CXCursor c)
{
	return take_cx_string(clang_getCursorSpelling(c));
}

struct child_list {
	CXCursor *children;
	int count;
};

static enum CXChildVisitResult append_child(CXCursor c, CXCursor parent, CXClientData data)
{
	struct child_list *list = data;

	if (list->children)
		list->children[list->count] = c;
	list->count++;
	return CXChildVisit_Continue;
}

CXCursor *get_children(CXCursor c, int *count)
{
	struct child_list list = {};

	clang_visitChildren(c, append_child, &list);
	*count = list.count;
	list = (struct child_list){ .children = arena_alloc(list.count * sizeof(CXCursor)) };
	clang_visitChildren(c, append_child, &list);
	return list.children;
}

/* A negative @index counts from the end. Returns a null cursor if there is no such child. */
CXCursor get_child(CXCursor c, int index)
{
	int count;
	CXCursor *children = get_children(c, &count);

	if (index < 0)
		index += count;
	return index >= 0 && index < count ? children[index] : clang_getNullCursor();
}

/* In C23, true and false are keywords with their own cursor kind. */
bool is_literal(CXCursor c)
{
	return c.kind == CXCursor_IntegerLiteral || c.kind == CXCursor_CXXBoolLiteralExpr;
}

/* libclang ignores side effects, so @c must have none. */
bool evaluate_constant(CXCursor c, int128_t *value)
{
	CXEvalResult r = clang_Cursor_Evaluate(c);
	enum CXTypeKind kind = get_type(c).kind;
	bool is_integer = r && clang_EvalResult_getKind(r) == CXEval_Int;
	bool is_float = r && clang_EvalResult_getKind(r) == CXEval_Float &&
			(kind == CXType_Float || kind == CXType_Double);

	if (is_float)
		*value = encode_float(clang_EvalResult_getAsDouble(r),
				      kind == CXType_Float ? 32 : 64);
	else if (is_integer && clang_EvalResult_isUnsignedInt(r))
		*value = clang_EvalResult_getAsUnsigned(r);
	else if (is_integer)
		*value = clang_EvalResult_getAsLongLong(r);
	if (r)
		clang_EvalResult_dispose(r);
	return is_integer || is_float;
}

/* Returns true for do { } while (0), which is treated as a block. */
bool is_do_while_zero(CXCursor c)
{
	int128_t value;

	return c.kind == CXCursor_DoStmt && is_literal(get_child(c, 1)) &&
	       evaluate_constant(get_child(c, 1), &value) && !value;
}

bool is_loop(CXCursor c)
{
	return c.kind == CXCursor_ForStmt || c.kind == CXCursor_WhileStmt ||
	       c.kind == CXCursor_CXXForRangeStmt ||
	       (c.kind == CXCursor_DoStmt && !is_do_while_zero(c));
}

CXCursor get_declaration(CXCursor ref)
{
	return clang_getCanonicalCursor(clang_getCursorReferenced(ref));
}

CXType get_type(CXCursor c)
{
	return clang_getCanonicalType(clang_getCursorType(c));
}

bool is_array(CXType t)
{
	return t.kind == CXType_ConstantArray || t.kind == CXType_IncompleteArray ||
	       t.kind == CXType_VariableArray;
}

bool is_reference(CXType t)
{
	return t.kind == CXType_LValueReference || t.kind == CXType_RValueReference;
}

/*
 * Implicit casts, and the temporaries of C++, are the only UnexposedExpr nodes with the same
 * extent as their operand.
 */
bool is_implicit_cast(CXCursor c)
{
	CXCursor *children;
	int count;

	if (c.kind != CXCursor_UnexposedExpr)
		return false;
	children = get_children(c, &count);
	return count == 1 &&
	       clang_equalRanges(clang_getCursorExtent(c), clang_getCursorExtent(children[0]));
}

bool is_explicit_cast(CXCursor c)
{
	return c.kind == CXCursor_CStyleCastExpr || c.kind == CXCursor_CXXStaticCastExpr ||
	       c.kind == CXCursor_CXXReinterpretCastExpr || c.kind == CXCursor_CXXConstCastExpr ||
	       c.kind == CXCursor_CXXFunctionalCastExpr;
}

/* Explicit casts remain. */
CXCursor strip_parens_and_casts(CXCursor c)
{
	while (c.kind == CXCursor_ParenExpr || is_implicit_cast(c))
		c = get_child(c, 0);
	return c;
}

/* Returns true if @decl is declared directly in namespace std. */
bool is_in_std(CXCursor decl)
{
	CXCursor scope = clang_getCursorSemanticParent(decl);

	while (scope.kind == CXCursor_LinkageSpec || clang_Cursor_isInlineNamespace(scope))
		scope = clang_getCursorSemanticParent(scope);
	return scope.kind == CXCursor_Namespace && !strcmp(get_name(scope), "std") &&
	       clang_Location_isInSystemHeader(clang_getCursorLocation(decl));
}

/* Returns the unqualified name of a function of the C or C++ library, or "" for any other. */
const char *get_library_name(CXCursor function)
{
	const char *name = get_name(function);

	if (function.kind != CXCursor_FunctionDecl)
		return "";
	if (!strncmp(name, "__builtin_", 10))
		return name + 10;
	if (is_in_std(function) ||
	    clang_Location_isInSystemHeader(
		    clang_getCursorLocation(clang_getCanonicalCursor(function))))
		return name;
	/* A program may declare a C library function itself. Its symbol is then not mangled. */
	return clang_Cursor_isNull(clang_getCursorDefinition(function)) &&
			       !strcmp(take_cx_string(clang_Cursor_getMangling(function)), name) ?
		       name :
		       "";
}

/* The syntax tree of such a function may lack statements. */
static bool has_errors(CXCursor function)
{
	CXTranslationUnit unit = clang_Cursor_getTranslationUnit(function);
	CXFile function_file, file;
	bool is_found = false;

	clang_getExpansionLocation(clang_getCursorLocation(function), &function_file, NULL, NULL,
				   NULL);
	for (unsigned int i = 0; i < clang_getNumDiagnostics(unit); i++) {
		CXDiagnostic d = clang_getDiagnostic(unit, i);
		unsigned int offset;

		clang_getExpansionLocation(clang_getDiagnosticLocation(d), &file, NULL, NULL,
					   &offset);
		is_found |= clang_File_isEqual(file, function_file) &&
			    offset >= get_start_offset(function) &&
			    offset <= get_end_offset(function);
		clang_disposeDiagnostic(d);
	}
	return is_found;
}

/*
 * An attribute such as weak lets the linker replace a function that is neither static nor
 * inline.
 */
bool can_inline(CXCursor function)
{
	return (function.kind == CXCursor_FunctionDecl ||
		(function.kind == CXCursor_CXXMethod && !clang_CXXMethod_isVirtual(function))) &&
	       get_child(function, -1).kind == CXCursor_CompoundStmt && !has_errors(function) &&
	       (clang_getCursorLinkage(function) == CXLinkage_Internal ||
		clang_Cursor_isFunctionInlined(function) || !clang_Cursor_hasAttrs(function));
}

struct walk {
	const struct ancestry *node;
	void (*visit)(const struct ancestry *node, void *data);
	void *data;
	bool is_complete;
};

static enum CXChildVisitResult walk_child(CXCursor c, CXCursor parent, CXClientData data)
{
	struct walk *walk = data;
	struct ancestry node = { c, walk->node, walk->node->depth + 1 };

	if (node.depth > MAX_DEPTH) {
		walk->is_complete = false;
		return CXChildVisit_Continue;
	}
	walk->visit(&node, walk->data);
	walk->node = &node;
	clang_visitChildren(c, walk_child, walk);
	walk->node = node.parent;
	return CXChildVisit_Continue;
}

/* Calls @visit for the descendants of @root in preorder. Returns false if any is too deep. */
bool walk_cursors(const struct ancestry *root, void (*visit)(const struct ancestry *, void *),
		  void *data)
{
	struct walk walk = { root, visit, data, true };

	clang_visitChildren(root->cursor, walk_child, &walk);
	return walk.is_complete;
}
