// SPDX-License-Identifier: MIT
/*
 * Builds the list of buffers, and joins each buffer with its holders.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "memstat.h"

/* The buffers of a list, sorted by compare_keys(). */
struct buffer_index {
	struct buffer **items;
	size_t count;
};

/* Returns @array with space for one more element. Its capacity is the next power of two. */
static void *grow_array(void *array, size_t count, size_t element_size)
{
	if (count & (count - 1))
		return array;
	array = reallocarray(array, count ? 2 * count : 1, element_size);
	if (!array)
		err(EXIT_FAILURE, "cannot list the buffers");
	return array;
}

static void append_buffer(const struct buffer *buffer, void *data)
{
	struct buffer_list *buffers = data;

	buffers->items = grow_array(buffers->items, buffers->count, sizeof(*buffer));
	buffers->items[buffers->count++] = *buffer;
}

/* The address is not enough: it can be reused between the reads of the two files. */
static int compare_keys(const void *left, const void *right)
{
	const struct buffer *a = *(struct buffer *const *)left, *b = *(struct buffer *const *)right;

	return compare_uint(a->address, b->address) ?: compare_uint(a->size, b->size) ?:
	       compare_uint(a->pid, b->pid);
}

/* The caller frees the result's items. */
static struct buffer_index build_index(const struct buffer_list *buffers)
{
	struct buffer_index index = {
		.items = calloc(buffers->count + 1, sizeof(struct buffer *)),
		.count = buffers->count,
	};

	if (!index.items)
		err(EXIT_FAILURE, "cannot index the buffers");
	for (size_t i = 0; i < index.count; i++)
		index.items[i] = &buffers->items[i];
	qsort(index.items, index.count, sizeof(struct buffer *), compare_keys);
	return index;
}

static struct buffer *find_buffer(const struct buffer_index *index, const struct buffer *key)
{
	struct buffer **match =
		bsearch(&key, index->items, index->count, sizeof(struct buffer *), compare_keys);

	return match ? *match : NULL;
}

/* The lines of one process are adjacent, so only the last holder can be the same process. */
static void add_holder(const struct buffer *key, const struct holder *holder, void *index)
{
	struct buffer *buffer = find_buffer(index, key);

	if (!buffer)
		return;
	if (buffer->holder_count) {
		struct holder *last = &buffer->holders[buffer->holder_count - 1];

		/* All processes outside this PID namespace have pid 0. */
		if (last->pid == holder->pid &&
		    (holder->pid || !strcmp(last->process, holder->process))) {
			last->has_fd |= holder->has_fd;
			last->has_mapping |= holder->has_mapping;
			return;
		}
	}
	buffer->holders = grow_array(buffer->holders, buffer->holder_count, sizeof(*holder));
	buffer->holders[buffer->holder_count++] = *holder;
}

/* A buffer that was freed before the holders were read would seem to be held by the kernel. */
static void remove_freed_buffers(struct buffer_list *buffers)
{
	struct buffer_list live_buffers = { 0 };
	struct buffer_index live_index;
	size_t count = 0;

	parse_buffers_file(append_buffer, &live_buffers);
	live_index = build_index(&live_buffers);
	for (size_t i = 0; i < buffers->count; i++)
		if (buffers->items[i].holder_count || find_buffer(&live_index, &buffers->items[i]))
			buffers->items[count++] = buffers->items[i];
	buffers->count = count;
	free(live_index.items);
	free_buffers(&live_buffers);
}

/* The caller must call free_buffers(). */
void read_buffers(struct buffer_list *buffers)
{
	struct buffer_index index;

	*buffers = (struct buffer_list){ 0 };
	buffers->error = parse_buffers_file(append_buffer, buffers);
	if (buffers->error)
		return;

	index = build_index(buffers);
	buffers->has_holders = !parse_holders_file(add_holder, &index);
	free(index.items);
	remove_freed_buffers(buffers);
}

void free_buffers(struct buffer_list *buffers)
{
	for (size_t i = 0; i < buffers->count; i++)
		free(buffers->items[i].holders);
	free(buffers->items);
}
