// SPDX-License-Identifier: MIT
#include "helpers.h"

void report_result(const char *name, const char *error)
{
	printf("%sok %s%s%s\n", error ? "not " : "", name, error ? ": " : "", error ?: "");
}

const char *format_node(const struct node *n)
{
	const char *text = "";

	if (n->op == OP_CONST)
		return format_int128(n->value);
	if (is_leaf(n->op))
		return format_string("%s in [%s, %s]", format_int128(VALUE(n)),
				     format_int128(n->range.lo), format_int128(n->range.hi));
	for_each_arg(i, n)
		text = format_string("%s%s%s", text, i ? ", " : "", format_node(n->arg[i]));
	return format_string("%s(%s)", op_names[n->op], text);
}

struct node *build_unknown(struct range range)
{
	return build_leaf(OP_PHI, NEW(struct var), range);
}

int128_t evaluate_node(const struct node *n)
{
	int128_t arg[3] = {};

	if (is_leaf(n->op))
		return n->op == OP_CONST ? n->value : VALUE(n);
	for_each_arg(i, n)
		arg[i] = evaluate_node(n->arg[i]);
	return evaluate_op(n->op, arg[0], arg[1], arg[2]);
}

/* Returns an unsimplified node, or NULL if the operands violate an invariant of the IR. */
struct node *build_unsimplified(enum op op, struct node *a, struct node *b, struct node *c)
{
	struct node *n;

	if (!a || (!b && op != OP_ABS))
		return NULL;
	if ((op == OP_SHL || op == OP_SHR) && !range_is_subset(b->range, RANGE(0, 64)))
		return NULL;
	if (is_wrap(op) && (b->op != OP_CONST || !range_is_subset(b->range, RANGE(1, 64))))
		return NULL;
	if (op == OP_SELECT && (!c || !range_is_subset(a->range, RANGE_MASK)))
		return NULL;
	n = intern_node((struct node){ .op = op, .arg = { a, b, c } });
	return n->range.hi < RANGE_INF ? n : NULL;
}

/* Returns an unsimplified node that matches @p. @choose_operand supplies each variable. */
struct node *instantiate_pattern(const struct pattern *p, struct binding *b,
				 struct node *(*choose_operand)(int letter))
{
	struct node *arg[3] = {};

	if (p->op == OP_CONST)
		return build_const(p->value);
	if (p->op == PAT_VARIABLE) {
		if (!BOUND(b, p->value))
			BOUND(b, p->value) = p->value == 'm' ? build_unknown(RANGE_MASK) :
							       choose_operand(p->value);
		return BOUND(b, p->value);
	}
	for_each_arg(i, p)
		arg[i] = instantiate_pattern(p->arg[i], b, choose_operand);
	return build_unsimplified(p->op, arg[0], arg[1], arg[2]);
}
