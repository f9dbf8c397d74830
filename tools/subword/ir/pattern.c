// SPDX-License-Identifier: MIT
/*
 * A pattern is an IR expression in prefix form over integers and one-letter variables. The
 * variables k and l match constants, m matches a mask, and the others match any node. A
 * condition is a pattern that range analysis must prove true, and may also use le() and log2().
 * Spaces separate the conditions of a list.
 */
#include <ctype.h>

#include "ir/ir.h"

static int find_op_by_name(const char *name, size_t len)
{
	for (int op = OP_ADD; op < NR_OPS; op++)
		if (strlen(op_names[op]) == len && !strncmp(name, op_names[op], len))
			return op;
	if (!strncmp(name, "le(", 3))
		return PAT_LE;
	if (!strncmp(name, "log2(", 5))
		return PAT_LOG2;
	fatal_error("unknown operation in a rule: %s", name);
}

static struct pattern *parse_term(const char **text)
{
	struct pattern *p = check_alloc(calloc(1, sizeof(*p)));
	const char *s = *text;
	size_t len = strcspn(s, "(), ");

	*text += len;
	if (**text == '(') {
		p->op = find_op_by_name(s, len);
		for (int i = 0; *(*text)++ != ')'; i++)
			p->arg[i] = parse_term(text);
	} else if (isalpha((unsigned char)*s)) {
		p->op = PAT_VARIABLE;
		p->value = (unsigned char)*s;
	} else {
		p->op = OP_CONST;
		p->value = (int)strtol(s, NULL, 10);
	}
	return p;
}

/* The result is never freed: each table is parsed once. */
const struct pattern *pattern_parse(const char *text)
{
	struct pattern *first = NULL, **link = &first;

	while (text && *text) {
		*link = parse_term(&text);
		link = &(*link)->next;
		text += strspn(text, " ");
	}
	return first;
}

/* Returns the number of operand orders of the commutative operations in @p. */
int pattern_count_orders(const struct pattern *p)
{
	int orders = is_commutative(p->op) ? 2 : 1;

	for_each_arg(i, p)
		orders *= pattern_count_orders(p->arg[i]);
	return orders;
}

static bool bind_variable(int letter, struct node *n, struct binding *b)
{
	if (BOUND(b, letter))
		return BOUND(b, letter) == n;
	BOUND(b, letter) = n;
	if (letter == 'k' || letter == 'l')
		return n->op == OP_CONST;
	return letter != 'm' || range_is_subset(n->range, RANGE_MASK);
}

static bool match_recursive(const struct pattern *p, struct node *n, int *order, struct binding *b)
{
	int swap = 0;

	if (p->op == PAT_VARIABLE)
		return bind_variable(p->value, n, b);
	if (p->op == OP_CONST)
		return is_const(n, p->value);
	if (p->op != (int)n->op)
		return false;
	if (is_commutative(p->op)) {
		swap = *order & 1;
		*order >>= 1;
	}
	for_each_arg(i, p)
		if (!match_recursive(p->arg[i], n->arg[i < 2 ? i ^ swap : i], order, b))
			return false;
	return true;
}

/* Matches with operand order @order, below pattern_count_orders(). On failure @b is undefined. */
bool pattern_match(const struct pattern *p, struct node *n, int order, struct binding *b)
{
	return match_recursive(p, n, &order, b);
}

struct range pattern_evaluate(const struct pattern *p, const struct binding *b)
{
	struct range x, y;
	int log = 0;

	if (p->op == PAT_VARIABLE)
		return BOUND(b, p->value)->range;
	if (p->op == OP_CONST)
		return RANGE(p->value, p->value);
	x = pattern_evaluate(p->arg[0], b);
	y = p->arg[1] ? pattern_evaluate(p->arg[1], b) : x;
	if (p->op == PAT_LE)
		return range_apply_op(OP_XOR, range_apply_op(OP_LT, y, x), RANGE(-1, -1));
	if (p->op != PAT_LOG2)
		return range_apply_op(p->op, x, y);
	while (x.lo >> log > 1)
		log++;
	return RANGE(log, log);
}

bool pattern_prove(const struct pattern *conditions, const struct binding *b)
{
	for (; conditions; conditions = conditions->next)
		if (pattern_evaluate(conditions, b).hi != -1)
			return false;
	return true;
}
