/* SPDX-License-Identifier: MIT */
/* Instruction selection: the NEON rules, and the selection of rules and lane widths. */
#ifndef SUBWORD_ISEL_H
#define SUBWORD_ISEL_H

#include "passes/passes.h"

#define NR_WIDTHS	4
/* Estimated instructions for a lane-by-lane access of one part, with half the lanes active. */
#define MASKED_ACCESS_COST(plan)	(2 * (plan)->lanes + 6)

/* Four tbl or tbx of four registers each, which count double, and the offsets of their indices. */
#define LOOKUP_COST	11

enum rule_flags {
	/* The supported result lane widths. Each flag's value equals its width in bits. */
	W8 = 8,
	W16 = 16,
	W32 = 32,
	W64 = 64,
	UNSIGNED = 1 << 7,		/* has an unsigned form */
	SIGNED = 1 << 8,		/* has a signed form */
	UNSIGNED_RESULT = 1 << 9,	/* the result is unsigned in both forms */
	SATURATING = 1 << 10,		/* matches inside a clamp to the result lane's range */
	NO_SIGNED_WRAP = 1 << 11,	/* GCC expands it to C arithmetic: no signed overflow */
	DESTRUCTIVE = 1 << 12,		/* the result overwrites the first operand */
	FLOAT_RESULT = 1 << 13,
};

struct rule {
	const char *pattern;
	int flags;
	int cost;			/* instructions per result register */
	const char *code;
	const char *conditions;		/* conditions to prove */
	const char *extra_operand;	/* a derived operand, as letter=pattern */
};

extern const struct rule neon_rules[];
extern const int nr_neon_rules;

/* The cheapest rule that computes a node's low bits in lanes of one width. */
struct choice {
	const struct rule *rule;	/* NULL for a leaf or an invariant */
	bool is_signed;			/* the form of the rule */
	struct binding *binding;
	double cost;
	int uses;
};

bool is_immediate(int letter);
struct type get_operand_lane(int letter, struct type form);
int get_natural_bits(const struct plan *plan, const struct node *n);
int count_registers(const struct plan *plan, int bits);
struct choice apply_rule(struct plan *plan, const struct rule *rule, struct node *n,
			 struct type form);
struct choice *select_rule(struct plan *plan, struct node *n, int bits);
int commit_choice(struct plan *plan, struct node *n, int bits, int uses);

/* pack.c */
void pack_plan(struct plan *plan);

#endif
