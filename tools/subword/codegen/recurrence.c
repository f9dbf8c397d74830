// SPDX-License-Identifier: MIT
/* Emits reductions, prefix sums, first-order recurrences and serial recurrences. */
#include "codegen/emitter.h"

static struct type get_unsigned_lane(int bits)
{
	return (struct type){ bits, false };
}

static const char *emit_initial_vector(struct emitter *e, struct type lane, struct node *n)
{
	return emit_temp(e->setup, format_vector_type(lane),
			 format_string("vdupq_n_%s(%s)", format_suffix(lane),
				       emit_scalar(e->setup, n, lane)));
}

/* Returns a leaf node for the C expression @text of type @type. */
static struct node *build_typed_value(const char *text, struct type type)
{
	struct node *n = build_named_value(text, range_from_type(type.bits, type.is_signed));

	n->var->type = type;
	return n;
}

static struct node *build_last_lane(const char *reg, struct type lane)
{
	return build_typed_value(format_string("vgetq_lane_%s(%s, %d)", format_suffix(lane), reg,
					       128 / lane.bits - 1),
				 lane);
}

/* Returns true if @v may be read-only or in use by another thread, unless the source stores it. */
static bool is_shared(const struct var *v)
{
	return !v->synthetic && (v->in_memory || v->may_alias);
}

/* A shared variable is loaded once, so that emit_write_back() compares with the same value. */
static struct node *get_initial_value(struct emitter *e, const struct stmt *s)
{
	struct stmt_state *state = STMT_STATE(e, s);
	struct type type = s->var->type;

	if (!is_shared(s->var))
		return build_var(s->var);
	if (!state->initial)
		state->initial =
			build_typed_value(emit_temp(e->setup, format_scalar_type(type),
						    emit_scalar(e->setup, build_var(s->var), type)),
					  type);
	return state->initial;
}

/*
 * Assigns the final @value to the variable of @s. A shared variable is stored only if it changed,
 * which proves that the source stores it too. A synthetic variable has no destination, and a cast
 * to void prevents an unused-value warning.
 */
static void emit_write_back(struct emitter *e, const struct stmt *s, struct node *value)
{
	const struct var *v = s->var;
	const char *text = emit_scalar(e->setup, value, v->type);

	if (v->synthetic) {
		emit_line(e->setup, "(void)(%s);", text);
	} else if (is_shared(v)) {
		text = emit_temp(e->setup, format_scalar_type(v->type), text);
		emit_line(e->setup, "if (%s != %s)", text, get_initial_value(e, s)->var->name);
		emit_line(e->setup, "\t%s = %s;", v->name, text);
	} else {
		emit_line(e->setup, "%s = %s;", v->name, text);
	}
}

/* Saves the registers of the current part for the reduction at the end of the block. */
static void collect_registers(struct emitter *e, struct stmt *s)
{
	for_each_reg(r, e, s->lane.bits) {
		const char *reg = emit_vector(e, s->value, s->lane, r);

		/* The other reductions are idempotent, so they may repeat valid lanes. */
		if (s->kind == STMT_SUM || s->op == OP_XOR) {
			reg = mask_inactive_lanes(e, s->lane, r, reg, NULL);
		} else if (is_half_register(e, s->lane.bits)) {
			reg = format_low_half(reg, s->lane);
			reg = assign_to_temp(e, s->lane, format_combine(reg, reg, s->lane));
		}
		STMT_STATE(e, s)->pending[e->part * count_registers(e->plan, s->lane.bits) + r] =
			reg;
	}
}

static int count_collected_registers(const struct emitter *e, const struct stmt *s)
{
	return e->parts * count_active_registers(e, s->lane.bits);
}

static struct type get_accumulator_lane(const struct stmt *s)
{
	return (struct type){ s->var->type.bits, s->lane.is_signed };
}

static int count_accumulators(const struct emitter *e, const struct stmt *s)
{
	return s->accumulator ? count_registers(e->plan, s->lane.bits) : 1;
}

static void emit_sum_init(struct emitter *e, struct stmt *s)
{
	for (int r = 0; r < count_accumulators(e, s); r++)
		STMT_STATE(e, s)->name[r] =
			emit_initial_vector(e, get_accumulator_lane(s), build_const(0));
}

