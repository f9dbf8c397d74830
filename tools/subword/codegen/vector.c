// SPDX-License-Identifier: MIT
/* Emits nodes as NEON intrinsics, using the rules that instruction selection chose. */
#include "codegen/emitter.h"

/* The maximum length in characters of a single-use expression that gets no temporary. */
#define MAX_INLINE_LENGTH	44

static const struct vector_value *emit_value(struct emitter *e, struct node *n, int bits);

/* Returns an expression for the index of the first iteration of the current block. */
const char *format_block_start(struct emitter *e)
{
	return e->active_mask ? "0" : format_string("%s - %s", e->total->var->name, e->remaining);
}

static const char *emit_index_vector(struct emitter *e, int bits, int r)
{
	struct type lane = { bits, false };
	int first = e->part * e->plan->lanes + r * 128 / bits;

	if (e->active_mask && !first)
		return get_lane_table(e, bits, false);
	return format_string("vaddq_%s(%s, vdupq_n_%s((%s)(%s + %d)))", format_suffix(lane),
			     get_lane_table(e, bits, false), format_suffix(lane),
			     format_scalar_type(lane), format_block_start(e), first);
}

static const char *emit_splat(struct emitter *e, struct node *n, struct type lane)
{
	enum op tag = lane.is_float ? OP_FABS : lane.is_signed ? OP_SEXT : OP_ZEXT;
	struct node *key =
		intern_node((struct node){ .op = tag, .arg = { n, build_const(lane.bits) } });
	const char *text = *node_map_get_slot(&e->splats, key);

	if (text)
		return text;
	if (!lane.is_float && get_float_width(n) == lane.bits)
		return format_reinterpret(emit_splat(e, n, FLOAT_TYPE(lane.bits)),
					  FLOAT_TYPE(lane.bits), lane);
	text = format_string("vdupq_n_%s(%s)", format_suffix(lane), emit_scalar(e->setup, n, lane));
	if (n->op != OP_CONST)
		text = emit_temp(e->setup, format_vector_type(lane), text);
	*node_map_get_slot(&e->splats, key) = (void *)text;
	return text;
}

/* Returns register @r of @n in the current part. Call assign_to_temp() to use it more than once. */
const char *emit_vector(struct emitter *e, struct node *n, struct type lane, int r)
{
	const struct vector_value *v;

	if (!n->varying)
		return emit_splat(e, n, lane);
	v = emit_value(e, n, lane.bits);
	return format_reinterpret(v->reg[r], v->lane, lane);
}

static const char *emit_operand(struct emitter *e, const struct choice *c, struct type form,
				int letter, int r, bool high)
{
	struct type lane = get_operand_lane(letter, form);
	struct node *n = BOUND(c->binding, letter);
	const char *reg;

	if (is_immediate(letter))
		return format_int128(n->value);
	if (lane.bits == form.bits)
		return emit_vector(e, n, lane, r);
	if (lane.bits < form.bits) {
		reg = emit_vector(e, n, lane, r / 2);
		return high ? reg : format_low_half(reg, lane);
	}
	reg = emit_vector(e, n, lane, 2 * r + high);
	if (letter != 'P')
		return reg;
	return format_string(
		"%s, %s", format_reinterpret(reg, lane, form),
		format_reinterpret(emit_vector(e, n, lane, 2 * r + !is_half_register(e, form.bits)),
				   lane, form));
}

/* Expands the code template of @c. @low is the lower half of a narrowing instruction's result. */
static const char *expand_template(struct emitter *e, const struct choice *c, int bits, int r,
				   bool high, const char *low)
{
	struct type form = { bits, c->is_signed };
	const char *text = "";

	for (const char *p = c->rule->code; *p; p += 2) {
		int literal_length = (int)strcspn(p, "$%");
		const char *field;

		text = format_string("%s%.*s", text, literal_length, p);
		p += literal_length;
		if (!*p)
			break;
		if (*p == '%')
			field = emit_operand(e, c, form, p[1], r, high);
		else if (p[1] == '_')
			field = high ? "_high" : "";
		else if (p[1] == '^')
			field = high ? format_string("%s, ", low) : "";
		else if (p[1] == 'f')
			field = format_suffix(FLOAT_TYPE(bits));
		else if (p[1] == 't')
			field = format_suffix(form);
		else
			field = format_suffix(get_operand_lane(p[1] == 'n' ? 'h' : 'X', form));
		text = format_string("%s%s", text, field);
	}
	return text;
}

