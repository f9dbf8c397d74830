// SPDX-License-Identifier: MIT
/* Prints the reports of --explain and --dot. */
#include "codegen/emitter.h"
#include "report.h"

struct listing {
	FILE *out;
	struct plan *plan;
	struct node_map names;
	int count;
};

static const char *const dependence_names[] = { "flow", "anti", "output" };

static const char *const stmt_descriptions[] = {
	[STMT_STORE] = "parallel, packed",
	[STMT_UPDATE] = "not classified",
	[STMT_SUM] = "a sum, packed",
	[STMT_PREFIX_SUM] = "a prefix sum, packed in log steps with a carry",
	[STMT_BITWISE_REDUCTION] = "a bitwise reduction, packed",
	[STMT_MINMAX] = "a minimum or maximum, packed",
	[STMT_FLOAT_MINMAX] = "a floating-point minimum or maximum, packed",
	[STMT_MINMAX_INDEX] = "the index of a minimum or maximum, packed",
	[STMT_FIRST_ORDER_RECURRENCE] = "the previous iteration's value, packed",
	[STMT_SERIAL] = "a non-associative recurrence, scalar",
};

/* Escapes control characters, and in a Graphviz label also quotes, backslashes and ampersands. */
static const char *escape_text(const char *text, bool is_dot_label)
{
	char *escaped = arena_alloc(5 * strlen(text) + 1), *p = escaped;

	for (; *text; text++) {
		unsigned char c = *text;

		if (c < ' ' || c == 0x7f)
			p += sprintf(p, "%s\\x%02x", is_dot_label ? "\\" : "", c);
		else if (is_dot_label && c == '&')
			p = stpcpy(p, "&amp;");
		else
			p += sprintf(p, "%s%c", is_dot_label && (c == '"' || c == '\\') ? "\\" : "",
				     c);
	}
	return escaped;
}

static const char *format_array_element(const struct stream *s, long offset)
{
	const char *base = s->base->name;
	const char *step = s->stride == 1 ? "j" : format_string("%ld * j", s->stride);

	if (!is_const(s->start, 0))
		base = format_string("(%s)", format_address(s, 0, format_scalar_type(s->type)));
	if (!offset)
		return format_string("%s[%s]", base, step);
	return format_string("%s[%s %c %ld]", base, step, offset < 0 ? '-' : '+', ABS(offset));
}

static const char *format_var(const struct var *v)
{
	return v->stream ? format_string("carried %s", format_array_element(v->stream, v->offset)) :
			   v->name;
}

static const char *format_target(const struct stmt *s)
{
	return s->var ? format_var(s->var) : format_array_element(s->stream, s->offset);
}

static const char *format_range(const struct node *n)
{
	struct range r = n->range;

	if (n->stream && n->stream->type.is_float)
		return format_scalar_type(n->stream->type);
	if (get_float_width(n))
		return format_scalar_type(FLOAT_TYPE(get_float_width(n)));
	return r.hi >= RANGE_INF ?
		       "unbounded" :
		       format_string("[%s, %s]", format_int128(r.lo), format_int128(r.hi));
}

static const char *format_instruction(const struct rule *rule)
{
	return rule ? format_string(" (%.*s)", (int)strcspn(rule->code, "$_("),
				    *rule->code == 'v' ? rule->code : "") :
		      "";
}

static const char *format_lanes(struct plan *plan, struct node *n)
{
	const char *text = "";

	for (int bits = 8; plan->lanes && bits <= 64; bits *= 2) {
		const struct choice *c = select_rule(plan, n, bits);

		if (c->uses)
			text = format_string(
				"%s, %d-bit lanes%s", text, bits,
				c->rule && c->rule->cost ? format_instruction(c->rule) : "");
	}
	return *text || !plan->lanes ? text : ", folded into its user";
}

