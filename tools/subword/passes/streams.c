// SPDX-License-Identifier: MIT
/* Groups memory references into streams, and promotes loop-invariant ones to scalars. */
#include <ctype.h>

#include "passes/passes.h"

/* Larger than any valid byte offset, and small enough to multiply without overflow. */
#define MAX_OFFSET	((int128_t)1 << 40)
/* The maximum distance of a flow dependence that is forwarded in registers. */
#define MAX_FORWARD_DISTANCE	MIN_LANES

#define CONDITIONAL_ACCESS_REASON	"the loop accesses %s only conditionally"

static struct var *extract_base(struct affine *a)
{
	struct var *base = NULL;

	for (int i = 0; i < a->nr_terms; i++) {
		struct node *n = a->terms[i].node;

		if (n->op != OP_VAR || !n->var->pointer || !a->terms[i].factor)
			continue;
		if (base || a->terms[i].factor != 1)
			return NULL;
		base = n->var;
		a->terms[i].factor = 0;
	}
	return base;
}

/* Sets @s to the stream and offset of @address. Returns false if @address is not affine. */
static bool analyse_address(struct loop *loop, struct node *address, struct type type,
			    struct stream *s)
{
	struct affine a = {};
	long size = type.bits / 8;

	if (!affine_add(loop, &a, address, 1))
		return false;
	*s = (struct stream){ .base = extract_base(&a), .type = type };
	if (!s->base || ABS(a.constant) > MAX_OFFSET)
		reject_loop("an address is not derived from a single pointer");
	if (a.step % size || ABS(a.step / size) > MAX_STRIDE ||
	    (ABS(a.step / size) > MAX_TUPLE && a.step / size % 2))
		reject_loop("the stride of %s is %s bytes, not 1, 2, 3, 4, 6 or 8 elements",
			    s->base->name, format_int128(a.step));
	s->stride = (long)(a.step / size);
	s->lo = (long)((a.constant & -size) / size);
	s->hi = s->lo;
	a.constant &= size - 1;
	s->start = affine_build_start(&a);
	return true;
}

/* Offsets more than MAX_BLOCK apart, such as those of image planes, get separate streams. */
static struct stream *get_or_add_stream(struct loop *loop, const struct stream *key)
{
	for_each_stream(s, loop) {
		if (s->base != key->base || s->start != key->start || s->stride != key->stride ||
		    !types_equal(s->type, key->type) || s->is_immutable != key->is_immutable ||
		    (s->stride && ABS(key->lo - s->lo) > MAX_BLOCK))
			continue;
		s->lo = MIN(s->lo, key->lo);
		s->hi = MAX(s->hi, key->hi);
		return s;
	}
	return memcpy(PUSH(loop->streams, loop->nr_streams, "arrays"), key, sizeof(*key));
}

static struct var *promote_to_scalar(struct loop *loop, const struct memory_ref *ref,
				     const char *text, const struct stream *access)
{
	struct var *v;

	if (!text && !ref->ctype)
		reject_loop("the loop reads an enum from a computed address");
	if (!text && ref->is_untyped)
		reject_loop("the loop reads a loop-invariant address without a type");
	if (!text)
		text = format_string("(*(%s))",
				     loop->format_address(access, access->lo, ref->ctype));
	v = add_var(loop, text, ref->type);
	v->pointer = ref->pointer;
	v->order = ref->order;
	v->in_memory = true;
	v->live_out = true;
	return v;
}

/*
 * In "if (s[i] > s[best]) best = i", promotes s[best] to a variable that is assigned s[i]
 * whenever best is assigned i. Returns NULL if @ref does not have this form.
 */
static struct node *promote_indexed_element(struct loop *loop, struct memory_ref *ref)
{
	struct stream access;
	struct var *v;

	for_each_memory_ref(other, loop)
		if (other->value)
			return NULL;
	for_each_var(index, loop) {
		struct node *next = index->next, *index_node = build_var(index), *new_address;
		int unchanged_arm;

		if (!next || next->op != OP_SELECT || !find_leaf(ref->address, OP_VAR, index))
			continue;
		unchanged_arm = next->arg[1] == index_node ? 1 : 2;
		new_address =
			substitute_node(ref->address, index_node, next->arg[3 - unchanged_arm]);
		for_each_var(other, loop)
			if (other != index && other->next && find_leaf(ref->address, OP_VAR, other))
				return NULL;
		for_each_memory_ref(source, loop) {
			if (source->address != new_address ||
			    next->arg[unchanged_arm] != index_node || !ref->unconditional ||
			    !source->unconditional ||
			    !types_equal(source->type, ref->type) ||
			    !analyse_address(loop, ref->address, ref->type, &access))
				continue;
			v = promote_to_scalar(loop, ref, NULL, &access);
			v->synthetic = true;
			v->live_out = false;
			v->next =
				build_node(OP_SELECT, next->arg[0],
					   unchanged_arm == 1 ? ref->old_value : source->old_value,
					   unchanged_arm == 1 ? source->old_value : ref->old_value);
			ref->stream = get_or_add_stream(loop, &access);
			ref->offset = access.lo;
			return build_leaf(OP_PHI, v, ref->old_value->range);
		}
	}
	return NULL;
}

