// SPDX-License-Identifier: MIT
/*
 * usage: rules_test INSTANCE_COUNT
 * Prints an AArch64 program that compares every form of every NEON rule with evaluate_op(). An
 * instance is a random expression that the rule matches, compiled by the back end.
 */
#include <math.h>

#include "codegen/emitter.h"
#include "helpers.h"

#define MAX_ATTEMPTS	100000
#define CANDIDATE_COUNT	4

static int lane_bits;

static struct node *choose_operand(int letter)
{
	int bits = MIN(get_operand_lane(letter, (struct type){ lane_bits }).bits, 64);
	struct range r;

	if (letter == 'W')
		return build_const(lane_bits);
	if (get_operand_lane(letter, (struct type){ lane_bits }).is_float)
		return build_unknown(range_from_type(bits, false));
	if (is_immediate(letter))
		return build_const(random_below(2) ? random_below(2 * lane_bits + 2) - 1 :
				   random_below(2) ? (int128_t)1 << random_below(lane_bits + 1) :
						     random_boundary(MIN(lane_bits + 1, 64)));
	if (letter == 'n' && !random_below(8))
		return build_unknown(RANGE_MASK);
	if (!random_below(12))
		bits = 1 + random_below(bits);
	else if (!random_below(6) && bits < 64)
		bits += random_below(2) ? 1 : bits;
	r = range_from_type(bits, random_below(2));
	if (strchr("nd", letter) && random_below(2))
		r = RANGE(random_below(2), 2 + random_below(64));
	return build_unknown(RANGE(r.lo + !random_below(3), MAX(r.hi, r.lo + 2)));
}

struct instance {
	struct plan *plan;
	struct node *node;
	struct binding binding;
	double range_size;
};

static bool try_instance(struct instance *instance, const struct rule *rule,
			 const struct pattern *p, struct type form)
{
	static struct loop loop;
	struct range lane =
		range_from_type(form.bits, form.is_signed && !(rule->flags & UNSIGNED_RESULT));
	struct choice c;

	*instance = (struct instance){ .plan = NEW(struct plan) };
	*instance->plan = (struct plan){ .loop = &loop, .min_lane_bits = 8, .lanes = 16 };
	instance->node = instantiate_pattern(p, &instance->binding, choose_operand);
	if (instance->node && rule->flags & SATURATING)
		instance->node = build_unsimplified(OP_MIN,
						    build_unsimplified(OP_MAX, instance->node,
								       build_const(lane.lo), NULL),
						    build_const(lane.hi), NULL);
	if (!instance->node || !instance->node->varying)
		return false;
	for (int i = 0; i < ARRAY_SIZE(instance->binding.node); i++) {
		const struct node *n = instance->binding.node[i];

		if (n && range_get_bits(n->range) > 64)
			return false;
		instance->range_size += n && n->varying ? (double)(n->range.hi - n->range.lo) : 0;
	}
	c = apply_rule(instance->plan, rule, instance->node, form);
	if (isinf(c.cost))
		return false;
	*select_rule(instance->plan, instance->node, form.bits) = c;
	return true;
}

static const char *format_int128_literal(int128_t v)
{
	return format_string("INT128(%ldL, %luUL)", (long)(v >> 64), (unsigned long)v);
}

static void print_node(const struct node *n, struct node_map *rows, int *count)
{
	int arg[3] = {};

	if (*node_map_get_int(rows, n))
		return;
	for_each_arg(i, n) {
		print_node(n->arg[i], rows, count);
		arg[i] = *node_map_get_int(rows, n->arg[i]);
	}
	*node_map_get_int(rows, n) = ++*count;
	printf("\t{ %d, { %d, %d, %d }, %d, %s, %s },\n", n->op, arg[0], arg[1], arg[2],
	       range_get_bits(n->range), format_int128_literal(n->range.lo),
	       format_int128_literal(n->range.hi));
}

static void print_instance(struct instance *instance, const char *name, int instance_index)
{
	struct block body = { .prefix = "", .temp_count = NEW(int) };
	struct emitter *e = NEW(struct emitter);
	struct type out = { lane_bits, false };
	struct node_map rows = {};
	int count = 0;

	*e = (struct emitter){ .plan = instance->plan, .setup = &body, .body = &body };
	printf("static const struct row rows%d[] = {\n\t{ 0 },\n", instance_index);
	print_node(instance->node, &rows, &count);
	for (int i = 0; i < ARRAY_SIZE(instance->binding.node); i++) {
		struct node *n = instance->binding.node[i];
		struct vector_value *v;

		if (!n || !n->varying)
			continue;
		v = get_value_slot(e, n, range_get_bits(n->range));
		v->lane = (struct type){ range_get_bits(n->range), n->range.lo < 0 };
		for_each_reg(r, e, v->lane.bits)
			v->reg[r] = format_string("((%s *)lanes[%d])[%d]",
						  format_vector_type(v->lane),
						  *node_map_get_int(&rows, n), r);
	}
	for_each_reg(r, e, lane_bits)
		emit_line(&body, "((%s *)lanes[0])[%d] = %s;", format_vector_type(out), r,
			  emit_vector(e, instance->node, out, r));
	printf("};\nstatic void packed%d(void)\n{\n%s}\n", instance_index, format_block(&body));
	printf("INSTANCE(%d, \"%s\", %d, %d);\n", instance_index, name, count, lane_bits);
}

/*
 * Prints the candidate with the widest operand ranges, which is the most likely to expose an
 * overflow. It is rebuilt from its seed, because each attempt resets the graph.
 */
static bool find_instance(const struct rule *rule, const struct pattern *p, struct type form)
{
	static int instance_index;
	uint64_t best_seed = 0, saved_state;
	struct instance instance;
	double max_range_size = 0;

	for (int i = 0, found_count = 0; i < MAX_ATTEMPTS && found_count < CANDIDATE_COUNT; i++) {
		uint64_t seed = random_state;

		reset_graph();
		if (!try_instance(&instance, rule, p, form))
			continue;
		found_count++;
		if (instance.range_size > max_range_size) {
			max_range_size = instance.range_size;
			best_seed = seed;
		}
	}
	if (!best_seed)
		return false;
	saved_state = random_state;
	random_state = best_seed;
	reset_graph();
	try_instance(&instance, rule, p, form);
	print_instance(&instance, format_string("%s as %s", rule->pattern, rule->code),
		       instance_index++);
	random_state = saved_state;
	return true;
}

int main(int argc, char **argv)
{
	long instances = argc == 2 ? strtol(argv[1], NULL, 10) : 1;

	puts("#include \"rules_runner.h\"");
	for (const struct rule *rule = neon_rules; rule < neon_rules + nr_neon_rules; rule++) {
		const struct pattern *p = pattern_parse(rule->pattern);

		for (int i = 0; i < 2 * NR_WIDTHS * instances; i++) {
			struct type form = { 8 << i / 2 % NR_WIDTHS, i % 2 };

			lane_bits = form.bits;
			if (rule->flags & lane_bits &&
			    rule->flags & (form.is_signed ? SIGNED : UNSIGNED) &&
			    !find_instance(rule, p, form))
				printf("#error %s never applies as %s\n", rule->pattern,
				       format_suffix(form));
		}
	}
	return 0;
}
