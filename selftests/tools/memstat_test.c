// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the bpu-memstat in PATH against the running driver.
 */
#include <inttypes.h>
#include <locale.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>

#include "harness/harness.h"
#include "harness/helpers.h"

#define OUTPUT_SIZE (1 << 16)

enum user { ROOT, NOBODY };

static bool contains_text(const char *text, const char *substring)
{
	if (strstr(text, substring))
		return true;
	fprintf(stderr, "# no '%s' in:\n%s", substring, text);
	return false;
}

FIXTURE(memstat) {
	BPU_MEMORY_S input, output;
	char text[OUTPUT_SIZE];
};

FIXTURE_SETUP(memstat)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, prctl(PR_SET_NAME, "holder"));
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("input", 460800, false, &self->input));
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("output", 8 * MIB, true, &self->output));
}

FIXTURE_TEARDOWN(memstat)
{
	HB_SYS_bpuMemFree(&self->input);
	HB_SYS_bpuMemFree(&self->output);
}

/* Fills @text and returns the exit status, or -1. @option can be NULL. */
static int run_memstat(char text[OUTPUT_SIZE], enum user user, const char *option)
{
	int pipe_fds[2], status;
	size_t len = 0;
	ssize_t read_size;
	pid_t child;

	if (pipe(pipe_fds))
		return -1;
	child = fork();
	if (!child) {
		if (user == NOBODY)
			drop_privileges();
		if (dup2(pipe_fds[1], STDOUT_FILENO) >= 0)
			execlp("bpu-memstat", "bpu-memstat", option, NULL);
		_exit(127);
	}
	close(pipe_fds[1]);
	while ((read_size = read(pipe_fds[0], text + len, OUTPUT_SIZE - 1 - len)) > 0)
		len += read_size;
	text[len] = '\0';
	close(pipe_fds[0]);
	return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* Returns the number after the first @key in @text, or UINT64_MAX. */
static uint64_t parse_number_after(const char *text, const char *key)
{
	text = strstr(text, key);
	return text ? strtoull(text + strlen(key), NULL, 0) : UINT64_MAX;
}

static int count_characters(const char *text, const char *characters)
{
	int count = 0;

	for (; *text; text++)
		count += !!strchr(characters, *text);
	return count;
}

TEST_F(memstat, lists_buffers_by_process_and_name)
{
	char expected[100];

	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	snprintf(expected, sizeof(expected), "\n%7d %-34s     2    8.4 MiB\n", getpid(), "holder");
	EXPECT_TRUE(contains_text(self->text, expected));
	EXPECT_TRUE(contains_text(self->text, "1    8.0 MiB cacheable carve-out\n          input"));
	EXPECT_TRUE(contains_text(self->text, "  1  450.0 KiB uncached  carve-out\n"));
}

/* Forks a process named @name, which calls @setup, if not NULL, and then stops. */
static pid_t start_process(const char *name, void (*setup)(int sock), int sock)
{
	pid_t child = fork();
	int status;

	if (!child) {
		TEST_ASSERT(!prctl(PR_SET_PDEATHSIG, SIGKILL) && !prctl(PR_SET_NAME, name));
		if (setup)
			setup(sock);
		_exit(raise(SIGSTOP));
	}
	TEST_ASSERT(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	return child;
}

static void kill_process(pid_t child)
{
	TEST_ASSERT(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
}

/* Returns whether @text has a row for @pid with @summary, and none for this process. */
static bool lists_only_holder(const char *text, pid_t pid, const char *name, const char *summary)
{
	char holder_row[100], creator_row[32], creator_note[64];

	snprintf(holder_row, sizeof(holder_row), "\n%7d %-34s %s\n", pid, name, summary);
	snprintf(creator_row, sizeof(creator_row), "\n%7d ", getpid());
	snprintf(creator_note, sizeof(creator_note), " allocated by %d holder\n", getpid());
	return contains_text(text, holder_row) && contains_text(text, creator_note) &&
	       !strstr(text, creator_row);
}

TEST_F(memstat, lists_forked_child_that_retains_buffers)
{
	pid_t child = start_process("worker", NULL, -1);

	ASSERT_EQ(0, HB_SYS_bpuMemFree(&self->input));
	ASSERT_EQ(0, HB_SYS_bpuMemFree(&self->output));
	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	EXPECT_TRUE(lists_only_holder(self->text, child, "worker", "    2    8.4 MiB"));
	kill_process(child);
}

static void leak_import(int sock)
{
	BPU_MEMORY_S mem;
	uint8_t tag;
	int fd = receive_fd(sock, &tag);

	TEST_ASSERT(!bpu_mem_import(fd, &mem) && !close(fd));
}

TEST_F(memstat, lists_consumer_that_leaks_import)
{
	int sockets[2], fd = bpu_mem_export(self->output.virAddr);
	pid_t child;

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
	send_fd(sockets[0], fd, 0);
	close(fd);
	ASSERT_EQ(0, HB_SYS_bpuMemFree(&self->input));
	ASSERT_EQ(0, HB_SYS_bpuMemFree(&self->output));
	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	EXPECT_TRUE(contains_text(self->text, "\n      - (no process) "));

	child = start_process("consumer", leak_import, sockets[1]);
	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	EXPECT_TRUE(lists_only_holder(self->text, child, "consumer", "    1    8.0 MiB"));
	kill_process(child);
}

TEST_F(memstat, json_agrees_with_the_library)
{
	char expected[256];

	ASSERT_EQ(0, run_memstat(self->text, ROOT, "--json"));
	snprintf(expected, sizeof(expected),
		 "{\"address\":%" PRIu64 ",\"size\":460800,\"tier\":\"carveout\","
		 "\"cacheable\":false,\"attached\":0,\"pid\":%d,\"exited\":false,"
		 "\"process\":\"holder\",\"name\":\"input\",\"holders\":[{\"pid\":%d,"
		 "\"process\":\"holder\",\"has_fd\":true,\"has_mapping\":true}]}",
		 self->input.phyAddr, getpid(), getpid());
	EXPECT_TRUE(contains_text(self->text, expected));
}

TEST_F(memstat, shows_quarantined_memory)
{
	int attempt_count = 0;
	pid_t child;

	REQUIRE_GUEST();
	ASSERT_TRUE(wait_for_counter("carveout/quarantined", 0, WAIT_TIMEOUT_MS));
	/* The quarantine lasts one second, so retry if bpu-memstat was slower than that. */
	do {
		child = fork();
		if (!child)
			_exit(alloc_mapped(3 * MIB, 0).fd < 0);
		ASSERT_TRUE(wait_for_success(child));
		ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	} while (!read_counter("carveout/quarantined") && ++attempt_count < 5);
	EXPECT_TRUE(contains_text(self->text, " 2     8.4 MiB       3.0 MiB "));

	ASSERT_TRUE(wait_for_counter("carveout/quarantined", 0, WAIT_TIMEOUT_MS));
	ASSERT_EQ(0, run_memstat(self->text, ROOT, "--json"));
	EXPECT_EQ(0, parse_number_after(self->text, "\"quarantined\":"));
}

TEST_F(memstat, shows_process_limit)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, write_file(SYSFS "process_limit", "67108864"));
	EXPECT_EQ(0, run_memstat(self->text, NOBODY, NULL));
	ASSERT_EQ(0, write_file(SYSFS "process_limit", "0"));
	EXPECT_TRUE(contains_text(self->text, "\nLimit per process: 64.0 MiB.\n"));

	ASSERT_EQ(0, run_memstat(self->text, NOBODY, "--json"));
	EXPECT_TRUE(contains_text(self->text, "\"process_limit\":0,"));
}

TEST_F(memstat, parts_add_up_to_ram)
{
	static const char *const parts[] = {
		"reserved", "carveout", "ion_carveout", "shared", "other_cma", "ordinary",
	};
	uint64_t sum = 0;
	char key[32];

	ASSERT_EQ(0, run_memstat(self->text, ROOT, "--json"));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		snprintf(key, sizeof(key), "\"%s\":{\"size\":", parts[i]);
		sum += parse_number_after(self->text, key);
	}
	EXPECT_EQ(sum, parse_number_after(self->text, "\"ram\":{\"size\":"));
	EXPECT_GT(sum, (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize());
}

/* Returns the map's cell for @address. The map has two rows of 64 cells after "0x12345678  ". */
static char get_map_cell(const char *text, uint64_t address)
{
	const char *first_row = strstr(text, "\n0x");
	const char *second_row = first_row ? strstr(first_row + 1, "\n0x") : NULL;
	uint64_t base, row_size, cell_index;
	const char *row;

	if (!second_row)
		return '?';
	base = parse_number_after(first_row, "\n");
	row_size = parse_number_after(second_row, "\n") - base;
	if (!row_size || address - base >= 2 * row_size)
		return '?';
	cell_index = (address - base) * 64 / row_size;
	row = cell_index < 64 ? first_row : second_row;
	return row[strlen("\n0x12345678  ") + cell_index % 64];
}

TEST_F(memstat, map_shows_freed_range)
{
	uint64_t middle = self->output.phyAddr + 4 * MIB;

	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	EXPECT_EQ('#', get_map_cell(self->text, middle)) TH_LOG("%s", self->text);
	ASSERT_EQ(0, HB_SYS_bpuMemFree(&self->output));
	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	EXPECT_EQ('.', get_map_cell(self->text, middle));
	EXPECT_NE(NULL, strchr(":#", get_map_cell(self->text, self->input.phyAddr)));
}

TEST_F(memstat, unsafe_names_are_escaped)
{
	BPU_MEMORY_S unsafe;
	int line_count;

	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	line_count = count_characters(self->text, "\n");
	ASSERT_EQ(0, prctl(PR_SET_NAME, "\033[2J\n1 init"));
	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("\",\"pid\":1}\n\r\033\\\xc2\x9b", 1, false, &unsafe));

	/* The new buffer adds exactly one line. */
	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	EXPECT_EQ(line_count + 1, count_characters(self->text, "\n"));
	EXPECT_EQ(0, count_characters(self->text, "\033\r\"\x9b"));
	EXPECT_TRUE(contains_text(self->text, " \\x1b[2J\\x0a1 init "));

	ASSERT_EQ(0, run_memstat(self->text, ROOT, "--json"));
	EXPECT_EQ(1, count_characters(self->text, "\n\033\r\x9b"));
	EXPECT_TRUE(contains_text(self->text, "\"name\":\"\\\\x22,\\\\x22pid\\\\x22:1}\\\\x0a"
					      "\\\\x0d\\\\x1b\\\\x5c\\\\xc2\\\\x9b\","));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&unsafe));
}

