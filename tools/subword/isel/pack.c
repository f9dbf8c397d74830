// SPDX-License-Identifier: MIT
/* Chooses the lane type of each statement and the unroll factor, and estimates the plan's cost. */
#include <math.h>

#include "isel/isel.h"

/* Unrolling stops at this many instructions per block, or this many live registers. */
#define TARGET_BLOCK_COST	48
#define MAX_LIVE_REGISTERS	24
/* If one part loads and stores more registers than this, it spills most of them. */
#define MAX_MEMORY_REGISTERS	40

static bool has_stmt_kind(struct plan *plan, enum stmt_kind kind)
{
	for_each_stmt(s, plan)
		if (s->kind == kind)
			return true;
	return false;
}

static void choose_min_lane_bits(struct plan *plan)
{
	plan->min_lane_bits = 128 / plan->loop->min_lanes;
	for_each_stream(s, plan->loop)
		if (s->stride)
			plan->min_lane_bits = MIN(plan->min_lane_bits, s->type.bits);
	for_each_stmt(s, plan)
		if (s->kind == STMT_SUM || s->kind == STMT_PREFIX_SUM)
			plan->min_lane_bits = MIN(plan->min_lane_bits, s->var->type.bits);
	plan->lanes = 128 / plan->min_lane_bits;
}

/* Returns @total + @n with each term of @n added separately, for multiply-accumulate. */
static struct node *accumulate_terms(struct plan *plan, struct node *total, struct node *n)
{
	if ((n->op != OP_ADD && n->op != OP_SUB) || *node_map_get_int(&plan->uses, n) > 1 ||
	    n->arg[1]->op == OP_CONST)
		return build_binary(OP_ADD, total, n);
	total = accumulate_terms(plan, total, n->arg[0]);
	return n->op == OP_ADD ? accumulate_terms(plan, total, n->arg[1]) :
				 build_binary(OP_SUB, total, n->arg[1]);
}

/*
 * Chooses between pairwise widening adds of narrow terms and a full-width accumulator. Returns
 * the additional instructions.
 */
static int choose_sum_lanes(struct plan *plan, struct stmt *s)
{
	struct node *term = s->value, *chain;
	int bits = s->var->type.bits, extra_cost = 0;
	double min_cost;

	s->range = range_from_type(bits, false);
	s->accumulator = build_carry(s, CARRY_BEFORE);
	s->value = build_binary(OP_ADD, s->accumulator, term);
	s->lane = (struct type){ bits, false };
	chain = accumulate_terms(plan, s->accumulator, term);
	if (select_rule(plan, chain, bits)->cost < select_rule(plan, s->value, bits)->cost)
		s->value = chain;
	min_cost = select_rule(plan, s->value, bits)->cost;

	/* A set mask is -1, so a negated count saves an instruction. */
	for (int negated = 0; negated < 2; negated++) {
		struct node *n = negated ? build_binary(OP_SUB, build_const(0), term) : term;

		for (int w = get_natural_bits(plan, n); w < bits; w *= 2) {
			double cost = select_rule(plan, n, w)->cost + count_registers(plan, w);

			if (cost > min_cost)
				continue;
			min_cost = cost - 0.01;
			extra_cost = count_registers(plan, w);
			s->value = n;
			s->accumulator = NULL;
			s->negated = negated;
			s->lane = (struct type){ w, n->range.lo < 0 };
		}
	}
	return extra_cost;
}

/* The in-register prefix sum uses half-width lanes if the total of one register fits them. */
static int choose_prefix_sum_lanes(struct plan *plan, struct stmt *s)
{
	int bits = s->var->type.bits, half = bits / 2;
	struct range total = range_apply_op(OP_MUL, s->value->range, RANGE(1, 128 / half));

	s->lane = (struct type){ bits, false };
	if (half >= plan->min_lane_bits && range_get_bits(total) <= half)
		s->lane = (struct type){ half, total.lo < 0 };
	return 2 * count_registers(plan, s->lane.bits) * __builtin_ctz(128 / s->lane.bits) +
	       2 * count_registers(plan, bits);
}

static bool is_scattered(struct plan *plan, const struct stmt *s)
{
	struct stmt *group[MAX_STRIDE];

	return find_adjacent_stores(plan, s, group) < ABS(s->stream->stride);
}

static double choose_store_lanes(struct plan *plan, struct stmt *s)
{
	struct stmt *group[MAX_STRIDE];
	int count = find_adjacent_stores(plan, s, group),
	    regs = count_registers(plan, s->stream->type.bits);

	s->lane = s->stream->type;
	if (s->mask && ABS(s->stream->stride) > 1)
		plan->reject_reason =
			format_string("a conditional store has a stride of %ld", s->stream->stride);
	if (s->mask && s->stream->is_predicated && !s->mask->varying)
		plan->reject_reason = "a store has a loop-invariant condition";
	if (s->mask)
		return MASKED_ACCESS_COST(plan);
	return is_scattered(plan, s) ? 2.0 * plan->lanes : (double)regs / count;
}

