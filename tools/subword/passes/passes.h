/* SPDX-License-Identifier: MIT */
/* The analysis and transformation passes. pipeline.c has their order. */
#ifndef SUBWORD_PASSES_H
#define SUBWORD_PASSES_H

#include "ir/loop.h"

/* Passes over a loop. */
void normalise_loop(struct loop *loop);
void add_alias_checks(struct loop *loop);
void resolve_final_values(struct loop *loop);
void reroll_loop(struct loop *loop);
void choose_plans(struct loop *loop, void (*run_plan_passes)(struct plan *plan));

/* Passes over one plan. */
void build_dependences(struct plan *plan);
void distribute_loop(struct plan *plan);
void expand_divisions(struct plan *plan);
void simplify_demanded_bits(struct plan *plan);
void reassociate_sums(struct plan *plan);

/* streams.c */
void find_streams(struct loop *loop, struct rewriter *values);
void forward_stores(struct loop *loop);
bool is_accessed(const struct loop *loop, const struct stream *s, long offset);
long find_load_group(const struct loop *loop, const struct stream *s, long offset);
int find_adjacent_stores(struct plan *plan, const struct stmt *s, struct stmt **group);

/* specialise.c */
#define MAX_ASSUMPTIONS	4
void find_stride_candidate(struct loop *loop, struct node *n);
int propose_assumptions(const struct loop *loop, struct assumption *assumptions);

/* contraction.c */
void check_contraction(struct loop *loop);

/* profitability.c */
double estimate_scalar_cost(struct loop *loop);
const char *check_profitability(struct plan *plan);
int choose_min_trip_count(struct plan *plan);

/* dependence.c */
long get_dependence_distance(const struct stmt *store, const struct stream *s, long offset);

#endif