/* Returns true if @address is a loop-invariant address plus @index. */
static bool is_table_address(struct loop *loop, struct node *address, struct node *index)
{
	struct node *placeholder = build_named_value("index", index->range);
	struct affine a = {};

	return affine_add(loop, &a, substitute_node(address, index, placeholder), 1) &&
	       affine_add(loop, &a, placeholder, -1) && !a.step &&
	       !find_leaf(affine_build_start(&a), OP_VAR, placeholder->var);
}

/* Returns the value of @ref if it is table[s[j]] for arrays of bytes, otherwise NULL. */
static struct node *resolve_lookup(struct loop *loop, struct memory_ref *ref, struct node *address)
{
	struct node *index = find_leaf(address, OP_LOAD, NULL);
	struct stream table;

	if (loop->table || ref->value || ref->type.bits != 8 || !ref->unconditional || !index ||
	    !types_equal(index->stream->type, (struct type){ 8 }) || index->stream->stride != 1 ||
	    !is_table_address(loop, address, index) ||
	    !analyse_address(loop, substitute_node(address, index, build_const(0)), ref->type,
			     &table))
		return NULL;
	table.hi += TABLE_SIZE - 1;
	ref->stream = get_or_add_stream(loop, &table);
	ref->offset = table.lo;
	loop->table = ref;
	loop->table_index = index;
	return build_wrap(build_node(OP_LOOKUP, index, NULL, NULL), ref->type);
}

/* Packed code reads the table and the range of its indices before the loop. */
static void check_lookup(const struct loop *loop)
{
	const struct stream *indices = loop->table_index->stream;

	if (loop->table->stream->written || (indices->written && indices->lo != indices->hi))
		reject_loop("the loop modifies a table or its later indices");
}

/* Rejects a loop-invariant condition, for which the compiler's loop unswitching is better. */
static struct node *build_masked_load(struct memory_ref *ref, struct rewriter *values)
{
	struct node *mask = rewrite_node(values, ref->read);

	if (find_leaf(mask, OP_MEMORY_REF, NULL) || (!mask->varying && mask->op != OP_CONST))
		reject_loop(CONDITIONAL_ACCESS_REASON, ref->stream->base->name);
	ref->stream->is_predicated = true;
	return build_binary(OP_MASKED_LOAD, mask, build_load(ref->stream, ref->offset));
}

static struct node *resolve_memory_ref(struct loop *loop, struct memory_ref *ref,
				       struct rewriter *values)
{
	struct stream access;
	struct node *n;
	struct var *v;

	if (!analyse_address(loop, rewrite_node(values, ref->address), ref->type, &access)) {
		n = promote_indexed_element(loop, ref) ?:
			    resolve_lookup(loop, ref, rewrite_node(values, ref->address));
		if (n)
			return n;
		find_stride_candidate(loop, rewrite_node(values, ref->address));
		reject_loop("a subscript is not affine in the counter");
	}
	access.is_immutable = ref->is_immutable;
	ref->stream = get_or_add_stream(loop, &access);
	ref->offset = access.lo;
	ref->stream->written |= !!ref->value;
	ref->stream->is_untyped |= ref->is_untyped;
	ref->stream->read_after_store |= ref->read_after_store;
	if (access.stride && ref->pointer)
		reject_loop("the loop accesses an array of pointers");
	if (access.stride == 1 && !ref->unconditional)
		return build_masked_load(ref, values);
	if (access.stride)
		return build_load(ref->stream, ref->offset);

	access.written = ref->value;
	v = promote_to_scalar(loop, ref, ref->text, &access);
	v->next = ref->value;
	return build_leaf(ref->value ? OP_PHI : OP_VAR, v, ref->old_value->range);
}

/* Packed code accesses @ref unconditionally unless its stream is predicated. */
static void check_memory_ref(struct loop *loop, const struct memory_ref *ref)
{
	const struct stream *s = ref->stream;
	bool unconditional =
		!s->stride && s->base->is_dereferenceable && is_const(s->start, 0) && ref->text;

	for_each_memory_ref(other, loop) {
		if (other->stream != s || other->offset != ref->offset)
			continue;
		if (other != ref && ref->value)
			reject_loop("a stored element of %s has two address expressions",
				    s->base->name);
		unconditional |= other->unconditional;
	}
	if (s->is_predicated ? s->written && s->lo != s->hi : !unconditional)
		reject_loop(CONDITIONAL_ACCESS_REASON, s->base->name);
}

/* Adds a stream for a global or address-taken variable, so that it gets alias checks. */
static void add_aliased_var(struct loop *loop, const struct var *v)
{
	struct var *address = NEW(struct var);

	*address = (struct var){ .name = format_string("&%s", v->name),
				 .type = { 64, false },
				 .pointer = true,
				 .is_object = true };
	get_or_add_stream(loop, &(struct stream){ .base = address,
						  .start = build_const(0),
						  .type = v->type,
						  .written = v->next });
}

