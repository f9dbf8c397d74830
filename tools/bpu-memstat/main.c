// SPDX-License-Identifier: MIT
/*
 * bpu-memstat: option parsing and the --watch loop.
 */
#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "memstat.h"

#define EXIT_USAGE 2

static const char usage_text[] =
	"Usage: bpu-memstat [--json] [--watch[=SECONDS]]\n"
	"       bpu-memstat --check\n"
	"Shows how RAM is divided and, to root, which processes hold bpu_mem buffers.\n"
	"\n"
	"  -j, --json             print one JSON object on one line\n"
	"  -w, --watch[=SECONDS]  repeat at an interval of SECONDS (default: 1)\n"
	"  -c, --check            check the installation and print a fix for each error\n"
	"      --root=DIR         read /sys, /proc and the rest from a copy below DIR\n"
	"  -h, --help             show this text\n"
	"  -V, --version          show the version\n"
	"\n"
	"Exit status: 0, 1 on an error or a failed check, 2 on a usage error.\n";

static const struct option options[] = {
	{ "json", no_argument, NULL, 'j' },
	{ "watch", optional_argument, NULL, 'w' },
	{ "check", no_argument, NULL, 'c' },
	{ "root", required_argument, NULL, 'r' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{}
};

static void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write");
}

static void print_report(FILE *out, bool json)
{
	struct buffer_list buffers;
	struct totals totals;

	read_totals(&totals);
	read_buffers(&buffers);
	if (json)
		print_json(out, &totals, &buffers);
	else
		print_screen(out, &totals, &buffers);
	free_buffers(&buffers);
}

/* Overwrites the previous screen to avoid flicker, and truncates it to avoid scrolling. */
static void redraw_screen(void)
{
	struct winsize window = { 0 };
	char *text, *line;
	size_t size;
	FILE *out;

	out = open_memstream(&text, &size);
	if (!out)
		err(EXIT_FAILURE, "cannot allocate the screen buffer");
	print_report(out, false);
	if (fclose(out))
		err(EXIT_FAILURE, "cannot allocate the screen buffer");

	/* A serial console reports no size. */
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	fputs("\033[H", stdout);
	line = text;
	for (int rows_left = window.ws_row ?: 24; rows_left > 1 && *line; rows_left--) {
		int len = strcspn(line, "\n");

		printf("%.*s\033[K\n", len, line);
		line += len + 1;
	}
	printf("%s\033[J", *line ? "(more without --watch)" : "");
	free(text);
}

static _Noreturn void run_watch_loop(double interval_seconds, bool json, bool on_terminal)
{
	struct timespec interval = { .tv_sec = interval_seconds };

	interval.tv_nsec = (interval_seconds - interval.tv_sec) * 1e9;
	for (;;) {
		if (json) {
			print_report(stdout, true);
		} else if (on_terminal) {
			redraw_screen();
		} else {
			print_report(stdout, false);
			putchar('\n');
		}
		flush_output();
		nanosleep(&interval, NULL);
	}
}

static double parse_interval(const char *text)
{
	char *end;
	double interval_seconds = strtod(text, &end);

	if (*end || !(interval_seconds >= 0.1 && interval_seconds <= 86400))
		errx(EXIT_USAGE, "the interval of --watch must be from 0.1 to 86400 seconds");
	return interval_seconds;
}

static bool is_terminal(void)
{
	const char *term = getenv("TERM");

	return isatty(STDOUT_FILENO) && term && strcmp(term, "dumb") != 0;
}

int main(int argc, char **argv)
{
	bool json = false, check = false, on_terminal = is_terminal(), success = true;
	const char *root = "/", *no_colour = getenv("NO_COLOR");
	double interval_seconds = 0;
	int option;

	while ((option = getopt_long(argc, argv, "jw::chV", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			json = true;
			break;
		case 'w':
			interval_seconds = optarg ? parse_interval(optarg) : 1;
			break;
		case 'c':
			check = true;
			break;
		case 'r':
			root = optarg;
			break;
		case 'h':
		case 'V':
			fputs(option == 'h' ? usage_text : "bpu-memstat " VERSION "\n", stdout);
			flush_output();
			return EXIT_SUCCESS;
		default:
			errx(EXIT_USAGE, "see --help");
		}
	}
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected argument; write option values as in --watch=2");
	if (check && (json || interval_seconds))
		errx(EXIT_USAGE, "--check cannot be combined with --json or --watch");
	if (chdir(root))
		err(EXIT_FAILURE, "cannot change to the directory of --root");

	init_name_locale();
	use_colour = on_terminal && !(no_colour && *no_colour);
	if (check)
		success = check_installation();
	else if (interval_seconds)
		run_watch_loop(interval_seconds, json, on_terminal);
	else
		print_report(stdout, json);
	flush_output();
	return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