static void emit_sum_part(struct emitter *e, struct stmt *s)
{
	const char **total = STMT_STATE(e, s)->name;
	struct vector_value *v;

	if (!s->accumulator) {
		collect_registers(e, s);
		return;
	}
	if (s->value == s->accumulator)
		return;
	v = get_value_slot(e, s->accumulator, s->lane.bits);
	v->lane = s->lane;
	memcpy((void *)v->reg, (void *)total, sizeof(v->reg));
	for_each_reg(r, e, s->lane.bits)
		emit_line(e->body, "%s = %s;", total[r],
			  mask_inactive_lanes(e, s->lane, r, emit_vector(e, s->value, s->lane, r),
					      total[r]));
}

/* The pairwise sums cannot overflow the doubled lane width, because a block has few registers. */
static void emit_sum_block(struct emitter *e, struct stmt *s)
{
	const char **regs = STMT_STATE(e, s)->pending;
	struct type lane = s->lane;
	int count = count_collected_registers(e, s);

	for (; lane.bits < s->var->type.bits; lane.bits *= 2) {
		struct type wider = { 2 * lane.bits, lane.is_signed };
		bool last = wider.bits == s->var->type.bits;
		const char *sum = STMT_STATE(e, s)->name[0];

		if (!last)
			sum = emit_temp(e->body, format_vector_type(wider),
					format_string("vpaddlq_%s(%s)", format_suffix(lane),
						      regs[0]));
		for (int i = !last; i < count; i++)
			emit_line(e->body, "%s = vpadalq_%s(%s, %s);", sum, format_suffix(lane),
				  sum, regs[i]);
		regs[0] = sum;
		count = 1;
	}
}

static void emit_sum_result(struct emitter *e, struct stmt *s)
{
	struct type lane = get_unsigned_lane(s->var->type.bits);
	const char *total =
		format_reinterpret(STMT_STATE(e, s)->name[0], get_accumulator_lane(s), lane);

	for (int r = 1; r < count_accumulators(e, s); r++)
		total = format_string("vaddq_%s(%s, %s)", format_suffix(lane), total,
				      STMT_STATE(e, s)->name[r]);
	total = format_string("vaddvq_%s(%s)", format_suffix(lane), total);
	emit_write_back(e, s,
			build_binary(s->negated ? OP_SUB : OP_ADD, get_initial_value(e, s),
				     build_typed_value(total, lane)));
}

static void emit_prefix_sum_init(struct emitter *e, struct stmt *s)
{
	STMT_STATE(e, s)->name[0] = emit_initial_vector(e, get_unsigned_lane(s->var->type.bits),
							get_initial_value(e, s));
}

/* Computes the inclusive prefix sum of register @r in log2(lanes) steps. */
static const char *emit_register_prefix_sum(struct emitter *e, struct stmt *s, int r)
{
	struct type lane = get_unsigned_lane(s->lane.bits);
	const char *t = format_suffix(lane), *reg = emit_vector(e, s->value, lane, r);
	int lanes = 128 / lane.bits;

	reg = emit_temp(e->body, format_vector_type(lane),
			mask_inactive_lanes(e, lane, r, reg, NULL));
	for (int shift = 1; shift < lanes; shift *= 2)
		emit_line(e->body, "%s = vaddq_%s(%s, vextq_%s(vdupq_n_%s(0), %s, %d));", reg, t,
			  reg, t, t, reg, lanes - shift);
	return format_reinterpret(reg, lane, s->lane);
}

static void emit_prefix_sum_part(struct emitter *e, struct stmt *s)
{
	struct vector_value *out =
		get_value_slot(e, build_carry(s, CARRY_AFTER), s->var->type.bits);
	struct type total = get_accumulator_lane(s), lane = get_unsigned_lane(total.bits);
	const char *carry = STMT_STATE(e, s)->name[0], *t = format_suffix(s->lane);
	int n = 0;

	out->lane = total;
	for_each_reg(r, e, s->lane.bits) {
		const char *sums = emit_register_prefix_sum(e, s, r),
			   *base = format_reinterpret(carry, lane, total);
		const char *low = format_string("vaddw_%s(%s, vget_low_%s(%s))", t, base, t, sums);
		const char *high = format_string("vaddw_high_%s(%s, %s)", t, base, sums);

		if (s->lane.bits == total.bits) {
			out->reg[n++] = assign_to_temp(
				e, total, format_string("vaddq_%s(%s, %s)", t, base, sums));
		} else {
			out->reg[n++] = assign_to_temp(e, total, low);
			out->reg[n++] = assign_to_temp(e, total, high);
		}
		emit_line(e->body, "%s = vdupq_laneq_%s(%s, %d);", carry, format_suffix(lane),
			  format_reinterpret(out->reg[n - 1], total, lane), 128 / lane.bits - 1);
	}
}

