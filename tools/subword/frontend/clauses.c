// SPDX-License-Identifier: MIT
/* Finds the extent and the clauses of a loop, and checks that its text can be duplicated. */
#include "frontend/source.h"

static int get_paren_delta(const struct source *src, int t)
{
	return token_equals(src, t, "(") - token_equals(src, t, ")");
}

static bool is_directive(const struct source *src, int t)
{
	return token_equals(src, t, "#") || token_equals(src, t, "%:");
}

static bool token_starts_with(const struct source *src, int t, const char *prefix)
{
	return t < src->nr_tokens &&
	       !strncmp(src->text + src->tokens[t].start, prefix, strlen(prefix));
}

static bool follows_pragma(const struct source *src, int first)
{
	unsigned int line = src->tokens[first - 1].start;
	int t;

	if (token_equals(src, first - 4, "_Pragma"))
		return true;
	while (line &&
	       (src->text[line - 1] != '\n' || memchr(src->text + MAX(line, 3) - 3, '\\', 2)))
		line--;
	t = find_token(src, line);
	return token_equals(src, t, "#") &&
	       (token_equals(src, t + 1, "pragma") || token_equals(src, t + 1, "endif")) &&
	       memmem(src->text + src->tokens[MAX(t - 12, 0)].start,
		      src->tokens[first].start - src->tokens[MAX(t - 12, 0)].start, "pragma", 6);
}

/* libclang omits empty clauses from the children, so identify the clauses by the semicolons. */
static void parse_for_clauses(struct source_loop *source_loop, int first)
{
	const struct source *src = source_loop->source;
	unsigned int semicolon[2];
	int nr_semicolons = 0, depth = 1, count;
	CXCursor *clauses = get_children(source_loop->cursor, &count);

	for (int t = first + 2; depth && t < src->nr_tokens; t++) {
		depth += get_paren_delta(src, t);
		if (is_directive(src, t))
			reject_loop("the loop header contains a preprocessor directive");
		if (depth == 1 && token_equals(src, t, ";") && nr_semicolons++ < 2)
			semicolon[nr_semicolons - 1] = src->tokens[t].start;
	}
	if (nr_semicolons != 2 || !token_equals(src, first + 1, "("))
		reject_loop("a macro expands to part of the loop header");
	source_loop->init_start = src->tokens[first + 2].start;
	source_loop->init_end = semicolon[0];
	for (int i = 0; i < count - 1; i++) {
		if (clang_isDeclaration(clauses[i].kind))
			reject_loop("the loop's condition declares a variable");
		if (get_start_offset(clauses[i]) > semicolon[1])
			source_loop->increment = clauses[i];
		else if (get_start_offset(clauses[i]) > semicolon[0])
			source_loop->condition = clauses[i];
		else
			source_loop->init = clauses[i];
	}
}

/* Finds the two parts of "for (declaration : range)". */
static void parse_range_clauses(struct source_loop *source_loop, int first)
{
	const struct source *src = source_loop->source;
	int depth = 1, t;

	source_loop->is_range_based = true;
	source_loop->init = get_child(source_loop->cursor, 0);
	source_loop->condition = get_child(source_loop->cursor, 1);
	for (t = first + 2; depth && t < src->nr_tokens; t++) {
		depth += get_paren_delta(src, t);
		if (is_directive(src, t) || token_equals(src, t, ";"))
			reject_loop("the loop header contains a directive or an init-statement");
		if (depth == 1 && !source_loop->range_start && token_equals(src, t, ":")) {
			source_loop->init_end = src->tokens[t - 1].end;
			source_loop->range_start = src->tokens[t + 1].start;
		}
	}
	if (!source_loop->range_start || !token_equals(src, first + 1, "("))
		reject_loop("a macro expands to part of the loop header");
	source_loop->init_start = src->tokens[first + 2].start;
	source_loop->range_end = src->tokens[t - 1].start;
}

/*
 * Returns the depth of conditional directives after the directive at token @t. A copy of the loop
 * is equivalent only if it has no other directive, and only complete conditionals.
 */
static int check_directive(const struct source *src, int t, int depth)
{
	if (token_starts_with(src, t + 1, "if"))
		return depth + 1;
	if (!token_starts_with(src, t + 1, "el") && !token_equals(src, t + 1, "endif"))
		reject_loop("the loop contains a directive that is not a conditional");
	if (!depth)
		reject_loop("a conditional directive begins before the loop and ends in it");
	return depth - token_equals(src, t + 1, "endif");
}

