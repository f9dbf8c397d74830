// SPDX-License-Identifier: MIT
/*
 * Emits a floating-point minimum or maximum. Each lane keeps its best value and the block in which
 * it occurred. The iteration is needed even without an index, because it selects between +0 and -0.
 */
#include <math.h>

#include "codegen/emitter.h"

#define LANE		FLOAT_TYPE(32)
#define INDEX_TYPE	"int32x4_t"

static int count_lane_accumulators(const struct emitter *e)
{
	return e->plan->unroll * count_registers(e->plan, 32);
}

static const char *format_comparison(const struct stmt *s)
{
	return format_string("%c%s", s->op == OP_MAX ? '>' : '<', s->prefer_last ? "=" : "");
}

void emit_float_minmax_init(struct emitter *e, struct stmt *s)
{
	struct stmt_state *state = STMT_STATE(e, s);
	struct node *worst = build_const(encode_float(s->op == OP_MAX ? -INFINITY : INFINITY, 32));

	for (int i = 0; i < count_lane_accumulators(e); i++) {
		state->name[i] = emit_temp(e->setup, format_vector_type(LANE),
					   emit_vector(e, worst, LANE, 0));
		state->block_starts[i] = emit_temp(
			e->setup, INDEX_TYPE, format_string("vdupq_n_s32(%d)", -MAX_FLOAT_INDEX));
	}
}

void emit_float_minmax_part(struct emitter *e, struct stmt *s)
{
	struct stmt_state *state = STMT_STATE(e, s);

	for_each_reg(r, e, 32) {
		int i = e->part * count_registers(e->plan, 32) + r;
		const char *value = assign_to_temp(e, LANE, emit_vector(e, s->value, LANE, r));
		const char *mask =
			emit_temp(e->body, "uint32x4_t",
				  format_string("vc%c%cq_f32(%s, %s)", s->op == OP_MAX ? 'g' : 'l',
						s->prefer_last ? 'e' : 't', value, state->name[i]));

		emit_line(e->body, "%s = vbslq_f32(%s, %s, %s);", state->name[i], mask, value,
			  state->name[i]);
		emit_line(e->body, "%s = vbslq_s32(%s, vdupq_n_s32((int32_t)(%s)), %s);",
			  state->block_starts[i], mask, format_block_start(e),
			  state->block_starts[i]);
	}
}

/* Combines @count registers with @intrinsic in a balanced tree. */
static const char *format_tree(const char *intrinsic, const char **regs, int count)
{
	if (count == 1)
		return regs[0];
	return format_string("%s(%s, %s)", intrinsic, format_tree(intrinsic, regs, count / 2),
			     format_tree(intrinsic, regs + count / 2, count - count / 2));
}

/* Sets @iterations to the iteration of each lane that equals @best, and to all ones elsewhere. */
static void emit_iterations(struct emitter *e, struct stmt *s, const char *best,
			    const char **iterations)
{
	struct stmt_state *state = STMT_STATE(e, s);
	const char *lanes = get_lane_table(e, 32, false);

	for (int i = 0; i < count_lane_accumulators(e); i++)
		iterations[i] = emit_temp(
			e->setup, "uint32x4_t",
			format_string(
				"vornq_u32(vaddq_u32(vreinterpretq_u32_s32(%s), "
				"vaddq_u32(%s, vdupq_n_u32(%d))), vceqq_f32(%s, vdupq_n_f32(%s)))",
				state->block_starts[i], lanes, 4 * i, state->name[i], best));
}

/* Replaces a zero in @best with the zero of the selected iteration. */
static void emit_zero_sign(struct emitter *e, struct stmt *s, struct block *b, const char *best,
			   const char **iterations)
{
	struct stmt_state *state = STMT_STATE(e, s);
	struct block *zero = create_block(b);
	int count = count_lane_accumulators(e);
	const char *selected[MAX_REGS] = {};

	for (int i = 0; i < count; i++)
		selected[i] = emit_temp(zero, "uint32x4_t",
					format_string("vandq_u32(vreinterpretq_u32_f32(%s), "
						      "vceqq_u32(%s, vdupq_n_u32((uint32_t)%s)))",
						      state->name[i], iterations[i],
						      state->best_index));
	emit_line(zero, "%s = vmaxvq_u32(%s) ? -0.0f : 0.0f;", best,
		  format_tree("vorrq_u32", selected, count));
	emit_nested_block(b, format_string("if (%s >= 0.0f && %s <= 0.0f)", best, best), zero);
}

void emit_float_minmax_result(struct emitter *e, struct stmt *s)
{
	struct stmt_state *state = STMT_STATE(e, s);
	struct block *update = create_block(e->setup), *unchanged = create_block(e->setup);
	const char *name = op_names[s->op], *best;
	const char *iterations[MAX_REGS] = {}, *candidates[MAX_REGS] = {};
	const char *index_op = s->prefer_last ? "max" : "min";
	struct type index_lane = { 32, s->prefer_last };
	int count = count_lane_accumulators(e);

	/* The accumulators contain no NaN. */
	best = emit_temp(e->setup, "float",
			 format_string("v%svq_f32(%s)", name,
				       format_tree(format_string("v%sq_f32", name), state->name,
						   count)));
	emit_iterations(e, s, best, iterations);
	for (int i = 0; i < count; i++)
		candidates[i] = format_reinterpret(iterations[i], (struct type){ 32 }, index_lane);
	state->best_index = emit_temp(
		e->setup, "int64_t",
		format_string("(int32_t)v%svq_%s(%s)", index_op, format_suffix(index_lane),
			      format_tree(format_string("v%sq_%s", index_op,
							format_suffix(index_lane)),
					  candidates, count)));

	if (!s->var->synthetic) {
		emit_zero_sign(e, s, update, best, iterations);
		/* Otherwise clang may use fminnm or fmaxnm, which order -0 below +0. */
		emit_line(update, "__asm__(\"\" : \"+w\"(%s));", best);
		emit_line(update, "%s = (%s)%s;", s->var->name, format_scalar_type(s->var->type),
			  best);
	}
	emit_line(unchanged, "%s = -1;", state->best_index);
	emit_nested_block(
		e->setup,
		format_string("if (%s%s(%s)%s %s %s)", s->prefer_last ? state->best_index : "",
			      s->prefer_last ? " >= 0 && " : "", format_scalar_type(s->var->type),
			      best, format_comparison(s), s->var->name),
		update);
	if (s->has_index)
		emit_nested_block(e->setup, "else", unchanged);
}
