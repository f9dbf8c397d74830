// SPDX-License-Identifier: MIT
/* Builds C blocks with all declarations first, so that the output is valid C89. */
#include <stdarg.h>

#include "codegen/emitter.h"

#define MAX_DECL_COLUMNS	64

struct block *create_block(const struct block *outer)
{
	struct block *b = NEW(struct block);

	b->prefix = outer->prefix;
	b->temp_count = outer->temp_count;
	return b;
}

void emit_line(struct block *b, const char *fmt, ...)
{
	struct line *l = NEW(struct line);
	va_list ap;

	va_start(ap, fmt);
	l->text = vformat_string(fmt, ap);
	va_end(ap);
	*(b->last ? &b->last->next : &b->lines) = l;
	b->last = l;
}

void declare_variable(struct block *b, const char *type, const char *declarator)
{
	struct line **d = &b->decls;

	while (*d && (strcmp((*d)->type, type) != 0 ||
		      strlen((*d)->text) + strlen(declarator) > MAX_DECL_COLUMNS))
		d = &(*d)->next;
	if (*d) {
		(*d)->text = format_string("%s, %s", (*d)->text, declarator);
		return;
	}
	*d = NEW(struct line);
	(*d)->type = type;
	(*d)->text = format_string("%s %s", type, declarator);
}

const char *declare_temp(struct block *b, const char *type)
{
	const char *name = format_string("%sv%d", b->prefix, ++*b->temp_count);

	if (type)
		declare_variable(b, type, name);
	return name;
}

const char *emit_temp(struct block *b, const char *type, const char *value)
{
	const char *name = declare_temp(b, type);

	emit_line(b, "%s = %s;", name, value);
	return name;
}

const char *declare_array(struct block *b, const char *type, int size)
{
	const char *name = declare_temp(b, NULL);

	declare_variable(b, type, format_string("%s[%d]", name, size));
	return name;
}

/* Appends "@header { @inner }". A @header that starts with "else" follows the last brace. */
void emit_nested_block(struct block *b, const char *header, const struct block *inner)
{
	if (!strncmp(header, "else", 4))
		b->last->text = format_string("} %s {", header);
	else
		emit_line(b, "%s {", header);
	for (const struct line *d = inner->decls; d; d = d->next)
		emit_line(b, "\t%s;", d->text);
	if (inner->decls)
		emit_line(b, "%s", "");
	for (const struct line *l = inner->lines; l; l = l->next)
		emit_line(b, "%s%s", *l->text ? "\t" : "", l->text);
	emit_line(b, "}");
}

void emit_unrolled_loop(struct block *b, const char *counter, int trip_count,
			const struct block *inner)
{
	emit_line(b, "_Pragma(\"GCC unroll %d\")", trip_count);
	emit_nested_block(b,
			  format_string("for (%s = 0; %s < %d; %s++)", counter, counter, trip_count,
					counter),
			  inner);
}

/* An empty asm makes the value of @name opaque, so that GCC cannot rematerialise it. */
void emit_asm_barrier(struct block *b, const char *name)
{
	emit_line(b, "__asm__(\"\" : \"+r\"(%s));", name);
}

const char *format_block(const struct block *b)
{
	const char *copy;
	size_t size;
	char *text;
	FILE *f = check_alloc(open_memstream(&text, &size));

	for (const struct line *d = b->decls; d; d = d->next)
		fprintf(f, "%s;\n%s", d->text, d->next ? "" : "\n");
	for (const struct line *l = b->lines; l; l = l->next)
		fprintf(f, "%s\n", l->text);
	fclose(f);
	copy = format_string("%s", text);
	free(text);
	return copy;
}

/* Returns true if @text is an identifier or member access, which is free to evaluate twice. */
bool is_name(const char *text)
{
	return !strchr(text, '(') && !strchr(text, ' ');
}
