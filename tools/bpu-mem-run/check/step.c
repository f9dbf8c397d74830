// SPDX-License-Identifier: MIT
/*
 * Single-stepping without ptrace, out of line as uprobes does it. The thread executes a
 * copy of the instruction, followed by a branch to an inaccessible page. An AArch64
 * instruction that can access a buffer does not depend on its own address.
 */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "output.h"
#include "step.h"

#define SLOT_COUNT		8192
#define BRANCH_OPCODE		0x14000000U
/* A signal between a load-exclusive and its store-exclusive makes the store fail. */
#define IS_EXCLUSIVE(instruction) (((instruction) & 0x3f800000U) == 0x08000000U)

/* A hash table by instruction. Other threads can execute a slot while one is added. */
static struct slot {
	uint32_t instruction;
	uint32_t branch;
} *slots;

/* @pc is 0 unless the thread is in a step. */
static _Thread_local struct {
	uint64_t pc;
	sigset_t mask;
} step __attribute__((tls_model("initial-exec")));

void create_step_area(void)
{
	size_t size = SLOT_COUNT * sizeof(*slots);

	slots = mmap(NULL, size + getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require_success(slots != MAP_FAILED &&
			/* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): see slots */
			!mprotect(slots, size, PROT_READ | PROT_WRITE | PROT_EXEC),
			"map executable memory");
}

static struct slot *get_slot(uint32_t instruction)
{
	for (size_t i = 0; i < SLOT_COUNT; i++) {
		struct slot *slot = &slots[(instruction % (SLOT_COUNT - 1) + i) % SLOT_COUNT];

		if (!slot->branch) {
			slot->instruction = instruction;
			slot->branch = BRANCH_OPCODE | (&slots[SLOT_COUNT].instruction - &slot->branch);
			__builtin___clear_cache((char *)slot, (char *)(slot + 1));
		}
		if (slot->instruction == instruction)
			return slot;
	}
	return NULL;
}

bool start_step(ucontext_t *context)
{
	uint32_t instruction = *(const uint32_t *)context->uc_mcontext.pc;
	struct slot *slot = IS_EXCLUSIVE(instruction) ? NULL : get_slot(instruction);

	if (!slot)
		return false;
	step.pc = context->uc_mcontext.pc;
	step.mask = context->uc_sigmask;
	context->uc_mcontext.pc = (uintptr_t)slot;
	/* Another signal's handler could start a second step. */
	sigfillset(&context->uc_sigmask);
	sigdelset(&context->uc_sigmask, SIGSEGV);
	return true;
}

bool cancel_step(ucontext_t *context)
{
	if (!step.pc)
		return false;
	context->uc_mcontext.pc = step.pc;
	context->uc_sigmask = step.mask;
	step.pc = 0;
	return true;
}

bool finish_step(ucontext_t *context)
{
	if (context->uc_mcontext.pc != (uintptr_t)&slots[SLOT_COUNT] || !cancel_step(context))
		return false;
	context->uc_mcontext.pc += sizeof(uint32_t);
	return true;
}
