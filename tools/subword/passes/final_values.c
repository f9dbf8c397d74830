// SPDX-License-Identifier: MIT
/*
 * A temporary that code after the loop may read needs its value from the last iteration. If the
 * operands are still in memory then, scalar code recomputes it, which the compiler removes if the
 * value is dead. Otherwise the source loop executes the last iteration.
 */
#include "passes/passes.h"

static bool can_recompute(struct loop *loop, const struct var *v)
{
	bool may_be_overwritten = false;
	struct node_map uses = {};

	count_uses(&uses, v->final);
	for_each_stream(s, loop)
		may_be_overwritten |= s->may_trail_load;
	for_each_memory_ref(ref, loop)
		if (*node_map_get_int(&uses, build_load(ref->stream, ref->offset)) &&
		    (may_be_overwritten || ref->stream->written || ref->stream->is_untyped))
			return false;
	/* A compiler may contract scalar floating-point operations differently. */
	return !v->pointer && !v->in_memory && !v->may_alias && !loop->has_float &&
	       !find_leaf(v->final, OP_PHI, NULL) && !find_leaf(v->final, OP_INDEX, NULL) &&
	       !find_op(v->final, OP_MASKED_LOAD, OP_MASKED_LOAD) &&
	       !find_op(v->final, OP_LOOKUP, OP_LOOKUP) && !find_op(v->final, OP_DIV, OP_MOD);
}

static struct node *visit_load(struct rewriter *rewriter, struct node *n)
{
	struct stream *s = n->stream;
	struct var *element;

	if (n->op != OP_LOAD)
		return NULL;
	s->has_final_load = true;
	element = NEW(struct var);
	element->type = s->type;
	element->name =
		format_string("%s[%ld]", s->cursor->name, (long)n->value - s->lo - s->stride);
	return build_var(element);
}

/* Rewrites each var->final to read through the cursors, which are then past the last iteration. */
void resolve_final_values(struct loop *loop)
{
	struct rewriter loads = { .visit = visit_load };

	for_each_var(v, loop)
		if (v->final && !can_recompute(loop, v))
			loop->needs_scalar_epilogue = true;
	for_each_var(v, loop)
		if (v->final)
			v->final = loop->needs_scalar_epilogue ? NULL :
								 rewrite_node(&loads, v->final);
}
