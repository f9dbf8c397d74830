// SPDX-License-Identifier: MIT
/*
 * The missing-clean reports, for an address that the runtime passes to the BPU.
 */
#include "report.h"
#include "shadow.h"
#include "stack.h"
#include "submit.h"

static void report_missing_clean(const struct buffer *buffer, struct range bytes,
				 const struct stack *stack, const char *remedy)
{
	struct report report = {
		.kind = "missing-clean",
		.buffer = buffer,
		.range = bytes,
		.stack = stack,
		.stack_title = "submitted at",
		.flush = BPU_SYNC_CLEAN,
		.remedy = remedy,
	};

	print_report(&report, "the BPU receives a buffer with CPU writes that were not cleaned");
}

void report_short_clean(struct buffer *buffer)
{
	struct short_clean *short_clean = &buffer->shadow->short_clean;

	/* Another process can have cleaned them. */
	if (short_clean->stack &&
	    !is_empty(find_dirty_bytes(buffer, get_lines(buffer, short_clean->bytes))))
		report_missing_clean(buffer, short_clean->bytes, short_clean->stack,
				     "with a size that includes these bytes");
	short_clean->stack = NULL;
}

/* Ignores a neighbour's writes to the lines at either end of @bytes. */
static struct range find_writes(const struct buffer *buffer, struct range bytes)
{
	const struct shadow *shadow = buffer->shadow;
	struct range dirty = find_dirty_bytes(buffer, get_lines(buffer, bytes));

	dirty.end = get_min(dirty.end, bytes.end);
	while (!is_empty(dirty) && (dirty.start < bytes.start ||
				    shadow->data[dirty.start] == shadow->snapshot[dirty.start]))
		dirty.start++;
	return dirty;
}

/*
 * Writes after the flushed range are either the rest of the tensor, which the clean
 * was too short for, or the next tensor. They are reported if the program never cleans
 * them, unless it has also left writes before the tensor, as it does for a crop.
 */
static void track_short_clean(struct buffer *buffer, struct submitted_ranges ranges)
{
	struct short_clean *short_clean = &buffer->shadow->short_clean;
	size_t offset = ranges.tensor.start;
	struct range writes;

	if (short_clean->is_old && short_clean->offset == offset)
		report_short_clean(buffer);
	if (short_clean->stack)
		return;
	writes = find_writes(buffer, ranges.remainder);
	if (!is_empty(writes) && is_empty(find_writes(buffer, (struct range){ 0, offset })))
		*short_clean = (struct short_clean){ capture_stack(), offset, writes, false };
}

void check_submission(struct buffer *buffer, size_t offset)
{
	struct submitted_ranges ranges =
		get_submitted_ranges(&buffer->shadow->slices, offset, buffer->real.size);
	struct range writes;

	protect_buffer(buffer);
	writes = find_writes(buffer, ranges.tensor);
	if (is_empty(writes)) {
		track_short_clean(buffer, ranges);
		return;
	}
	/* The runtime translates each plane of an image at a call site of its own. */
	if (is_overlapping(writes, buffer->shadow->reported))
		return;
	buffer->shadow->reported = writes;
	report_missing_clean(buffer, writes, NULL,
			     "after the CPU writes and before the inference starts");
}
