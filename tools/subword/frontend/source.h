/* SPDX-License-Identifier: MIT */
/* The front end: all code that depends on libclang. */
#ifndef SUBWORD_SOURCE_H
#define SUBWORD_SOURCE_H

#include <clang-c/Index.h>

#include "ir/loop.h"

#define MAX_FILE_SIZE		(1 << 20)
#define PARSE_TIMEOUT_SECONDS	5
#define CXX_PARSE_TIMEOUT_SECONDS	60
#define MAX_LOOPS		1000
/* Limits for one function. */
#define MAX_DEPTH	200
#define MAX_NAMES	2000

#define PRAGMA_REASON	"a pragma applies to the loop"

/* The packed code is compiled only for AArch64, so parse with that target's types. */
#define TARGET_FLAGS	"--target=aarch64-linux-gnu", "-w"

/* The intrinsics require AArch64, and the lane reinterpretation requires little-endian order. */
#define HAVE_NEON	"#if defined(__ARM_NEON) && defined(__AARCH64EL__)"

struct token {
	unsigned int start, end;
};

/* A macro invocation that was replaced with its expansion, the range [@start, @end) of the text. */
struct expansion {
	unsigned int start, end;
	char *invocation;
};

/* The input file. All offsets are in bytes. */
struct source {
	const char *path;
	char *text;
	unsigned int size;
	const char **args;	/* for libclang */
	int nr_args;
	bool is_cxx;
	bool may_contract;	/* the flags do not include -ffp-contract=off */
	CXIndex index;
	CXTranslationUnit unit;
	CXFile file;
	struct token *tokens;	/* excluding comments */
	int nr_tokens;
	struct expansion *expansions;	/* in file order */
	int nr_expansions;
	/* The lines that expand_algorithms() inserted, and the line of the first call. */
	unsigned int first_inserted_line, inserted_line_count, call_line;
};

/* How the enclosing function uses one variable. */
struct usage {
	CXCursor decl;
	bool local;			/* declared in the function */
	bool assigned;			/* modified by an operator other than ++, --, += or -= */
	bool incremented;		/* modified by ++, --, += or -= */
	bool escapes;			/* a pointer or a reference may keep its address */
	unsigned int first_use, last_use;	/* file offsets */
};

struct usage_table {
	struct usage *entries;
	int count;
};

/* A cursor and its ancestors, up to the enclosing function. */
struct ancestry {
	CXCursor cursor;
	const struct ancestry *parent;
	int depth;
};

/* A loop in the file. */
struct source_loop {
	const struct source *source;
	CXCursor cursor, function;
	bool is_in_lambda;
	bool is_innermost;
	const char *path;		/* of the input file or an included file */
	unsigned int line, function_start;
	const char *reject_reason;	/* set if the syntax already prevents packing */
	const struct usage_table *usages;

	/* Set by parse_loop_clauses(). A missing clause is a null cursor. */
	CXCursor init, condition, increment, body;
	unsigned int start, end;
	unsigned int init_start, init_end;	/* excluding the semicolon */
	/* Of a range-based for loop. @init is its variable, and @condition is its range. */
	bool is_range_based;
	unsigned int range_start, range_end;
};

/* flags.c */
void set_parser_arguments(struct source *src, char **flags, int nr_flags);

/* source.c */
void source_open(struct source *src, const char *path, char **flags, int nr_flags);
bool source_replace_text(struct source *src, const char *text, unsigned int size,
			 bool requires_same_tree);
unsigned int find_include_offset(const struct source *src, unsigned int limit);
const char *get_newline(const struct source *src);
void source_close(struct source *src);
int find_token(const struct source *src, unsigned int offset);
bool token_equals(const struct source *src, int index, const char *text);

/* algorithms.c */
void expand_algorithms(struct source *src, const char *prefix);
unsigned int get_input_line(const struct source *src, unsigned int line);

/* macros.c */
void expand_loop_macros(struct source *src);

/* cursor.c */
unsigned int get_file_offset(CXSourceLocation location);
unsigned int get_start_offset(CXCursor c);
unsigned int get_end_offset(CXCursor c);
const char *get_name(CXCursor c);
const char *take_cx_string(CXString s);
CXCursor *get_children(CXCursor c, int *count);
CXCursor get_child(CXCursor c, int index);
CXCursor get_declaration(CXCursor ref);
CXType get_type(CXCursor c);
bool is_literal(CXCursor c);
bool is_implicit_cast(CXCursor c);
bool is_explicit_cast(CXCursor c);
CXCursor strip_parens_and_casts(CXCursor c);
bool is_array(CXType t);
bool is_reference(CXType t);
bool is_in_std(CXCursor decl);
const char *get_library_name(CXCursor function);
bool can_inline(CXCursor function);
bool walk_cursors(const struct ancestry *root, void (*visit)(const struct ancestry *, void *),
		  void *data);
bool evaluate_constant(CXCursor c, int128_t *value);
bool is_do_while_zero(CXCursor c);
bool is_loop(CXCursor c);

/* find_loops.c */
void visit_source_loops(const struct source *src, void (*callback)(struct source_loop *, void *),
			void *data);

/* clauses.c */
bool is_in_macro_expansion(const struct source *src, CXCursor c);
void parse_loop_clauses(struct source_loop *source_loop);

/* usage.c */
void record_usage(struct usage_table *table, const struct ancestry *node);
const struct usage *get_usage(const struct source_loop *source_loop, CXCursor decl);
bool is_shadowed(const struct source_loop *source_loop, CXCursor decl);

/* lower_stmt.c */
void lower_loop(struct loop *loop, const struct source_loop *source_loop);

#endif
