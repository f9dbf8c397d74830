// SPDX-License-Identifier: MIT
/*
 * Addressing and masking for vector loads and stores. The registers of a stream in one block
 * are numbered as slots, in iteration order. With stride 1, one instruction accesses up to four
 * adjacent slots. With a larger stride, it accesses the interleaved elements of one slot.
 */
#include "codegen/emitter.h"

int get_slot(const struct emitter *e, const struct stream *s, int r)
{
	int regs = count_registers(e->plan, s->type.bits);

	return e->part * regs + (e->plan->backward ? regs - 1 - r : r);
}

/* Returns true if the instruction selected for @n writes its result to an operand register. */
static bool overwrites_operand(struct plan *plan, struct node *n, int bits)
{
	const struct choice *c = select_rule(plan, n, bits);

	if (!c->rule)
		return n->varying;
	if (!c->rule->cost)
		return overwrites_operand(plan, BOUND(c->binding, c->rule->code[1]), bits);
	return strstr(c->rule->code, "$^") || !strncmp(c->rule->code, "vbsl", 4);
}

/*
 * Returns the number of slots that one instruction accesses. @store is NULL for a load. GCC
 * inserts moves to make the registers consecutive, which costs more than grouping saves for a
 * filter with many taps, and for a store whose value is tied to an operand register.
 */
int count_grouped_slots(const struct emitter *e, const struct stream *s, const struct stmt *store)
{
	int slots = MIN(e->parts * count_active_registers(e, s->type.bits), MAX_TUPLE);

	if (ABS(s->stride) > 1)
		return 1;
	if (store && (store->mask || overwrites_operand(e->plan, store->value, store->lane.bits)))
		return 1;
	if (store)
		return slots;
	return slots < MAX_TUPLE || s->hi - s->lo > 2 ? 1 : slots;
}

const char *format_element_address(struct emitter *e, const struct stream *s, long offset)
{
	e->accessed[s - e->plan->loop->streams] = true;
	offset -= s->lo + e->cursor_offsets[s - e->plan->loop->streams];
	if (!offset)
		return s->cursor->name;
	return format_string("%s %c %ld", s->cursor->name, offset < 0 ? '-' : '+', ABS(offset));
}

/*
 * Advances the cursor of @s to @to elements past its value at block entry. The asm barrier
 * makes GCC use post-increment addressing instead of recomputing each address.
 */
void move_cursor(struct emitter *e, const struct stream *s, struct node *to)
{
	long *offset = &e->cursor_offsets[s - e->plan->loop->streams];
	struct node *delta = build_binary_imm(OP_SUB, to, *offset);

	*offset = (long)to->value;
	if (is_const(delta, 0))
		return;
	emit_line(e->body, "%s += %s;", s->cursor->name,
		  emit_scalar(e->body, delta, (struct type){ 64, true }));
	if (s->stride > 0 && !e->active_mask && !e->is_half_step)
		emit_asm_barrier(e->body, s->cursor->name);
}

/* Returns the lowest address of the @count slots that start at @slot. May advance the cursor. */
const char *emit_slot_address(struct emitter *e, const struct stream *s, long offset, int slot,
			      int count)
{
	long lanes = 128 / s->type.bits;

	offset += s->stride * (s->stride > 0 ? slot * lanes : (slot + count) * lanes - 1);
	if (count * s->stride > 1)
		move_cursor(e, s, build_const(offset - s->lo));
	return format_element_address(e, s, offset);
}

/* Converts @reg between memory order and iteration order. */
const char *reverse_if_descending(struct emitter *e, const struct stream *s, struct type lane,
				  const char *reg)
{
	struct type bytes = { 8, false };

	if (s->stride > 0 || e->plan->backward)
		return reg;
	return format_reinterpret(format_string("vqtbl1q_u8(%s, %s)",
						format_reinterpret(reg, lane, bytes),
						get_lane_table(e, lane.bits, true)),
				  bytes, lane);
}

/*
 * Loads or stores the lanes of @reg that are set in @mask: with one vector access if all are
 * set, otherwise with one scalar access for each set lane.
 */
void emit_masked_access(struct emitter *e, struct type lane, const char *mask, const char *address,
			const char *reg, bool store)
{
	struct block *full_block = create_block(e->body), *partial_block = create_block(e->body),
		     *lane_block = create_block(e->body);
	int lanes = 128 / lane.bits;
	const char *suffix = format_suffix(lane), *counter = declare_temp(partial_block, "int"),
		   *bits;
	const char *array = declare_array(partial_block, format_scalar_type(lane), lanes);

	/* Narrow the mask to 64 bits, four for each byte. */
	mask = format_reinterpret(mask, (struct type){ lane.bits, false },
				  (struct type){ 16, false });
	bits = emit_temp(e->body, "uint64_t",
			 format_string("vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(%s, 4)), 0)",
				       mask));
	emit_line(lane_block, "if (%s >> %d * %s & 1)", bits, 64 / lanes, counter);
	emit_line(partial_block, "vst1q_%s(%s, %s);", suffix, array, reg);
	if (store) {
		emit_line(full_block, "vst1q_%s(%s, %s);", suffix, address, reg);
		emit_line(lane_block, "\t(%s)[%s] = %s[%s];", address, counter, array, counter);
		emit_unrolled_loop(partial_block, counter, lanes, lane_block);
	} else {
		emit_line(full_block, "%s = vld1q_%s(%s);", reg, suffix, address);
		emit_line(lane_block, "\t%s[%s] = (%s)[%s];", array, counter, address, counter);
		emit_unrolled_loop(partial_block, counter, lanes, lane_block);
		emit_line(partial_block, "%s = vld1q_%s(%s);", reg, suffix, array);
	}
	emit_nested_block(e->body, format_string("if (%s == UINT64_MAX)", bits), full_block);
	emit_nested_block(e->body, format_string("else if (%s)", bits), partial_block);
}
