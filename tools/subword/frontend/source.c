// SPDX-License-Identifier: MIT
/* Reads, parses and tokenises the input file. */
#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "frontend/source.h"

static void read_file(struct source *src)
{
	FILE *file = fopen(src->path, "rb");

	if (!file)
		fatal_error("cannot open %s: %s", src->path, strerror(errno));
	src->text = check_alloc(calloc(1, MAX_FILE_SIZE + 2));
	src->size = fread(src->text, 1, MAX_FILE_SIZE + 1, file);
	if (ferror(file))
		fatal_error("cannot read %s: %s", src->path, strerror(errno));
	fclose(file);
	if (src->size > MAX_FILE_SIZE)
		fatal_error("%s is larger than the limit of %d bytes", src->path, MAX_FILE_SIZE);
}

/* GCC checks a template less strictly than clang, so a header may have errors in unused ones. */
static bool is_in_included_function(CXTranslationUnit unit, CXDiagnostic d)
{
	CXSourceLocation location = clang_getDiagnosticLocation(d);
	CXCursor c = clang_getCursor(unit, location);
	CXFile file;

	clang_getExpansionLocation(location, &file, NULL, NULL, NULL);
	return clang_getDiagnosticSeverity(d) == CXDiagnostic_Error && file &&
	       !clang_File_isEqual(
		       file,
		       clang_getFile(unit,
				     take_cx_string(clang_getTranslationUnitSpelling(unit)))) &&
	       (clang_isExpression(c.kind) || clang_isStatement(c.kind));
}

/* Returns true if @unit has errors. Warnings are ignored, because the compiler reports them. */
static bool check_diagnostics(CXTranslationUnit unit, bool print)
{
	bool failed = false;

	for (unsigned int i = 0; i < clang_getNumDiagnostics(unit); i++) {
		CXDiagnostic d = clang_getDiagnostic(unit, i);
		unsigned int style = clang_defaultDiagnosticDisplayOptions();
		bool is_error = clang_getDiagnosticSeverity(d) >= CXDiagnostic_Error;
		bool is_ignored = is_error && is_in_included_function(unit, d);

		if (is_error && print)
			fprintf(stderr, "%s%s\n", is_ignored ? "subword: warning: ignoring " : "",
				take_cx_string(clang_formatDiagnostic(d, style)));
		failed |= is_error && !is_ignored;
		clang_disposeDiagnostic(d);
	}
	return failed;
}

static void tokenise_source(struct source *src)
{
	CXSourceLocation start = clang_getLocationForOffset(src->unit, src->file, 0);
	CXSourceLocation end = clang_getLocationForOffset(src->unit, src->file, src->size);
	unsigned int count;
	CXToken *tokens;

	clang_tokenize(src->unit, clang_getRange(start, end), &tokens, &count);
	free(src->tokens);
	src->nr_tokens = 0;
	src->tokens = check_alloc(calloc(count + 1, sizeof(*src->tokens)));
	for (unsigned int i = 0; i < count; i++) {
		CXSourceRange r = clang_getTokenExtent(src->unit, tokens[i]);

		if (clang_getTokenKind(tokens[i]) != CXToken_Comment)
			src->tokens[src->nr_tokens++] =
				(struct token){ get_file_offset(clang_getRangeStart(r)),
						get_file_offset(clang_getRangeEnd(r)) };
	}
	clang_disposeTokens(src->unit, tokens, count);
}

static void handle_parser_signal(int signal_number)
{
	static const char text[] = "subword: error: libclang exceeded its time or stack limit\n";

	(void)!write(STDERR_FILENO, text, sizeof(text) - 1);
	_exit(1);
}

/* On a very long or deeply nested expression, libclang runs for minutes or overflows its stack. */
static void set_parser_watchdog(int timeout_seconds)
{
	struct sigaction action = { .sa_handler = timeout_seconds ? handle_parser_signal : SIG_DFL,
				    .sa_flags = SA_ONSTACK };
	static char stack[1 << 16];

	setenv("LIBCLANG_NOTHREADS", "1", 1);
	setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_sec = timeout_seconds }, NULL);
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGVTALRM, &action, NULL);
}

static CXTranslationUnit parse_text(const struct source *src, const char *text, unsigned int size)
{
	struct CXUnsavedFile contents = { src->path, text, size };
	CXTranslationUnit unit;

	set_parser_watchdog(src->is_cxx ? CXX_PARSE_TIMEOUT_SECONDS : PARSE_TIMEOUT_SECONDS);
	if (clang_parseTranslationUnit2(src->index, src->path, src->args, src->nr_args, &contents,
					1, CXTranslationUnit_DetailedPreprocessingRecord, &unit))
		fatal_error("libclang cannot parse %s with these flags", src->path);
	set_parser_watchdog(0);
	return unit;
}

static void set_unit(struct source *src, CXTranslationUnit unit)
{
	src->unit = unit;
	src->file = clang_getFile(unit, src->path);
	tokenise_source(src);
}

