// SPDX-License-Identifier: MIT
/*
 * The program's accesses to a buffer, and the missing-invalidate reports. Each flush
 * and submission protects the pages. A page without stale lines is unprotected at the
 * first access; in any other, every access is checked.
 */
#include <unistd.h>

#include "access.h"
#include "bounds.h"
#include "poison.h"
#include "report.h"
#include "shadow.h"

/* Returns the offset of the first stale line that the CPU has not overwritten, or @lines.end. */
static size_t find_stale_line(const struct buffer *buffer, struct range lines)
{
	if (sync_real_lines(buffer, lines, BPU_SYNC_INVALIDATE))
		return lines.end;
	for (;; lines.start += CACHE_LINE_SIZE) {
		lines.start = find_different_line(buffer->real.addr, buffer->shadow->snapshot, lines);
		if (is_empty(lines) || !is_dirty_line(buffer->shadow, lines.start) ||
		    loses_device_writes(buffer, lines.start))
			return lines.start;
	}
}

static bool has_stale_line(const struct buffer *buffer, struct range bytes)
{
	struct range lines = get_lines(buffer, bytes);

	return find_stale_line(buffer, lines) < lines.end;
}

static void report_missing_invalidate(const struct buffer *buffer, size_t offset)
{
	struct range lines = get_lines(buffer, (struct range){ offset, buffer->real.size });
	struct report report = {
		.kind = "missing-invalidate",
		.is_warning = !buffer->shadow->has_lines,
		.buffer = buffer,
		.stack_title = "accessed at",
		.flush = BPU_SYNC_INVALIDATE,
		.remedy = "after the inference ends and before the CPU reads",
	};

	lines.start = find_stale_line(buffer, lines);
	report.range = find_different_bytes(buffer->real.addr, buffer->shadow->snapshot, lines);
	print_report(&report, "the CPU %s lines that the device has changed since the last invalidate%s",
		     report.is_warning ? "accesses" : "reads",
		     report.is_warning ? "; this works only while the buffer is new" : "");
}

/* A real cache has no line of a buffer that the CPU has never accessed, so it fetches them. */
static void fetch_stale_lines(struct buffer *buffer)
{
	struct range lines = get_all_lines(buffer);
	struct shadow *shadow = buffer->shadow;

	while ((lines.start = find_stale_line(buffer, lines)) < lines.end) {
		/* Up to the next dirty line. */
		struct range run = { lines.start,
				     find_different_line(shadow->data, shadow->snapshot, lines) };

		copy_changed_lines(shadow->data, shadow->snapshot, buffer->real.addr, run);
		lines.start = get_min(run.end + CACHE_LINE_SIZE, lines.end);
	}
}

/* Returns whether @bytes has a stale line. A write to one is reported when it is flushed. */
static bool check_stale_lines(struct buffer *buffer, struct range bytes, bool is_write)
{
	if (!has_stale_line(buffer, bytes))
		return false;
	if (is_write && buffer->shadow->has_lines) {
		poison_stale_bytes(buffer, get_lines(buffer, align_range(bytes, getpagesize())));
		return true;
	}

	report_missing_invalidate(buffer, bytes.start);
	if (!buffer->shadow->has_lines)
		fetch_stale_lines(buffer);
	/* The rest of the loop would only repeat the report. */
	unprotect_pages(buffer, (struct range){ 0, buffer->length });
	return true;
}

/* Quadruples a stream, up to the next stale line. Otherwise each page of a frame would fault. */
static struct range extend_stream(struct buffer *buffer, struct range page)
{
	struct range *stream = &buffer->shadow->stream;
	size_t stream_size;

	if (stream->end != page.start)
		stream->start = page.start;
	stream_size = page.start - stream->start;
	if (stream_size >= MIN_STREAM_SIZE) {
		struct range lines =
			get_lines(buffer, (struct range){ page.end, page.end + 3 * stream_size });

		if (!is_empty(lines))
			page.end = round_down(find_stale_line(buffer, lines), getpagesize());
	}
	stream->end = page.end;
	return page;
}

bool check_fault(struct buffer *buffer, const char *addr, bool is_write)
{
	struct range byte = { addr - buffer->addr, addr - buffer->addr + 1 };
	struct range page = align_range(byte, getpagesize());
	bool needs_protection = false;

	require_valid_access(buffer, addr, 1, is_write);
	/* Another thread has exported the buffer since the fault. */
	if (!buffer->shadow)
		return false;

	if (has_stale_line(buffer, page))
		needs_protection = !check_stale_lines(buffer, byte, is_write);
	else if (is_write)
		page = extend_stream(buffer, page);
	/* An unaligned store can end in the next line. */
	if (needs_protection && is_write && buffer->shadow->has_lines) {
		byte.end = get_min(byte.start + CACHE_LINE_SIZE, page.end);
		poison_stale_bytes(buffer, get_lines(buffer, byte));
	}
	unprotect_pages(buffer, page);
	return needs_protection;
}

void *check_kernel_access(struct buffer *buffer, const char *addr, size_t size, bool is_write)
{
	struct range bytes = { addr - buffer->addr, addr - buffer->addr + size };

	require_valid_access(buffer, addr, size, is_write);
	if (!buffer->shadow)
		return buffer->addr + bytes.start;
	check_stale_lines(buffer, bytes, is_write);
	mark_pages_accessed(buffer, bytes);
	return buffer->shadow->data + bytes.start;
}
