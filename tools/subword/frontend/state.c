// SPDX-License-Identifier: MIT
/* The symbolic state of lowering: the current value of each variable and memory reference. */
#include "frontend/lower.h"

#define MAX_STEPS	4000

void count_step(struct lowering *l)
{
	increment_bounded(&l->step_count, MAX_STEPS, "expressions and statements");
}

struct state *fork_state(struct lowering *l)
{
	l->block_index++;
	return memcpy(NEW(struct state), l->state, sizeof(*l->state));
}

/* A local that is uninitialised on one path takes its value from the other path. */
static struct node *merge_values(struct node *mask, struct node *a, struct node *b,
				 struct node *default_value)
{
	if (a == b)
		return a;
	a = a ?: default_value;
	b = b ?: default_value;
	if (!a || !b)
		return a ?: b;
	return build_node(OP_SELECT, mask, a, b);
}

/* Merges @taken, the state of the path on which @mask is set, into the current state. */
void merge_states(struct lowering *l, struct node *mask, const struct state *taken)
{
	struct state *s = l->state;

	l->block_index++;
	for (int i = 0; i < l->nr_slots; i++) {
		s->value[i] = merge_values(mask, taken->value[i], s->value[i], l->slots[i].initial);
		s->written[i] =
			merge_values(mask, taken->written[i], s->written[i], build_const(0));
		s->read[i] = merge_values(mask, taken->read[i], s->read[i], build_const(0));
		s->accessed[i] &= taken->accessed[i];
	}
	s->has_stored |= taken->has_stored;
	s->result = merge_values(mask, taken->result, s->result, NULL);
}

int add_slot(struct lowering *l, struct slot slot)
{
	*PUSH(l->slots, l->nr_slots, "variables and addresses") = slot;
	return l->nr_slots - 1;
}

int find_slot(struct lowering *l, CXCursor decl)
{
	for (int i = 0; i < l->nr_slots; i++)
		if (!l->slots[i].ref && !l->slots[i].aggregate &&
		    clang_equalCursors(l->slots[i].decl, decl))
			return i;
	return -1;
}

struct node *read_slot(struct lowering *l, int slot)
{
	const struct slot *s = &l->slots[slot];

	l->state->accessed[slot] = true;
	if (s->ref) {
		s->ref->read_after_store |= l->state->has_stored;
		l->state->read[slot] = build_const(-1);
	}
	if (!l->state->value[slot] && !s->initial)
		reject_loop("the loop reads %s before initialising it",
			    get_name((s->aggregate ?: s)->decl));
	return l->state->value[slot] ?: s->initial;
}

void write_slot(struct lowering *l, int slot, struct node *value)
{
	const struct slot *s = &l->slots[slot];

	if (s->ref && l->state->value[slot] && may_be_product(l->state->value[slot]))
		l->loop->overwrites_product = true;
	l->state->value[slot] = value;
	if (s->var)
		s->var->order = ++l->assignment_count;
	if (!s->ref)
		return;
	if (s->ref->pointer)
		reject_loop("the loop stores a pointer");
	s->ref->order = ++l->assignment_count;
	l->state->written[slot] = build_const(-1);
	l->state->accessed[slot] = true;
	l->state->has_stored = true;
}

struct node *read_lvalue(struct lowering *l, struct lvalue lvalue)
{
	return build_wrap(build_binary_imm(OP_SHR, read_slot(l, lvalue.slot), lvalue.shift),
			  lvalue.type);
}

/* A partial write preserves the other bits of the slot. Those of an uninitialised local are 0. */
void write_lvalue(struct lowering *l, struct lvalue lvalue, struct node *value)
{
	const struct slot *s = &l->slots[lvalue.slot];
	int128_t mask = (((int128_t)1 << lvalue.type.bits) - 1) << lvalue.shift;
	struct node *old = l->state->value[lvalue.slot] ?: s->initial ?: build_const(0);

	if (lvalue.type.bits < s->type.bits)
		value = build_binary(OP_OR, build_binary_imm(OP_AND, old, ~mask),
				     build_binary_imm(OP_SHL,
						      build_binary_imm(OP_ZEXT, value,
								       lvalue.type.bits),
						      lvalue.shift));
	write_slot(l, lvalue.slot, build_wrap(value, s->type));
}
