// SPDX-License-Identifier: MIT
/*
 * The format of reports, and the suppression of repeated ones.
 */
#include <stdarg.h>

#include "intern.h"
#include "../../../lib/name.h"
#include "output.h"
#include "report.h"
#include "stack.h"

struct report_key {
	const struct stack *alloc_stack;
	const struct stack *stack;
	char kind[23];
	bool is_warning;
};

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct report_key));
}

static bool is_first_occurrence(const struct report *report, const struct stack *stack)
{
	struct report_key key = { report->buffer ? report->buffer->alloc_stack : NULL, stack,
				  .is_warning = report->is_warning };
	static void *keys;
	bool is_new;

	snprintf(key.kind, sizeof(key.kind), "%s", report->kind);
	intern_object(&keys, &key, sizeof(key), compare_keys, &is_new);
	return is_new;
}

static void print_buffer(const struct buffer *buffer, struct range range)
{
	char name[BPU_ESCAPED_NAME_SIZE];

	bpu_escape_name(buffer->name, name);
	print_text("  buffer \"%s\", %zu bytes at %p", name, buffer->real.size, buffer->addr);
	if (range.end - range.start == 1)
		print_text(": byte %zd", (ssize_t)range.start);
	else if (range.end != range.start)
		print_text(": bytes %zd to %zd", (ssize_t)range.start, (ssize_t)range.end - 1);
	print_text("\n");
}

static const char *get_flush_call(enum api api, unsigned int flush)
{
	static const char *const calls[][2] = {
		[API_PREDICT] = { "HB_SYS_flushMemCache(&mem, HB_SYS_MEM_CACHE_INVALIDATE)",
				  "HB_SYS_flushMemCache(&mem, HB_SYS_MEM_CACHE_CLEAN)" },
		[API_DNN] = { "hbSysFlushMem(&mem, HB_SYS_MEM_CACHE_INVALIDATE)",
			      "hbSysFlushMem(&mem, HB_SYS_MEM_CACHE_CLEAN)" },
		[API_HBMEM] = { "hbmem_cache_invalid(addr, size)", "hbmem_cache_clean(addr, size)" },
	};

	return calls[api][flush == BPU_SYNC_CLEAN];
}

void print_report(const struct report *report, const char *format, ...)
{
	const struct stack *stack = report->stack_title ? report->stack ?: capture_stack() : NULL;
	const struct buffer *buffer = report->buffer;
	char description[256];
	va_list arguments;

	if (!is_first_occurrence(report, stack))
		return;
	atomic_fetch_add(report->is_warning ? &totals->warnings : &totals->errors, 1);

	va_start(arguments, format);
	vsnprintf(description, sizeof(description), format, arguments);
	va_end(arguments);
	print_text("bpu_mem: %s: %s%s\n", report->kind, report->is_warning ? "warning: " : "",
		   description);
	if (buffer)
		print_buffer(buffer, report->range);
	if (buffer && report->flush)
		print_text("  fix: call %s %s\n", get_flush_call(buffer->api, report->flush),
			   report->remedy);
	else if (report->remedy)
		print_text("  fix: %s\n", report->remedy);

	if (stack)
		print_stack(report->stack_title, stack);
	if (buffer && buffer->free_stack)
		print_stack("freed at", buffer->free_stack);
	if (buffer)
		print_stack("allocated at", buffer->alloc_stack);
	print_text("\n");
	flush_text();
}
