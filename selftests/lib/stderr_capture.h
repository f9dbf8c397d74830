/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_STDERR_CAPTURE_H
#define BPU_TEST_STDERR_CAPTURE_H

#include <stdio.h>
#include <unistd.h>

#include "harness/helpers.h"

static int saved_stderr_fd = -1;

/* Redirects stderr to a temporary file until end_stderr_capture(). */
static inline void begin_stderr_capture(void)
{
	int fd = open("/tmp", O_TMPFILE | O_RDWR, 0600);

	saved_stderr_fd = dup(STDERR_FILENO);
	TEST_ASSERT(fd >= 0 && saved_stderr_fd >= 0 && dup2(fd, STDERR_FILENO) >= 0 && !close(fd));
}

/* Returns the captured text, which is valid until the next call. */
static inline const char *end_stderr_capture(void)
{
	static char text[4096];
	ssize_t size = pread(STDERR_FILENO, text, sizeof(text) - 1, 0);

	TEST_ASSERT(size >= 0 && dup2(saved_stderr_fd, STDERR_FILENO) >= 0);
	close(saved_stderr_fd);
	text[size] = '\0';
	return text;
}

#endif
