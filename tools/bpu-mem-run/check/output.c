// SPDX-License-Identifier: MIT
/*
 * The checker's two outputs: stderr, and the counts that bpu-mem-run sums up.
 * No stdio stream is used, because a faulting thread can hold its lock.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "output.h"

#define MAX_PIECE_SIZE 4096

struct check_totals *totals;
static int totals_error;

static char text[4 * MAX_PIECE_SIZE];
static size_t text_length;

void flush_text(void)
{
	ssize_t count;

	for (size_t offset = 0; offset < text_length; offset += count) {
		count = write(STDERR_FILENO, text + offset, text_length - offset);
		if (count <= 0)
			break;
	}
	text_length = 0;
}

void print_text(const char *format, ...)
{
	va_list arguments;

	if (sizeof(text) - text_length < MAX_PIECE_SIZE)
		flush_text();
	va_start(arguments, format);
	vsnprintf(text + text_length, MAX_PIECE_SIZE, format, arguments);
	va_end(arguments);
	text_length += strlen(text + text_length);
}

void exit_with_failure(const char *action)
{
	print_text("bpu_mem: the checker cannot %s: %m\n", action);
	flush_text();
	if (totals)
		totals->errors++;
	_exit(EXIT_INTERNAL_ERROR);
}

/* A constructor, because the program may drop the privileges that the file needs. */
static __attribute__((constructor)) void map_totals(void)
{
	int initial_errno = errno, fd;
	void *addr;

	if (totals)
		return;
	fd = open(getenv(TOTALS_VARIABLE) ?: "", O_RDWR | O_CLOEXEC);
	totals_error = errno;
	if (fd >= 0) {
		addr = mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		totals_error = errno;
		totals = addr == MAP_FAILED ? NULL : addr;
		close(fd);
	}
	errno = initial_errno;
}

void require_totals(void)
{
	/* Another library's constructor can allocate before this library's has run. */
	map_totals();
	errno = totals_error;
	require_success(totals, "open $" TOTALS_VARIABLE
				"; run this program with bpu-mem-run --check, as the same user");
}