static void emit_prefix_sum_result(struct emitter *e, struct stmt *s)
{
	emit_write_back(e, s,
			build_last_lane(STMT_STATE(e, s)->name[0],
					get_unsigned_lane(s->var->type.bits)));
}

static void emit_reduction_step(struct emitter *e, struct block *b, const struct stmt *s,
				const char *lanes, const char *reg)
{
	const char *name = s->op == OP_OR ? "orr" : s->op == OP_XOR ? "eor" : op_names[s->op];

	emit_line(b, "%s = v%sq_%s(%s, %s);", lanes, name, format_suffix(s->lane), lanes, reg);
}

static void emit_bitwise_init(struct emitter *e, struct stmt *s)
{
	STMT_STATE(e, s)->name[0] =
		emit_initial_vector(e, s->lane, build_const(s->op == OP_AND ? -1 : 0));
}

static void emit_reduction_block(struct emitter *e, struct stmt *s)
{
	for (int i = 0; i < count_collected_registers(e, s); i++)
		emit_reduction_step(e, e->body, s, STMT_STATE(e, s)->name[0],
				    STMT_STATE(e, s)->pending[i]);
}

static void emit_bitwise_result(struct emitter *e, struct stmt *s)
{
	const char *lanes = STMT_STATE(e, s)->name[0], *t = format_suffix(s->lane);

	for (int shift = 64 / s->lane.bits; shift; shift /= 2)
		emit_reduction_step(e, e->setup, s, lanes,
				    format_string("vextq_%s(%s, %s, %d)", t, lanes, lanes, shift));
	emit_write_back(e, s,
			build_binary(s->op, get_initial_value(e, s),
				     build_last_lane(lanes, s->lane)));
}

static void emit_minmax_init(struct emitter *e, struct stmt *s)
{
	struct range r = s->value->range;
	struct stmt_state *c = STMT_STATE(e, s);

	if (!s->has_index) {
		c->name[0] =
			emit_initial_vector(e, s->lane, build_const(s->op == OP_MAX ? r.lo : r.hi));
		return;
	}
	c->name[0] = emit_temp(e->setup, format_scalar_type(s->var->type),
			       emit_scalar(e->setup, get_initial_value(e, s), s->var->type));
	c->best_index = emit_temp(e->setup, "int64_t", "-1");
}

/*
 * Returns the index of the first lane in the block that equals @best, or the last if
 * prefer_last.
 */
static const char *emit_lane_search(struct emitter *e, struct stmt *s, struct block *b,
				    const char *best)
{
	struct type lane = get_unsigned_lane(s->lane.bits);
	const char *t = format_suffix(lane), *op_name = s->prefer_last ? "max" : "min",
		   *result = NULL;

	best = emit_temp(b, format_vector_type(s->lane),
			 format_string("vdupq_n_%s((%s)%s)", format_suffix(s->lane),
				       format_scalar_type(s->lane), best));
	for (int i = 0; i < count_collected_registers(e, s); i++) {
		const char *indices = get_lane_table(e, lane.bits, false);

		if (i)
			indices = format_string("vaddq_%s(%s, vdupq_n_%s(%d))", t, indices, t,
						i * 128 / lane.bits);
		indices = format_string("v%sq_%s(%s, vceqq_%s(%s, %s))",
					s->prefer_last ? "and" : "orn", t, indices,
					format_suffix(s->lane), STMT_STATE(e, s)->pending[i], best);
		if (result)
			emit_line(b, "%s = v%sq_%s(%s, %s);", result, op_name, t, result, indices);
		else
			result = emit_temp(b, format_vector_type(lane), indices);
	}
	return format_string("v%svq_%s(%s)", op_name, t, result);
}

/*
 * The lane search runs only in blocks that improve the current minimum or maximum, which are
 * rare.
 */
