// SPDX-License-Identifier: MIT
/*
 * The table of buffers, grouped by holder and then by name, in descending size.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "memstat.h"

#define NAME_WIDTH	32
#define INDENT_WIDTH	10

/* A buffer and one of its holders. A buffer has one entry for each holder. */
struct entry {
	const struct buffer *buffer;
	const struct holder *holder;
};

/* A run of adjacent entries that compare equal. */
struct group {
	const struct entry *first;
	size_t count;
	uint64_t size;
};

typedef int compare_fn(const void *left, const void *right);

/* Placeholders for the buffers that have no holder. */
#define NO_PID UINT64_MAX
static const struct holder no_holder = { .pid = NO_PID, .process = "(no process)" };
static const struct holder unknown_holder = { .pid = NO_PID, .process = "(unknown)" };

/* The pid is not enough: it can be reused while an exited process's buffers exist. */
static bool is_held_by_creator(const struct entry *entry)
{
	return entry->holder->pid == entry->buffer->pid && !entry->buffer->exited;
}

static int compare_by_holder(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_uint(a->holder->pid, b->holder->pid) ?:
	       strcmp(a->holder->process, b->holder->process);
}

static int compare_by_attributes(const void *left, const void *right)
{
	const struct buffer *a = ((const struct entry *)left)->buffer;
	const struct buffer *b = ((const struct entry *)right)->buffer;

	return compare_by_holder(left, right) ?: strcmp(a->name, b->name) ?:
	       a->shared - b->shared ?: a->cacheable - b->cacheable ?:
	       compare_uint(a->pid, b->pid) ?: a->exited - b->exited ?:
	       is_held_by_creator(left) ? 0 : strcmp(a->process, b->process);
}

static int compare_groups_by_size(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return compare_uint(b->size, a->size) ?: compare_by_attributes(a->first, b->first);
}

/* Splits @parent into runs that are equal under @compare, and calls @print for each. */
static void print_groups(FILE *out, const struct group *parent, compare_fn *compare,
			 void (*print)(FILE *out, const struct group *group))
{
	struct group *groups = calloc(parent->count, sizeof(*groups));
	size_t count = 0;

	if (!groups)
		err(EXIT_FAILURE, "cannot sort the buffers");
	for (size_t i = 0; i < parent->count; i++) {
		const struct entry *entry = &parent->first[i];

		if (!i || compare(entry - 1, entry))
			groups[count++].first = entry;
		groups[count - 1].count++;
		groups[count - 1].size += entry->buffer->size;
	}
	qsort(groups, count, sizeof(*groups), compare_groups_by_size);
	for (size_t i = 0; i < count; i++)
		print(out, &groups[i]);
	free(groups);
}

static void print_count_and_size(FILE *out, const struct group *group)
{
	fprintf(out, " %5zu %10s", group->count, format_size(group->size).text);
}

static void print_creator(FILE *out, const struct buffer *buffer)
{
	fprintf(out, "%*s  allocated by %" PRIu64 " ", INDENT_WIDTH, "", buffer->pid);
	print_name(out, buffer->process, NAME_WIDTH);
	fputs(buffer->exited ? " (exited)\n" : "\n", out);
}

static void print_buffer_group(FILE *out, const struct group *group)
{
	const struct buffer *buffer = group->first->buffer;

	fprintf(out, "%*s", INDENT_WIDTH, "");
	print_padded_name(out, buffer->name[0] ? buffer->name : "(no name)", NAME_WIDTH);
	print_count_and_size(out, group);
	fprintf(out, " %-9s %s\n", buffer->cacheable ? "cacheable" : "uncached",
		buffer->shared ? "shared" : "carve-out");
	if (!is_held_by_creator(group->first))
		print_creator(out, buffer);
}

static void print_process(FILE *out, const struct group *group)
{
	const struct holder *holder = group->first->holder;

	if (holder->pid == NO_PID)
		fprintf(out, "%7s ", "-");
	else
		fprintf(out, "%7" PRIu64 " ", holder->pid);
	print_padded_name(out, holder->process, NAME_WIDTH + 2);
	print_count_and_size(out, group);
	fputc('\n', out);
	print_groups(out, group, compare_by_attributes, print_buffer_group);
}

/* Returns a sorted array, which the caller frees, and sets @count to its length. */
static struct entry *build_entries(const struct buffer_list *buffers, size_t *count)
{
	const struct holder *placeholder = buffers->has_holders ? &no_holder : &unknown_holder;
	size_t capacity = buffers->count;
	struct entry *entries;

	for (size_t i = 0; i < buffers->count; i++)
		capacity += buffers->items[i].holder_count;
	entries = calloc(capacity, sizeof(*entries));
	if (!entries)
		err(EXIT_FAILURE, "cannot sort the buffers");

	*count = 0;
	for (size_t i = 0; i < buffers->count; i++) {
		const struct buffer *buffer = &buffers->items[i];

		if (!buffer->holder_count)
			entries[(*count)++] = (struct entry){ buffer, placeholder };
		for (size_t j = 0; j < buffer->holder_count; j++)
			entries[(*count)++] = (struct entry){ buffer, &buffer->holders[j] };
	}
	qsort(entries, *count, sizeof(*entries), compare_by_attributes);
	return entries;
}

void print_processes(FILE *out, const struct buffer_list *buffers)
{
	struct group all_entries = { 0 };
	struct entry *entries;

	if (!buffers->count) {
		fputs("There are no buffers.\n", out);
		return;
	}
	entries = build_entries(buffers, &all_entries.count);
	all_entries.first = entries;
	print_heading(out, "%7s %-*s %5s %10s %-9s %s", "PID", NAME_WIDTH + 2, "process, buffer",
		      "count", "size", "cache", "tier");
	print_groups(out, &all_entries, compare_by_holder, print_process);
	if (!buffers->has_holders)
		fputs("The loaded module does not report holders; reload it or reboot.\n", out);
	free(entries);
}
