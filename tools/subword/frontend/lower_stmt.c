// SPDX-License-Identifier: MIT
/*
 * Lowers statements by executing one iteration symbolically. Branches become selects. The result
 * is the value of each variable and memory reference after the iteration.
 */
#include "frontend/lower.h"

#define MAX_UNROLLED_TRIPS	9

/* The statements that remain to be lowered, innermost block first. */
struct continuation {
	const CXCursor *stmts;
	int count;
	const struct continuation *outer;
};

static void lower_stmts(struct lowering *l, struct continuation pending);

static enum CXChildVisitResult find_jump(CXCursor c, CXCursor parent, CXClientData data)
{
	if (c.kind == CXCursor_ContinueStmt || c.kind == CXCursor_ReturnStmt)
		return CXChildVisit_Break;
	return CXChildVisit_Recurse;
}

static bool has_jump(CXCursor c)
{
	return clang_visitChildren(c, find_jump, NULL);
}

static void lower_stmt(struct lowering *l, CXCursor c, const struct continuation *next)
{
	lower_stmts(l, (struct continuation){ &c, !clang_Cursor_isNull(c), next });
}

void lower_body(struct lowering *l, CXCursor body)
{
	lower_stmt(l, body, NULL);
}

/* libclang does not mark the init-statement of "if (init; condition)", so detect the condition. */
static bool has_init_statement(CXCursor c)
{
	return !clang_isExpression(get_child(c, 0).kind) || !clang_Cursor_isNull(get_child(c, 3)) ||
	       (!clang_Cursor_isNull(get_child(c, 2)) &&
		get_type(get_child(c, 1)).kind == CXType_Bool);
}

static void lower_if(struct lowering *l, CXCursor c, const struct continuation *next)
{
	struct state *else_state, *taken = l->state;
	struct node *mask;

	if (l->source_loop->source->is_cxx && has_init_statement(c))
		reject_loop("an if statement has an init-statement or a declaration");
	mask = lower_branch_condition(l, get_child(c, 0));
	if (mask->op == OP_CONST) {
		lower_stmt(l, get_child(c, mask->value ? 1 : 2), next);
		return;
	}
	else_state = fork_state(l);
	lower_stmt(l, get_child(c, 1), next);
	l->state = else_state;
	l->block_index++;
	lower_stmt(l, get_child(c, 2), next);
	merge_states(l, mask, taken);
	*taken = *else_state;
	l->state = taken;
}

/* Members that a list omits stay uninitialised, so the loop is rejected if it reads them. */
static void lower_aggregate_initialiser(struct lowering *l, int slot, CXCursor init)
{
	CXType element = clang_getArrayElementType(get_type(l->slots[slot].decl));
	CXCursor *values;
	int count;

	/* In C++, a declaration without an initialiser calls the trivial constructor. */
	if (clang_Cursor_isNull(init) ||
	    (init.kind == CXCursor_CallExpr && !clang_Cursor_getNumArguments(init) &&
	     clang_CXXConstructor_isDefaultConstructor(clang_getCursorReferenced(init))))
		return;
	if (init.kind != CXCursor_InitListExpr || element.kind == CXType_Invalid ||
	    is_array(element))
		reject_loop("the loop initialises the structure or multidimensional array %s",
			    get_name(l->slots[slot].decl));
	values = get_children(init, &count);
	for (int i = 0; i < count; i++) {
		struct node *address = build_address_add(build_slot_address(slot), build_const(i),
							 get_type_size(element));

		write_lvalue(l, dereference_address(l, address, element),
			     convert_value(l, lower_expr(l, values[i]), get_type(values[i]),
					   element));
	}
}

static void lower_declarations(struct lowering *l, CXCursor c)
{
	int count;
	CXCursor *decls = get_children(c, &count);

	for (int i = 0; i < count; i++) {
		CXCursor init = clang_Cursor_getVarDeclInitializer(decls[i]);
		int slot;

		if (decls[i].kind == CXCursor_StaticAssert || decls[i].kind == CXCursor_UnionDecl ||
		    decls[i].kind == CXCursor_StructDecl)
			continue;
		if (decls[i].kind != CXCursor_VarDecl ||
		    clang_Cursor_hasVarDeclGlobalStorage(decls[i]) ||
		    clang_Cursor_hasAttrs(decls[i]))
			reject_loop("%s is not an automatic variable without attributes",
				    get_name(decls[i]));
		slot = declare_local(l, decls[i]);
		if (is_aggregate(decls[i]))
			lower_aggregate_initialiser(l, slot, init);
		else if (!clang_Cursor_isNull(init))
			write_slot(l, slot, lower_binding(l, decls[i], init));
	}
}

/* Fully unrolls a short inner loop with a constant trip count, so that the outer loop can pack. */
static void lower_unrolled_loop(struct lowering *l, CXCursor c)
{
	for (int iteration = 0; iteration <= MAX_UNROLLED_TRIPS; iteration++) {
		struct node *condition;

		lower_stmt(l, get_child(c, iteration ? 2 : 0), NULL);
		condition = lower_condition(l, get_child(c, 1));
		if (is_const(condition, 0))
			return;
		if (!is_const(condition, -1))
			break;
		lower_stmt(l, get_child(c, 3), NULL);
	}
	reject_loop("the loop is not an innermost loop");
}