static void emit_minmax_block(struct emitter *e, struct stmt *s)
{
	struct stmt_state *c = STMT_STATE(e, s);
	const char *t = format_suffix(s->lane), *lanes, *best;
	struct block *update = create_block(e->body);

	if (!s->has_index) {
		emit_reduction_block(e, s);
		return;
	}
	lanes = emit_temp(e->body, format_vector_type(s->lane), c->pending[0]);
	for (int i = 1; i < count_collected_registers(e, s); i++)
		emit_reduction_step(e, e->body, s, lanes, c->pending[i]);
	best = emit_temp(e->body, format_scalar_type(s->var->type),
			 format_string("(%s)v%svq_%s(%s)", format_scalar_type(s->var->type),
				       op_names[s->op], t, lanes));
	emit_line(update, "%s = %s + %s;", c->best_index, format_block_start(e),
		  emit_lane_search(e, s, update, best));
	emit_line(update, "%s = %s;", c->name[0], best);
	emit_nested_block(e->body,
			  format_string("if (%s %c%s %s)", best, s->op == OP_MAX ? '>' : '<',
					s->prefer_last ? "=" : "", c->name[0]),
			  update);
}

static void emit_minmax_result(struct emitter *e, struct stmt *s)
{
	const char *best = STMT_STATE(e, s)->name[0];

	if (!s->has_index)
		best = emit_temp(e->setup, format_scalar_type(s->var->type),
				 format_string("(%s)v%svq_%s(%s)", format_scalar_type(s->var->type),
					       op_names[s->op], format_suffix(s->lane), best));
	emit_write_back(e, s,
			build_binary(s->op, get_initial_value(e, s),
				     build_typed_value(best, s->var->type)));
}

static void emit_minmax_index_result(struct emitter *e, struct stmt *s)
{
	const char *best_index = STMT_STATE(e, s->minmax)->best_index;
	struct node *index = find_leaf(s->value, OP_INDEX, NULL), *n = s->value;
	struct block *b = create_block(e->setup);

	if (index)
		n = substitute_node(n, index, build_named_value(best_index, index->range));
	emit_line(b, "%s = %s;", s->var->name, emit_scalar(b, n, s->var->type));
	emit_nested_block(e->setup, format_string("if (%s >= 0)", best_index), b);
}

static void emit_first_order_init(struct emitter *e, struct stmt *s)
{
	STMT_STATE(e, s)->name[0] = emit_initial_vector(e, s->lane, get_initial_value(e, s));
}

static bool is_used(struct emitter *e, struct stmt *s, enum carry_phase phase)
{
	return select_rule(e->plan, build_carry(s, phase), s->lane.bits)->uses;
}

static void emit_first_order_part(struct emitter *e, struct stmt *s)
{
	struct vector_value *out = get_value_slot(e, build_carry(s, CARRY_BEFORE), s->lane.bits);
	const char *previous = STMT_STATE(e, s)->name[0];

	out->lane = s->lane;
	for_each_reg(r, e, s->lane.bits) {
		const char *reg = emit_vector(e, s->value, s->lane, r);

		if (is_used(e, s, CARRY_BEFORE))
			out->reg[r] = assign_to_temp(e, s->lane,
						     format_string("vextq_%s(%s, %s, %d)",
								   format_suffix(s->lane), previous,
								   reg, 128 / s->lane.bits - 1));
		emit_line(e->body, "%s = %s;", previous, reg);
	}
}

static void emit_first_order_result(struct emitter *e, struct stmt *s)
{
	emit_write_back(e, s, build_last_lane(STMT_STATE(e, s)->name[0], s->lane));
}

static void emit_serial_init(struct emitter *e, struct stmt *s)
{
	struct type t = { MAX(s->var->type.bits, 32),
			  s->var->type.is_signed || s->var->type.bits < 32 };

	STMT_STATE(e, s)->name[0] = emit_temp(e->setup, format_scalar_type(t),
					      emit_scalar(e->setup, get_initial_value(e, s), t));
	STMT_STATE(e, s)->type = t;
}

/* Adds a replacement to @names that reads the variable of @s from the C expression @text. */
static void rename_phi(struct rewriter *names, const struct stmt *s, const char *text,
		       struct type type)
{
	struct var *v = NEW(struct var);
	struct node *to = build_leaf(OP_PHI, v, s->range);

	*v = (struct var){ .name = text, .type = type };
	*node_map_get_slot(&names->replacements, build_leaf(OP_PHI, s->var, s->range)) = to;
}

