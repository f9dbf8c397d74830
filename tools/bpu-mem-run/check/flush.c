// SPDX-License-Identifier: MIT
/*
 * Cache maintenance on a shadow, and the lost-write reports. A clean copies the dirty
 * lines to the real buffer, and an invalidate copies the stale ones from it.
 */
#include <string.h>

#include "flush.h"
#include "poison.h"
#include "report.h"
#include "shadow.h"

/* Returns the device's writes that a clean of @lines loses. */
static struct range find_overwritten_bytes(const struct buffer *buffer, struct range lines)
{
	const struct shadow *shadow = buffer->shadow;
	struct range overwritten = { 0, 0 };

	for (;; lines.start += CACHE_LINE_SIZE) {
		lines.start = find_different_line(buffer->real.addr, shadow->snapshot, lines);
		if (is_empty(lines))
			break;
		if (!is_dirty_line(shadow, lines.start) || !loses_device_writes(buffer, lines.start))
			continue;
		if (is_empty(overwritten))
			overwritten.start = lines.start;
		overwritten.end = lines.start + CACHE_LINE_SIZE;
	}
	return find_different_bytes(buffer->real.addr, shadow->snapshot, overwritten);
}

static int check_clean(const struct buffer *buffer, struct range lines)
{
	struct report report = {
		.kind = "lost-write",
		.buffer = buffer,
		.stack_title = "flushed at",
		.flush = BPU_SYNC_INVALIDATE,
		.remedy = "after the device writes and before the CPU does; align slices to 64 bytes",
	};
	int ret = sync_real_lines(buffer, lines, BPU_SYNC_INVALIDATE);

	if (ret)
		return ret;
	report.range = find_overwritten_bytes(buffer, lines);
	if (!is_empty(report.range))
		print_report(&report, "cleaning the CPU's cache lines overwrites the device's writes");
	return 0;
}

/* @filled had no stale line when the CPU started to fill it. */
static int clean_filled_lines(struct buffer *buffer, struct range lines, struct range filled)
{
	struct shadow *shadow = buffer->shadow;
	int ret;

	lines.start = find_different_line(shadow->data, shadow->snapshot, lines);
	if (is_empty(lines))
		return 0;
	/* A neighbouring slice can share the first or the last line. */
	filled.start = get_max(filled.start, lines.start + CACHE_LINE_SIZE);
	filled.end = get_min(filled.end, lines.end - CACHE_LINE_SIZE);
	if (is_empty(filled))
		ret = check_clean(buffer, lines);
	else
		ret = check_clean(buffer, (struct range){ lines.start, filled.start }) ?:
		      check_clean(buffer, (struct range){ filled.end, lines.end });
	if (ret)
		return ret;
	copy_changed_lines(buffer->real.addr, shadow->snapshot, shadow->data, lines);
	return sync_real_lines(buffer, lines, BPU_SYNC_CLEAN);
}

int clean_lines(struct buffer *buffer, struct range lines)
{
	return clean_filled_lines(buffer, lines, (struct range){ 0, 0 });
}

/* The kernel cleans a line that an invalidate covers only in part. */
static int clean_partial_line(struct buffer *buffer, size_t boundary)
{
	return clean_lines(buffer, get_lines(buffer, (struct range){ boundary, boundary }));
}

static int invalidate_bytes(struct buffer *buffer, struct range bytes)
{
	struct range lines = get_lines(buffer, bytes);
	struct shadow *shadow = buffer->shadow;
	struct report report = {
		.kind = "lost-write",
		.buffer = buffer,
		.stack_title = "invalidated at",
		.flush = BPU_SYNC_CLEAN,
		.remedy = "after the CPU writes; the two flags may be swapped",
	};
	int ret = 0;

	/* A flush of the whole buffer covers its whole pages. */
	if (bytes.end - bytes.start < buffer->real.size)
		ret = clean_partial_line(buffer, bytes.start) ?:
		      clean_partial_line(buffer, bytes.end);
	ret = ret ?: sync_real_lines(buffer, lines, BPU_SYNC_INVALIDATE);
	if (ret)
		return ret;

	report.range = find_dirty_bytes(buffer, lines);
	if (!is_empty(report.range)) {
		print_report(&report, "an invalidate discards CPU writes that were not cleaned");
		memcpy(shadow->data + report.range.start, shadow->snapshot + report.range.start,
		       report.range.end - report.range.start);
	}
	copy_changed_lines(shadow->data, shadow->snapshot, buffer->real.addr, lines);
	return 0;
}

int flush_shadow(struct buffer *buffer, struct range bytes, unsigned int flags)
{
	struct range lines = get_lines(buffer, bytes);
	struct shadow *shadow = buffer->shadow;
	struct range filled = { shadow->stream.start + MIN_STREAM_SIZE, shadow->stream.end };
	int ret = 0;

	if (is_empty(bytes))
		return 0;
	/* First, so that other threads' accesses wait for the lock. */
	protect_buffer(buffer);
	if (flags & DMA_BUF_SYNC_WRITE)
		ret = clean_filled_lines(buffer, lines, filled);
	if (!ret && !(flags & DMA_BUF_SYNC_END))
		ret = invalidate_bytes(buffer, bytes);
	if (ret)
		return ret;

	mark_pages_flushed(buffer, lines);
	add_slice(&shadow->slices, bytes);
	shadow->short_clean.is_old = true;
	if (is_overlapping(lines, shadow->short_clean.bytes))
		shadow->short_clean.stack = NULL;
	return 0;
}
