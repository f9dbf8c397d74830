// SPDX-License-Identifier: MIT
/*
 * Emits lookups in a byte table that is held in 16 registers. The table may have fewer than 256
 * entries, so only those from the lowest to the highest index that the source uses are loaded.
 */
#include "codegen/emitter.h"

#define BYTE	((struct type){ 8, false })

/* Emits a loop that executes @statement. The barrier keeps GCC from replacing it with a call. */
static void emit_counted_loop(struct emitter *e, const char *counter, const char *condition,
			      int step, const char *statement)
{
	struct block *b = create_block(e->setup);

	emit_line(b, "%s;", statement);
	emit_asm_barrier(b, counter);
	emit_nested_block(e->setup, format_string("for (; %s; %s += %d)", condition, counter, step),
			  b);
}

/* Sets @first and @last to the names of the lowest and the highest index. */
static void emit_index_range(struct emitter *e, const char **first, const char **last)
{
	const struct node *index = e->plan->loop->table_index;
	const char *total = e->total->var->name, *counter = emit_temp(e->setup, "int64_t", "0");
	const char *address = format_string("%s + %ld", index->stream->cursor->name,
					    (long)index->value - index->stream->lo);
	const char *low = emit_temp(e->setup, "uint8x16_t",
				    format_string("vld1q_u8(%s + %s - 16)", address, total));
	const char *high = emit_temp(e->setup, "uint8x16_t", low);

	emit_counted_loop(e, counter, format_string("%s < %s - 16", counter, total), 16,
			  format_string("%1$s = vminq_u8(%1$s, vld1q_u8(%3$s + %4$s)), "
					"%2$s = vmaxq_u8(%2$s, vld1q_u8(%3$s + %4$s))",
					low, high, address, counter));
	*first = emit_temp(e->setup, "int64_t", format_string("vminvq_u8(%s)", low));
	*last = emit_temp(e->setup, "int64_t", format_string("vmaxvq_u8(%s)", high));
}

void emit_table_init(struct emitter *e)
{
	const struct memory_ref *ref = e->plan->loop->table;
	const char *table, *copy, *index, *last;

	if (!select_rule(e->plan, build_node(OP_LOOKUP, e->plan->loop->table_index, NULL, NULL), 8)
		     ->uses)
		return;
	table = format_string("(const uint8_t *)(%s)",
			      format_address(ref->stream, ref->offset,
					     format_scalar_type(ref->type)));
	copy = declare_array(e->setup, "uint8_t", TABLE_SIZE);
	emit_index_range(e, &index, &last);
	emit_counted_loop(e, index, format_string("%s <= %s - 15", index, last), 16,
			  format_string("vst1q_u8(%1$s + %2$s, vld1q_u8(%3$s + %2$s))", copy, index,
					table));
	emit_counted_loop(e, index, format_string("%s <= %s", index, last), 1,
			  format_string("vst1q_lane_u8(%1$s + %2$s, vld1q_dup_u8(%3$s + %2$s), 0)",
					copy, index, table));
	for (int i = 0; i < ARRAY_SIZE(e->lookup_tuples); i++)
		e->lookup_tuples[i] =
			emit_temp(e->setup, "uint8x16x4_t",
				  format_string("vld1q_u8_x4(%s + %d)", copy, 64 * i));
}

/* tbx preserves the lanes whose index is outside its 64 entries. */
const char *emit_lookup(struct emitter *e, struct node *n)
{
	const char *index = assign_to_temp(e, BYTE, emit_vector(e, n->arg[0], BYTE, 0));
	const char *result =
		emit_temp(e->body, "uint8x16_t",
			  format_string("vqtbl4q_u8(%s, %s)", e->lookup_tuples[0], index));

	for (int i = 1; i < ARRAY_SIZE(e->lookup_tuples); i++)
		emit_line(e->body, "%s = vqtbx4q_u8(%s, %s, veorq_u8(%s, vdupq_n_u8(%d)));", result,
			  result, e->lookup_tuples[i], index, 64 * i);
	return result;
}
