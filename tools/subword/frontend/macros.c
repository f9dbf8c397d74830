// SPDX-License-Identifier: MIT
/*
 * Replaces each invocation of a macro that contains a loop with its expansion, so that the loop
 * has text of its own. One round expands one level. The syntax tree must stay the same.
 */
#include "frontend/source.h"

#define MAX_ROUNDS	4
#define MAX_PARAMETERS	32

struct macro_token {
	const char *text;
	unsigned int start, end;
	bool follows_space;
};

struct token_list {
	struct macro_token *tokens;
	int count;
};

struct macro_call {
	const char *names[MAX_PARAMETERS];
	struct token_list arguments[MAX_PARAMETERS];
	int nr_parameters;
};

struct round {
	const struct source *source;
	FILE *out;
	unsigned int copied_size;
	struct edit {
		unsigned int start, end, new_size;
	} edits[MAX_LOOPS];
	int nr_edits;
};

/* Returns the tokens of @c, excluding comments. */
static struct token_list get_tokens(CXTranslationUnit unit, CXCursor c)
{
	struct token_list list = {};
	unsigned int count, end = 0;
	CXToken *tokens;

	clang_tokenize(unit, clang_getCursorExtent(c), &tokens, &count);
	list.tokens = arena_alloc((count + 1) * sizeof(*list.tokens));
	for (unsigned int i = 0; i < count; i++) {
		CXSourceRange range = clang_getTokenExtent(unit, tokens[i]);
		struct macro_token *t = &list.tokens[list.count];

		if (clang_getTokenKind(tokens[i]) == CXToken_Comment)
			continue;
		t->text = take_cx_string(clang_getTokenSpelling(unit, tokens[i]));
		t->start = get_file_offset(clang_getRangeStart(range));
		t->end = get_file_offset(clang_getRangeEnd(range));
		t->follows_space = t->start != end;
		/* libclang includes a preceding line continuation in the token. */
		while (*t->text == '\\' && strchr("\r\n", t->text[1]))
			t->text += 1 + strspn(t->text + 1, "\r\n");
		end = t->end;
		list.count++;
	}
	list.tokens[list.count].text = "";
	clang_disposeTokens(unit, tokens, count);
	return list;
}

static bool is_token(struct token_list list, int index, const char *text)
{
	return !strcmp(list.tokens[index].text, text);
}

/* Returns the index of the first token of the replacement list, or 0 if it is not supported. */
static int parse_parameters(struct macro_call *call, struct token_list definition)
{
	int t;

	for (t = 2; t < definition.count && !is_token(definition, t, ")"); t++) {
		bool is_variadic = is_token(definition, t, "...");

		if (is_token(definition, t, ","))
			continue;
		if (call->nr_parameters == MAX_PARAMETERS ||
		    (is_variadic && !strchr(",(", *definition.tokens[t - 1].text)))
			return 0;
		call->names[call->nr_parameters++] =
			is_variadic ? "__VA_ARGS__" : definition.tokens[t].text;
	}
	return t + 1;
}

/* The last parameter receives all remaining arguments, which is valid only for __VA_ARGS__. */
static void parse_arguments(struct macro_call *call, struct token_list invocation)
{
	int index = 0, depth = 0;

	call->arguments[0].tokens = invocation.tokens + 2;
	for (int t = 2; t < invocation.count - 1; t++) {
		depth += is_token(invocation, t, "(") - is_token(invocation, t, ")");
		if (!depth && is_token(invocation, t, ",") && index + 1 < call->nr_parameters)
			call->arguments[++index].tokens = invocation.tokens + t + 1;
		else
			call->arguments[index].count++;
	}
}

/* Returns the argument for the token at @t if that is a parameter, otherwise the token itself. */
static struct token_list substitute_token(const struct macro_call *call, struct macro_token *t)
{
	for (int i = 0; i < call->nr_parameters; i++)
		if (!strcmp(call->names[i], t->text))
			return call->arguments[i];
	return (struct token_list){ t, 1 };
}

