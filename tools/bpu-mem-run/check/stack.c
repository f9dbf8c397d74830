// SPDX-License-Identifier: MIT
/*
 * Call stacks: captured with the compiler's unwinder, and symbolised with its libbacktrace.
 */
#include <backtrace.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "intern.h"
#include "output.h"
#include "stack.h"

#define MAX_DEPTH 32

struct stack {
	size_t depth;
	uintptr_t addresses[MAX_DEPTH];
};

/* The linker defines the bounds of this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

/* Defined if the program is linked with a C++ runtime. */
__attribute__((weak)) char *__cxa_demangle(const char *name, char *output, size_t *size,
					   int *status);

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
	struct stack *stack = argument;
	int is_interrupted;
	uintptr_t addr = _Unwind_GetIPInfo(context, &is_interrupted);

	if (!addr)
		return _URC_END_OF_STACK;
	if (!stack->depth && addr >= (uintptr_t)__ehdr_start && addr < (uintptr_t)__etext)
		return _URC_NO_REASON;
	/* In the checker's fault handler, the only frame so far is the signal trampoline. */
	if (is_interrupted && stack->depth == 1)
		stack->depth = 0;
	/* A return address can belong to the next source line. */
	stack->addresses[stack->depth++] = addr - !is_interrupted;
	return stack->depth < MAX_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static int compare_stacks(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct stack));
}

const struct stack *capture_stack(void)
{
	static void *stacks;
	struct stack stack = { 0 };

	_Unwind_Backtrace(add_frame, &stack);
	return intern_object(&stacks, &stack, sizeof(stack), compare_stacks, NULL);
}

/* A frame to print. Inlined calls give it several source positions. */
struct frame {
	uintptr_t addr;
	const char *symbol;
	const char *object_path;
	uintptr_t object_base;
	unsigned long long load_count;
	unsigned int index;
	bool has_source;
};

static int find_object(struct dl_phdr_info *object, size_t size, void *argument)
{
	struct frame *frame = argument;

	(void)size;
	frame->load_count = object->dlpi_adds;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    frame->addr - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
			frame->object_path =
				*object->dlpi_name ? object->dlpi_name : program_invocation_name;
			frame->object_base = object->dlpi_addr;
			return 1;
		}
	}
	return 0;
}

/* A file without symbols or debug information is normal. */
static void ignore_error(void *argument, const char *message, int error)
{
	(void)argument;
	(void)message;
	(void)error;
}

/* A state knows only the libraries that were loaded at its first use. */
static struct backtrace_state *get_symbolizer(unsigned long long load_count)
{
	static unsigned long long known_load_count;
	static struct backtrace_state *state;

	if (known_load_count != load_count)
		state = backtrace_create_state("/proc/self/exe", false, ignore_error, NULL);
	known_load_count = load_count;
	require_success(state, "allocate a symbol table");
	return state;
}

static void print_function(struct frame *frame, const char *name)
{
	char *demangled = NULL;

	if (name && __cxa_demangle && !strncmp(name, "_Z", 2))
		demangled = __cxa_demangle(name, NULL, NULL, NULL);
	print_text("    #%u %s ", frame->index++, demangled ?: name ?: "??");
	free(demangled);
}

static int print_source_position(void *argument, uintptr_t addr, const char *path, int line,
				 const char *function)
{
	struct frame *frame = argument;

	(void)addr;
	if (path) {
		print_function(frame, function ?: frame->symbol);
		print_text("%s:%d\n", path, line);
		frame->has_source = true;
	}
	return 0;
}

static void set_symbol(void *argument, uintptr_t addr, const char *name, uintptr_t start,
		       uintptr_t size)
{
	(void)addr;
	(void)start;
	(void)size;
	((struct frame *)argument)->symbol = name;
}

void print_stack(const char *title, const struct stack *stack)
{
	struct frame frame = { 0 };

	print_text("  %s:\n", title);
	for (size_t i = 0; i < stack->depth; i++) {
		struct backtrace_state *symbolizer;

		frame = (struct frame){ stack->addresses[i], .object_path = "??",
					.index = frame.index };
		dl_iterate_phdr(find_object, &frame);
		symbolizer = get_symbolizer(frame.load_count);
		backtrace_syminfo(symbolizer, frame.addr, set_symbol, ignore_error, &frame);
		backtrace_pcinfo(symbolizer, frame.addr, print_source_position, ignore_error,
				 &frame);
		if (!frame.has_source) {
			print_function(&frame, frame.symbol);
			print_text("(%s+%#lx)\n", frame.object_path, frame.addr - frame.object_base);
		}
		if (frame.symbol && !strcmp(frame.symbol, "main"))
			break;
	}
}