static const char *emit_masked_load(struct emitter *e, const struct node *load, int r)
{
	const struct stream *s = load->arg[1]->stream;
	struct type lane = { s->type.bits, false };
	const char *mask =
		mask_inactive_lanes(e, lane, r, emit_vector(e, load->arg[0], lane, r), NULL);
	const char *reg = emit_temp(e->body, format_vector_type(s->type),
				    format_string("vdupq_n_%s(0)", format_suffix(s->type)));

	emit_masked_access(e, s->type, mask,
			   emit_slot_address(e, s, (long)load->arg[1]->value, get_slot(e, s, r), 1),
			   reg, false);
	return reg;
}

static struct type get_result_lane(const struct node *n, const struct choice *c, int bits)
{
	const struct node *load = n->op == OP_MASKED_LOAD ? n->arg[1] : n;

	if (c->rule ? c->rule->flags & FLOAT_RESULT : load->stream && load->stream->type.is_float)
		return FLOAT_TYPE(bits);
	if (c->rule)
		return (struct type){ bits, c->is_signed && !(c->rule->flags & UNSIGNED_RESULT) };
	return (struct type){ bits, n->range.lo < 0 };
}

static const char *emit_register(struct emitter *e, struct node *n, const struct choice *c,
				 int bits, int r)
{
	if (c->rule && strstr(c->rule->code, "$^") && is_half_register(e, bits))
		return format_combine(expand_template(e, c, bits, r, false, NULL), NULL,
				      get_result_lane(n, c, bits));
	if (c->rule && strstr(c->rule->code, "$^"))
		return expand_template(e, c, bits, r, true,
				       expand_template(e, c, bits, r, false, NULL));
	if (c->rule)
		return expand_template(e, c, bits, r, strstr(c->rule->code, "$_") && r % 2, NULL);
	if (n->op == OP_LOOKUP)
		return emit_lookup(e, n);
	if (n->op == OP_MASKED_LOAD)
		return emit_masked_load(e, n, r);
	return n->op == OP_INDEX ? emit_index_vector(e, bits, r) : emit_load(e, n, r);
}

/* Returns the current part's cache entry for @n in @bits-bit lanes. Recurrences write to it. */
struct vector_value *get_value_slot(struct emitter *e, const struct node *n, int bits)
{
	void **slot = node_map_get_slot(&e->values, n);

	if (!*slot)
		*slot = arena_alloc(NR_WIDTHS * sizeof(struct vector_value));
	return (struct vector_value *)*slot + __builtin_ctz(bits / 8);
}

static const struct vector_value *emit_value(struct emitter *e, struct node *n, int bits)
{
	const struct choice *c = select_rule(e->plan, n, bits);
	struct vector_value *v = get_value_slot(e, n, bits);

	if (v->reg[0])
		return v;
	v->lane = get_result_lane(n, c, bits);
	for_each_reg(r, e, bits) {
		const char *text = emit_register(e, n, c, bits, r);

		v->reg[r] = c->uses == 1 && strlen(text) <= MAX_INLINE_LENGTH ?
				    text :
				    assign_to_temp(e, v->lane, text);
	}
	return v;
}

/* In a partial step, replaces the inactive lanes of @value with @old, or with 0 if NULL. */
const char *mask_inactive_lanes(struct emitter *e, struct type lane, int r, const char *value,
				const char *old)
{
	if (is_half_register(e, lane.bits))
		return format_combine(
			format_low_half(value, lane),
			old ? format_string("vget_high_%s(%s)", format_suffix(lane), old) : NULL,
			lane);
	if (!e->active_mask)
		return value;
	if (!old)
		return format_string("vandq_%s(%s, %s)", format_suffix(lane),
				     emit_vector(e, e->active_mask, lane, r), value);
	return format_string("vbslq_%s(%s, %s, %s)", format_suffix(lane),
			     emit_vector(e, e->active_mask, (struct type){ lane.bits, false }, r),
			     value, old);
}
