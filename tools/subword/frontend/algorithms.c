// SPDX-License-Identifier: MIT
/*
 * The loops of std::max_element() and std::min_element() are in a system header. This redirects
 * their calls to overloads that it inserts into the input, where the loops can be packed. A call
 * may be in a template, so the compiler's overload resolution selects the element type.
 */
#include "frontend/source.h"

static const char *const element_types[] = { "float", "int", "short", "signed char",
					     "unsigned char" };

static const struct algorithm {
	const char *name;
	const char *condition;
} algorithms[] = {
	{ "max_element", "best < first[i]" },
	{ "min_element", "first[i] < best" },
};

/* In these templates, $ is the prefix, @ the algorithm, ~ the element type and ? the condition. */
static const char generic_overload[] =
	"template <class $T> static inline const $T *$find_@(const $T *first, const $T *last)\n"
	"{\n"
	"\treturn std::@(first, last);\n"
	"}\n";

static const char typed_overload[] =
	"__attribute__((__unused__))\n"
	"static inline const ~ *$find_@(const ~ *first, const ~ *last)\n"
	"{\n"
	"\tconst long count = last - first;\n"
	"\tif (count < 2)\n"
	"\t\treturn first;\n"
	"\t~ best = *first;\n"
	"\tlong index = 0;\n"
	"\tfor (long i = 1; i < count; i++)\n"
	"\t\tif (?) { best = first[i]; index = i; }\n"
	"\treturn first + index;\n"
	"}\n";

static const char dispatcher[] =
	"template <class $I> static inline $I $@($I first, $I last)\n"
	"{\n"
	"\treturn std::@(first, last);\n"
	"}\n"
	"template <class $T> static inline $T *$@($T *first, $T *last)\n"
	"{\n"
	"\tconst $T *begin = first, *end = last;\n"
	"\treturn first + ($find_@(begin, end) - begin);\n"
	"}\n"
	"#ifdef __GLIBCXX__\n"
	"template <class $T, class $C> static inline __gnu_cxx::__normal_iterator<$T *, $C>\n"
	"$@(__gnu_cxx::__normal_iterator<$T *, $C> first,\n"
	"\t__gnu_cxx::__normal_iterator<$T *, $C> last)\n"
	"{\n"
	"\treturn first + ($@(first.base(), last.base()) - first.base());\n"
	"}\n"
	"#endif\n"
	"#else\n"
	"#define $@ std::@\n"
	"#endif\n";

struct call_list {
	const struct source *source;
	struct call {
		unsigned int start, end;	/* of the qualified name */
		const struct algorithm *algorithm;
	} calls[MAX_LOOPS];
	int count;
	unsigned int first_declaration;	/* the start of the one that contains the first call */
};

/* Returns the algorithm if @c is a call of it with two arguments, outside any macro. */
static const struct algorithm *match_call(const struct source *src, CXCursor c, int *name_token)
{
	int t = find_token(src, get_start_offset(c));

	t += token_equals(src, t, "::");
	if (token_equals(src, t, "std") && token_equals(src, t + 1, "::"))
		t += 2;
	else if (!is_in_std(clang_getCursorReferenced(c)))
		return NULL;
	*name_token = t;
	for (int i = 0; i < ARRAY_SIZE(algorithms); i++)
		if (token_equals(src, t, algorithms[i].name) && token_equals(src, t + 1, "(") &&
		    clang_Cursor_getNumArguments(c) == 2 &&
		    get_end_offset(get_child(c, 0)) == src->tokens[t].end)
			return &algorithms[i];
	return NULL;
}

static void record_call(const struct ancestry *node, void *data)
{
	struct call_list *list = data;
	const struct source *src = list->source;
	unsigned int start = get_start_offset(node->cursor);
	const struct algorithm *algorithm;
	int t;

	if (node->cursor.kind != CXCursor_CallExpr || list->count == MAX_LOOPS ||
	    !clang_Location_isFromMainFile(clang_getCursorLocation(node->cursor)) ||
	    (list->count && start < list->calls[list->count - 1].end))
		return;
	algorithm = match_call(src, node->cursor, &t);
	if (!algorithm || memchr(src->text + start, '\n', src->tokens[t].end - start))
		return;
	while (node->parent)
		node = node->parent;
	if (!list->count)
		list->first_declaration = get_start_offset(node->cursor);
	list->calls[list->count++] = (struct call){ start, src->tokens[t].end, algorithm };
}

