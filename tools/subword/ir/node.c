// SPDX-License-Identifier: MIT
/* Interns, annotates and searches nodes. */
#include <stdint.h>

#include "ir/ir.h"

/* Includes the nodes of all candidate plans of one loop. */
#define MAX_NODES	100000

const char *const op_names[NR_OPS] = {
	[OP_ADD] = "add", [OP_MUL] = "mul", [OP_AND] = "and", [OP_OR] = "or", [OP_XOR] = "xor",
	[OP_MIN] = "min", [OP_MAX] = "max", [OP_EQ] = "eq", [OP_LT] = "lt", [OP_SUB] = "sub",
	[OP_DIV] = "div", [OP_MOD] = "mod", [OP_SHL] = "shl", [OP_SHR] = "shr", [OP_ZEXT] = "zext",
	[OP_SEXT] = "sext", [OP_NSW] = "nsw", [OP_ABS] = "abs", [OP_MASKED_LOAD] = "masked_load",
	[OP_SELECT] = "select", [OP_LOOKUP] = "lookup",

	[OP_FEQ] = "feq", [OP_FLT] = "flt", [OP_FLE] = "fle", [OP_FTOS] = "ftos",
	[OP_FTOU] = "ftou", [OP_ITOF] = "itof", [OP_FCVT] = "fcvt", [OP_FADD] = "fadd",
	[OP_FMUL] = "fmul", [OP_FSUB] = "fsub", [OP_FDIV] = "fdiv", [OP_FMULADD] = "fmuladd",
	[OP_FMIN] = "fmin", [OP_FMAX] = "fmax", [OP_FNEG] = "fneg", [OP_FABS] = "fabs",
	[OP_FLOOR] = "floor", [OP_CEIL] = "ceil", [OP_TRUNC] = "trunc", [OP_ROUND] = "round",
	[OP_RINT] = "rint",
};

static struct node *buckets[4093];
static int nr_nodes;

/* Frees all nodes, and all other arena allocations. */
void reset_graph(void)
{
	memset((void *)buckets, 0, sizeof(buckets));
	nr_nodes = 0;
	arena_reset();
}

static bool nodes_equal(const struct node *a, const struct node *b)
{
	if (a->op != b->op)
		return false;
	if (!is_leaf(a->op))
		return a->arg[0] == b->arg[0] && a->arg[1] == b->arg[1] && a->arg[2] == b->arg[2];
	return a->value == b->value && a->var == b->var && a->stream == b->stream &&
	       a->range.lo == b->range.lo && a->range.hi == b->range.hi;
}

/* Returns the unique node equal to @key, unsimplified. For a leaf, @key supplies the range. */
struct node *intern_node(struct node key)
{
	uint64_t hash = key.op + 31 * (uint64_t)key.value + (uintptr_t)key.var;
	struct node **bucket, *n;

	key.varying = is_leaf(key.op) && key.op > OP_VAR;
	for_each_arg(i, &key) {
		hash = hash * 1000003 + key.arg[i]->id;
		key.varying |= key.arg[i]->varying;
	}
	bucket = &buckets[hash % ARRAY_SIZE(buckets)];
	for (n = *bucket; n; n = n->hash_next)
		if (nodes_equal(n, &key))
			return n;

	key.id = increment_bounded(&nr_nodes, MAX_NODES, "intermediate values");
	key.hash_next = *bucket;
	key.simplified = NULL;
	if (!is_leaf(key.op))
		key.range = infer_range(&key);
	n = NEW(struct node);
	*n = key;
	*bucket = n;
	return n;
}

struct node *build_const(int128_t value)
{
	return intern_node(
		(struct node){ .op = OP_CONST, .value = value, .range = { value, value } });
}

struct node *build_leaf(enum op op, struct var *var, struct range range)
{
	return intern_node((struct node){ .op = op, .var = var, .range = range });
}

/* Returns @n without the outer wraps that preserve the low bits of @type. */
struct node *strip_wraps(struct node *n, struct type type)
{
	while (is_wrap(n->op) && n->arg[1]->value >= type.bits)
		n = n->arg[0];
	return n;
}

/* Narrows the range of @n to @known_range, the range of an equivalent expression. */
struct node *refine_range(struct node *n, struct range known_range)
{
	if (!is_leaf(n->op))
		n->range = range_meet(n->range, known_range);
	return n;
}

bool is_const(const struct node *n, int128_t value)
{
	return n->op == OP_CONST && n->value == value;
}

/* The returned pointer is valid until the next call on @t. */
void **node_map_get_slot(struct node_map *t, const struct node *n)
{
	if (n->id >= t->size) {
		int size = 2 * n->id + 64;
		void **slot = (void **)arena_alloc(size * sizeof(*slot));

		for (int i = 0; i < t->size; i++)
			slot[i] = t->slot[i];
		t->slot = slot;
		t->size = size;
	}
	return &t->slot[n->id];
}

int *node_map_get_int(struct node_map *t, const struct node *n)
{
	void **slot = node_map_get_slot(t, n);

	if (!*slot)
		*slot = NEW(int);
	return *slot;
}

void count_uses(struct node_map *uses, struct node *n)
{
	if ((*node_map_get_int(uses, n))++)
		return;
	for_each_arg(i, n)
		count_uses(uses, n->arg[i]);
}

/* Estimates the scalar instructions per iteration for @n, excluding the nodes in @visited. */
int count_operations(struct node *n, struct node_map *visited)
{
	int count = !is_wrap(n->op) && n->op != OP_PHI;

	if (!n->varying || (*node_map_get_int(visited, n))++)
		return 0;
	if (n->op == OP_MIN || n->op == OP_MAX || n->op == OP_ABS)
		count++;
	for_each_arg(i, n)
		count += count_operations(n->arg[i], visited);
	return count;
}

struct search {
	enum op first, last;
	const struct var *var;
	struct node_map visited;
};

static struct node *search_node(struct search *s, struct node *n)
{
	struct node *found = NULL;

	if (n->op >= s->first && n->op <= s->last && (!s->var || n->var == s->var))
		return n;
	if (is_leaf(n->op) || *node_map_get_slot(&s->visited, n))
		return NULL;
	*node_map_get_slot(&s->visited, n) = n;
	for_each_arg(i, n)
		found = found ?: search_node(s, n->arg[i]);
	return found;
}

/* Returns a node of the expression @n whose opcode is in [@first, @last], or NULL. */
struct node *find_op(struct node *n, enum op first, enum op last)
{
	return search_node(&(struct search){ first, last }, n);
}

/* Returns a leaf of @n with opcode @op and variable @var, or any variable if @var is NULL. */
struct node *find_leaf(struct node *n, enum op op, const struct var *var)
{
	return search_node(&(struct search){ op, op, var }, n);
}
