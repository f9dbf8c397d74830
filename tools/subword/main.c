// SPDX-License-Identifier: MIT
/* Parses the command line and writes the output file. */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codegen/rewrite.h"
#include "pipeline.h"
#include "report.h"

struct job {
	struct source source;
	struct file_rewriter rewriter;
	const char *output;
	bool explain, dot;
	char prefix[16];
	int nr_loops;
};

static const char usage[] =
	"Usage: subword IN.c [-o OUT.c] [--explain | --dot] [-- COMPILER-FLAGS]\n"
	"Rewrites the inner loops of a C or C++ file as packed NEON code for AArch64.\n"
	"\n"
	"  -o, --output OUT.c  write the rewritten file\n"
	"      --explain       report whether each loop was packed, and why\n"
	"      --dot           print the dependence graphs for Graphviz\n"
	"  -h, --help          print this text\n";

static void report_loop(struct job *job, const struct source_loop *source_loop, struct loop *loop,
			const char *reason)
{
	const char *location = format_string("%s:%u", source_loop->path, source_loop->line);

	if (setjmp(reject_jmpbuf)) {
		fputs(job->explain ? "  (the rest is too long to show)\n" : "", stdout);
		return;
	}
	if (job->explain)
		explain_loop(stdout, location, loop, reason);
	if (job->dot)
		print_dot_graph(stdout, location, job->nr_loops++, loop->next_version ?: loop);
}

static void process_loop(struct source_loop *source_loop, void *data)
{
	struct loop *loop = NEW(struct loop);
	struct job *job = data;
	const char *code;

	loop->prefix = job->prefix;
	code = compile_loop(loop, source_loop, job->rewriter.copied_size);
	if (code)
		rewrite_loop(&job->rewriter, source_loop, loop, code);
	else if (!source_loop->is_innermost && !strstr(reject_reason, "innermost"))
		reject_reason = format_string("the loop is not an innermost loop, and %s",
					      reject_reason);
	report_loop(job, source_loop, loop, code ? NULL : reject_reason);
	reset_graph();
}

/* Chooses a prefix for generated identifiers that does not occur in the input. */
static void choose_prefix(struct job *job)
{
	const struct source *src = &job->source;

	snprintf(job->prefix, sizeof(job->prefix), "sw_");
	for (int i = 2; memmem(src->text, src->size, job->prefix, strlen(job->prefix)); i++)
		snprintf(job->prefix, sizeof(job->prefix), "sw%d_", i);
}

static bool write_and_close(FILE *f, const char *text, size_t size)
{
	bool written = f && fwrite(text, 1, size, f) == size;

	return f && !fclose(f) && written;
}

/* Replaces a regular file atomically. Writes directly to a device or pipe. */
static void save_file(const char *path, const char *text, size_t size)
{
	char resolved[PATH_MAX], *temp_path;
	mode_t mask = umask(0);
	struct stat st;
	bool exists = !stat(path, &st);
	int fd;

	umask(mask);
	if (exists && !S_ISREG(st.st_mode)) {
		if (!write_and_close(fopen(path, "wb"), text, size))
			fatal_error("cannot write %s: %s", path, strerror(errno));
		return;
	}
	if (realpath(path, resolved))
		path = resolved;
	temp_path = format_string("%s.XXXXXX", path);
	fd = mkstemp(temp_path);
	if (fd < 0 || fchmod(fd, exists ? st.st_mode & 0777 : 0666 & ~mask) ||
	    !write_and_close(fdopen(fd, "wb"), text, size) || rename(temp_path, path)) {
		const char *error_text = strerror(errno);

		if (fd >= 0)
			unlink(temp_path);
		fatal_error("cannot write %s: %s", path, error_text);
	}
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat x, y;

	return !stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

[[noreturn]] static void exit_with_usage(const char *message)
{
	if (message)
		fprintf(stderr, "subword: %s\n", message);
	fputs(usage, stderr);
	exit(2);
}

static const char *parse_options(struct job *job, int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "explain", no_argument, NULL, 'e' },
		{ "dot", no_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	const char *input = NULL;
	int c;

	while ((c = getopt_long(argc, argv, "-o:h", options, NULL)) != -1) {
		if (c == 'h')
			exit(fputs(usage, stdout) < 0);
		if (c == '?')
			exit_with_usage(NULL);
		if (c == 1 && input)
			exit_with_usage("expected one input file; put compiler flags after --");
		if (c == 1)
			input = optarg;
		if (c == 'o')
			job->output = optarg;
		job->explain |= c == 'e';
		job->dot |= c == 'd';
	}
	if (!input)
		exit_with_usage("no input file");
	if (job->explain && job->dot)
		exit_with_usage("--explain and --dot are mutually exclusive");
	if (!job->output && !job->explain && !job->dot)
		exit_with_usage("one of -o, --explain and --dot is required");
	if (job->output && is_same_file(input, job->output))
		fatal_error("the output file %s is the input file", job->output);
	return input;
}

int main(int argc, char **argv)
{
	struct job job = {};
	const char *input = parse_options(&job, argc, argv);
	size_t size;
	char *text;
	FILE *out = check_alloc(open_memstream(&text, &size));

	source_open(&job.source, input, argv + optind, argc - optind);
	choose_prefix(&job);
	expand_algorithms(&job.source, job.prefix);
	expand_loop_macros(&job.source);
	rewrite_begin(&job.rewriter, &job.source, out);
	if (job.dot)
		puts("digraph dependences {\n\tnode [shape=box];");
	visit_source_loops(&job.source, process_loop, &job);
	if (job.dot)
		puts("}");
	rewrite_end(&job.rewriter);
	if (fclose(out))
		fatal_error("out of memory");
	if (fflush(stdout) || ferror(stdout))
		fatal_error("cannot write the report: %s", strerror(errno));
	if (job.output)
		save_file(job.output, text, size);
	free(text);
	source_close(&job.source);
	return 0;
}