static enum CXChildVisitResult find_calls(CXCursor c, CXCursor parent, CXClientData data)
{
	if (clang_isDeclaration(c.kind) &&
	    clang_Location_isFromMainFile(clang_getCursorLocation(c)))
		walk_cursors(&(struct ancestry){ .cursor = c }, record_call, data);
	return CXChildVisit_Continue;
}

struct text_writer {
	FILE *out;
	const char *prefix, *newline;
	unsigned int line_count;
};

static void write_template(struct text_writer *w, const char *text, const struct algorithm *a,
			   const char *element_type)
{
	static const char placeholders[] = "$@~?\n";
	const char *values[] = { w->prefix, a->name, element_type, a->condition, w->newline };

	for (; *text; text++) {
		const char *placeholder = strchr(placeholders, *text);

		if (placeholder)
			fputs(values[placeholder - placeholders], w->out);
		else
			fputc(*text, w->out);
		w->line_count += *text == '\n';
	}
}

static void write_overloads(struct text_writer *w, const struct call_list *list,
			    const struct algorithm *a)
{
	bool is_called = false;

	for (int i = 0; i < list->count; i++)
		is_called |= list->calls[i].algorithm == a;
	if (!is_called)
		return;
	write_template(w, HAVE_NEON "\n#include <algorithm>\n", a, "");
	write_template(w, generic_overload, a, "");
	for (int i = 0; i < ARRAY_SIZE(element_types); i++)
		write_template(w, typed_overload, a, element_types[i]);
	write_template(w, dispatcher, a, "");
}

static unsigned int get_line(const struct source *src, unsigned int offset)
{
	unsigned int line;

	clang_getExpansionLocation(clang_getLocationForOffset(src->unit, src->file, offset), NULL,
				   &line, NULL, NULL);
	return line;
}

/* Leaves @src unchanged if the result has errors, as for a call in a constant expression. */
void expand_algorithms(struct source *src, const char *prefix)
{
	struct text_writer w = { .prefix = prefix, .newline = get_newline(src) };
	struct call_list list = { .source = src };
	unsigned int offset, first_line, call_line;
	size_t size;
	char *text;

	if (src->is_cxx && memmem(src->text, src->size, "_element", 8))
		clang_visitChildren(clang_getTranslationUnitCursor(src->unit), find_calls, &list);
	if (!list.count)
		return;
	offset = find_include_offset(src, list.first_declaration);
	first_line = get_line(src, offset);
	call_line = get_line(src, list.calls[0].start);

	w.out = check_alloc(open_memstream(&text, &size));
	fwrite(src->text, 1, offset, w.out);
	for (int i = 0; i < ARRAY_SIZE(algorithms); i++)
		write_overloads(&w, &list, &algorithms[i]);
	for (const struct call *c = list.calls; c < list.calls + list.count; c++) {
		fwrite(src->text + offset, 1, c->start - offset, w.out);
		fprintf(w.out, "%s%s", prefix, c->algorithm->name);
		offset = c->end;
	}
	fwrite(src->text + offset, 1, src->size - offset, w.out);
	fclose(w.out);
	if (source_replace_text(src, check_alloc(text), size, false)) {
		src->first_inserted_line = first_line;
		src->inserted_line_count = w.line_count;
		src->call_line = call_line;
	}
	free(text);
}

/* Maps @line of the current text to the input file. An inserted line maps to the first call. */
unsigned int get_input_line(const struct source *src, unsigned int line)
{
	if (line < src->first_inserted_line)
		return line;
	return line < src->first_inserted_line + src->inserted_line_count ?
		       src->call_line :
		       line - src->inserted_line_count;
}
