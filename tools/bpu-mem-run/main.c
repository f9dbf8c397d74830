// SPDX-License-Identifier: MIT
/*
 * bpu-mem-run: executes a program with bpu_mem's hbmem_* layer preloaded. Without
 * --check, the program replaces this process, so signals and the exit status need no relay.
 */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "supervisor.h"
#include "totals.h"

static const char usage[] =
	"Usage: bpu-mem-run [OPTION]... PROGRAM [ARGUMENT]...\n"
	"Run PROGRAM with the BPU's memory allocated from /dev/bpu_mem.\n"
	"\n"
	"PROGRAM is a dynamically linked program or a script that uses the vendor's BPU\n"
	"runtime. It needs no change. Camera and codec memory stays with the vendor.\n"
	"\n"
	"  -c, --check    report missing cache flushes, overflows, invalid frees and leaks\n"
	"  -h, --help     print this help\n"
	"  -V, --version  print the version\n"
	"\n"
	"The exit status is that of PROGRAM, or 125 if bpu-mem-run fails, 126 if PROGRAM\n"
	"cannot be executed, or 127 if it is not found. With --check, it is 1 if PROGRAM\n"
	"succeeds although an error was reported.\n";

/* Relative to this program, so that any PREFIX works without ldconfig. */
static void find_library(const char *name, char library_path[PATH_MAX])
{
	char program_path[PATH_MAX], *path;

	if (!realpath("/proc/self/exe", program_path))
		err(EXIT_INTERNAL_ERROR, "cannot resolve /proc/self/exe");
	if (asprintf(&path, "%s/" BINDIR_TO_LIBDIR "/%s", dirname(program_path), name) < 0)
		err(EXIT_INTERNAL_ERROR, "cannot format the library's path");
	if (!realpath(path, library_path))
		err(EXIT_INTERNAL_ERROR, "cannot find %s", path);
	free(path);
	if (strpbrk(library_path, " :"))
		errx(EXIT_INTERNAL_ERROR,
		     "LD_PRELOAD cannot name %s, which contains a space or a colon; install to another PREFIX",
		     library_path);
}

static void append_to_variable(const char *variable, const char *item)
{
	const char *previous = getenv(variable) ?: "";
	char *list;

	if (asprintf(&list, "%s%s%s", previous, *previous ? ":" : "", item) < 0 ||
	    setenv(variable, list, 1))
		err(EXIT_INTERNAL_ERROR, "cannot set %s", variable);
	free(list);
}

static void preload_library(const char *name)
{
	char library_path[PATH_MAX];

	find_library(name, library_path);
	append_to_variable("LD_PRELOAD", library_path);
}

static __attribute__((noreturn)) void print_and_exit(const char *text)
{
	if (fputs(text, stdout) == EOF || fflush(stdout))
		err(EXIT_INTERNAL_ERROR, "cannot write to stdout");
	exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "check", no_argument, NULL, 'c' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	bool check = false;
	int option;

	/* "+" stops at PROGRAM, whose options are its own. */
	while ((option = getopt_long(argc, argv, "+chV", options, NULL)) != -1) {
		switch (option) {
		case 'c':
			check = true;
			break;
		case 'h':
			print_and_exit(usage);
		case 'V':
			print_and_exit("bpu-mem-run " VERSION "\n");
		default:
			errx(EXIT_INTERNAL_ERROR, "see bpu-mem-run --help");
		}
	}
	if (optind == argc)
		errx(EXIT_INTERNAL_ERROR, "PROGRAM is missing; see bpu-mem-run --help");

	/* AddressSanitizer aborts after any preloaded library, in case that replaces malloc(). */
	append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
	if (check) {
		/* The upper layers pass names and invalid arguments to the checker. */
		preload_library("libbpu_mem_check.so.0");
		preload_library("libbpu_mem.so.0");
		preload_library("libbpu_mem_dnn.so.0");
		fork_supervised_child();
	} else {
		preload_library("libbpu_mem_hbmem.so.0");
	}
	execvp(argv[optind], &argv[optind]);
	err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, "cannot execute %s",
	    argv[optind]);
}