/* Sets s->lane. Returns the instructions for @s, excluding those that compute its value. */
static double choose_lanes(struct plan *plan, struct stmt *s)
{
	bool is_reduction = s->kind == STMT_BITWISE_REDUCTION || s->kind == STMT_MINMAX;
	struct range r = is_reduction ? s->value->range : s->range;
	struct node_map visited = {};

	s->lane = (struct type){ MAX(range_get_bits(r), plan->min_lane_bits), r.lo < 0 };
	switch (s->kind) {
	case STMT_STORE:
		return choose_store_lanes(plan, s);
	case STMT_SUM:
		return choose_sum_lanes(plan, s);
	case STMT_PREFIX_SUM:
		return choose_prefix_sum_lanes(plan, s);
	case STMT_SERIAL:
		return plan->lanes * (count_operations(s->value, &visited) + 1);
	case STMT_SCALAR_OPERAND:
		return plan->lanes;
	case STMT_FLOAT_MINMAX:
		s->lane = FLOAT_TYPE(32);
		return 3 * count_registers(plan, 32);
	case STMT_MINMAX_INDEX:
		return s->minmax->kind == STMT_MINMAX ? 4 : 0;
	default:
		return count_registers(plan, s->lane.bits);
	}
}

static const struct node *find_unsupported_node(struct plan *plan, struct node *n)
{
	for_each_arg(i, n) {
		int bits = MIN(get_natural_bits(plan, n->arg[i]), 64);

		if (isinf(select_rule(plan, n->arg[i], bits)->cost))
			return find_unsupported_node(plan, n->arg[i]);
	}
	return n;
}

static int commit_root(struct plan *plan, struct node *n, int bits, int uses)
{
	if (!isinf(select_rule(plan, n, bits)->cost))
		return commit_choice(plan, n, bits, uses);
	plan->reject_reason = format_string("NEON has no %s for its operands",
					    op_names[find_unsupported_node(plan, n)->op] ?: "load");
	return 0;
}

static int commit_stmt(struct plan *plan, const struct stmt *s)
{
	int uses = s->kind == STMT_STORE || s->accumulator ? 1 : 2;

	if (s->lane.bits > (s->kind == STMT_MINMAX ? 32 : 64)) {
		plan->reject_reason =
			format_string("%s needs lanes that are too wide", s->var->name);
		return 0;
	}
	return commit_root(plan, s->value, s->lane.bits, uses) +
	       (s->mask ? commit_root(plan, s->mask, s->lane.bits, 1) : 0);
}

/* Returns the number of registers that one part loads and stores with at least @min_stride. */
static int count_memory_registers(struct plan *plan, int min_stride)
{
	int count = 0;

	for_each_memory_ref(ref, plan->loop)
		if (ABS(ref->stream->stride) >= min_stride)
			count += count_registers(plan, ref->type.bits) *
				 (!!ref->value +
				  !!*node_map_get_int(&plan->uses,
						      build_load(ref->stream, ref->offset)));
	return count;
}

static bool can_use_half_step(struct plan *plan)
{
	for_each_stream(s, plan->loop)
		if (s->stride < 0 || s->is_predicated)
			return false;
	for_each_stmt(s, plan)
		if (s->mask || s->prefer_last || s->kind == STMT_PREFIX_SUM ||
		    s->kind == STMT_FLOAT_MINMAX || s->kind > STMT_MINMAX_INDEX)
			return false;
	return plan->lanes > MIN_LANES && !plan->loop->table;
}