static const char *format_leaf(const struct node *n)
{
	if (n->op == OP_CONST)
		return format_int128(n->value);
	if (n->op == OP_INDEX)
		return "j";
	if (n->op == OP_LOAD)
		return format_array_element(n->stream, (long)n->value);
	if (n->op == OP_PAIR)
		return format_string("the pair at %s",
				     format_array_element(n->stream, (long)n->value));
	return format_string("%s%s", format_var(n->var),
			     n->op == OP_CARRY && n->value == CARRY_AFTER ? "'" : "");
}

static const char *list_node(struct listing *l, struct node *n);

static const char *list_operand(struct listing *l, const struct node *user, struct node *n)
{
	int bits = is_float_op(user->op) ? get_float_bits(user) : get_float_width(user);

	if (n->op == OP_CONST && bits && user->op != OP_ITOF)
		return emit_scalar(NULL, n, FLOAT_TYPE(bits));
	return list_node(l, n);
}

/* Prints @n and its operands, each once. Returns the name of @n. */
static const char *list_node(struct listing *l, struct node *n)
{
	const char *name = *node_map_get_slot(&l->names, n), *text = "";

	if (name)
		return name;
	for_each_arg(i, n)
		if (!is_float_op(n->op) || (i < 2 && n->arg[i + 1]))
			text = format_string("%s%s%s", text, i ? ", " : "",
					     list_operand(l, n, n->arg[i]));
	name = is_leaf(n->op) ? format_leaf(n) : format_string("t%d", ++l->count);
	text = is_leaf(n->op) ? name : format_string("%s = %s(%s)", name, op_names[n->op], text);
	if (n->op != OP_CONST)
		fprintf(l->out, "    %-32s %s%s\n", escape_text(text, false), format_range(n),
			format_lanes(l->plan, n));
	*node_map_get_slot(&l->names, n) = (void *)name;
	return name;
}

static const char *format_assignment_op(const struct stmt *s)
{
	if (s->kind == STMT_BITWISE_REDUCTION || s->kind == STMT_MINMAX ||
	    s->kind == STMT_FLOAT_MINMAX)
		return format_string("%s=", op_names[s->op]);
	if (s->kind == STMT_PREFIX_SUM || (s->kind == STMT_SUM && !s->accumulator))
		return s->negated ? "-=" : "+=";
	return "=";
}

static void list_statements(FILE *out, struct plan *plan)
{
	struct listing l = { .out = out, .plan = plan };

	fprintf(out, "  values:\n");
	for_each_stmt(s, plan) {
		const char *value = list_node(&l, s->value),
			   *mask = s->mask ? list_node(&l, s->mask) : NULL;

		fprintf(out, "    S%d: %s %s %s%s%s\n", (int)(s - plan->stmts) + 1,
			escape_text(format_target(s), false), format_assignment_op(s),
			escape_text(value, false), mask ? " if " : "", mask ?: "");
	}
}

static void list_components(FILE *out, struct plan *plan)
{
	for (const struct edge *e = plan->edges; e < plan->edges + plan->nr_edges; e++)
		fprintf(out, "  S%d -> S%d: %s, distance %ld\n", e->from + 1, e->to + 1,
			dependence_names[e->kind], e->distance);
	for (int c = 0; c < plan->nr_components; c++) {
		enum stmt_kind kind = STMT_STORE;

		fprintf(out, "  component %d:", c + 1);
		for_each_stmt(s, plan) {
			if (s->component != c || s->kind == STMT_SCALAR_OPERAND)
				continue;
			fprintf(out, " S%d", (int)(s - plan->stmts) + 1);
			kind = MAX(kind, s->kind);
		}
		/* For a rejected loop, omit the part after the comma, which says "packed". */
		fprintf(out, ": %.*s\n",
			plan->loop->nr_plans ? (int)strlen(stmt_descriptions[kind]) :
					       (int)strcspn(stmt_descriptions[kind], ","),
			stmt_descriptions[kind]);
	}
}

