/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_COMMAND_H
#define BPU_TEST_COMMAND_H

#include <stdarg.h>
#include <stdio.h>

#include "harness/helpers.h"

static char output[65536];

/*
 * Runs a shell command in the directory of the stand-in runtime. Returns the wait
 * status, and leaves the start of stdout and stderr in @output.
 */
static __attribute__((format(printf, 1, 2))) int run_command(const char *format, ...)
{
	char command[512], script[sizeof(command) + 64];
	va_list arguments;
	FILE *stream;

	va_start(arguments, format);
	vsnprintf(command, sizeof(command), format, arguments);
	va_end(arguments);
	snprintf(script, sizeof(script),
		 "cd /tests/vendor; export LD_LIBRARY_PATH=$PWD; exec 2>&1; %s", command);
	/* NOLINTNEXTLINE(cert-env33-c) */
	stream = popen(script, "r");
	TEST_ASSERT(stream);
	output[fread(output, 1, sizeof(output) - 1, stream)] = '\0';
	return pclose(stream);
}

#endif
