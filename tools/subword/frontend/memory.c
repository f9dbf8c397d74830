// SPDX-License-Identifier: MIT
/* Resolves an address to the slot of a variable, of a local's member or of a memory reference. */
#include "frontend/lower.h"

static struct lvalue get_slot_view(struct lowering *l, int slot, long offset, struct type type)
{
	if (offset < 0 || 8 * offset + type.bits > l->slots[slot].type.bits)
		reject_loop("an access exceeds the bounds of a variable or of a member");
	return (struct lvalue){ slot, 8 * (int)offset, type };
}

/* The first access to a member determines its slot. Slots never overlap. */
static struct lvalue resolve_member(struct lowering *l, const struct slot *aggregate, long offset,
				    struct type type)
{
	for (int i = 0; i < l->nr_slots; i++) {
		const struct slot *s = &l->slots[i];

		if (s->aggregate == aggregate && s->offset < offset + type.bits / 8 &&
		    offset < s->offset + s->type.bits / 8)
			return get_slot_view(l, i, offset - s->offset, type);
	}
	return (struct lvalue){ add_slot(l, (struct slot){ .aggregate = aggregate,
							   .offset = offset,
							   .type = type }),
				0, type };
}

static struct lvalue resolve_variable(struct lowering *l, struct node *address, struct type type)
{
	long offset = 0;

	if (address->op == OP_ADD && address->arg[1]->op == OP_CONST) {
		offset = (long)address->arg[1]->value;
		address = address->arg[0];
	}
	if (address->op != OP_ADDRESS)
		reject_loop(
			"the loop accesses a local variable at an address that is not constant");
	if (!l->slots[address->value].type.bits)
		return resolve_member(l, &l->slots[address->value], offset, type);
	return get_slot_view(l, (int)address->value, offset, type);
}

struct lvalue resolve_address(struct lowering *l, struct node *address, struct type type,
			      bool pointer)
{
	struct memory_ref *ref;

	if (find_leaf(address, OP_ADDRESS, NULL))
		return resolve_variable(l, address, type);
	for (int i = 0; i < l->nr_slots; i++) {
		ref = l->slots[i].ref;
		if (ref && ref->address == address && types_equal(ref->type, type) &&
		    ref->pointer == pointer)
			return (struct lvalue){ i, 0, type };
	}
	ref = PUSH(l->loop->refs, l->loop->nr_refs, "addresses");
	ref->address = address;
	ref->type = type;
	ref->pointer = pointer;
	/* GCC and clang let void * alias every pointer type. */
	ref->ctype = pointer ? "void *const" : NULL;
	ref->old_value =
		intern_node((struct node){ .op = OP_MEMORY_REF,
					   .value = ref - l->loop->refs,
					   .range = range_from_type(type.bits, type.is_signed) });
	return (struct lvalue){
		add_slot(l, (struct slot){ .type = type, .ref = ref, .initial = ref->old_value }),
		0, type
	};
}

/* Returns the lvalue of type @t at @address. */
struct lvalue dereference_address(struct lowering *l, struct node *address, CXType t)
{
	struct lvalue lvalue = resolve_address(l, address, get_scalar_type(l, t), is_pointer(t));
	struct memory_ref *ref = l->slots[lvalue.slot].ref;

	if (!ref || ref->pointer)
		return lvalue;
	if (t.kind != CXType_Enum)
		ref->ctype = take_cx_string(clang_getTypeSpelling(clang_getUnqualifiedType(t)));
	/* The <stdint.h> type of the same size may not alias these. */
	ref->is_untyped |= t.kind == CXType_LongLong || t.kind == CXType_ULongLong ||
			   t.kind == CXType_Char16 || t.kind == CXType_Char32 ||
			   (t.kind == CXType_Enum && l->source_loop->source->is_cxx);
	return lvalue;
}
