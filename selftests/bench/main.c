// SPDX-License-Identifier: GPL-2.0
/*
 * The command line of the benchmark programs. See Documentation/performance.md.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

#define MAX_CASE_COUNT 32

static const struct bench_case *cases[MAX_CASE_COUNT];
static size_t case_count;

static void add_cases(const struct bench_case *list)
{
	for (; list->name; list++) {
		TEST_ASSERT(case_count < MAX_CASE_COUNT);
		cases[case_count++] = list;
	}
}

static int print_usage(void)
{
	fputs("usage: bench [-c] [-n SAMPLES] [-s BYTES]... [CASE]...\n"
	      "-c omits the total CPU time\ncases:", stderr);
	for (size_t i = 0; i < case_count; i++)
		fprintf(stderr, " %s%s", cases[i]->name, cases[i]->is_disruptive ? "*" : "");
	fputs("\nCases with * disrupt other programs; on a board, name them to run them.\n",
	      stderr);
	return 2;
}

int main(int argc, char **argv)
{
	bool selected[MAX_CASE_COUNT] = { 0 };
	size_t size_count = 0, i;
	int option;

	add_cases(common_cases);
	add_cases(program_cases);
	while ((option = getopt(argc, argv, "cn:s:")) != -1) {
		long value = optarg ? strtol(optarg, NULL, 10) : 0;

		if (option == 'c') {
			measure_total_cost = false;
		} else if (option == 'n' && value > 0 && value <= 100000) {
			sample_count = (int)value;
		} else if (option == 's' && value > 0 && size_count < MAX_SIZE_COUNT) {
			buffer_sizes[size_count++] = value;
			buffer_sizes[size_count] = 0;
		} else {
			return print_usage();
		}
	}
	for (int arg = optind; arg < argc; arg++) {
		for (i = 0; strcmp(argv[arg], cases[i]->name) != 0; i++)
			if (i == case_count - 1)
				return print_usage();
		selected[i] = true;
	}
	if (geteuid() || access(DEVICE_PATH, W_OK)) {
		fputs("bench: run it as root, with bpu_mem loaded\n", stderr);
		return 1;
	}

	if (!all_backends[0]->is_available()) {
		puts("# Not measured: the vendor's libcnn_intf is not installed.");
		return 0;
	}

	set_fd_limit(2 * MAX_LIVE_BUFFERS);
	setlinebuf(stdout);
	print_heading();
	for (i = 0; i < case_count; i++)
		if (optind < argc ? selected[i] : !cases[i]->is_disruptive || is_guest())
			cases[i]->run();
	return 0;
}
