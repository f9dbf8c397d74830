// SPDX-License-Identifier: MIT
/*
 * The SIGSEGV handler, which turns faults in the arena into checked accesses.
 */
#include "access.h"
#include "arena.h"
#include "fault.h"
#include "lock.h"
#include "shadow.h"
#include "signals.h"
#include "step.h"

/* The WnR bit of the exception syndrome. */
#define ESR_WRITE (1 << 6)

/* The addresses to protect after the thread's step. An access can span two pages. */
static _Thread_local struct {
	const char *first;
	const char *last;
} stepped __attribute__((tls_model("initial-exec")));

static bool is_write_fault(const ucontext_t *context)
{
	const struct _aarch64_ctx *record = (const void *)context->uc_mcontext.__reserved;

	for (; record->magic; record = (const void *)((const char *)record + record->size))
		if (record->magic == ESR_MAGIC)
			return ((const struct esr_context *)record)->esr & ESR_WRITE;
	return false;
}

static void protect_stepped_pages(void)
{
	struct buffer *buffer = find_arena_buffer(stepped.first);

	if (buffer && buffer->shadow)
		protect_pages(buffer, (struct range){ stepped.first - buffer->addr,
						      stepped.last - buffer->addr + 1 });
}

static void add_stepped_address(const char *addr, bool is_first)
{
	if (is_first || addr < stepped.first)
		stepped.first = addr;
	if (is_first || addr > stepped.last)
		stepped.last = addr;
}

/* Returns false for a fault that the program would also have without the checker. */
static bool resolve_fault(const char *addr, ucontext_t *context)
{
	struct buffer *buffer = find_arena_buffer(addr);
	bool is_write = is_write_fault(context), was_stepping;

	if (finish_step(context)) {
		protect_stepped_pages();
		return true;
	}
	was_stepping = cancel_step(context);
	if (!buffer || (uintptr_t)addr == context->uc_mcontext.pc)
		return false;
	if (is_write && !buffer->real.writable && !buffer->free_stack && is_inside(buffer, addr))
		return false;

	if (check_fault(buffer, addr, is_write))
		add_stepped_address(addr, !was_stepping);
	else if (!was_stepping)
		return true;
	/* If this fails, the page stays unchecked until the next flush or submission. */
	start_step(context);
	return true;
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
	bool is_resolved = false;

	(void)number;
	if (info->si_code > 0) {
		lock_checker();
		is_resolved = resolve_fault(info->si_addr, context);
		unlock_checker();
	}
	if (!is_resolved)
		chain_fault(info, context);
}

void start_fault_handling(void)
{
	create_step_area();
	install_fault_handler(handle_fault);
}