/* Returns the expansion of @invocation on one line, or NULL if the macro is not supported. */
static const char *expand_invocation(CXTranslationUnit unit, CXCursor invocation)
{
	CXCursor macro = clang_getCursorReferenced(invocation);
	struct token_list definition = get_tokens(unit, macro), use = get_tokens(unit, invocation);
	struct macro_call call = {};
	int first = use.count > 1 ? parse_parameters(&call, definition) : 1;
	const char *text = "";
	bool was_argument = false;

	if (!first || clang_Location_isInSystemHeader(clang_getCursorLocation(macro)))
		return NULL;
	for (int t = 0; t < use.count; t++)
		if (is_token(use, t, "#"))
			return NULL;
	parse_arguments(&call, use);
	for (int t = first; t < definition.count; t++) {
		struct token_list list = substitute_token(&call, &definition.tokens[t]);
		bool is_argument = list.tokens != &definition.tokens[t];
		char last = *text ? text[strlen(text) - 1] : ' ';

		if (is_token(definition, t, "#"))
			return NULL;
		if (is_token(definition, t, "##"))
			continue;
		/* Without a space, an operator could merge with that of an argument: - -x. */
		if (*text && !is_token(definition, t - 1, "##") &&
		    (definition.tokens[t].follows_space ||
		     ((is_argument || was_argument) && list.count && strchr("+-&|<>=/*", last) &&
		      strchr("+-&|<>=/*", *list.tokens->text))))
			text = format_string("%s ", text);
		for (int i = 0; i < list.count; i++)
			text = format_string("%s%s%s", text,
					     i && list.tokens[i].follows_space ? " " : "",
					     list.tokens[i].text);
		was_argument = is_argument;
	}
	return text;
}

static void expand_loop(struct source_loop *source_loop, void *data)
{
	struct round *r = data;
	const struct source *src = r->source;
	unsigned int start = get_start_offset(source_loop->cursor), end;
	const char *text;
	CXCursor invocation;

	if (source_loop->reject_reason || start < r->copied_size ||
	    !is_in_macro_expansion(src, source_loop->cursor))
		return;
	invocation = clang_getCursor(src->unit,
				     clang_getLocationForOffset(src->unit, src->file, start));
	if (invocation.kind != CXCursor_MacroExpansion)
		return;
	text = expand_invocation(src->unit, invocation);
	if (!text)
		return;
	end = get_end_offset(invocation);
	/* Keep the line breaks, and thus the line numbers. */
	for (const char *p = src->text + start; p < src->text + end; p++)
		if (*p == '\r' || *p == '\n')
			text = format_string("%s%c", text, *p);
	fwrite(src->text + r->copied_size, 1, start - r->copied_size, r->out);
	fputs(text, r->out);
	r->copied_size = end;
	r->edits[r->nr_edits++] = (struct edit){ start, end, strlen(text) };
	arena_reset();
}

/* Updates src->expansions for @edit, whose offsets refer to @old_text. */
static void record_edit(struct source *src, const char *old_text, struct edit edit)
{
	unsigned int growth = edit.new_size - (edit.end - edit.start);
	struct expansion *e;
	int i = src->nr_expansions;

	for (; i && src->expansions[i - 1].start > edit.start; i--) {
		src->expansions[i - 1].start += growth;
		src->expansions[i - 1].end += growth;
	}
	if (i && src->expansions[i - 1].end > edit.start) {
		e = &src->expansions[i - 1];
		/* A nested invocation may take its arguments from the text after the outer one. */
		if (e->end < edit.end) {
			char *joined = check_alloc(strdup(format_string(
				"%s%.*s", e->invocation, edit.end - e->end, old_text + e->end)));

			free(e->invocation);
			e->invocation = joined;
		}
		e->end = MAX(e->end, edit.end) + growth;
		return;
	}
	src->expansions = check_alloc(
		reallocarray(src->expansions, src->nr_expansions + 1, sizeof(*src->expansions)));
	e = &src->expansions[i];
	memmove(e + 1, e, (src->nr_expansions++ - i) * sizeof(*e));
	*e = (struct expansion){
		edit.start, edit.start + edit.new_size,
		check_alloc(strndup(old_text + edit.start, edit.end - edit.start))
	};
}

static bool expand_one_level(struct source *src)
{
	struct round r = { .source = src };
	char *text,
		*old_text = memcpy(check_alloc(malloc(src->size + 1)), src->text, src->size + 1);
	bool is_replaced;
	size_t size;

	r.out = check_alloc(open_memstream(&text, &size));
	visit_source_loops(src, expand_loop, &r);
	fwrite(src->text + r.copied_size, 1, src->size - r.copied_size, r.out);
	fclose(r.out);
	is_replaced = r.nr_edits && source_replace_text(src, check_alloc(text), size, true);
	/* In descending order, the offsets of the remaining edits stay valid. */
	while (is_replaced && r.nr_edits--)
		record_edit(src, old_text, r.edits[r.nr_edits]);
	free(old_text);
	free(text);
	return is_replaced;
}

void expand_loop_macros(struct source *src)
{
	for (int round = 0; round < MAX_ROUNDS && expand_one_level(src); round++)
		;
}
