// SPDX-License-Identifier: MIT
/*
 * Emits the code that replaces the source loop. The packed code executes a prefix of the iterations
 * and updates every variable accordingly. A copy of the source loop then executes the remaining
 * iterations: usually none, or all of them if a run-time check failed.
 *
 * Trip counts below the minimum get a separate copy. The compiler then knows its initial state
 * and its maximum trip count, and compiles it as well as it does the original loop.
 */
#include <ctype.h>

#include "codegen/emitter.h"

static const struct type int64 = { 64, true };

#define RUN_HOOK(e, s, hook)						\
	do {								\
		if (recurrence_ops[(s)->kind].hook)			\
			recurrence_ops[(s)->kind].hook(e, s);		\
	} while (0)

static void emit_part(struct emitter *e)
{
	e->values = (struct node_map){};
	for (int c = 0; c < e->plan->nr_components; c++)
		for_each_stmt(s, e->plan)
			if (s->component == c)
				RUN_HOOK(e, s, part);
	for_each_stmt(s, e->plan)
		if (s->kind == STMT_STORE)
			prepare_store(e, s);
}

/* Emits @parts * plan->lanes iterations, and advances the cursors by @iteration_count. */
static struct block *emit_block(struct emitter *e, int parts, struct node *iteration_count)
{
	struct loop *loop = e->plan->loop;

	e->body = create_block(e->setup);
	e->loads = NULL;
	memset(e->cursor_offsets, 0, sizeof(e->cursor_offsets));
	e->parts = parts;
	for (e->part = 0; e->part < parts; e->part++)
		emit_part(e);
	/* The compiler cannot move a load above a store, so the stores of all parts come last. */
	for (e->part = 0; e->part < parts; e->part++)
		for_each_stmt(s, e->plan)
			if (s->kind == STMT_STORE)
				flush_stores(e, s);
	for_each_stmt(s, e->plan)
		RUN_HOOK(e, s, block);
	for_each_stream(s, loop)
		if (e->accessed[s - loop->streams] || s->has_final_load)
			move_cursor(e, s, build_binary_imm(OP_MUL, iteration_count, s->stride));
	return e->body;
}

/* Emits the first total % lanes iterations as one vector step with the other lanes masked. */
static void emit_masked_prologue(struct emitter *e)
{
	int lanes = e->plan->lanes;
	struct node *remainder = build_binary_imm(OP_AND, e->total, lanes - 1);
	struct node *lane = build_leaf(OP_INDEX, NULL, RANGE(0, lanes - 1));
	struct block *b;

	if (e->plan->backward)
		e->active_mask = build_binary(
			OP_LT, build_binary(OP_SUB, build_const(lanes - 1), remainder), lane);
	else
		e->active_mask = build_binary(OP_LT, lane, remainder);
	b = emit_block(e, 1, remainder);
	emit_line(b, "%s -= %s;", e->remaining, emit_scalar(b, remainder, int64));
	e->active_mask = NULL;
	emit_nested_block(e->setup, format_string("if (%s %% %d)", e->remaining, lanes), b);
}

/* Emits a step of @parts parts, under @header. */
static void emit_step(struct emitter *e, int parts, const char *header)
{
	int count = parts * e->plan->lanes >> e->is_half_step;
	struct block *b = emit_block(e, parts, build_const(count));

	emit_line(b, "%s -= %d;", e->remaining, count);
	emit_nested_block(e->setup, header, b);
}

static void emit_half_step(struct emitter *e, const char *header)
{
	e->is_half_step = true;
	emit_step(e, 1, header);
	e->is_half_step = false;
}

static void advance_inductions(struct emitter *e)
{
	struct loop *loop = e->plan->loop;
	struct node *count = build_binary_imm(OP_SHR, e->total, __builtin_ctz(loop->reroll_factor));

	for_each_var(v, loop) {
		int128_t size = v->pointer ? v->pointee_size : 1;
		struct node *delta;

		if (!v->step)
			continue;
		if (size <= 0 || v->step % size)
			reject_loop("the pointer %s advances by a fraction of an element", v->name);
		delta = build_binary_imm(OP_MUL, count, v->step / size);
		if (v->pointer)
			emit_line(e->setup, "%s += %s;", v->name,
				  emit_scalar(e->setup, delta, int64));
		else
			emit_line(e->setup, "%s = %s;", v->name,
				  emit_scalar(e->setup, build_binary(OP_ADD, build_var(v), delta),
					      v->type));
	}
}

