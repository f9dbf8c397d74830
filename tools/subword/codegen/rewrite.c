// SPDX-License-Identifier: MIT
/* Writes the output file: the input bytes unchanged, with code inserted around each packed loop. */
#include "codegen/emitter.h"
#include "codegen/rewrite.h"

static void copy_input_until(struct file_rewriter *s, unsigned int offset)
{
	const struct source *src = s->source;

	/* Restore each macro invocation whose expansion is copied as a whole. */
	for (int i = 0; i < src->nr_expansions; i++) {
		const struct expansion *e = &src->expansions[i];

		if (e->start < s->copied_size || e->end > offset)
			continue;
		fwrite(src->text + s->copied_size, 1, e->start - s->copied_size, s->out);
		fputs(e->invocation, s->out);
		s->copied_size = e->end;
	}
	fwrite(src->text + s->copied_size, 1, offset - s->copied_size, s->out);
	s->copied_size = offset;
}

static void write_line(struct file_rewriter *s, const char *indent, const char *text)
{
	fprintf(s->out, "%s%s%s", indent, text, s->newline);
}

static unsigned int find_line_start(const struct source *src, unsigned int offset)
{
	while (offset && src->text[offset - 1] != '\n')
		offset--;
	return offset;
}

static const char *get_indent(const struct source *src, unsigned int offset)
{
	const char *line = src->text + find_line_start(src, offset);

	return format_string("%.*s", (int)strspn(line, " \t"), line);
}

void rewrite_begin(struct file_rewriter *s, const struct source *src, FILE *out)
{
	*s = (struct file_rewriter){ .source = src, .out = out };
	s->newline = get_newline(src);
}

static void write_include(struct file_rewriter *s, const struct source_loop *source_loop)
{
	copy_input_until(s, find_include_offset(s->source, source_loop->function_start));
	write_line(s, "", HAVE_NEON);
	write_line(s, "", "#include <arm_neon.h>");
	write_line(s, "", "#endif");
	s->has_neon_include = true;
}

/*
 * Copies the input range [@from, @to) with @extra_indent before each new line. Continuation lines
 * are not indented, because that could split a token.
 */
static void write_source(struct file_rewriter *s, const char *extra_indent, unsigned int from,
			 unsigned int to)
{
	const char *text = s->source->text;

	for (; from < to; from++) {
		fputc(text[from], s->out);
		if (text[from] == '\n' && !memchr(text + from - 2, '\\', 2) &&
		    !strchr("\r\n", text[from + 1]))
			fputs(extra_indent, s->out);
	}
}

static bool has_init_clause(const struct source_loop *source_loop)
{
	return source_loop->init_start < source_loop->init_end;
}

/* Copies @source_loop without its init clause, which has already been executed. */
static void write_source_loop(struct file_rewriter *s, const struct source_loop *source_loop,
			      const char *extra_indent)
{
	unsigned int start = source_loop->start;

	if (source_loop->is_range_based) {
		fprintf(s->out, "for (; %1$sitem != %1$send; ++%1$sitem) { ", s->prefix);
		write_source(s, extra_indent, source_loop->init_start, source_loop->init_end);
		fprintf(s->out, " = *%sitem; ", s->prefix);
		write_source(s, extra_indent, source_loop->range_end + 1, source_loop->end);
		fputs(" }", s->out);
		return;
	}
	if (has_init_clause(source_loop)) {
		fputs("for (", s->out);
		start = source_loop->init_end;
	}
	write_source(s, extra_indent, start, source_loop->end);
}

/* Writes @code, @depth levels deeper than @source_loop, with @indent_unit for each leading tab. */
static void write_code(struct file_rewriter *s, const struct source_loop *source_loop,
		       const char *indent_unit, int depth, const char *code)
{
	const char *indent = get_indent(s->source, source_loop->start);

	for (; *code; code++) {
		int tab_count = (int)strspn(code, "\t"), length;
		const char *extra_indent = "";

		code += tab_count;
		length = (int)strcspn(code, "\n");
		for (int i = 0; i < depth + tab_count; i++)
			extra_indent = format_string("%s%s", extra_indent, indent_unit);
		if (length)
			fprintf(s->out, "%s%s", indent, extra_indent);
		if (*code == *SOURCE_LOOP_MARKER)
			write_source_loop(s, source_loop, extra_indent);
		else
			fwrite(code, 1, length, s->out);
		fputs(s->newline, s->out);
		code += length;
	}
}

/* Declares the pointers that lower_range_header() uses. */
static void write_range_pointers(struct file_rewriter *s, const struct source_loop *source_loop,
				 const char *extra_indent)
{
	fprintf(s->out, "auto &&%srange = (", s->prefix);
	write_source(s, extra_indent, source_loop->range_start, source_loop->range_end);
	if (is_array(get_type(source_loop->condition)))
		fprintf(s->out, "); auto *%1$sitem = %1$srange, *%1$send = %1$sitem + %2$lld;",
			s->prefix, clang_getArraySize(get_type(source_loop->condition)));
	else
		fprintf(s->out,
			"); auto *%1$sitem = %1$srange.data(), "
			"*%1$send = %1$sitem + %1$srange.size();",
			s->prefix);
}

static void write_packed_loop(struct file_rewriter *s, const struct source_loop *source_loop,
			      const char *code)
{
	const char *indent = get_indent(s->source, source_loop->start);
	const char *indent_unit = *indent == ' ' ? "    " : "\t";
	const char *inner = format_string("%s%s", indent, indent_unit);

	write_line(s, indent, "{");
	if (has_init_clause(source_loop)) {
		fputs(inner, s->out);
		if (source_loop->is_range_based)
			write_range_pointers(s, source_loop, indent_unit);
		else
			write_source(s, indent_unit, source_loop->init_start,
				     source_loop->init_end + 1);
		write_line(s, "", "");
		write_line(s, inner, "{");
		write_code(s, source_loop, indent_unit, 2, code);
		write_line(s, inner, "}");
	} else {
		write_code(s, source_loop, indent_unit, 1, code);
	}
	write_line(s, indent, "}");
}

void rewrite_loop(struct file_rewriter *s, const struct source_loop *source_loop,
		  const struct loop *loop, const char *code)
{
	const struct source *src = s->source;
	unsigned int line = find_line_start(src, source_loop->start);
	bool starts_line = line + strlen(get_indent(src, line)) == source_loop->start &&
			   line >= s->copied_size && !memchr(src->text + line - 3, '\\', 2);

	s->prefix = loop->prefix;
	if (!s->has_neon_include)
		write_include(s, source_loop);
	copy_input_until(s, starts_line ? line : source_loop->start);
	if (!starts_line)
		write_line(s, "", "");
	fputs(HAVE_NEON, s->out);
	if (loop->plain_char)
		fprintf(s->out, " && %sdefined(__CHAR_UNSIGNED__)",
			loop->plain_char < 0 ? "!" : "");
	/* These options let the compiler change the results of the source and the packed code. */
	if (loop->has_float)
		fputs(" && !__FINITE_MATH_ONLY__ && !defined(__ASSOCIATIVE_MATH__)", s->out);
	write_line(s, "", "");
	write_packed_loop(s, source_loop, code);
	write_line(s, "", "#else");
	copy_input_until(s, source_loop->end);
	fprintf(s->out, "%s#endif", s->newline);
	if (src->text[source_loop->end] != '\n' && src->text[source_loop->end] != '\r')
		write_line(s, "", "");
}

void rewrite_end(struct file_rewriter *s)
{
	copy_input_until(s, s->source->size);
}