static void spill_scalar_operand(struct emitter *e, struct stmt *s, struct rewriter *names,
				 const char *counter)
{
	const char *array = declare_array(e->body, format_scalar_type(s->lane), e->plan->lanes);

	for_each_reg(r, e, s->lane.bits)
		emit_line(e->body, "vst1q_%s(%s + %d, %s);", format_suffix(s->lane), array,
			  r * 128 / s->lane.bits, emit_vector(e, s->value, s->lane, r));
	rename_phi(names, s, format_string("%s[%s]", array, counter), s->lane);
}

/* If packed code uses @s at @phase, makes the scalar loop @b store each value to an array. */
static void record_serial_values(struct emitter *e, struct stmt *s, enum carry_phase phase,
				 struct block *b, const char *counter)
{
	struct vector_value *out = get_value_slot(e, build_carry(s, phase), s->lane.bits);
	const char *array;

	if (!is_used(e, s, phase))
		return;
	array = declare_array(e->body, format_scalar_type(s->lane), e->plan->lanes);
	emit_line(b, "%s[%s] = (%s)%s;", array, counter, format_scalar_type(s->lane),
		  STMT_STATE(e, s)->name[0]);
	out->lane = s->lane;
	for_each_reg(r, e, s->lane.bits)
		out->reg[r] = format_string("vld1q_%s(%s + %d)", format_suffix(s->lane), array,
					    r * 128 / s->lane.bits);
}

#define for_each_serial(t, e, s) \
	for_each_stmt(t, (e)->plan) \
		for_each_if(t->component == (s)->component && t->kind == STMT_SERIAL)

/* The first statement of a component emits the scalar loop for the whole component. */
static void emit_serial_part(struct emitter *e, struct stmt *s)
{
	struct block *b = create_block(e->body);
	struct rewriter names = {};
	const char *counter;

	for_each_serial(t, e, s) {
		if (t < s)
			return;
		rename_phi(&names, t, STMT_STATE(e, t)->name[0], STMT_STATE(e, t)->type);
	}
	counter = declare_temp(e->body, "int");
	b->hoist = e->setup;
	for_each_stmt(t, e->plan)
		if (t->component == s->component && t->kind == STMT_SCALAR_OPERAND)
			spill_scalar_operand(e, t, &names, counter);

	for_each_serial(t, e, s) {
		struct stmt_state *c = STMT_STATE(e, t);

		record_serial_values(e, t, CARRY_BEFORE, b, counter);
		c->name[1] = emit_temp(b, format_scalar_type(c->type),
				       emit_scalar(b, rewrite_node(&names, t->value), c->type));
	}
	for_each_serial(t, e, s) {
		emit_line(b, "%s = %s;", STMT_STATE(e, t)->name[0], STMT_STATE(e, t)->name[1]);
		emit_asm_barrier(b, STMT_STATE(e, t)->name[0]);
		record_serial_values(e, t, CARRY_AFTER, b, counter);
	}
	emit_unrolled_loop(e->body, counter, e->plan->lanes, b);
}

static void emit_serial_result(struct emitter *e, struct stmt *s)
{
	emit_write_back(e, s, build_typed_value(STMT_STATE(e, s)->name[0], STMT_STATE(e, s)->type));
}

const struct recurrence_ops recurrence_ops[] = {
	[STMT_SUM] = { emit_sum_init, emit_sum_part, emit_sum_block, emit_sum_result },
	[STMT_PREFIX_SUM] = { emit_prefix_sum_init, emit_prefix_sum_part, NULL,
			      emit_prefix_sum_result },
	[STMT_BITWISE_REDUCTION] = { emit_bitwise_init, collect_registers, emit_reduction_block,
				     emit_bitwise_result },
	[STMT_MINMAX] = { emit_minmax_init, collect_registers, emit_minmax_block,
			  emit_minmax_result },
	[STMT_FLOAT_MINMAX] = { emit_float_minmax_init, emit_float_minmax_part, NULL,
				emit_float_minmax_result },
	[STMT_MINMAX_INDEX] = { NULL, NULL, NULL, emit_minmax_index_result },
	[STMT_FIRST_ORDER_RECURRENCE] = { emit_first_order_init, emit_first_order_part, NULL,
					  emit_first_order_result },
	[STMT_SERIAL] = { emit_serial_init, emit_serial_part, NULL, emit_serial_result },
	[STMT_SCALAR_OPERAND] = { NULL, NULL, NULL, NULL },
};