static void choose_loop_structure(struct plan *plan, double cost)
{
	/* These reductions include the prologue's inactive lanes, which must then be valid. */
	bool unmasked = has_stmt_kind(plan, STMT_BITWISE_REDUCTION) ||
			has_stmt_kind(plan, STMT_MINMAX) || has_stmt_kind(plan, STMT_FLOAT_MINMAX);
	int live = count_memory_registers(plan, 1), max_unroll = 4, accumulator_count = 0;

	plan->has_masked_prologue = !has_stmt_kind(plan, STMT_FIRST_ORDER_RECURRENCE) &&
				    !has_stmt_kind(plan, STMT_SERIAL) &&
				    !(unmasked && has_stmt_kind(plan, STMT_PREFIX_SUM));
	plan->backward = true;
	for_each_stream(s, plan->loop) {
		plan->backward &= s->stride <= 0;
		plan->has_masked_prologue &= !(unmasked && s->is_predicated);
	}
	for_each_stmt(s, plan) {
		if (s->kind == STMT_STORE && is_scattered(plan, s))
			plan->has_masked_prologue = false;
		if (s->accumulator)
			accumulator_count += count_registers(plan, s->lane.bits);
		if (s->kind == STMT_PREFIX_SUM || s->kind >= STMT_FLOAT_MINMAX ||
		    find_leaf(s->value, OP_INDEX, NULL) ||
		    (s->mask && find_leaf(s->mask, OP_INDEX, NULL)))
			plan->backward = false;
	}

	plan->has_half_step = can_use_half_step(plan);
	/* A half step needs half as many accumulators. */
	if (plan->has_half_step && accumulator_count > MAX_LIVE_REGISTERS / 2) {
		plan->has_only_half_steps = true;
		plan->has_masked_prologue = false;
		max_unroll = 1;
	}

	/* A floating-point minimum or maximum has two accumulators for each register of a block. */
	if (has_stmt_kind(plan, STMT_FLOAT_MINMAX))
		max_unroll /= count_registers(plan, 32);
	plan->unroll = 1;
	while (plan->unroll < max_unroll && plan->unroll * cost < TARGET_BLOCK_COST &&
	       2 * plan->unroll * live <= MAX_LIVE_REGISTERS &&
	       2L * plan->unroll * plan->lanes <= plan->min_dependence_distance)
		plan->unroll *= 2;
}

/* Compilers vectorise these loops equally well, or replace them with memcpy() or memset(). */
static bool is_copy_or_fill(struct plan *plan)
{
	const struct stmt *s = plan->stmts;
	const struct stream *from;

	if (plan->nr_stmts != 1 || s->kind != STMT_STORE || ABS(s->stream->stride) != 1)
		return false;
	from = s->value->stream;
	if (!from)
		return !s->value->varying;
	return from->stride == s->stream->stride && from->type.bits == s->stream->type.bits;
}

/* With a run-time stride, this is a transposition, whose stride is rarely small. */
static bool is_specialised_copy(struct plan *plan)
{
	for_each_stmt(s, plan)
		if (s->kind != STMT_STORE || s->value->op != OP_LOAD)
			return false;
	return plan->loop->assumption;
}

static bool is_plain_interleave(struct plan *plan)
{
	for_each_stmt(s, plan)
		if (s->kind != STMT_STORE || s->stream->stride < 3 ||
		    s->stream->stride > MAX_TUPLE ||
		    (s->value->varying &&
		     (s->value->op != OP_LOAD || s->value->stream->stride != 1)))
			return false;
	return plan->loop->reroll_factor == 1;
}

static const char *find_reject_reason(struct plan *plan, int packed_cost)
{
	const struct loop *loop = plan->loop;
	bool has_array = false;

	for_each_stream(s, plan->loop)
		has_array |= s->stride != 0;
	if (!has_array || !plan->nr_stmts)
		return "the loop has no array access with an effect";
	if (is_copy_or_fill(plan) || is_specialised_copy(plan))
		return "the loop is a plain copy or fill";
	if (is_plain_interleave(plan))
		return "the loop only interleaves arrays, as the compiler does equally well";
	if (has_stmt_kind(plan, STMT_SERIAL) && !packed_cost)
		return "all operations are in a non-associative recurrence";
	if (count_memory_registers(plan, 1) > MAX_MEMORY_REGISTERS)
		return "the loop needs more vector registers than exist";
	if (plan->min_dependence_distance < plan->lanes)
		return format_string(
			"the dependence distance of %ld iterations is less than the lane count",
			plan->min_dependence_distance);
	if ((loop->count->range.hi - loop->needs_scalar_epilogue) * loop->reroll_factor <
	    get_min_step(plan))
		return "the trip count is less than the lane count";
	return NULL;
}

void pack_plan(struct plan *plan)
{
	int packed_cost = 0;
	double cost = 0;

	choose_min_lane_bits(plan);
	count_packed_uses(plan, &plan->uses);
	for_each_stmt(s, plan)
		cost += choose_lanes(plan, s);
	for_each_stmt(s, plan) {
		int stmt_cost = is_packed(s) ? commit_stmt(plan, s) : 0;

		cost += stmt_cost;
		if (!is_leaf(s->value->op))
			packed_cost += stmt_cost;
	}
	choose_loop_structure(plan, cost);
	/* A stride above MAX_TUPLE needs a zip or uzp for each register. */
	cost += count_memory_registers(plan, 1) / 2.0 +
		count_memory_registers(plan, MAX_TUPLE + 1) + 2.0 / plan->unroll;
	plan->reject_reason = plan->reject_reason ?: find_reject_reason(plan, packed_cost);
	plan->cost = plan->reject_reason ? INFINITY : cost / plan->lanes;
}
