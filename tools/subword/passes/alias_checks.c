// SPDX-License-Identifier: MIT
/* Dependence analysis assumes that streams do not alias. This pass proves it or adds checks. */
#include "passes/passes.h"

/* Returns true if C's rules guarantee that accesses through @base and @other do not conflict. */
static bool excludes_alias(const struct var *base, const struct var *other)
{
	if (base->is_unaliased)
		return true;
	if (base->is_object && other->is_object)
		return true;
	/* A local pointer may be based on a restrict pointer, but a parameter cannot be. */
	return base->restricted && (other->is_object || other->is_parameter);
}

static bool may_overlap(const struct stream *a, const struct stream *b)
{
	if (a->is_immutable || b->is_immutable)
		return false;
	return a->base == b->base ||
	       !(excludes_alias(a->base, b->base) || excludes_alias(b->base, a->base));
}

/* Returns the size in bytes of the address range that one iteration accesses. */
static int128_t get_span_bytes(const struct stream *s)
{
	return (int128_t)(s->hi - s->lo + 1) * get_element_size(s);
}

static int128_t get_step_bytes(const struct stream *s)
{
	return (int128_t)s->stride * get_element_size(s);
}

static struct node *build_first_address(const struct stream *s)
{
	if (s->cursor)
		return build_var(s->cursor);
	return build_binary_imm(OP_ADD, build_binary(OP_ADD, build_var(s->base), s->start),
				(int128_t)s->lo * get_element_size(s));
}

static struct node *build_total_displacement(const struct loop *loop, const struct stream *s)
{
	return build_binary_imm(OP_MUL, build_binary_imm(OP_SUB, loop->trip_count, 1),
				ABS(get_step_bytes(s)));
}

static struct node *build_lowest_address(const struct loop *loop, const struct stream *s)
{
	return s->stride < 0 ? build_binary(OP_SUB, build_first_address(s),
					    build_total_displacement(loop, s)) :
			       build_first_address(s);
}

/* Returns a mask that is set if @distance is not in [0, @size), in unsigned 64-bit arithmetic. */
static struct node *build_out_of_range(struct node *distance, struct node *size)
{
	return build_not(build_binary(OP_LT, build_binary_imm(OP_ZEXT, distance, 64),
				      build_binary_imm(OP_ZEXT, size, 64)));
}

static struct node *build_disjoint_check(const struct loop *loop, const struct stream *a,
					 const struct stream *b)
{
	struct node *distance =
		build_binary(OP_SUB, build_lowest_address(loop, a), build_lowest_address(loop, b));
	struct node *total = build_binary(OP_ADD, build_total_displacement(loop, a),
					  build_total_displacement(loop, b));

	return build_out_of_range(
		build_binary_imm(OP_ADD,
				 build_binary(OP_ADD, distance, build_total_displacement(loop, a)),
				 get_span_bytes(a) - 1),
		build_binary_imm(OP_ADD, total, get_span_bytes(a) + get_span_bytes(b) - 1));
}

/*
 * If both streams have the same step and loads precede stores, they conflict only if @store
 * writes what a later iteration of the same block loads. This permits the call f(buf, buf, n).
 */
static bool can_check_distance(const struct stream *store, const struct stream *load)
{
	/* The compiler may reorder vector accesses of different types. */
	if ((store->is_untyped || load->is_untyped) && !types_equal(store->type, load->type) &&
	    MIN(store->type.bits, load->type.bits) > 8)
		return false;
	return store->stride > 0 && get_step_bytes(store) == get_step_bytes(load) &&
	       !load->written && !load->read_after_store && !store->forwarded;
}

static struct node *build_distance_check(const struct stream *store, const struct stream *load)
{
	struct node *distance =
		build_binary(OP_SUB, build_first_address(store), build_first_address(load));

	return build_out_of_range(
		build_binary_imm(OP_ADD, distance,
				 get_span_bytes(store) - get_step_bytes(store) - 1),
		build_const((MAX_BLOCK - 2) * get_step_bytes(store) + get_span_bytes(store) +
			    get_span_bytes(load) - 1));
}

/*
 * Returns true if @a and @b access different members of the same structures. A load may include
 * the other's members, but ignores them.
 */
static bool are_distinct_members(const struct stream *a, const struct stream *b)
{
	int128_t period = ABS(get_step_bytes(a));
	int128_t distance =
		(int128_t)b->lo * get_element_size(b) - (int128_t)a->lo * get_element_size(a);

	if (a->base != b->base || a->start != b->start || get_step_bytes(a) != get_step_bytes(b))
		return false;
	if (!period && (distance >= get_span_bytes(a) || -distance >= get_span_bytes(b)))
		return true;
	if (period) {
		int128_t phase = (distance % period + period) % period;

		if (phase >= get_span_bytes(a) && phase + get_span_bytes(b) <= period)
			return true;
	}
	if (period && ABS(distance) < MIN_LANES * period && !can_check_distance(a, b))
		reject_loop("the loop accesses the same elements of %s with two types",
			    a->base->name);
	return false;
}

void add_alias_checks(struct loop *loop)
{
	for_each_stream(store, loop) {
		for_each_stream(other, loop) {
			bool is_index = loop->table && loop->table_index->stream == other;
			bool checks_distance = !is_index && can_check_distance(store, other);

			if (!store->written || (other->written && other >= store) ||
			    !may_overlap(store, other) || are_distinct_members(store, other))
				continue;
			store->may_trail_load |= checks_distance;
			add_guard(&loop->guards, checks_distance ?
							 build_distance_check(store, other) :
							 build_disjoint_check(loop, store, other));
		}
	}
}
