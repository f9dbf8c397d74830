// SPDX-License-Identifier: MIT
/* Derives libclang's arguments from the compiler's flags. */
#include "frontend/source.h"

/* Options for code generation, debugging and diagnostics. */
static const char *const optional_prefixes[] = {
	"-f", "-g", "-m", "-O", "-W", "-specs=", "--specs="
};

/*
 * Exceptions, which are always passed to libclang: they change types, constants or macros, or
 * are incomplete without the next argument.
 */
static const char *const required_prefixes[] = {
	"-fexec-charset", "-finput-charset", "-fsso-struct", "-fwide-exec-charset",
	"-mabi=ilp32",	  "-mllvm",	     "-Wp,",	     "-fsingle-precision-constant"
};

static bool has_prefix(const char *flag, const char *const *prefixes, int count)
{
	for (int i = 0; i < count; i++)
		if (!strncmp(flag, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

/* Returns true if libclang parses an empty file with @flag and reports no error. */
static bool is_accepted(CXIndex index, const char *flag)
{
	struct CXUnsavedFile empty = { "empty.c", "", 0 };
	const char *args[] = { flag, TARGET_FLAGS };
	CXTranslationUnit unit;
	bool accepted = true;

	if (clang_parseTranslationUnit2(index, empty.Filename, args, ARRAY_SIZE(args), &empty, 1, 0,
					&unit))
		return false;
	for (unsigned int i = 0; i < clang_getNumDiagnostics(unit); i++) {
		CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);

		accepted &= clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error;
		clang_disposeDiagnostic(diagnostic);
	}
	clang_disposeTranslationUnit(unit);
	return accepted;
}

/* Returns true if libclang rejects flags[@flag_index] and parsing does not need it. */
static bool is_unsupported_flag(CXIndex index, char **flags, int flag_index)
{
	const char *flag = flags[flag_index];

	/* The argument of an option such as -Xlinker is not an option itself. */
	if (flag_index && !strncmp(flags[flag_index - 1], "-X", 2))
		return false;
	return has_prefix(flag, optional_prefixes, ARRAY_SIZE(optional_prefixes)) &&
	       !has_prefix(flag, required_prefixes, ARRAY_SIZE(required_prefixes)) &&
	       !is_accepted(index, flag);
}

/* The language follows from -x, otherwise from -std, otherwise from the suffix of @path. */
static bool is_cxx_input(const char *path, char **flags, int nr_flags)
{
	static const char *const suffixes[] = { ".cc",	".cp", ".cxx", ".cpp", ".CPP",
						".c++", ".C",  ".hh",  ".hpp", ".hxx" };
	const char *suffix = strrchr(path, '.'), *language = NULL, *standard = NULL;

	for (int i = 0; i < nr_flags; i++) {
		if (!strncmp(flags[i], "-x", 2))
			language = flags[i][2] || i + 1 == nr_flags ? flags[i] : flags[i + 1];
		else if (!strncmp(flags[i], "-std=", 5))
			standard = flags[i];
	}
	if (language || standard)
		return strstr(language ?: standard, "++");
	for (int i = 0; suffix && i < ARRAY_SIZE(suffixes); i++)
		if (!strcmp(suffix, suffixes[i]))
			return true;
	return false;
}

/* Omits the GCC options that libclang rejects and that do not affect the meaning of the input. */
void set_parser_arguments(struct source *src, char **flags, int nr_flags)
{
	static const char *const target_flags[] = { TARGET_FLAGS };

	src->is_cxx = is_cxx_input(src->path, flags, nr_flags);
	src->may_contract = true;
	src->args = (const char **)check_alloc(
		calloc(nr_flags + ARRAY_SIZE(target_flags) + 1, sizeof(*src->args)));
	for (int i = 0; i < nr_flags; i++) {
		if (!strncmp(flags[i], "-ffp-contract=", 14))
			src->may_contract = strcmp(flags[i] + 14, "off") != 0;
		if (is_unsupported_flag(src->index, flags, i))
			fprintf(stderr, "subword: warning: ignoring %s, which libclang rejects\n",
				flags[i]);
		else
			src->args[src->nr_args++] = flags[i];
	}
	src->args[src->nr_args++] = src->is_cxx ? "-xc++" : "-xc";
	for (int i = 0; i < ARRAY_SIZE(target_flags); i++)
		src->args[src->nr_args++] = target_flags[i];
}
