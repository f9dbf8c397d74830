// SPDX-License-Identifier: MIT
/* Emits vector stores. */
#include "codegen/emitter.h"

/* Returns register @r of the mask of @s, with its lanes in memory order. */
static const char *emit_store_mask(struct emitter *e, const struct stmt *s, int r)
{
	struct type lane = { s->lane.bits, false };
	const char *mask = mask_inactive_lanes(e, lane, r, emit_vector(e, s->mask, lane, r), NULL);

	return reverse_if_descending(e, s->stream, lane, mask);
}

/* Computes the registers that @s stores in the current part. flush_stores() emits the stores. */
void prepare_store(struct emitter *e, struct stmt *s)
{
	struct stream *stream = s->stream;

	for_each_reg(r, e, s->lane.bits) {
		const char *reg = emit_vector(e, s->value, s->lane, r);
		int slot = get_slot(e, stream, r);

		/* Preserve inactive lanes if a later iteration may load them. */
		if (e->active_mask && (stream->read || stream->may_trail_load) && !s->mask)
			reg = mask_inactive_lanes(e, s->lane, r, reg,
						  emit_vector(e, build_load(stream, s->offset),
							      s->lane, r));
		STMT_STATE(e, s)->pending[slot] = reverse_if_descending(e, stream, s->lane, reg);
		if (s->mask)
			STMT_STATE(e, s)->masks[slot] = emit_store_mask(e, s, r);
	}
}

static const char *emit_tuple(struct emitter *e, const char *type, const char **regs, int count)
{
	const char *name;

	if (count == 1)
		return regs[0];
	name = declare_temp(e->body, type);
	for (int i = 0; i < count; i++)
		emit_line(e->body, "%s.val[%d] = %s;", name, i, regs[i]);
	return name;
}

/*
 * Emits one store for each element, because the source does not write those in between. GCC copies
 * all registers for each store of a structure lane, so these are not used.
 */
static void emit_lane_stores(struct emitter *e, const struct stmt *s, int slot,
			     const char **members, int count)
{
	const struct stream *stream = s->stream;
	int lanes = (is_half_register(e, s->lane.bits) ? 64 : 128) / s->lane.bits;

	for (int k = 0; k < count; k++)
		members[k] = assign_to_temp(e, s->lane, members[k]);
	for (int i = 0; i < lanes; i++)
		for (int k = 0; k < count; k++)
			emit_line(e->body, "vst1q_lane_%s(%s, %s, %d);", format_suffix(s->lane),
				  format_element_address(
					  e, stream,
					  s->offset + k + stream->stride * (slot * lanes + i)),
				  members[k], stream->stride > 0 ? i : lanes - 1 - i);
}

/* Stores a stride of 6 or 8 as two structure stores of half that stride. */
static void emit_wide_stride_store(struct emitter *e, const struct stmt *s, int slot,
				   const char **members)
{
	int count = (int)ABS(s->stream->stride) / 2;

	for (int i = 0; i < 2 * count; i++)
		members[i] = assign_to_temp(e, s->lane, members[i]);
	for (int half = 0; half < (is_half_register(e, s->lane.bits) ? 1 : 2); half++) {
		const char *zipped[MAX_TUPLE], *data;

		for (int i = 0; i < count; i++)
			zipped[i] = format_string("vzip%dq_%s(%s, %s)", 1 + half,
						  format_suffix(s->lane), members[i],
						  members[count + i]);
		data = emit_tuple(e, format_tuple_type(s->lane, count), zipped, count);
		emit_line(e->body, "%s(%s, %s);",
			  format_memory_intrinsic("st", s->lane, count, true),
			  emit_slot_address(e, s->stream,
					    s->offset + half * count * 128 / s->lane.bits, slot, 1),
			  data);
	}
}

static void emit_half_store(struct emitter *e, const struct stmt *s, const char **members,
			    int count)
{
	const char *data;

	for (int i = 0; i < count; i++)
		members[i] = format_low_half(members[i], s->lane);
	data = emit_tuple(e, format_half_tuple_type(s->lane, count), members, count);
	emit_line(e->body, "vst%d_%s(%s, %s);", count, format_suffix(s->lane),
		  format_element_address(e, s->stream, s->offset), data);
}

void flush_stores(struct emitter *e, struct stmt *s)
{
	const struct stream *stream = s->stream;
	struct stmt *group[MAX_STRIDE];
	int count = find_adjacent_stores(e->plan, s, group),
	    regs = count_active_registers(e, s->lane.bits);
	int slots = count_grouped_slots(e, stream, s);

	if (group[0] != s)
		return;
	for (int end = e->part * regs + 1; end <= (e->part + 1) * regs; end++) {
		const char *members[MAX_STRIDE] = {}, *data, *address;
		int slot = end - slots;

		if (end % slots)
			continue;
		for (int i = 0; i < count; i++)
			for (int k = 0; k < slots; k++)
				members[i + (stream->stride < 0 ? slots - 1 - k : k)] =
					STMT_STATE(e, group[i])->pending[slot + k];
		if (count < ABS(stream->stride)) {
			emit_lane_stores(e, s, slot, members, count);
			continue;
		}
		if (count > MAX_TUPLE) {
			emit_wide_stride_store(e, s, slot, members);
			continue;
		}
		if (is_half_register(e, s->lane.bits)) {
			emit_half_store(e, s, members, count);
			continue;
		}
		data = emit_tuple(e, format_tuple_type(s->lane, count * slots), members,
				  count * slots);
		address = emit_slot_address(e, stream, s->offset, slot, slots);
		if (s->mask)
			emit_masked_access(e, s->lane, STMT_STATE(e, s)->masks[slot], address,
					   assign_to_temp(e, s->lane, data), true);
		else
			emit_line(e->body, "%s(%s, %s);",
				  format_memory_intrinsic("st", s->lane, count * slots,
							  ABS(stream->stride) > 1),
				  address, data);
	}
}