/* Keeps the compiler from moving other accesses across vector accesses of a different type. */
static void emit_type_barrier(struct emitter *e)
{
	bool is_untyped = false;

	for_each_stream(s, e->plan->loop)
		is_untyped |= s->is_untyped && s->type.bits > 8;
	if (is_untyped)
		emit_line(e->setup, "__asm__ __volatile__(\"\" : : : \"memory\");");
}

/* Returns true if the trip count check admits fewer iterations than a full step of @plan has. */
static bool admits_partial_count(const struct plan *plan)
{
	const struct loop *loop = plan->loop;

	return plan->has_half_step && loop->min_trip_count * loop->reroll_factor < plan->lanes;
}

/* Emits the steps for any multiple of get_min_step(), or with a masked prologue any full count. */
static void emit_steps(struct emitter *e)
{
	struct plan *plan = e->plan;

	if (plan->has_masked_prologue)
		emit_masked_prologue(e);
	else if (plan->has_half_step)
		emit_half_step(e, format_string("if (%s & %d)", e->remaining, get_min_step(plan)));
	for (int parts = 1; parts < plan->unroll; parts *= 2)
		emit_step(e, parts,
			  format_string("if (%s & %d)", e->remaining, parts * plan->lanes));
	emit_step(e, plan->unroll, format_string("while (%s)", e->remaining));
}

/* With @is_half_step, emits only a half step. */
static struct block *emit_plan_steps(struct plan *plan, const struct block *outer,
				     bool is_half_step)
{
	struct emitter *e = NEW(struct emitter);
	struct node *total =
		build_binary_imm(OP_MUL, plan->loop->trip_count, plan->loop->reroll_factor);

	e->plan = plan;
	e->setup = create_block(outer);
	e->remaining = format_string("%sremaining", outer->prefix);
	declare_variable(e->setup, "int64_t", e->remaining);
	if (is_half_step)
		total = build_const(get_min_step(plan));
	else if (!plan->has_masked_prologue)
		total = build_binary_imm(OP_AND, total, -get_min_step(plan));
	e->total = total->op == OP_VAR ?
			   total :
			   build_named_value(emit_temp(e->setup, "int64_t",
						       emit_scalar(e->setup, total, int64)),
					     plan->loop->trip_count->range);
	emit_line(e->setup, "%s = %s;", e->remaining, e->total->var->name);
	emit_type_barrier(e);
	if (plan->loop->table)
		emit_table_init(e);
	for_each_stmt(s, plan)
		RUN_HOOK(e, s, begin);
	if (is_half_step || plan->has_only_half_steps)
		emit_half_step(e, format_string("while (%s)", e->remaining));
	else
		emit_steps(e);
	emit_type_barrier(e);
	/* An index needs the result of its minimum or maximum. */
	for (int is_index = 0; is_index < 2; is_index++)
		for_each_stmt(s, plan)
			if ((s->kind == STMT_MINMAX_INDEX) == is_index)
				RUN_HOOK(e, s, end);
	for_each_var(v, plan->loop)
		if (v->final)
			emit_line(e->setup, "%s = %s;", v->name,
				  emit_scalar(e->setup, v->final, v->type));
	advance_inductions(e);
	return e->setup;
}

/* A masked prologue loads a full vector, so a lower count gets a separate half step. */
static struct block *emit_plan(struct plan *plan, const struct block *outer)
{
	const struct loop *loop = plan->loop;
	struct block *b = create_block(outer);

	if (!plan->has_masked_prologue || !admits_partial_count(plan))
		return emit_plan_steps(plan, outer, false);
	emit_nested_block(b,
			  format_string("if (%s >= %d)", loop->trip_count->var->name,
					plan->lanes / loop->reroll_factor),
			  emit_plan_steps(plan, outer, false));
	emit_nested_block(b, "else", emit_plan_steps(plan, outer, true));
	return b;
}

static const char *emit_guards(struct block *b, const struct guards *guards)
{
	const char *text = NULL;

	for (int i = 0; i < guards->count; i++) {
		const char *condition = emit_condition(b, guards->mask[i]);

		text = text ? format_string("%s && %s", text, condition) : condition;
	}
	return text;
}