/* The guest has no locale files. A board normally has C.UTF-8. */
TEST_F(memstat, chinese_names_are_shown_or_escaped_by_locale)
{
	const char *expected = setlocale(LC_CTYPE, "C.UTF-8") ?
			       " 模型 " : " \\xe6\\xa8\\xa1\\xe5\\x9e\\x8b ";
	BPU_MEMORY_S named;

	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("模型", 1, false, &named));
	ASSERT_EQ(0, run_memstat(self->text, ROOT, NULL));
	EXPECT_TRUE(contains_text(self->text, expected));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&named));
}

TEST_F(memstat, unprivileged_user_sees_only_totals)
{
	ASSERT_EQ(0, run_memstat(self->text, NOBODY, NULL));
	EXPECT_TRUE(contains_text(self->text, "\ncarve-out            2     8.4 MiB "));
	EXPECT_TRUE(contains_text(self->text, "Run as root"));
	EXPECT_EQ(NULL, strstr(self->text, "holder"));

	ASSERT_EQ(0, run_memstat(self->text, NOBODY, "--json"));
	EXPECT_TRUE(contains_text(self->text, "\"buffers\":null}"));
}

TEST_F(memstat, check_passes_for_root)
{
	EXPECT_EQ(0, run_memstat(self->text, ROOT, "--check"));
	EXPECT_TRUE(contains_text(self->text, "ok    tree node"));
	EXPECT_TRUE(contains_text(self->text, "ok    region"));
	EXPECT_TRUE(contains_text(self->text, "ok    module"));
	EXPECT_TRUE(contains_text(self->text, "ok    driver"));
}

TEST_F(memstat, check_prints_fix_for_missing_permission)
{
	struct stat st;

	ASSERT_EQ(0, stat(DEVICE_PATH, &st));
	EXPECT_EQ(0, chmod(DEVICE_PATH, 0600));
	EXPECT_EQ(1, run_memstat(self->text, NOBODY, "--check"));
	EXPECT_TRUE(contains_text(self->text, "fix: install bpu-mem-udev"));

	EXPECT_EQ(0, chmod(DEVICE_PATH, 0664));
	EXPECT_EQ(1, run_memstat(self->text, NOBODY, "--check"));
	EXPECT_TRUE(contains_text(self->text, "fix: sudo usermod -aG "));
	EXPECT_EQ(0, chmod(DEVICE_PATH, st.st_mode));
}

TEST_HARNESS_MAIN