static void create_cursor(struct loop *loop, struct stream *s)
{
	const char *name = s->base->name + strspn(s->base->name, "&(*:");
	int len = 0;

	while (isalnum((unsigned char)name[len]))
		len++;
	s->cursor = NEW(struct var);
	s->cursor->name =
		format_string("%s%.*s_%d", loop->prefix, len, name, (int)(s - loop->streams));
	s->cursor->type = (struct type){ 64, false };
	s->cursor->pointer = true;
}

bool is_accessed(const struct loop *loop, const struct stream *s, long offset)
{
	for (int i = 0; i < loop->nr_refs; i++)
		if (loop->refs[i].stream == s && loop->refs[i].offset == offset)
			return true;
	return false;
}

/* Maps the value of each memory reference in @values. An address may use earlier references. */
void find_streams(struct loop *loop, struct rewriter *values)
{
	for_each_memory_ref(ref, loop) {
		struct node *n;

		if (ref->value && is_const(ref->written, 0))
			ref->value = NULL;
		n = resolve_memory_ref(loop, ref, values);
		*node_map_get_slot(&values->replacements, ref->old_value) = n;
	}
	for_each_memory_ref(ref, loop)
		check_memory_ref(loop, ref);
	if (loop->table)
		check_lookup(loop);
	for_each_var(v, loop)
		if (v->may_alias)
			add_aliased_var(loop, v);
	for_each_stream(s, loop)
		if (s->stride)
			create_cursor(loop, s);
}

/*
 * Returns the lowest offset of the |stride| adjacent elements that are loaded with @offset. The
 * group's first element in iteration order is one that the source accesses, so any gap in the
 * group precedes an access of the next iteration.
 */
long find_load_group(const struct loop *loop, const struct stream *s, long offset)
{
	long size = ABS(s->stride), direction = s->stride / size, best = offset;
	int best_score = 0;

	for (long first = offset; first != offset - s->stride; first -= direction) {
		int score = (first - (direction > 0 ? s->lo : s->hi)) % size == 0;

		if (!is_accessed(loop, s, first))
			continue;
		for (long i = 0; i < size; i++)
			score += is_accessed(loop, s, first + direction * i) *
				 (i == size - 1 ? 8 : 2);
		if (score > best_score) {
			best_score = score;
			best = first;
		}
	}
	return direction > 0 ? best : best - size + 1;
}

/* Fills @group with @s and the stores adjacent to it, in address order. Returns their count. */
int find_adjacent_stores(struct plan *plan, const struct stmt *s, struct stmt **group)
{
	struct stmt *neighbours[2 * MAX_STRIDE + 1] = {};
	int first = MAX_STRIDE, count = 0;

	for_each_stmt(t, plan)
		if (t->stream == s->stream && ABS(t->offset - s->offset) < MAX_STRIDE)
			neighbours[t->offset - s->offset + MAX_STRIDE] = t;
	while (neighbours[first - 1])
		first--;
	for (; neighbours[first + count]; count++)
		group[count] = neighbours[first + count];
	return count;
}

/* Returns the value that @store wrote @distance iterations earlier, as a loop-carried variable. */
static struct node *build_forwarded_value(struct loop *loop, struct stmt *store, long distance)
{
	struct stream *s = store->stream;
	long offset = store->offset - distance * s->stride;
	struct node *value = distance > 1 ? build_forwarded_value(loop, store, distance - 1) :
					    store->value;
	struct stmt *update = NULL;

	for_each_stmt(t, loop)
		if (t->var && t->var->stream == s && t->var->offset == offset)
			update = t;
	if (!update) {
		update = PUSH(loop->stmts, loop->nr_stmts, "statements");
		*update =
			(struct stmt){ .kind = STMT_UPDATE, .value = value, .order = store->order };
		update->var = add_var(
			loop, format_string("%s[%ld]", s->cursor->name, offset - s->lo), s->type);
		update->var->synthetic = true;
		update->var->stream = s;
		update->var->offset = offset;
	}
	s->forwarded = true;
	return build_leaf(OP_PHI, update->var, range_from_type(s->type.bits, s->type.is_signed));
}

static struct node *forward_load(struct rewriter *rewriter, struct node *n)
{
	struct loop *loop = rewriter->data;
	struct stream *s = n->stream;
	long group;

	if (n->op != OP_LOAD)
		return NULL;
	for_each_stmt(t, loop) {
		long distance = get_dependence_distance(t, s, (long)n->value);

		if (distance > 0 && distance <= MAX_FORWARD_DISTANCE)
			return build_forwarded_value(loop, t, distance);
	}

	/*
	 * A trailing gap in the last group would be past the last element that the source
	 * accesses.
	 */
	group = find_load_group(loop, s, (long)n->value);
	if (!is_accessed(loop, s, s->stride > 0 ? group + s->stride - 1 : group))
		loop->needs_scalar_epilogue = true;
	s->read = true;
	return n;
}

/* Store-to-load forwarding: replaces loads of recently stored elements with variables. */
void forward_stores(struct loop *loop)
{
	struct rewriter rewriter = { .visit = forward_load, .data = loop };

	for_each_stmt(s, loop)
		rewrite_stmt(s, &rewriter);
}
