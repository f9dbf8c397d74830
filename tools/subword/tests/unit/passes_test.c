// SPDX-License-Identifier: MIT
/* Tests range inference and the expression-rewriting passes on random expressions. */
#include "helpers.h"

#define EXPRESSION_COUNT	4000
#define SAMPLE_COUNT		40

static struct node *unknowns[3];

static struct node *generate_expression(int depth)
{
	static const int common_ops[] = { OP_ADD, OP_SUB, OP_MUL };
	enum op op = random_below(3) ? OP_ADD + random_below(OP_LOOKUP - OP_ADD) :
				       common_ops[random_below(3)];
	struct node *a, *b, *n;

	if (depth <= 0)
		return random_below(4) ? unknowns[random_below(3)] :
					 build_const(random_boundary(9));
	a = generate_expression(depth - 1);
	b = generate_expression(random_below(depth));
	if (op == OP_SELECT || op == OP_MASKED_LOAD)
		n = build_unsimplified(OP_SELECT,
				       build_unsimplified(OP_LT, generate_expression(0), b, NULL),
				       a, generate_expression(depth - 2));
	else if (is_wrap(op))
		n = build_unsimplified(op == OP_NSW ? OP_SEXT : op, a,
				       build_const(8 << random_below(3)), NULL);
	else if (op == OP_SHL || op == OP_SHR)
		n = build_unsimplified(op, a, build_const(random_below(10)), NULL);
	else
		n = build_unsimplified(op, a, op == OP_ABS ? NULL : b, NULL);
	return n && range_get_bits(n->range) <= 64 ? n : a;
}

static bool is_within_ranges(const struct node *n)
{
	for_each_arg(i, n)
		if (!is_within_ranges(n->arg[i]))
			return false;
	return range_is_subset(RANGE(evaluate_node(n), evaluate_node(n)), n->range);
}

/* Runs @pass on a @bits-bit store of @n, and returns the rewritten value. */
static struct node *run_pass(void (*pass)(struct plan *), struct node *n, int bits)
{
	static struct plan plan = { .nr_stmts = 1 };
	static struct stream stream;

	stream.type.bits = bits;
	plan.stmts[0] = (struct stmt){ .stream = &stream, .value = n };
	pass(&plan);
	return plan.stmts[0].value;
}

static void simplify_all(struct plan *plan)
{
	rewrite_packed_stmts(plan, &(struct rewriter){});
}

static const char *check_pass(void (*pass)(struct plan *), int bits)
{
	int changed_count = 0;

	for (int i = 0; i < EXPRESSION_COUNT; i++) {
		struct node *from, *simplified, *to;

		reset_graph();
		for (int k = 0; k < 3; k++)
			unknowns[k] = build_unknown(
				range_from_type(1 + random_below(16), random_below(2)));
		from = generate_expression(1 + random_below(4));
		simplified = run_pass(simplify_all, from, bits);
		to = run_pass(pass, simplified, bits);
		changed_count += to != (pass == simplify_all ? from : simplified);
		for (int k = 0; k < 3 * SAMPLE_COUNT; k++) {
			struct node *x = unknowns[k % 3];

			VALUE(x) = random_between(x->range.lo, x->range.hi);
			if (k < 2)
				continue;
			if (!is_within_ranges(from) || !is_within_ranges(to))
				return format_string("a value is outside its inferred range in %s",
						     format_node(from));
			if (truncate_bits(evaluate_node(from) - evaluate_node(to), bits, false))
				return format_string("%s differs from %s", format_node(from),
						     format_node(to));
		}
	}
	return changed_count < EXPRESSION_COUNT / 100 ?
		       "the pass changed less than 1% of the expressions" :
		       NULL;
}

static const char *check_divisor(enum op op, int divisor, struct range r)
{
	struct node *x = build_unknown(r), *n = build_binary_imm(op, x, divisor),
		    *to = run_pass(expand_divisions, n, 64);

	if (to->op == op)
		return format_string("%s was not expanded", format_node(n));
	for (VALUE(x) = r.lo; VALUE(x) <= r.hi; VALUE(x)++)
		if (evaluate_node(to) != evaluate_node(n))
			return format_string("%s differs from %s", format_node(n), format_node(to));
	return NULL;
}

static const char *check_divisors(void)
{
	const char *error = NULL;

	for (int divisor = -300; divisor <= 300 && !error; divisor++) {
		int bits = divisor == 255 || (divisor > 0 && divisor < 11) ? 16 : 9;

		reset_graph();
		for (int i = 0; i < 4 && divisor && !error; i++)
			error = check_divisor(i & 1 ? OP_MOD : OP_DIV, divisor,
					      range_from_type(bits, i & 2));
	}
	return error ?: check_divisor(OP_DIV, 255, RANGE(0, 65534));
}

/* Tests (w * a + (2^k - w) * b + c) >> k, which random expressions rarely contain. */
static const char *check_weighted_means(void)
{
	for (int i = 0; i < EXPRESSION_COUNT; i++) {
		int shift = 1 + random_below(5), weight = 1 + 2 * random_below(1 << (shift - 1));
		struct node *a, *b, *sum, *from, *to;

		reset_graph();
		a = build_unknown(range_from_type(8, i & 1));
		b = build_unknown(a->range);
		sum = build_binary(OP_ADD, build_binary_imm(OP_MUL, a, weight),
				   build_binary_imm(OP_MUL, b, (1 << shift) - weight));
		from = build_binary_imm(
			OP_SHR, build_binary_imm(OP_ADD, sum, random_below(2 << shift) - 2), shift);
		to = run_pass(reassociate_sums, from, 8);
		for (int k = 0; k < SAMPLE_COUNT; k++) {
			VALUE(a) = random_between(a->range.lo, a->range.hi);
			VALUE(b) = random_between(b->range.lo, b->range.hi);
			if (evaluate_node(from) != evaluate_node(to))
				return format_string("%s differs from %s", format_node(from),
						     format_node(to));
		}
	}
	return NULL;
}

int main(void)
{
	report_result("inference and simplification", check_pass(simplify_all, 100));
	report_result("division", check_pass(expand_divisions, 100));
	report_result("division of every value", check_divisors());
	report_result("8 demanded bits", check_pass(simplify_demanded_bits, 8));
	report_result("16 demanded bits", check_pass(simplify_demanded_bits, 16));
	report_result("reassociation", check_pass(reassociate_sums, 100));
	report_result("weighted means", check_weighted_means());
	return 0;
}
