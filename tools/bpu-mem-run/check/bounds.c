// SPDX-License-Identifier: MIT
/*
 * The overflow and use-after-free reports. A buffer starts at a page boundary, as its
 * physical address does, so a pattern guards the bytes between its end and the guard page.
 */
#include <string.h>
#include <unistd.h>

#include "bounds.h"
#include "output.h"
#include "report.h"
#include "shadow.h"

#define REDZONE_BYTE 0xbd

bool check_address(const struct buffer *buffer, const void *addr, size_t size, const char *action)
{
	size_t offset = (const char *)addr - buffer->addr;
	struct report report = {
		.kind = buffer->free_stack ? "use-after-free" : "overflow",
		.buffer = buffer,
		.range = { offset, offset + size },
		.stack_title = "accessed at",
	};

	if (buffer->free_stack) {
		print_report(&report, "%s a freed buffer", action);
		return false;
	}
	if (is_inside(buffer, addr) && size <= buffer->real.size - offset)
		return true;
	print_report(&report, "%s bytes %s of a buffer", action,
		     (ssize_t)offset < 0 ? "before the start" : "past the end");
	return false;
}

void require_valid_access(const struct buffer *buffer, const void *addr, size_t size,
			  bool is_write)
{
	if (!check_address(buffer, addr, size, is_write ? "the CPU writes to" : "the CPU reads"))
		_exit(EXIT_CHECK_FAILED);
}

void create_redzone(struct buffer *buffer)
{
	size_t size = buffer->real.size;
	struct range last_line = get_lines(buffer, (struct range){ size, size });

	buffer->has_redzone = size < buffer->length;
	if (!buffer->shadow) {
		memset(buffer->real.addr + size, REDZONE_BYTE, buffer->length - size);
		return;
	}
	/* The line that contains the buffer's end must not become dirty or stale. */
	memset(buffer->shadow->data + size, REDZONE_BYTE, buffer->length - size);
	memset(buffer->shadow->snapshot + size, REDZONE_BYTE, last_line.end - size);
	sync_real_lines(buffer, last_line, BPU_SYNC_INVALIDATE);
	memset(buffer->real.addr + size, REDZONE_BYTE, last_line.end - size);
	sync_real_lines(buffer, last_line, BPU_SYNC_CLEAN);
}

void check_redzone(struct buffer *buffer)
{
	const uint8_t *data = (void *)(buffer->shadow ? buffer->shadow->data : buffer->real.addr);
	struct range bytes = { buffer->real.size, buffer->length };
	struct report report = { .kind = "overflow", .buffer = buffer, .stack_title = "detected at" };

	if (!buffer->has_redzone)
		return;
	/* Comparing each byte with the next is the fastest test that all are equal. */
	if (data[bytes.start] == REDZONE_BYTE &&
	    !memcmp(&data[bytes.start], &data[bytes.start + 1], bytes.end - bytes.start - 1))
		return;

	while (data[bytes.start] == REDZONE_BYTE)
		bytes.start++;
	while (data[bytes.end - 1] == REDZONE_BYTE)
		bytes.end--;
	report.range = bytes;
	print_report(&report, "bytes past the end of a buffer have been overwritten");
	buffer->has_redzone = false;
}
