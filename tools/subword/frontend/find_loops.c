// SPDX-License-Identifier: MIT
/* Finds the functions of the input and their loops. */
#include "frontend/source.h"

struct function_scan {
	const struct source *source;
	struct usage_table usages;
	struct source_loop *loops;
	int nr_function_loops;
	int nr_file_loops;
	void (*callback)(struct source_loop *source_loop, void *data);
	void *data;
};

static enum CXChildVisitResult find_loop(CXCursor c, CXCursor parent, CXClientData data)
{
	return is_loop(c) ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static bool contains_loop(CXCursor c)
{
	return clang_visitChildren(c, find_loop, NULL);
}

static bool is_function(CXCursor c)
{
	return c.kind == CXCursor_FunctionDecl || c.kind == CXCursor_FunctionTemplate ||
	       c.kind == CXCursor_CXXMethod || c.kind == CXCursor_Constructor ||
	       c.kind == CXCursor_Destructor || c.kind == CXCursor_ConversionFunction;
}

static bool is_scope(CXCursor c)
{
	return c.kind == CXCursor_Namespace || c.kind == CXCursor_LinkageSpec ||
	       c.kind == CXCursor_ClassDecl || c.kind == CXCursor_StructDecl ||
	       c.kind == CXCursor_ClassTemplate ||
	       c.kind == CXCursor_ClassTemplatePartialSpecialization;
}

static void scan_cursor(const struct ancestry *node, void *data)
{
	struct function_scan *s = data;
	struct source_loop *source_loop;

	record_usage(&s->usages, node);
	if (!is_loop(node->cursor))
		return;
	s->loops = check_alloc(reallocarray(s->loops, s->nr_function_loops + 1, sizeof(*s->loops)));
	source_loop = &s->loops[s->nr_function_loops++];
	*source_loop = (struct source_loop){
		.source = s->source,
		.cursor = node->cursor,
		.function = clang_getNullCursor(),
		.is_innermost = !contains_loop(node->cursor),
		.usages = &s->usages,
	};
	if (node->parent->cursor.kind == CXCursor_UnexposedStmt)
		source_loop->reject_reason = PRAGMA_REASON;
	for (; node; node = node->parent) {
		source_loop->is_in_lambda |= node->cursor.kind == CXCursor_LambdaExpr;
		if (is_function(node->cursor) && clang_Cursor_isNull(source_loop->function))
			source_loop->function = node->cursor;
	}
}

/* Sets the path and line of @source_loop. Returns false if it is in an included file. */
static bool set_location(struct source_loop *source_loop)
{
	const struct source *src = source_loop->source;
	bool is_in_input;
	CXFile file;

	clang_getExpansionLocation(clang_getCursorLocation(source_loop->cursor), &file,
				   &source_loop->line, NULL, NULL);
	is_in_input = clang_File_isEqual(file, src->file);
	if (is_in_input)
		source_loop->line = get_input_line(src, source_loop->line);
	source_loop->path = is_in_input ? src->path : take_cx_string(clang_getFileName(file));
	return is_in_input;
}

static enum CXChildVisitResult visit_function(CXCursor c, CXCursor parent, CXClientData data)
{
	struct function_scan *s = data;
	bool is_complete;

	if ((!is_scope(c) && !is_function(c)) ||
	    clang_Location_isInSystemHeader(clang_getCursorLocation(c)))
		return CXChildVisit_Continue;
	if (is_scope(c))
		return CXChildVisit_Recurse;
	if (!contains_loop(c))
		return CXChildVisit_Continue;

	s->usages.count = 0;
	s->nr_function_loops = 0;
	is_complete = walk_cursors(&(struct ancestry){ .cursor = c }, scan_cursor, s);
	for (int i = 0; i < s->nr_function_loops; i++) {
		struct source_loop *source_loop = &s->loops[i];

		source_loop->function_start = get_start_offset(c);
		if (!is_complete)
			source_loop->reject_reason =
				format_string("the function's nesting depth exceeds %d", MAX_DEPTH);
		if (s->usages.count > MAX_NAMES)
			source_loop->reject_reason = format_string(
				"the function uses more than %d identifiers", MAX_NAMES);
		if (!set_location(source_loop))
			source_loop->reject_reason = "the loop is in an included file";
		else if (++s->nr_file_loops > MAX_LOOPS)
			source_loop->reject_reason =
				format_string("the file has more than %d loops", MAX_LOOPS);
		s->callback(source_loop, s->data);
	}
	return CXChildVisit_Continue;
}

/* Calls @callback for every loop outside the system headers, in source order. */
void visit_source_loops(const struct source *src, void (*callback)(struct source_loop *, void *),
			void *data)
{
	struct function_scan s = { .source = src, .callback = callback, .data = data };

	clang_visitChildren(clang_getTranslationUnitCursor(src->unit), visit_function, &s);
	free(s.usages.entries);
	free(s.loops);
}
