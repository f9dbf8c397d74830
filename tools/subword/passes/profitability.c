// SPDX-License-Identifier: MIT
/* Estimates whether a plan is faster than the source loop. */
#include "passes/passes.h"

/* The maximum ratio of packed to scalar instructions per iteration. */
#define MAX_COST_RATIO	0.75
/* GCC unrolls a loop completely if it has at most this many iterations. */
#define MAX_UNROLLED_TRIP_COUNT	16
/* The counter update and the branch. */
#define LOOP_CONTROL_COST	2

/* The largest threshold that choose_min_trip_count() returns. */
#define MAX_MIN_TRIP_COUNT	192

/*
 * Approximate Cortex-A53 cycles. It can issue two scalar instructions per cycle, but only one
 * 128-bit instruction. A reduction needs an across-lanes instruction and a move to a general
 * register, and in-order execution exposes their latencies.
 */
#define SCALAR_INSTRUCTION_CYCLES	0.6
#define VECTOR_INSTRUCTION_CYCLES	1.0
#define GUARD_CYCLES	2
#define PROLOGUE_MASK_CYCLES	4
#define TABLE_COPY_CYCLES	250

static const int reduction_cycles[STMT_SCALAR_OPERAND + 1] = {
	[STMT_SUM] = 10,	  [STMT_BITWISE_REDUCTION] = 10, [STMT_MINMAX] = 10,
	[STMT_FLOAT_MINMAX] = 36, [STMT_MINMAX_INDEX] = 10,
};

/* Returns the instructions per iteration of @loop: one for each operation, store and branch. */
double estimate_scalar_cost(struct loop *loop)
{
	struct node_map visited = {};
	int cost = LOOP_CONTROL_COST;

	for_each_stmt(s, loop) {
		cost += count_operations(s->value, &visited) + (s->kind == STMT_STORE);
		if (s->mask)
			cost += count_operations(s->mask, &visited) + 1;
	}
	return cost;
}

/* Returns the cycles of @count iterations of the source loop. */
static double estimate_scalar_cycles(const struct loop *loop, int count, bool is_unrolled)
{
	return count * (loop->scalar_cost - (is_unrolled ? LOOP_CONTROL_COST : 0)) *
	       SCALAR_INSTRUCTION_CYCLES;
}

/* Returns the cycles of @count iterations of @plan, including its set-up and reductions. */
static double estimate_packed_cycles(struct plan *plan, int count, bool is_unrolled)
{
	const struct loop *loop = plan->loop;
	int epilogue_count = loop->needs_scalar_epilogue * loop->reroll_factor;
	int packed_count = count - epilogue_count, remainder = packed_count % get_min_step(plan);
	double cycles = GUARD_CYCLES * (loop->guards.count + plan->guards.count);

	if (loop->table)
		cycles += TABLE_COPY_CYCLES;
	packed_count -= remainder;
	if (remainder && plan->has_masked_prologue && packed_count >= plan->lanes) {
		cycles += PROLOGUE_MASK_CYCLES;
		packed_count += plan->lanes - packed_count % plan->lanes;
		remainder = 0;
	}
	for_each_stmt(s, plan)
		cycles += reduction_cycles[s->kind];
	return cycles + packed_count * plan->cost * VECTOR_INSTRUCTION_CYCLES +
	       estimate_scalar_cycles(loop, remainder + epilogue_count, is_unrolled);
}

/* Returns the lowest loop->trip_count for which @plan is faster than the source loop. */
int choose_min_trip_count(struct plan *plan)
{
	const struct loop *loop = plan->loop;
	int epilogue_count = loop->needs_scalar_epilogue * loop->reroll_factor;
	int count = get_min_step(plan);

	/* check_profitability() has compared the cycles of a short loop. */
	while (count < MAX_MIN_TRIP_COUNT && loop->count->range.hi > MAX_UNROLLED_TRIP_COUNT &&
	       estimate_packed_cycles(plan, count + epilogue_count, false) >=
		       estimate_scalar_cycles(loop, count + epilogue_count, false))
		count += get_min_step(plan);
	return count / loop->reroll_factor;
}

/* Returns the reason why @plan cannot or should not be used, or NULL if it is profitable. */
const char *check_profitability(struct plan *plan)
{
	const struct loop *loop = plan->loop;
	int128_t max_trip_count = loop->count->range.hi;
	double packed_cycles, scalar_cycles;

	if (plan->reject_reason)
		return plan->reject_reason;
	if (plan->cost >= MAX_COST_RATIO * loop->scalar_cost)
		return format_string(
			"packing is unprofitable: %.1f instructions per iteration against %.0f",
			plan->cost, loop->scalar_cost);
	/* With a larger or unknown trip count, the compiler's own vector loop has a set-up too. */
	if (max_trip_count > MAX_UNROLLED_TRIP_COUNT)
		return NULL;
	packed_cycles =
		estimate_packed_cycles(plan, (int)max_trip_count * loop->reroll_factor, true);
	scalar_cycles =
		estimate_scalar_cycles(loop, (int)max_trip_count * loop->reroll_factor, true);
	if (packed_cycles < scalar_cycles)
		return NULL;
	return format_string("packing %d iterations is unprofitable: %.0f cycles against %.0f",
			     (int)max_trip_count, packed_cycles, scalar_cycles);
}