static void check_token(const struct source *src, int t)
{
	static const char *const compiler_macros[] = { "__clang", "__llvm", "__GNUC", "__has_" };

	if (token_equals(src, t, "__LINE__") || token_equals(src, t, "__COUNTER__"))
		reject_loop("__LINE__ or __COUNTER__ would change in a copy of the loop");
	for (int i = 0; i < ARRAY_SIZE(compiler_macros); i++)
		if (token_starts_with(src, t, compiler_macros[i]))
			reject_loop("the loop depends on the identity of the compiler");
}

/* Returns the index of the loop's last token. An expression's extent excludes its semicolon. */
static int find_last_token(const struct source_loop *source_loop, int first)
{
	const struct source *src = source_loop->source;
	unsigned int end = get_end_offset(source_loop->cursor);
	int t, depth = 0, conditional_depth = 0;

	for (t = first; t < src->nr_tokens && (depth || src->tokens[t].start < end); t++) {
		depth += get_paren_delta(src, t);
		if (is_directive(src, t))
			conditional_depth = check_directive(src, t, conditional_depth);
		check_token(src, t);
	}
	if (conditional_depth)
		reject_loop("a conditional directive begins in the loop and ends after it");
	if (token_equals(src, t - 1, "}") || token_equals(src, t - 1, ";"))
		return t - 1;
	if (!token_equals(src, t, ";"))
		reject_loop("a macro expands to the loop's last token");
	return t;
}

/* Returns true if the first token of @c, a statement in the input file, comes from a macro. */
bool is_in_macro_expansion(const struct source *src, CXCursor c)
{
	return !clang_equalLocations(
		clang_getLocationForOffset(src->unit, src->file, get_start_offset(c)),
		clang_getCursorLocation(c));
}

/* Intrinsics and asm statements cannot be evaluated at compile time. */
static void check_function_specifiers(const struct source_loop *source_loop)
{
	const struct source *src = source_loop->source;
	unsigned int name = get_file_offset(clang_getCursorLocation(source_loop->function));

	for (int t = find_token(src, source_loop->function_start);
	     t < src->nr_tokens && src->tokens[t].start < name; t++)
		if (token_equals(src, t, "constexpr") || token_equals(src, t, "consteval"))
			reject_loop("the loop is in a constexpr function");
}

static enum CXChildVisitResult find_label(CXCursor c, CXCursor parent, CXClientData data)
{
	return c.kind == CXCursor_LabelStmt || c.kind == CXCursor_CaseStmt ||
			       c.kind == CXCursor_DefaultStmt ?
		       CXChildVisit_Break :
		       CXChildVisit_Recurse;
}

void parse_loop_clauses(struct source_loop *source_loop)
{
	const struct source *src = source_loop->source;
	bool is_do = source_loop->cursor.kind == CXCursor_DoStmt;
	int first;

	source_loop->start = get_start_offset(source_loop->cursor);
	if (is_in_macro_expansion(src, source_loop->cursor))
		reject_loop("the loop is in a macro that cannot be expanded in place");
	check_function_specifiers(source_loop);
	if (clang_visitChildren(source_loop->cursor, find_label, NULL))
		reject_loop("the loop contains a label or a switch statement");
	first = find_token(src, source_loop->start);
	if (follows_pragma(src, first))
		reject_loop(PRAGMA_REASON);
	source_loop->end = src->tokens[find_last_token(source_loop, first)].end;

	source_loop->init = clang_getNullCursor();
	source_loop->condition = clang_getNullCursor();
	source_loop->increment = clang_getNullCursor();
	source_loop->body = get_child(source_loop->cursor, is_do ? 0 : -1);
	if (source_loop->cursor.kind == CXCursor_ForStmt)
		parse_for_clauses(source_loop, first);
	else if (source_loop->cursor.kind == CXCursor_CXXForRangeStmt)
		parse_range_clauses(source_loop, first);
	else
		source_loop->condition = get_child(source_loop->cursor, is_do ? 1 : 0);
	if (clang_Cursor_isNull(source_loop->condition))
		reject_loop("the loop has no condition");
}
