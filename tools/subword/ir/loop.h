/* SPDX-License-Identifier: MIT */
/* The representation of one loop: variables, memory streams, statements and plans. */
#ifndef SUBWORD_LOOP_H
#define SUBWORD_LOOP_H

#include "ir/ir.h"

#define MAX_VARS	128
#define MAX_MEMORY_REFS	64
#define MAX_STREAMS	32
#define MAX_STMTS	48
#define MAX_GUARDS	96
#define MAX_STRIDE	8
/* The maximum number of registers in one load or store instruction. */
#define MAX_TUPLE	4
#define MIN_LANES	4
#define MAX_LANES	16
/* The maximum number of iterations in one block, which is one step of the vector loop. */
#define MAX_BLOCK	128
#define TABLE_SIZE	256
/* A floating-point minimum or maximum keeps its iteration in signed 32-bit lanes. */
#define MAX_FLOAT_INDEX	(1 << 30)

/* A scalar or pointer that is in scope outside the loop. */
struct var {
	const char *name;	/* a C lvalue, or an object's address */
	struct type type;
	bool pointer;
	long pointee_size;
	bool pointee_const;
	struct type pointee;	/* bits is 0 unless the pointee is a <stdint.h> type */

	bool is_object;		/* the address of a declared object */
	bool is_unaliased;	/* the object is const, or no pointer can address it */
	bool is_dereferenceable;	/* the address of an object or of a reference's target */
	bool restricted;	/* a restrict pointer */
	bool is_parameter;	/* a parameter that is never reassigned */
	bool may_alias;		/* a store through a pointer may modify it */
	bool in_memory;		/* a loop-invariant memory reference, such as *p */
	bool live_out;		/* code after the loop may read it */
	bool synthetic;		/* caches a memory element; never written back */
	struct stream *stream;	/* with @offset, the cached element, if any */
	long offset;

	struct node *initial;	/* the value on loop entry, if constant */
	struct node *next;	/* the value after an iteration, if assigned */
	struct node *final;	/* @next of a live-out temporary, in terms of j and loads */
	int order;		/* the sequence number of the last assignment */
	int128_t step;		/* nonzero for an induction variable */
};

/* All accesses of one type through one address expression. */
struct memory_ref {
	struct node *address, *old_value;
	struct type type;
	bool pointer;
	const char *ctype;
	const char *text;	/* the source text, if it is loop-invariant */
	struct node *value;	/* the value after an iteration, if stored */
	struct node *written;	/* the mask under which the loop stores */
	struct node *read;	/* the mask under which the loop loads */
	int order;
	bool unconditional;	/* accessed on every path */
	bool read_after_store;	/* loaded after some store in the iteration */
	bool is_immutable;	/* a private member of a container, which no store can modify */
	bool is_untyped;	/* accessed by memcpy(), so the object may have any type */

	struct stream *stream;
	long offset;
};

/* Accesses with a common base and stride: element offset + stride * j from base + start. */
struct stream {
	struct var *base;
	struct node *start;	/* in bytes */
	struct type type;
	long stride;		/* in elements; 0 for a scalar in memory */
	long lo, hi;		/* the minimum and maximum offset */
	bool written, read, read_after_store;
	bool forwarded;		/* its stores are forwarded to later loads in registers */
	bool is_immutable, is_untyped;	/* as for its references */
	bool is_predicated;	/* some elements are accessed only conditionally */
	bool has_final_load;	/* the final value of a temporary depends on it */
	bool may_trail_load;	/* it may overlap a loaded stream, at or below it */
	struct var *cursor;	/* the generated pointer to the element at offset lo */
};

enum stmt_kind {
	STMT_STORE,
	STMT_UPDATE,			/* a variable update that distribution has not classified */
	STMT_SUM,
	STMT_PREFIX_SUM,		/* a sum whose intermediate values are used */
	STMT_BITWISE_REDUCTION,		/* with &, | or ^ */
	STMT_MINMAX,
	STMT_FLOAT_MINMAX,
	STMT_MINMAX_INDEX,		/* the iteration of a minimum or maximum */
	STMT_FIRST_ORDER_RECURRENCE,	/* the previous iteration's value, with no cycle */
	STMT_SERIAL,			/* any other recurrence; executed as scalar code */
	STMT_SCALAR_OPERAND,		/* a packed value that a serial component reads */
};

struct stmt {
	enum stmt_kind kind;
	struct var *var;
	struct stream *stream;
	long offset;
	struct node *value;
	struct node *mask;		/* a store's condition, or NULL */
	int order;

	int component;			/* numbered in topological order */
	bool cyclic;
	enum op op;			/* of a bitwise reduction, a minimum or a maximum */
	struct range range;		/* of a loop-carried variable */
	struct stmt *minmax;		/* the minimum or maximum of a STMT_MINMAX_INDEX */
	bool has_index;			/* a STMT_MINMAX_INDEX refers to this statement */
	bool prefer_last;		/* of equal values, the later iteration is selected */

	struct type lane;		/* the lane type in which @value is computed */
	struct node *accumulator;	/* a sum's vector accumulator, if @value includes it */
	bool negated;			/* the accumulator holds the negated sum */
};

