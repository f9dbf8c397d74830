// SPDX-License-Identifier: MIT
/* The dependence graph of the statements, and its strongly connected components. */
#include <limits.h>

#include "passes/passes.h"

static void add_edge(struct plan *plan, const struct stmt *from, const struct stmt *to, int kind,
		     long distance)
{
	struct edge e = { (int)(from - plan->stmts), (int)(to - plan->stmts), kind, distance };

	for (const struct edge *existing = plan->edges; existing < plan->edges + plan->nr_edges;
	     existing++)
		if (existing->from == e.from && existing->to == e.to && existing->kind == e.kind &&
		    existing->distance == distance)
			return;
	*PUSH(plan->edges, plan->nr_edges, "dependences") = e;
}

/*
 * Returns the iterations from @store until @offset of @s accesses the same element, or 0 if
 * never.
 */
long get_dependence_distance(const struct stmt *store, const struct stream *s, long offset)
{
	long difference = store->offset - offset;

	return store->stream == s && difference % s->stride == 0 ? difference / s->stride : 0;
}

static void add_memory_edges(struct plan *plan, struct stmt *s, const struct node *load)
{
	for_each_stmt(store, plan) {
		long distance = get_dependence_distance(store, load->stream, (long)load->value);

		if (distance < 0)
			add_edge(plan, s, store, DEP_ANTI, -distance);
		if (distance > 0) {
			add_edge(plan, store, s, DEP_FLOW, distance);
			plan->min_dependence_distance =
				MIN(plan->min_dependence_distance, distance);
		}
	}
}

static void add_operand_edges(struct plan *plan, struct stmt *s, struct node *n,
			      struct node_map *visited)
{
	if (!n || !n->varying || (*node_map_get_int(visited, n))++)
		return;
	if (n->op == OP_LOAD)
		add_memory_edges(plan, s, n);
	for_each_stmt(t, plan) {
		if (n->op == OP_PHI && t->var == n->var)
			add_edge(plan, t, s, DEP_FLOW, 1);
		if (!is_leaf(n->op) && t < s && t->value == n) {
			add_edge(plan, t, s, DEP_FLOW, 0);
			return;
		}
	}
	for_each_arg(i, n)
		add_operand_edges(plan, s, n->arg[i], visited);
}

/*
 * Dependences through memory do not constrain the order: a block loads before it stores, and
 * has at most plan->min_dependence_distance iterations.
 */
static bool constrains_order(const struct plan *plan, const struct edge *e)
{
	return e->kind == DEP_FLOW && (!e->distance || plan->stmts[e->from].var);
}

static bool is_ready(const struct plan *plan, bool path[][MAX_STMTS], int s)
{
	for (int t = 0; t < plan->nr_stmts; t++)
		if (path[t][s] && !path[s][t] && plan->stmts[t].component < 0)
			return false;
	return plan->stmts[s].component < 0;
}

/* Finds the components by transitive closure, which is fast enough for MAX_STMTS statements. */
static void find_components(struct plan *plan)
{
	bool path[MAX_STMTS][MAX_STMTS] = {};
	int n = plan->nr_stmts;

	for (const struct edge *e = plan->edges; e < plan->edges + plan->nr_edges; e++)
		path[e->from][e->to] |= constrains_order(plan, e);
	for (int via = 0; via < n; via++)
		for (int s = 0; s < n; s++)
			for (int t = 0; t < n; t++)
				path[s][t] |= path[s][via] && path[via][t];

	for (int s = 0; s < n; s++) {
		plan->stmts[s].component = -1;
		plan->stmts[s].cyclic = path[s][s];
	}
	for (int s = 0; s < n; s++) {
		if (!is_ready(plan, path, s))
			continue;
		for (int t = 0; t < n; t++)
			if (t == s || (path[s][t] && path[t][s]))
				plan->stmts[t].component = plan->nr_components;
		plan->nr_components++;
		s = -1;
	}
}

void build_dependences(struct plan *plan)
{
	plan->min_dependence_distance = LONG_MAX;
	for_each_stmt(s, plan) {
		struct node_map visited = {};

		add_operand_edges(plan, s, s->value, &visited);
		add_operand_edges(plan, s, s->mask, &visited);
		for_each_stmt(t, plan)
			if (s->stream && get_dependence_distance(t, s->stream, s->offset) > 0)
				add_edge(plan, t, s, DEP_OUTPUT,
					 get_dependence_distance(t, s->stream, s->offset));
	}
	find_components(plan);
}