/* Lowers @pending up to the end of the loop body or function, or up to a continue or return. */
static void lower_stmts(struct lowering *l, struct continuation pending)
{
	while (pending.count || pending.outer) {
		struct continuation block = { .outer = &pending };
		CXCursor c;

		if (!pending.count) {
			pending = *pending.outer;
			continue;
		}
		c = *pending.stmts++;
		pending.count--;
		count_step(l);

		if (clang_isExpression(c.kind)) {
			lower_expr(l, c);
		} else if (c.kind == CXCursor_DeclStmt) {
			lower_declarations(l, c);
		} else if (c.kind == CXCursor_CompoundStmt) {
			block.stmts = get_children(c, &block.count);
			lower_stmts(l, block);
			return;
		} else if (c.kind == CXCursor_IfStmt && has_jump(c)) {
			/* The remaining statements execute only in arms that do not jump. */
			lower_if(l, c, &pending);
			return;
		} else if (c.kind == CXCursor_IfStmt) {
			lower_if(l, c, NULL);
		} else if (is_do_while_zero(c) && !has_jump(c)) {
			lower_stmt(l, get_child(c, 0), NULL);
		} else if (c.kind == CXCursor_ForStmt && !clang_Cursor_isNull(get_child(c, 3)) &&
			   !has_jump(c)) {
			lower_unrolled_loop(l, c);
		} else if (is_loop(c)) {
			reject_loop("the loop is not an innermost loop");
		} else if (c.kind == CXCursor_ContinueStmt) {
			return;
		} else if (c.kind == CXCursor_ReturnStmt && l->nr_calls) {
			if (!clang_Cursor_isNull(get_child(c, 0)))
				l->state->result = l->calls[l->nr_calls - 1].returns_address ?
							   lower_address(l, get_child(c, 0)) :
							   lower_expr(l, get_child(c, 0));
			return;
		} else if (c.kind == CXCursor_BreakStmt || c.kind == CXCursor_ReturnStmt ||
			   c.kind == CXCursor_GotoStmt) {
			reject_loop("the loop has an early exit");
		} else if (c.kind != CXCursor_NullStmt) {
			reject_loop("the loop contains an unsupported statement (%s)",
				    take_cx_string(clang_getCursorKindSpelling(c.kind)));
		}
	}
}

/* Lowers a statement expression, ({ ... }), as used in min() and max() macros. */
struct node *lower_stmt_expr(struct lowering *l, CXCursor block)
{
	struct continuation pending = {};

	pending.stmts = get_children(block, &pending.count);
	if (has_jump(block) || !pending.count ||
	    !clang_isExpression(pending.stmts[pending.count - 1].kind))
		reject_loop("a statement expression contains a jump or has no value");
	pending.count--;
	lower_stmts(l, pending);
	return lower_expr(l, pending.stmts[pending.count]);
}

/* Records a constant initial value from a clause @init such as "int i = 2" or "i = 2". */
static void record_initial_value(struct lowering *l, CXCursor init)
{
	CXCursor target = get_child(init, 0), value = get_child(init, 1);
	int128_t first;
	int slot;

	if (init.kind == CXCursor_DeclStmt && clang_Cursor_isNull(value))
		value = clang_Cursor_getVarDeclInitializer(target);
	else if (clang_getCursorBinaryOperatorKind(init) != CXBinaryOperator_Assign ||
		 target.kind != CXCursor_DeclRefExpr)
		return;
	slot = find_slot(l, get_declaration(target));
	if (slot >= 0 && !clang_Cursor_isNull(value) && !l->slots[slot].var->pointer &&
	    evaluate_constant(value, &first))
		l->slots[slot].var->initial = build_const(first);
}

/* The address of a slot has no value at run time. */
static void check_no_address(struct node *n)
{
	if (n && find_leaf(n, OP_ADDRESS, NULL))
		reject_loop("the address of a variable outlives the iteration");
}

static void export_slot(struct lowering *l, int index)
{
	struct slot *s = &l->slots[index];
	struct node *value = l->state->value[index];

	if (s->var || s->ref)
		check_no_address(value);
	if (s->var && value && s->initial != build_var(s->var))
		reject_loop("the loop modifies %s, on which it is specialised", s->var->name);
	if (s->var)
		s->var->next = value;
	if (!s->ref)
		return;
	s->ref->value = value;
	s->ref->written = l->state->written[index];
	s->ref->read = l->state->read[index] ?: build_const(0);
	s->ref->unconditional = l->state->accessed[index];
	check_no_address(s->ref->written);
	check_no_address(s->ref->read);
}

void lower_loop(struct loop *loop, const struct source_loop *source_loop)
{
	struct lowering *l = NEW(struct lowering);
	bool is_do_while = source_loop->cursor.kind == CXCursor_DoStmt;

	l->loop = loop;
	l->source_loop = source_loop;
	l->state = NEW(struct state);
	loop->may_contract = source_loop->source->may_contract;
	if (source_loop->is_range_based)
		loop->condition = lower_range_header(l);
	else if (!is_do_while)
		loop->condition = lower_condition(l, source_loop->condition);
	lower_body(l, source_loop->body);
	lower_body(l, source_loop->increment);
	if (is_do_while)
		loop->condition = lower_condition(l, source_loop->condition);
	if (!clang_Cursor_isNull(source_loop->init))
		record_initial_value(l, source_loop->init);
	check_no_address(loop->condition);
	for (int i = 0; i < l->nr_slots; i++)
		export_slot(l, i);
}
