/* SPDX-License-Identifier: MIT */
/*
 * The IR is a graph of pure operations on unbounded integers. C's wraparound is explicit, as
 * OP_ZEXT and OP_SEXT. Nodes are hash-consed: equal expressions are the same node.
 *
 * A floating-point value is its IEEE 754 encoding, as an unsigned integer. Loads, stores and
 * selects therefore need no floating-point form.
 */
#ifndef SUBWORD_IR_H
#define SUBWORD_IR_H

#include "ir/encoding.h"
#include "support/support.h"

enum op {
	OP_CONST,
	OP_VAR,		/* a variable's value on entry to the loop */
	OP_PHI,		/* a variable's value on entry to this iteration */
	OP_INDEX,	/* the iteration index j, from 0 */
	OP_ADDRESS,	/* the address of the variable in slot @value, during lowering */
	OP_MEMORY_REF,	/* a loaded value, before stream analysis */
	OP_LOAD,	/* element @value of a stream */
	OP_PAIR,	/* elements @value and @value + 1, as one of twice the width */
	OP_CARRY,	/* a recurrence's value; @value is an enum carry_phase */

	OP_ADD,
	OP_MUL,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_MIN,
	OP_MAX,
	OP_EQ,		/* comparisons return a mask: -1 or 0 */

	OP_LT,
	OP_SUB,
	OP_DIV,		/* truncates; DIV and MOD by zero return 0 */
	OP_MOD,
	OP_SHL,		/* counts are never negative */
	OP_SHR,
	OP_ZEXT,	/* the low arg[1] bits, zero-extended */
	OP_SEXT,	/* the low arg[1] bits, sign-extended */
	OP_NSW,		/* no signed wrap: a SEXT that is a no-op in defined C */
	OP_ABS,
	OP_MASKED_LOAD,	/* the load arg[1] where the mask arg[0] is set, otherwise 0 */
	OP_SELECT,	/* mask ? arg[1] : arg[2] */
	OP_LOOKUP,	/* the unsigned byte at index arg[0] of the loop's table */

	/* The last operand of these is the width of the floating-point type: 32 or 64. */
	OP_FEQ,
	OP_FLT,
	OP_FLE,
	OP_FTOS,	/* truncates and saturates to a signed integer of the same width */
	OP_FTOU,	/* likewise, to an unsigned integer */
	OP_ITOF,
	OP_FCVT,	/* converts from the other floating-point width */
	OP_FADD,
	OP_FMUL,
	OP_FSUB,
	OP_FDIV,
	OP_FMULADD,	/* an FADD in the same C expression as its first operand, a product */
	OP_FMIN,	/* fmin() */
	OP_FMAX,
	OP_FNEG,
	OP_FABS,
	OP_FLOOR,
	OP_CEIL,
	OP_TRUNC,
	OP_ROUND,
	OP_RINT,
	NR_OPS
};

enum carry_phase {
	CARRY_AFTER,
	CARRY_BEFORE
};

#define is_leaf(op)		((op) < OP_ADD)
#define is_commutative(op)	(((op) >= OP_ADD && (op) <= OP_EQ) || (op) == OP_FMUL)
#define is_wrap(op)		((op) >= OP_ZEXT && (op) <= OP_NSW)
#define is_float_op(op)		((op) >= OP_FEQ)
#define is_float_comparison(op)	((op) >= OP_FEQ && (op) <= OP_FLE)
#define has_float_result(op)	((op) >= OP_ITOF)

struct type {
	int bits;
	bool is_signed;
	bool is_float;
};

#define FLOAT_TYPE(width)	((struct type){ .bits = (width), .is_float = true })

static inline bool types_equal(struct type a, struct type b)
{
	return a.bits == b.bits && a.is_signed == b.is_signed && a.is_float == b.is_float;
}

/* range.c: the lattice. Bottom is any range with lo > hi. */
struct range {
	int128_t lo, hi;
};

#define RANGE_INF	((int128_t)1 << 100)
#define RANGE(lo, hi)	((struct range){ lo, hi })
#define RANGE_TOP	RANGE(-RANGE_INF, RANGE_INF)
#define RANGE_BOTTOM	RANGE(1, 0)
#define RANGE_MASK	RANGE(-1, 0)

