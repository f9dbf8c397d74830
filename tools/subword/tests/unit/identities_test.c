// SPDX-License-Identifier: MIT
/* Evaluates both sides of each identity on random operands for which its conditions are proved. */
#include "helpers.h"

#define MAX_ATTEMPTS		4000
#define MIN_PROVED_COUNT	10
#define SAMPLE_COUNT		100

static int128_t generate_number(void)
{
	return random_below(2) ? random_below(14) - 4 : random_boundary(random_below(4) ? 10 : 40);
}

static struct node *choose_operand(int letter)
{
	int128_t a = generate_number(), b = generate_number();

	if (letter == 'k' || letter == 'l')
		return build_const(random_below(10) ? a : 64);
	return build_unknown(random_below(5) ? RANGE(MIN(a, b), MAX(a, b)) : RANGE_MASK);
}

/* Half of the values are within 1 of another variable's value, to test comparison boundaries. */
static void assign_random_values(struct binding *b)
{
	int128_t value = BOUND(b, 'k') && random_below(2) ? BOUND(b, 'k')->value : 0;

	for (int i = 0; i < ARRAY_SIZE(b->node); i++) {
		struct node *n = b->node[i];

		if (!n || !n->varying)
			continue;
		value += random_below(3) - 1;
		if (random_below(2) || !range_is_subset(RANGE(value, value), n->range))
			value = random_between(n->range.lo, n->range.hi);
		VALUE(n) = value;
	}
}

static const char *check_identity(const struct identity *identity)
{
	const struct pattern *from = pattern_parse(identity->from),
			     *to = pattern_parse(identity->to);
	const struct pattern *conditions = pattern_parse(identity->conditions);
	int proved_count = 0;

	for (int i = 0; i < MAX_ATTEMPTS; i++) {
		struct binding b = {};
		struct node *before, *after;

		reset_graph();
		before = instantiate_pattern(from, &b, choose_operand);
		if (!before || !pattern_prove(conditions, &b))
			continue;
		proved_count++;
		after = build_from_pattern(to, &b);
		for (int k = 0; k < SAMPLE_COUNT; k++) {
			assign_random_values(&b);
			if (evaluate_node(before) != evaluate_node(after))
				return format_string("%s differs from %s", format_node(before),
						     format_node(after));
		}
	}
	return proved_count < MIN_PROVED_COUNT ?
		       "its conditions were proved fewer than MIN_PROVED_COUNT times" :
		       NULL;
}

int main(void)
{
	for (int i = 0; i < nr_identities; i++)
		report_result(identities[i].from, check_identity(&identities[i]));
	return 0;
}