void source_open(struct source *src, const char *path, char **flags, int nr_flags)
{
	CXTranslationUnit unit;

	*src = (struct source){ .path = path };
	read_file(src);
	set_parser_watchdog(PARSE_TIMEOUT_SECONDS);
	src->index = clang_createIndex(0, 0);
	set_parser_arguments(src, flags, nr_flags);
	unit = parse_text(src, src->text, src->size);
	if (check_diagnostics(unit, true))
		exit(1);
	set_unit(src, unit);
}

static enum CXChildVisitResult print_declaration(CXCursor c, CXCursor parent, CXClientData out)
{
	CXFile file;

	clang_getExpansionLocation(clang_getCursorLocation(c), &file, NULL, NULL, NULL);
	if (clang_isDeclaration(c.kind) &&
	    clang_File_isEqual(file,
			       clang_getFile(clang_Cursor_getTranslationUnit(c),
					     take_cx_string(clang_getCursorSpelling(parent)))))
		fputs(take_cx_string(clang_getCursorPrettyPrinted(c, NULL)), out);
	return CXChildVisit_Continue;
}

/* Returns the declarations of the main file of @unit as text, with all macros expanded. */
static char *print_declarations(CXTranslationUnit unit)
{
	size_t size;
	char *text;
	FILE *out = check_alloc(open_memstream(&text, &size));

	clang_visitChildren(clang_getTranslationUnitCursor(unit), print_declaration, out);
	fclose(out);
	return check_alloc(text);
}

static bool have_same_tree(CXTranslationUnit a, CXTranslationUnit b)
{
	char *text_a = print_declarations(a), *text_b = print_declarations(b);
	bool is_equal = !strcmp(text_a, text_b);

	free(text_a);
	free(text_b);
	return is_equal;
}

/* Replaces the text of @src. If @text has errors or an unexpected syntax tree, returns false. */
bool source_replace_text(struct source *src, const char *text, unsigned int size,
			 bool requires_same_tree)
{
	CXTranslationUnit unit = parse_text(src, text, size);
	bool is_valid = size <= MAX_FILE_SIZE && !check_diagnostics(unit, false) &&
			(!requires_same_tree || have_same_tree(src->unit, unit));

	clang_disposeTranslationUnit(is_valid ? src->unit : unit);
	if (!is_valid)
		return false;
	memset(src->text, 0, src->size);
	memcpy(src->text, text, size);
	src->size = size;
	set_unit(src, unit);
	return true;
}

void source_close(struct source *src)
{
	clang_disposeTranslationUnit(src->unit);
	clang_disposeIndex(src->index);
	for (int i = 0; i < src->nr_expansions; i++)
		free(src->expansions[i].invocation);
	free(src->expansions);
	free((void *)src->args);
	free(src->tokens);
	free(src->text);
}

/* Returns the index of the first token that starts at or after @offset. */
int find_token(const struct source *src, unsigned int offset)
{
	int lo = 0, hi = src->nr_tokens;

	while (lo < hi) {
		int mid = (lo + hi) / 2;

		if (src->tokens[mid].start < offset)
			lo = mid + 1;
		else
			hi = mid;
	}
	return lo;
}

bool token_equals(const struct source *src, int index, const char *text)
{
	const struct token *t;

	if (index < 0 || index >= src->nr_tokens)
		return false;
	t = &src->tokens[index];
	return t->end - t->start == strlen(text) &&
	       !memcmp(src->text + t->start, text, strlen(text));
}

/*
 * Returns the offset at which to include a header. It must follow all feature-test macros
 * and be outside braces and conditionals, so use the end of the last top-level #include, or of
 * the conditional that contains it, before @limit.
 */
unsigned int find_include_offset(const struct source *src, unsigned int limit)
{
	unsigned int offset = strncmp(src->text, "\xef\xbb\xbf", 3) ? 0 : 3;
	int conditional_depth = 0, brace_depth = 0;
	bool included = false;

	for (int t = 0; src->tokens[t].start < limit; t++) {
		const char *rest, *end;

		brace_depth += token_equals(src, t, "{") - token_equals(src, t, "}");
		if (!token_equals(src, t, "#"))
			continue;
		conditional_depth +=
			token_equals(src, t + 1, "if") + token_equals(src, t + 1, "ifdef") +
			token_equals(src, t + 1, "ifndef") - token_equals(src, t + 1, "endif");
		included |= token_equals(src, t + 1, "include");
		if (conditional_depth || brace_depth || !included)
			continue;
		included = false;
		rest = src->text + src->tokens[t].start;
		end = memchr(rest, '\n', limit - src->tokens[t].start);
		/* Skip a line that is continued or that ends inside a comment. */
		if (end && !memchr(end - 2, '\\', 2) &&
		    (!memmem(rest, end - rest, "/*", 2) || memmem(rest, end - rest, "*/", 2)))
			offset = end + 1 - src->text;
	}
	return offset;
}

/* Returns the line terminator of the first line. */
const char *get_newline(const struct source *src)
{
	const char *end = memchr(src->text, '\n', src->size);

	return end && end > src->text && end[-1] == '\r' ? "\r\n" : "\n";
}