static struct block *emit_plans(struct loop *loop, const struct block *outer)
{
	struct block *b = create_block(outer);
	const char *conditions[ARRAY_SIZE(loop->plans)] = {};

	if (!loop->plans[0]->guards.count)
		return emit_plan(loop->plans[0], outer);
	for (int i = 0; i < loop->nr_plans; i++)
		conditions[i] = emit_guards(b, &loop->plans[i]->guards);
	for (int i = 0; i < loop->nr_plans; i++)
		emit_nested_block(b,
				  conditions[i] ? format_string("%sif (%s)", i ? "else " : "",
								conditions[i]) :
						  "else",
				  emit_plan(loop->plans[i], outer));
	return b;
}

static bool contains_name(const char *text, const char *name)
{
	for (text = strstr(text, name); text; text = strstr(text + 1, name))
		if (!isalnum((unsigned char)text[strlen(name)]))
			return true;
	return false;
}

/* The cursors are initialised after the trip count check, because they may be invalid before it. */
static struct block *emit_guarded_plans(struct loop *loop, const struct block *outer)
{
	struct block *b = emit_plans(loop, outer), *cursors = create_block(outer);
	const char *text;

	if (loop->guards.count) {
		struct block *plans = b;

		b = create_block(outer);
		emit_nested_block(b, format_string("if (%s)", emit_guards(b, &loop->guards)),
				  plans);
	}
	text = format_block(b);
	for_each_stream(s, loop) {
		if (!s->cursor || !contains_name(text, s->cursor->name))
			continue;
		declare_variable(b,
				 format_string("%s%s", s->written ? "" : "const ",
					       format_scalar_type(s->type)),
				 format_string("*%s", s->cursor->name));
		emit_line(cursors, "%s = %s;", s->cursor->name,
			  format_address(s, s->lo, format_scalar_type(s->type)));
	}
	if (cursors->last) {
		cursors->last->next = b->lines;
		b->lines = cursors->lines;
	}
	return b;
}

const char *emit_loop(struct loop *loop)
{
	struct block top = { .prefix = loop->prefix, .temp_count = NEW(int) };
	struct block *packed_block, *else_block = create_block(&top);
	const char *trip_count = loop->trip_count->var->name;
	const char *condition = format_string("%s >= %d", trip_count, loop->min_trip_count);

	declare_variable(&top, "int64_t", trip_count);
	emit_line(&top, "%s = %s;", trip_count,
		  emit_scalar(&top,
			      build_binary_imm(OP_SUB, loop->count, loop->needs_scalar_epilogue),
			      int64));
	if (!is_const(loop->entry_condition, -1))
		condition = format_string("%s && %s", emit_condition(&top, loop->entry_condition),
					  condition);
	packed_block = emit_guarded_plans(loop, &top);
	emit_line(packed_block, SOURCE_LOOP_MARKER);
	emit_nested_block(&top, format_string("if (%s)", condition), packed_block);

	/*
	 * Prevents a GCC warning about unsigned counters above INT64_MAX, which fail the check.
	 * The barrier stores its operand, so it is limited to variables that are not in memory.
	 */
	for_each_var(v, loop)
		if (v->step < 0 && v->type.bits == 64 && !v->type.is_signed && !v->pointer &&
		    !v->may_alias)
			emit_asm_barrier(else_block, v->name);
	emit_line(else_block, SOURCE_LOOP_MARKER);
	emit_nested_block(&top, "else", else_block);
	return format_block(&top);
}

/* Returns the code that selects one of the specialised versions from @first, or the source loop. */
const char *emit_versions(const struct loop *first)
{
	struct block top = { .prefix = first->prefix, .temp_count = NEW(int) };
	struct block *b;

	for (const struct loop *loop = first; loop; loop = loop->next_version) {
		struct guards guards = {};

		for (const struct assumption *a = loop->assumption; a; a = a->outer)
			add_guard(&guards, build_assumption_check(a));
		b = create_block(&top);
		for (const char *line = loop->code; *line; line += strcspn(line, "\n") + 1)
			emit_line(b, "%.*s", (int)strcspn(line, "\n"), line);
		emit_nested_block(&top,
				  format_string("%sif (%s)", loop == first ? "" : "else ",
						emit_guards(NULL, &guards)),
				  b);
	}
	b = create_block(&top);
	emit_line(b, SOURCE_LOOP_MARKER);
	emit_nested_block(&top, "else", b);
	return format_block(&top);
}
