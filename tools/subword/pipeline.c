// SPDX-License-Identifier: MIT
/* The passes, in the order in which they run. */
#include "codegen/emitter.h"
#include "pipeline.h"

#define MAX_SPECIALISATION_DEPTH	2
#define MAX_VERSIONS			4

struct specialiser {
	const struct source_loop *source_loop;
	struct loop **link;		/* receives the next version */
	int version_count;
};

/* choose_plans() calls this for each combination of parameter ranges that it evaluates. */
static void run_plan_passes(struct plan *plan)
{
	build_dependences(plan);
	plan->loop->graph = plan;
	distribute_loop(plan);
	expand_divisions(plan);
	simplify_demanded_bits(plan);
	reassociate_sums(plan);
	pack_plan(plan);
}

/* Sets loop->code. If the loop is rejected, returns false and leaves it without plans. */
static bool compile_version(struct loop *loop, const struct source_loop *source_loop)
{
	if (setjmp(reject_jmpbuf)) {
		loop->nr_plans = 0;
		return false;
	}
	loop->format_address = format_address;
	lower_loop(loop, source_loop);
	normalise_loop(loop);
	add_alias_checks(loop);
	resolve_final_values(loop);
	reroll_loop(loop);
	choose_plans(loop, run_plan_passes);
	loop->code = emit_loop(loop);
	return true;
}

/* Appends to @s the packed versions of the rejected @loop, each with one more assumption. */
static void specialise_loop(struct specialiser *s, const struct loop *loop, int depth)
{
	struct assumption assumptions[MAX_ASSUMPTIONS];
	int count = depth < MAX_SPECIALISATION_DEPTH ? propose_assumptions(loop, assumptions) : 0;

	for (int i = 0; i < count && s->version_count < MAX_VERSIONS; i++) {
		struct loop *version = NEW(struct loop);

		version->prefix = loop->prefix;
		version->assumption =
			memcpy(NEW(struct assumption), &assumptions[i], sizeof(assumptions[i]));
		if (!compile_version(version, s->source_loop)) {
			specialise_loop(s, version, depth + 1);
			continue;
		}
		*s->link = version;
		s->link = &version->next_version;
		s->version_count++;
	}
}

const char *compile_loop(struct loop *loop, struct source_loop *source_loop,
			 unsigned int rewritten_end)
{
	struct specialiser s = { source_loop, &loop->next_version };
	const char *reason;

	if (setjmp(reject_jmpbuf))
		return NULL;
	if (source_loop->reject_reason)
		reject_loop("%s", source_loop->reject_reason);
	if (get_start_offset(source_loop->cursor) < rewritten_end)
		reject_loop("the loop is unrolled into the enclosing packed loop");
	parse_loop_clauses(source_loop);
	if (compile_version(loop, source_loop))
		return loop->code;

	reason = reject_reason;
	if (source_loop->is_innermost)
		specialise_loop(&s, loop, 0);
	reject_reason = reason;
	if (!loop->next_version)
		return NULL;
	if (setjmp(reject_jmpbuf))
		return NULL;
	for (const struct loop *version = loop->next_version; version;
	     version = version->next_version) {
		loop->has_float |= version->has_float;
		loop->plain_char = loop->plain_char ?: version->plain_char;
	}
	return emit_versions(loop->next_version);
}
