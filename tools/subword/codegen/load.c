// SPDX-License-Identifier: MIT
/* Emits vector loads. */
#include "codegen/emitter.h"

/* With a stride above MAX_TUPLE, a half step needs one of the two full loads. */
static bool is_half_load(const struct emitter *e, const struct stream *s)
{
	return is_half_register(e, s->type.bits) && s->stride <= MAX_TUPLE;
}

/* The result is assigned to a temporary immediately, so that the load precedes later stores. */
static const char *emit_tuple_load(struct emitter *e, const struct stream *s, long offset, int slot,
				   int slots, bool interleaved)
{
	const char *key = format_string("%s %ld %d %d", s->cursor->name, offset, slot, interleaved);
	int count = slots * (int)ABS(s->stride) / (ABS(s->stride) > MAX_TUPLE ? 2 : 1);
	const char *address;
	struct line *l;

	for (l = e->loads; l; l = l->next)
		if (!strcmp(l->type, key))
			return l->text;
	l = NEW(struct line);
	*l = (struct line){ .type = key, .next = e->loads };
	address = emit_slot_address(e, s, offset, slot, slots);
	if (is_half_load(e, s))
		l->text = emit_temp(e->body, format_half_tuple_type(s->type, count),
				    format_string("vld%d_%s(%s)", count, format_suffix(s->type),
						  address));
	else
		l->text = emit_temp(
			e->body, format_tuple_type(s->type, count),
			format_string("%s(%s)",
				      format_memory_intrinsic("ld", s->type, count, interleaved),
				      address));
	e->loads = l;
	return l->text;
}

/* Loads a stride-2 stream without deinterleaving it, into two registers for each slot. */
static const char *emit_pair_load(struct emitter *e, const struct node *n, int r)
{
	const struct stream *s = n->stream;
	int slot = get_slot(e, s, r / 2), slots = e->parts > 1 ? 2 : 1;
	const char *reg;

	if (is_half_register(e, s->type.bits))
		reg = assign_to_temp(e, s->type,
				     format_string("vld1q_%s(%s)", format_suffix(s->type),
						   format_element_address(e, s, (long)n->value)));
	else
		reg = format_string("%s.val[%d]",
				    emit_tuple_load(e, s, (long)n->value, slot - slot % slots,
						    slots, false),
				    slot % slots * 2 + r % 2);
	return format_reinterpret(reg, s->type,
				  (struct type){ 2 * s->type.bits, s->type.is_signed });
}

/*
 * Loads a stride of 6 or 8 as two structure loads of half that stride. Their member m has the
 * elements m and m + stride / 2 in alternate lanes.
 */
static const char *emit_wide_stride_load(struct emitter *e, const struct stream *s, long group,
					 int slot, int member)
{
	int count = (int)ABS(s->stride) / 2;
	const char *low = emit_tuple_load(e, s, group, slot, 1, true);
	const char *high = low;

	if (!is_half_register(e, s->type.bits))
		high = emit_tuple_load(e, s, group + count * 128 / s->type.bits, slot, 1, true);
	return format_string("vuzp%dq_%s(%s.val[%d], %s.val[%d])", 1 + member / count,
			     format_suffix(s->type), low, member % count, high, member % count);
}

const char *emit_load(struct emitter *e, const struct node *n, int r)
{
	const struct stream *s = n->stream;
	long group = find_load_group(e->plan->loop, s, (long)n->value);
	int slot = get_slot(e, s, r), slots = count_grouped_slots(e, s, NULL),
	    member = slot % slots;
	const char *name;

	if (n->op == OP_PAIR)
		return emit_pair_load(e, n, r);
	if (ABS(s->stride) > MAX_TUPLE)
		return reverse_if_descending(
			e, s, s->type,
			emit_wide_stride_load(e, s, group, slot, (int)(n->value - group)));
	name = emit_tuple_load(e, s, group, slot - member, slots, ABS(s->stride) > 1);
	member = (s->stride < 0 ? slots - 1 - member : member) + (int)(n->value - group);
	if (slots * ABS(s->stride) > 1)
		name = format_string("%s.val[%d]", name, member);
	if (is_half_load(e, s))
		return format_combine(name, NULL, s->type);
	return reverse_if_descending(e, s, s->type, name);
}
