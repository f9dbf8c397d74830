// SPDX-License-Identifier: MIT
/*
 * --json: prints the statistics as one JSON object on one line.
 */
#include "memstat.h"

static const char *const part_keys[PART_COUNT] = {
	[PART_RESERVED] = "reserved",
	[PART_CARVEOUT] = "carveout",
	[PART_ION] = "ion_carveout",
	[PART_SHARED] = "shared",
	[PART_OTHER_CMA] = "other_cma",
	[PART_NON_CMA] = "ordinary",
};

/* Opens an object with its first member. */
static void write_object_start(FILE *out, const char *key, uint64_t value)
{
	fprintf(out, "{\"%s\":%" PRIu64, key, value);
}

static void write_key(FILE *out, const char *key)
{
	fprintf(out, ",\"%s\":", key);
}

static void write_uint(FILE *out, const char *key, uint64_t value)
{
	write_key(out, key);
	fprintf(out, "%" PRIu64, value);
}

static void write_bool(FILE *out, const char *key, bool value)
{
	write_key(out, key);
	fputs(value ? "true" : "false", out);
}

/* The backslash is the only character in a decoded name that JSON must escape. */
static void write_string(FILE *out, const char *key, const char *text)
{
	write_key(out, key);
	fputc('"', out);
	for (; *text; text++) {
		if (*text == '\\')
			fputc('\\', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

static void write_ram(FILE *out, const struct totals *totals)
{
	write_key(out, "ram");
	write_object_start(out, "size", totals->ram);
	for (int i = 0; i < PART_COUNT; i++) {
		write_key(out, part_keys[i]);
		write_object_start(out, "size", totals->parts[i].size);
		write_uint(out, "buffers", totals->parts[i].buffers);
		write_uint(out, "other", totals->parts[i].other);
		write_uint(out, "free", totals->parts[i].free);
		fputc('}', out);
	}
	fputc('}', out);
}

static void write_tier(FILE *out, const char *key, const struct tier *tier)
{
	write_key(out, key);
	write_object_start(out, "size", tier->size);
	write_uint(out, "held", tier->held);
	write_uint(out, "used", tier->used);
	write_uint(out, "quarantined", tier->quarantined);
	write_uint(out, "free", tier->free);
	write_uint(out, "largest_free", tier->largest_free);
	write_uint(out, "peak", tier->peak);
	write_uint(out, "buffers", tier->buffers);
	fputc('}', out);
}

static void write_holders(FILE *out, const struct buffer *buffer)
{
	fputc('[', out);
	for (size_t i = 0; i < buffer->holder_count; i++) {
		const struct holder *holder = &buffer->holders[i];

		if (i)
			fputc(',', out);
		write_object_start(out, "pid", holder->pid);
		write_string(out, "process", holder->process);
		write_bool(out, "has_fd", holder->has_fd);
		write_bool(out, "has_mapping", holder->has_mapping);
		fputc('}', out);
	}
	fputc(']', out);
}

static void write_buffer(FILE *out, const struct buffer *buffer, bool has_holders)
{
	write_object_start(out, "address", buffer->address);
	write_uint(out, "size", buffer->size);
	write_string(out, "tier", buffer->shared ? "shared" : "carveout");
	write_bool(out, "cacheable", buffer->cacheable);
	write_uint(out, "attached", buffer->attached);
	write_uint(out, "pid", buffer->pid);
	write_bool(out, "exited", buffer->exited);
	write_string(out, "process", buffer->process);
	write_string(out, "name", buffer->name);
	write_key(out, "holders");
	if (has_holders)
		write_holders(out, buffer);
	else
		fputs("null", out);
	fputc('}', out);
}

static void write_buffers(FILE *out, const struct buffer_list *buffers)
{
	write_key(out, "buffers");
	if (buffers->error) {
		fputs("null", out);
		return;
	}
	fputc('[', out);
	for (size_t i = 0; i < buffers->count; i++) {
		if (i)
			fputc(',', out);
		write_buffer(out, &buffers->items[i], buffers->has_holders);
	}
	fputc(']', out);
}

void print_json(FILE *out, const struct totals *totals, const struct buffer_list *buffers)
{
	write_object_start(out, "region_base", totals->region_base);
	write_uint(out, "region_size", totals->region_size);
	write_uint(out, "spills", totals->spills);
	write_uint(out, "failures", totals->failures);
	write_uint(out, "process_limit", totals->process_limit);
	write_ram(out, totals);
	write_tier(out, "carveout", &totals->carveout);
	write_tier(out, "shared", &totals->shared);
	write_buffers(out, buffers);
	fputs("}\n", out);
}