#define for_each_stmt(s, owner) \
	for (struct stmt *s = (owner)->stmts; s < (owner)->stmts + (owner)->nr_stmts; s++)
#define for_each_stream(s, loop) \
	for (struct stream *s = (loop)->streams; s < (loop)->streams + (loop)->nr_streams; s++)
#define for_each_memory_ref(ref, loop) \
	for (struct memory_ref *ref = (loop)->refs; ref < (loop)->refs + (loop)->nr_refs; ref++)
#define for_each_var(v, loop) \
	for (struct var *v = (loop)->vars; v < (loop)->vars + (loop)->nr_vars; v++)

struct guards {
	struct node *mask[MAX_GUARDS];
	int count;
};

struct edge {
	int from, to;
	enum {
		DEP_FLOW,
		DEP_ANTI,
		DEP_OUTPUT
	} kind;
	long distance;
};

/* One version of the packed loop, valid for one combination of parameter ranges. */
struct plan {
	struct loop *loop;
	struct guards guards;
	struct stmt stmts[MAX_STMTS];
	int nr_stmts;
	struct edge edges[256];
	int nr_edges;
	int nr_components;
	long min_dependence_distance;	/* of flow dependences through memory */

	int min_lane_bits;
	int lanes;			/* 128 / min_lane_bits: the iterations in one part */
	int unroll;
	bool has_masked_prologue;	/* a masked step executes trip_count % lanes */
	bool has_half_step;		/* a step on 64-bit vectors executes lanes / 2 iterations */
	bool has_only_half_steps;
	/* lanes are in memory order, the reverse of iteration order */
	bool backward;
	struct node_map uses, choices;
	double cost;			/* estimated instructions per iteration */
	const char *reject_reason;	/* set if the cost is infinite */
};

/* A specialised version of a loop runs only if the loop-invariant @var is in @range. */
struct assumption {
	struct range range;
	struct var *var;
	const struct assumption *outer;
	bool has_stride;	/* this assumption or an outer one is about a stride */
};

struct loop {
	const char *prefix;		/* of the identifiers that the generated code declares */
	/* Provided by the back end. Returns a C expression for the address of a stream element. */
	const char *(*format_address)(const struct stream *s, long offset, const char *ctype);
	/* 1 if the loop uses an unsigned plain char, -1 if signed, else 0 */
	int plain_char;
	bool has_float;
	bool may_contract;		/* the compiler may fuse a product into an addition */
	bool overwrites_product;	/* a product is stored to an element that is stored again */
	int nr_vars, nr_refs, nr_streams, nr_stmts, nr_plans;
	struct var vars[MAX_VARS];
	struct memory_ref refs[MAX_MEMORY_REFS];
	struct node *condition;
	/* The only table lookup, if any, and the load that is its index. */
	const struct memory_ref *table;
	struct node *table_index;

	struct node *count;		/* a lower bound on the number of iterations */
	struct node *entry_condition;	/* a mask; @count is valid only if it is set */
	struct node *trip_count;	/* the generated variable: count - needs_scalar_epilogue */
	int min_trip_count;		/* the source loop executes any lower @trip_count */
	int reroll_factor;		/* the iterations of the packed loop in one of the source */
	int min_lanes;			/* a lower bound on the lanes of every plan */
	bool needs_scalar_epilogue;	/* the source loop must execute the last iteration */
	struct guards guards;
	struct stream streams[MAX_STREAMS];
	struct stmt stmts[MAX_STMTS];

	struct plan *graph;		/* the last plan with a dependence graph, for reports */
	struct plan *plans[2];		/* checked in this order at run time */
	double scalar_cost;		/* estimated instructions per iteration */

	const struct assumption *assumption;	/* the innermost one, or NULL */
	/* Variables on which specialisation may make a rejected loop packable. */
	struct var *stride_candidate, *shift_candidate, *flag_candidate;
	struct loop *next_version;
	const char *code;		/* the generated text, if this version is packed */
};

/* loop.c */
struct var *add_var(struct loop *loop, const char *name, struct type type);
struct node *build_var(struct var *var);
struct node *build_named_value(const char *name, struct range range);
struct node *build_load(struct stream *s, long offset);
struct node *build_carry(const struct stmt *s, enum carry_phase phase);
struct node *build_assumption_check(const struct assumption *a);
void add_guard(struct guards *guards, struct node *mask);
bool stmt_reads(const struct stmt *s, const struct var *var);
void rewrite_stmt(struct stmt *s, struct rewriter *rewriter);
void rewrite_packed_stmts(struct plan *plan, struct rewriter *rewriter);
void count_packed_uses(struct plan *plan, struct node_map *uses);
bool is_packed(const struct stmt *s);
[[noreturn]] void reject_contraction(const char *cause);
int get_min_step(const struct plan *plan);
long get_element_size(const struct stream *s);

/* affine.c: constant + step * j + the sum of the terms, all modulo 2^64. */
struct affine {
	struct {
		struct node *node;
		int128_t factor;
	} terms[16];
	int nr_terms;
	int128_t constant, step;
	int visit_count;
};

bool affine_add(struct loop *loop, struct affine *a, struct node *n, int128_t factor);
struct node *affine_build_start(const struct affine *a);

#endif