static void list_guards(FILE *out, const char *title, const struct guards *guards)
{
	struct block temporaries = { .prefix = "", .temp_count = NEW(int) };

	for (int i = 0; i < guards->count; i++) {
		const char *test = emit_condition(&temporaries, guards->mask[i]);

		for (; temporaries.lines; temporaries.lines = temporaries.lines->next)
			fprintf(out, "  let %s\n", escape_text(temporaries.lines->text, false));
		temporaries.last = NULL;
		fprintf(out, "  %s: %s\n", title, escape_text(test, false));
	}
}

static void explain_version(FILE *out, struct loop *loop)
{
	struct guards assumptions = {};

	for (const struct assumption *a = loop->assumption; a; a = a->outer)
		add_guard(&assumptions, build_assumption_check(a));
	list_guards(out, "specialised for", &assumptions);
	fprintf(out, "  trip count: %s%s\n",
		escape_text(emit_scalar(NULL, loop->count, (struct type){ 64, true }), false),
		loop->needs_scalar_epilogue ? ", with a scalar last iteration" : "");
	fprintf(out, "  minimum trip count: %d\n", loop->min_trip_count);
	if (loop->reroll_factor > 1)
		fprintf(out, "  reroll factor: %d\n", loop->reroll_factor);
	for_each_var(v, loop)
		if (v->step)
			fprintf(out, "  induction variable: %s, step %s%s\n",
				escape_text(v->name, false), format_int128(v->step),
				v->pointer ? " bytes" : "");
	list_guards(out, "checks", &loop->guards);
	for (int i = 0; i < loop->nr_plans; i++) {
		struct plan *plan = loop->plans[i];

		fprintf(out, "  plan %d: %d lanes, unroll factor %d, %s remainder\n", i + 1,
			plan->lanes >> plan->has_only_half_steps, plan->unroll,
			plan->has_masked_prologue ? "masked" : "scalar");
		list_guards(out, "assumes", &plan->guards);
		list_statements(out, plan);
		list_components(out, plan);
	}
}

/* @reason is the rejection reason, or NULL for a packed loop. */
void explain_loop(FILE *out, const char *location, struct loop *loop, const char *reason)
{
	if (!reason) {
		fprintf(out, "%s: packed\n", escape_text(location, false));
		for (loop = loop->next_version ?: loop; loop; loop = loop->next_version)
			explain_version(out, loop);
		return;
	}
	fprintf(out, "%s: left alone: %s\n", escape_text(location, false),
		escape_text(reason, false));
	if (loop->graph) {
		list_statements(out, loop->graph);
		list_components(out, loop->graph);
	}
}

/* Prints the dependence graph as a Graphviz cluster with one subcluster for each component. */
void print_dot_graph(FILE *out, const char *location, int loop_index, struct loop *loop)
{
	struct plan *plan = loop->graph;

	if (!plan)
		return;
	fprintf(out, "\tsubgraph cluster_%d {\n\t\tlabel=\"%s\";\n", loop_index,
		escape_text(location, true));
	for (int c = 0; c < plan->nr_components; c++) {
		fprintf(out, "\t\tsubgraph cluster_%d_%d {\n\t\t\tlabel=\"component %d\";\n",
			loop_index, c, c + 1);
		for (int i = 0; i < loop->nr_stmts; i++)
			if (plan->stmts[i].component == c)
				fprintf(out, "\t\t\ts%d_%d [label=\"S%d: %s\"];\n", loop_index, i,
					i + 1, escape_text(format_target(&plan->stmts[i]), true));
		fprintf(out, "\t\t}\n");
	}
	for (const struct edge *e = plan->edges; e < plan->edges + plan->nr_edges; e++)
		fprintf(out, "\t\ts%d_%d -> s%d_%d [label=\"%s %ld\"];\n", loop_index, e->from,
			loop_index, e->to, dependence_names[e->kind], e->distance);
	fprintf(out, "\t}\n");
}
