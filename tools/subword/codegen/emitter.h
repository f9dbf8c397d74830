/* SPDX-License-Identifier: MIT */
/* The back end, which generates C text from a plan. */
#ifndef SUBWORD_EMITTER_H
#define SUBWORD_EMITTER_H

#include "isel/isel.h"

/* The maximum number of registers for one value in one part: 16 lanes of 64 bits. */
#define MAX_REGS	8
#define MAX_UNROLL	(MAX_BLOCK / 16)
/* A line of generated code that rewrite.c replaces with the source loop. */
#define SOURCE_LOOP_MARKER	"@"

/* block.c: a C block whose declarations precede its statements. */
struct line {
	const char *type;	/* the declared type, or the key of a cached load */
	const char *text;
	struct line *next;
};

struct block {
	const char *prefix;
	int *temp_count;	/* shared counter that numbers the temporaries */
	struct block *hoist;	/* receives loop-invariant scalars, if not NULL */
	struct line *decls, *lines, *last;
	struct node_map scalars;
};

struct block *create_block(const struct block *outer);
[[gnu::format(printf, 2, 3)]] void emit_line(struct block *b, const char *fmt, ...);
void declare_variable(struct block *b, const char *type, const char *declarator);
const char *declare_temp(struct block *b, const char *type);
const char *emit_temp(struct block *b, const char *type, const char *value);
const char *declare_array(struct block *b, const char *type, int size);
void emit_nested_block(struct block *b, const char *header, const struct block *inner);
void emit_unrolled_loop(struct block *b, const char *counter, int trip_count,
			const struct block *inner);
void emit_asm_barrier(struct block *b, const char *name);
const char *format_block(const struct block *b);
bool is_name(const char *text);

/* scalar.c: nodes as scalar C. If @b is NULL, the expression uses no temporaries. */
const char *format_scalar_type(struct type t);
const char *emit_scalar(struct block *b, struct node *n, struct type t);
int get_float_width(const struct node *n);
const char *emit_condition(struct block *b, struct node *mask);
const char *format_address(const struct stream *s, long offset, const char *ctype);

/* The registers that hold one node's value for the plan->lanes iterations of a part. */
struct vector_value {
	struct type lane;
	const char *reg[MAX_REGS];
};

/* The code generation state of one statement, preserved across parts and blocks. */
struct stmt_state {
	const char *name[MAX_REGS];
	const char *pending[MAX_UNROLL * MAX_REGS];
	const char *masks[MAX_UNROLL * MAX_REGS];
	const char *block_starts[MAX_REGS];	/* of the values of a STMT_FLOAT_MINMAX */
	struct node *initial;	/* the variable's value before the loop */
	const char *best_index;	/* the iteration of the current minimum or maximum */
	struct type type;	/* the type of the local copy of a STMT_SERIAL variable */
};

struct emitter {
	struct plan *plan;
	struct block *setup, *body;
	struct node_map splats;
	const char *tables[NR_WIDTHS][2];
	const char *lookup_tuples[TABLE_SIZE / 64];
	struct node *total;		/* the number of iterations that the packed code executes */
	const char *remaining;		/* the name of the counter of remaining iterations */
	struct stmt_state states[MAX_STMTS];
	bool accessed[MAX_STREAMS];

	/* A block consists of @parts parts of plan->lanes iterations. @part is the current one. */
	int parts, part;
	/* the active lanes in the masked prologue, otherwise NULL */
	struct node *active_mask;
	bool is_half_step;		/* only the lower half of the lanes is active */
	struct line *loads;
	long cursor_offsets[MAX_STREAMS];	/* in elements, since block entry */
	struct node_map values;
};

#define STMT_STATE(e, s)	(&(e)->states[(s) - (e)->plan->stmts])
#define for_each_reg(r, e, bits) for (int r = 0; r < count_active_registers(e, bits); r++)

/* intrinsics.c */
const char *format_suffix(struct type lane);
const char *format_vector_type(struct type lane);
const char *format_tuple_type(struct type lane, int count);
const char *format_memory_intrinsic(const char *mnemonic, struct type lane, int count,
				    bool interleaved);
const char *format_reinterpret(const char *reg, struct type from, struct type to);
int count_active_registers(const struct emitter *e, int bits);
bool is_half_register(const struct emitter *e, int bits);
const char *format_half_tuple_type(struct type lane, int count);
const char *format_low_half(const char *reg, struct type lane);
const char *format_combine(const char *low, const char *high, struct type lane);
const char *assign_to_temp(struct emitter *e, struct type lane, const char *reg);
const char *get_lane_table(struct emitter *e, int bits, bool reverse);

/* access.c */
int get_slot(const struct emitter *e, const struct stream *s, int r);
int count_grouped_slots(const struct emitter *e, const struct stream *s, const struct stmt *store);
const char *format_element_address(struct emitter *e, const struct stream *s, long offset);
void move_cursor(struct emitter *e, const struct stream *s, struct node *to);
const char *emit_slot_address(struct emitter *e, const struct stream *s, long offset, int slot,
			      int count);
const char *reverse_if_descending(struct emitter *e, const struct stream *s, struct type lane,
				  const char *reg);
void emit_masked_access(struct emitter *e, struct type lane, const char *mask, const char *address,
			const char *reg, bool store);

/* load.c */
const char *emit_load(struct emitter *e, const struct node *n, int r);

/* lookup.c */
void emit_table_init(struct emitter *e);
const char *emit_lookup(struct emitter *e, struct node *n);

/* vector.c */
const char *format_block_start(struct emitter *e);
struct vector_value *get_value_slot(struct emitter *e, const struct node *n, int bits);
const char *emit_vector(struct emitter *e, struct node *n, struct type lane, int r);
const char *mask_inactive_lanes(struct emitter *e, struct type lane, int r, const char *value,
				const char *old);

/* store.c */
void prepare_store(struct emitter *e, struct stmt *s);
void flush_stores(struct emitter *e, struct stmt *s);

/* float_minmax.c */
void emit_float_minmax_init(struct emitter *e, struct stmt *s);
void emit_float_minmax_part(struct emitter *e, struct stmt *s);
void emit_float_minmax_result(struct emitter *e, struct stmt *s);

/*
 * recurrence.c: code for each statement kind, emitted before the loop (@begin), in each part,
 * after each block and after the loop (@end).
 */
struct recurrence_ops {
	void (*begin)(struct emitter *e, struct stmt *s);
	void (*part)(struct emitter *e, struct stmt *s);
	void (*block)(struct emitter *e, struct stmt *s);
	void (*end)(struct emitter *e, struct stmt *s);
};

extern const struct recurrence_ops recurrence_ops[];

/* emit.c: returns the code that replaces the source loop, tab-indented from column 0. */
const char *emit_loop(struct loop *loop);
const char *emit_versions(const struct loop *first);

#endif
