/* SPDX-License-Identifier: MIT */
/* The internal interface of lowering, which translates a loop's AST to the IR. */
#ifndef SUBWORD_LOWER_H
#define SUBWORD_LOWER_H

#include "frontend/source.h"

#define MAX_SLOTS	256
#define MAX_CALLS	8
#define POINTER_TYPE	((struct type){ 64, false })

/*
 * A storage location: a loop-local variable, a member of a loop-local aggregate, a variable
 * declared outside the loop, or a memory reference. A reference's slot contains an address.
 */
struct slot {
	CXCursor decl;
	struct type type;	/* bits is 0 for a local aggregate, whose members have slots */
	struct var *var;
	struct memory_ref *ref;
	struct node *initial;	/* NULL for a local */
	const struct slot *aggregate;	/* with @offset in bytes, the location of a member */
	long offset;
};

/* The bits of a slot from bit @shift upwards, interpreted as @type. */
struct lvalue {
	int slot;
	int shift;
	struct type type;
};

/* A call that is being inlined. */
struct frame {
	CXCursor function;
	struct node *this_pointer;	/* NULL for the object of the loop's own function */
	bool returns_address;		/* the caller uses the returned reference as an lvalue */
};

/* The effects of one control-flow path so far, indexed by slot. NULL means no effect. */
struct state {
	struct node *value[MAX_SLOTS];
	struct node *written[MAX_SLOTS];
	struct node *read[MAX_SLOTS];
	bool accessed[MAX_SLOTS];
	bool has_stored;	/* the path contains a store to memory */
	struct node *result;	/* the return value of the function being inlined */
};

struct lowering {
	struct loop *loop;
	const struct source_loop *source_loop;
	struct slot slots[MAX_SLOTS];
	int nr_slots;
	struct state *state;
	struct frame calls[MAX_CALLS];
	int nr_calls;
	int step_count, assignment_count;
	int block_index;		/* numbers the basic blocks of the source */
	struct node_map product_blocks;	/* the block_index of each floating-point product */
};

/* types.c */
bool is_pointer(CXType t);
bool is_float(CXType t);
bool is_same_unqualified_type(CXType a, CXType b);
bool is_aggregate(CXCursor decl);
CXType get_pointee_type(CXType t);
long get_type_size(CXType t);
long get_pointee_size(CXType t);
struct type get_stdint_type(CXType t);
struct type get_scalar_type(struct lowering *l, CXType t);
void set_pointee(struct var *v, CXType pointee);

/* state.c */
void count_step(struct lowering *l);
struct state *fork_state(struct lowering *l);
void merge_states(struct lowering *l, struct node *mask, const struct state *taken);
int add_slot(struct lowering *l, struct slot slot);
int find_slot(struct lowering *l, CXCursor decl);
struct node *read_slot(struct lowering *l, int slot);
void write_slot(struct lowering *l, int slot, struct node *value);
struct node *read_lvalue(struct lowering *l, struct lvalue lvalue);
void write_lvalue(struct lowering *l, struct lvalue lvalue, struct node *value);

/* variables.c */
int declare_local(struct lowering *l, CXCursor decl);
int add_variable_slot(struct lowering *l, CXCursor decl, struct var *v);
int get_variable_slot(struct lowering *l, CXCursor decl);
struct node *build_slot_address(int slot);

/* memory.c */
struct lvalue resolve_address(struct lowering *l, struct node *address, struct type type,
			      bool pointer);
struct lvalue dereference_address(struct lowering *l, struct node *address, CXType t);

/* lower_stmt.c */
void lower_body(struct lowering *l, CXCursor body);
struct node *lower_stmt_expr(struct lowering *l, CXCursor block);

/* lower_call.c */
struct node *lower_call(struct lowering *l, CXCursor call, bool as_address);
struct node *lower_binding(struct lowering *l, CXCursor decl, CXCursor init);

/* lower_library.c */
struct node *lower_library_call(struct lowering *l, CXCursor call);

/* lower_cxx.c */
struct node *lower_this(struct lowering *l);
bool is_member_of_this(CXCursor member);
struct node *lower_this_member(struct lowering *l, CXCursor member);
struct node *lower_method_object(struct lowering *l, CXCursor call);
struct node *lower_container_call(struct lowering *l, CXCursor call);
struct node *lower_range_header(struct lowering *l);

/* lower_float.c */
struct node *convert_float(struct lowering *l, struct node *n, struct type from, struct type to);
struct node *build_float_arithmetic(struct lowering *l, enum op op, struct node *operands[2],
				    const CXCursor cursors[2], int bits);

/* lower_expr.c */
struct node *lower_expr(struct lowering *l, CXCursor c);
struct node *lower_condition(struct lowering *l, CXCursor c);
struct node *lower_branch_condition(struct lowering *l, CXCursor c);
struct node *convert_value(struct lowering *l, struct node *n, CXType from, CXType to);
struct node *build_less_than(struct node *a, struct node *b, struct type type);
struct node *build_address_add(struct node *address, struct node *index, long size);

/* lower_lvalue.c */
const char *format_invariant_lvalue(struct lowering *l, CXCursor lvalue);
struct lvalue lower_lvalue(struct lowering *l, CXCursor c);
struct node *lower_address(struct lowering *l, CXCursor c);
struct node *lower_read(struct lowering *l, CXCursor c);

#endif