struct range range_from_type(int bits, bool is_signed);
struct range range_join(struct range a, struct range b);
struct range range_meet(struct range a, struct range b);
struct range range_widen(struct range r, struct range limit);
struct range range_apply_op(enum op op, struct range a, struct range b);
bool range_is_subset(struct range a, struct range b);
bool range_fits(struct range r, int bits, bool is_signed);
int range_get_bits(struct range r);

/* node.c: the expression graph. */
struct node {
	enum op op;
	struct node *arg[3];
	int128_t value;
	struct var *var;
	struct stream *stream;
	struct range range;

	int id;
	bool varying;			/* not loop-invariant */
	struct node *simplified;	/* the cached result of simplify_node() */
	struct node *hash_next;
};

#define for_each_arg(i, n)	for (int i = 0; i < 3 && (n)->arg[i]; i++)

extern const char *const op_names[NR_OPS];

void reset_graph(void);
struct node *intern_node(struct node key);
struct node *build_const(int128_t value);
struct node *build_leaf(enum op op, struct var *var, struct range range);
struct node *strip_wraps(struct node *n, struct type type);
struct node *refine_range(struct node *n, struct range known_range);
bool is_const(const struct node *n, int128_t value);

/* A map from nodes to pointers. A zero-initialised map is empty. */
struct node_map {
	void **slot;
	int size;
};

void **node_map_get_slot(struct node_map *t, const struct node *n);
int *node_map_get_int(struct node_map *t, const struct node *n);
void count_uses(struct node_map *uses, struct node *n);
int count_operations(struct node *n, struct node_map *visited);
struct node *find_op(struct node *n, enum op first, enum op last);
struct node *find_leaf(struct node *n, enum op op, const struct var *var);

/* float.c */
int get_float_bits(const struct node *n);
struct node *fold_float_op(const struct node *n);
bool may_be_product(const struct node *n);

/* infer.c */
struct range infer_range(const struct node *n);

/* pattern.c: the pattern language of the identities and the NEON rules. */
struct pattern {
	int op;			/* an enum op or a PAT_* value */
	int value;		/* a constant, or a variable's letter */
	struct pattern *arg[3];
	struct pattern *next;	/* the next in a list of conditions */
};

enum {
	PAT_VARIABLE = NR_OPS,
	PAT_LE,
	PAT_LOG2
};

struct binding {
	struct node *node['z' - 'A' + 1];
};

#define BOUND(b, letter)	((b)->node[(letter) - 'A'])

const struct pattern *pattern_parse(const char *text);
int pattern_count_orders(const struct pattern *p);
bool pattern_match(const struct pattern *p, struct node *n, int order, struct binding *b);
struct range pattern_evaluate(const struct pattern *p, const struct binding *b);
bool pattern_prove(const struct pattern *conditions, const struct binding *b);

/* identities.c */
struct identity {
	const char *from, *to, *conditions;
};

extern const struct identity identities[];
extern const int nr_identities;

/* builder.c */
struct node *build_node(enum op op, struct node *a, struct node *b, struct node *c);
struct node *build_binary(enum op op, struct node *a, struct node *b);
struct node *build_binary_imm(enum op op, struct node *a, int128_t k);
struct node *build_float_op(enum op op, struct node *a, struct node *b, int bits);
struct node *build_not(struct node *mask);
struct node *build_wrap(struct node *n, struct type type);
struct node *build_range_check(struct node *n, struct range r);
struct node *build_from_pattern(const struct pattern *p, const struct binding *b);

/* Rewrites a graph. @visit returns a node's replacement, or NULL to rewrite its operands. */
struct rewriter {
	struct node *(*visit)(struct rewriter *rewriter, struct node *n);
	void *data;
	struct node_map replacements;
};

struct node *rewrite_node(struct rewriter *rewriter, struct node *n);
struct node *rewrite_operands(struct rewriter *rewriter, struct node *n);
struct node *substitute_node(struct node *n, struct node *from, struct node *to);

#endif
