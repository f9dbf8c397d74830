// SPDX-License-Identifier: MIT
/*
 * The runtime translates an address without a size. A buffer can hold several tensors,
 * one of which the CPU fills while the BPU reads another. So the program's own flushes
 * define where a tensor ends.
 */
#include "slices.h"

void add_slice(struct slices *slices, struct range range)
{
	size_t count = 0;

	for (size_t i = slices->count == MAX_SLICE_COUNT; i < slices->count; i++)
		if (slices->ranges[i].start < range.start || slices->ranges[i].end > range.end)
			slices->ranges[count++] = slices->ranges[i];
	slices->ranges[count++] = range;
	slices->count = count;
}

struct submitted_ranges get_submitted_ranges(const struct slices *slices, size_t offset,
					     size_t buffer_size)
{
	const struct range *end = slices->ranges + slices->count, *slice;
	size_t tensor_end = offset, next_start = buffer_size;

	for (slice = slices->ranges; slice < end; slice++)
		if (slice->start <= offset && offset < slice->end)
			tensor_end = slice->end;
	for (slice = slices->ranges; slice < end; slice++)
		if (slice->start > offset && slice->end > tensor_end)
			next_start = get_min(next_start, slice->start);
	if (tensor_end == offset)
		tensor_end = next_start;
	return (struct submitted_ranges){ { offset, tensor_end }, { tensor_end, next_start } };
}
