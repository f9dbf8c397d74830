// SPDX-License-Identifier: GPL-2.0
/*
 * The values and the access permissions of sysfs, debugfs and the tracepoints.
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "harness/model_client.h"
#include "harness/harness.h"
#include "harness/helpers.h"

#define BUFFERS_PATH	DEBUGFS "bpu_mem/buffers"
#define HOLDERS_PATH	DEBUGFS "bpu_mem/holders"
#define TRACING_DIR	"/sys/kernel/tracing/"

#define UNSAFE_NAME	"a\n\"b\" \\\033[2J\xff"
#define ESCAPED_NAME	"\"a\\x0a\\x22b\\x22\\x20\\x5c\\x1b[2J\\xff\""

#define LISTING_SIZE	(64 << 10)

FIXTURE(statistics) {};

FIXTURE_SETUP(statistics)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, set_carveout(4));
}

FIXTURE_TEARDOWN(statistics) {}

TEST_F(statistics, tier_counters_match_allocations)
{
	struct buf first = alloc_mapped(MIB, BPU_MEM_CACHEABLE), second = alloc_mapped(MIB + 1, 0);
	struct buf spilled = alloc_mapped(3 * MIB + PAGE, 0);
	uint64_t shared_size = read_counter("region_size") - 4 * MIB, bytes_maintained;

	ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	bytes_maintained = read_counter("bytes_maintained");
	ASSERT_EQ(0, sync_range(first.fd, CLEAN, 0, 100));
	EXPECT_EQ(bytes_maintained + 100, read_counter("bytes_maintained"));

	free_buf(&first);
	EXPECT_EQ(4 * MIB, read_counter("carveout/size"));
	EXPECT_EQ(4 * MIB, read_counter("carveout/held"));
	EXPECT_EQ(MIB + PAGE, read_counter("carveout/used"));
	EXPECT_EQ(3 * MIB - PAGE, read_counter("carveout/free"));
	EXPECT_EQ(2 * MIB - PAGE, read_counter("carveout/largest_free"));
	EXPECT_EQ(2 * MIB + PAGE, read_counter("carveout/peak"));
	EXPECT_EQ(1, read_counter("carveout/buffers"));

	EXPECT_EQ(shared_size, read_counter("shared/size"));
	EXPECT_EQ(4 * MIB, read_counter("shared/held"));
	EXPECT_EQ(spilled.size, read_counter("shared/used"));
	EXPECT_EQ(shared_size - spilled.size, read_counter("shared/free"));
	EXPECT_EQ(shared_size - 4 * MIB, read_counter("shared/largest_free"));
	EXPECT_GE(read_counter("shared/peak"), spilled.size);
	EXPECT_EQ(1, read_counter("shared/buffers"));

	free_buf(&second);
	free_buf(&spilled);
	EXPECT_EQ(shared_size, read_counter("shared/largest_free"));
}

TEST_F(statistics, list_shows_all_columns)
{
	struct buf buf;
	char line[256];

	prctl(PR_SET_NAME, "lister");
	ASSERT_EQ(0, try_alloc(&buf, 12, BPU_MEM_CACHEABLE, "boxes"));
	model_import_fd(buf.fd);
	snprintf(line, sizeof(line),
		 "0x%08lx         12 carveout cacheable        1 %7d running \"lister\" \"boxes\"\n",
		 (unsigned long)buf.phys, getpid());
	EXPECT_STREQ(line, strchr(read_file(BUFFERS_PATH), '\n') + 1);

	model_release_import();
	EXPECT_EQ(1, count_substring(read_file(BUFFERS_PATH), "cacheable        0"));
	free_buf(&buf);
	alloc_mapped(5 * MIB, 0);
	EXPECT_EQ(2, count_substring(read_file(BUFFERS_PATH), "\n"));
	EXPECT_EQ(1, count_substring(read_file(BUFFERS_PATH), "5242880 shared   uncached"));
}

TEST_F(statistics, list_spans_multiple_pages)
{
	for (int i = 0; i < 500; i++)
		alloc_mapped(1, 0);
	EXPECT_EQ(501, count_substring(read_file(BUFFERS_PATH), "\n"));
}

TEST_F(statistics, list_marks_exited_creator)
{
	siginfo_t info;
	int sockets[2];
	pid_t child;

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
	child = fork();
	if (!child) {
		send_fd(sockets[0], alloc_mapped(1, 0).fd, 0);
		_exit(0);
	}
	/* Check while the creator is a zombie, and again after it is reaped. */
	ASSERT_EQ(0, waitid(P_PID, child, &info, WEXITED | WNOWAIT));
	EXPECT_EQ(1, count_substring(read_file(BUFFERS_PATH), " exited "));
	ASSERT_TRUE(wait_for_success(child));
	EXPECT_EQ(1, count_substring(read_file(BUFFERS_PATH), " exited "));
	close(sockets[0]);
	close(sockets[1]);
}

static struct buf alloc_named(const char *name)
{
	struct buf buf;

	TEST_ASSERT(!try_alloc(&buf, 1, 0, name));
	return buf;
}

/* Appends the rest of @fd to the string @text, in reads of @chunk_size bytes. */
static char *read_remainder(int fd, char text[LISTING_SIZE], size_t chunk_size)
{
	size_t size = strlen(text);
	ssize_t length;

	do {
		TEST_ASSERT(size + chunk_size < LISTING_SIZE);
		length = TEMP_FAILURE_RETRY(read(fd, text + size, chunk_size));
		TEST_ASSERT(length >= 0);
		size += length;
	} while (length);
	text[size] = '\0';
	return text;
}

TEST_F(statistics, list_omits_no_buffer_while_others_are_freed)
{
	static char text[LISTING_SIZE];
	int fd = open(BUFFERS_PATH, O_RDONLY);
	struct buf temporary[200];

	for (size_t i = 0; i < ARRAY_SIZE(temporary); i++)
		temporary[i] = alloc_named("temporary");
	for (int i = 0; i < 300; i++)
		alloc_named("permanent");

	ASSERT_GT(read(fd, text, PAGE), 0);
	for (size_t i = 0; i < ARRAY_SIZE(temporary); i++)
		free_buf(&temporary[i]);
	EXPECT_EQ(300, count_substring(read_remainder(fd, text, PAGE), "\"permanent\"\n"));
}

TEST_F(statistics, list_excludes_buffers_allocated_during_read)
{
	static char text[LISTING_SIZE];
	int fd = open(BUFFERS_PATH, O_RDONLY);

	for (int i = 0; i < 200; i++)
		alloc_named("earlier");
	ASSERT_GT(read(fd, text, PAGE), 0);
	alloc_named("later");
	read_remainder(fd, text, PAGE);
	EXPECT_EQ(200, count_substring(text, "\"earlier\"\n"));
	EXPECT_EQ(0, count_substring(text, "\"later\"\n"));
}

TEST_F(statistics, listings_support_seek_short_reads_and_concurrent_readers)
{
	const char *const paths[] = { BUFFERS_PATH, HOLDERS_PATH };
	const size_t offsets[] = { 0, 1, 5000, 100 };
	static char text[LISTING_SIZE];

	for (int i = 0; i < 100; i++)
		alloc_mapped(1, 0);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		int fd = open(paths[i], O_RDONLY), paused_fd = open(paths[i], O_RDONLY);
		const char *expected;

		ASSERT_EQ(1000, read(paused_fd, text, 1000));
		expected = read_file(paths[i]);
		ASSERT_GT(count_substring(expected, "\n"), 100);
		for (size_t j = 0; j < ARRAY_SIZE(offsets); j++) {
			ASSERT_EQ(offsets[j], lseek(fd, offsets[j], SEEK_SET));
			text[0] = '\0';
			EXPECT_STREQ(expected + offsets[j], read_remainder(fd, text, 1 + 37 * j));
		}
		close(paused_fd);
		close(fd);
	}
}

/* Counts the lines of @text, from "holders", in which @pid holds @buf by @type. */
static int count_references(const char *text, const struct buf *buf, pid_t pid, const char *type)
{
	char prefix[80];

	snprintf(prefix, sizeof(prefix), "\n0x%08lx %10zu %11d %7d %s ", (unsigned long)buf->phys,
		 buf->size, getpid(), pid, type);
	return count_substring(text, prefix);
}

/* Returns 0 in a new child, which is killed when its parent exits. */
static pid_t fork_child(void)
{
	pid_t child = fork();

	TEST_ASSERT(child >= 0 && (child || !prctl(PR_SET_PDEATHSIG, SIGKILL)));
	return child;
}

/* Asserts that @child was still running. */
static void kill_child(pid_t child)
{
	int status;

	TEST_ASSERT(!kill(child, SIGKILL) && waitpid(child, &status, 0) == child);
	TEST_ASSERT(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void *pause_forever(void *unused)
{
	for (;;)
		pause();
	return unused;
}

TEST_F(statistics, holders_shows_all_columns)
{
	struct buf buf = alloc_mapped(12, 0);
	char expected[256];

	prctl(PR_SET_NAME, "lister");
	set_fd_limit(4096);
	ASSERT_EQ(3000, dup2(buf.fd, 3000));
	close(buf.fd);
	snprintf(expected, sizeof(expected),
		 "0x%08lx         12 %11d %7d fd      3000           \"lister\"\n"
		 "0x%08lx         12 %11d %7d mapping %-14p \"lister\"\n",
		 (unsigned long)buf.phys, getpid(), getpid(), (unsigned long)buf.phys, getpid(),
		 getpid(), buf.map);
	EXPECT_STREQ(expected, strchr(read_file(HOLDERS_PATH), '\n') + 1);
}

TEST_F(statistics, holders_lists_references_inherited_by_fork)
{
	struct buf fd_only = alloc_named("fd"), mapping_only = alloc_mapped(PAGE, 0);
	const char *text;
	pid_t child;

	/* The protection alternates so that the kernel does not merge these mappings. */
	for (int i = 0; i < 200; i++)
		ASSERT_NE(MAP_FAILED, mmap(NULL, PAGE, i % 2 ? PROT_READ : PROT_NONE,
					   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	close(mapping_only.fd);
	child = fork_child();
	if (!child)
		pause_forever(NULL);
	close(fd_only.fd);
	munmap(mapping_only.map, PAGE);

	text = read_file(HOLDERS_PATH);
	EXPECT_EQ(1, count_references(text, &fd_only, child, "fd"));
	EXPECT_EQ(1, count_references(text, &mapping_only, child, "mapping"));
	EXPECT_EQ(3, count_substring(text, "\n"));
	kill_child(child);
	EXPECT_EQ(1, count_substring(read_file(HOLDERS_PATH), "\n"));
}

TEST_F(statistics, holders_lists_process_once_after_its_leader_exits)
{
	struct buf buf = alloc_mapped(PAGE, 0);
	pid_t child = fork_child();
	const char *text;
	char path[32];

	if (!child) {
		pthread_t thread;

		for (int i = 0; i < 3; i++)
			TEST_ASSERT(!pthread_create(&thread, NULL, pause_forever, NULL));
		syscall(SYS_exit, 0);
	}
	snprintf(path, sizeof(path), "/proc/%d/status", child);
	while (!strstr(read_file(path), "zombie"))
		usleep(1000);

	text = read_file(HOLDERS_PATH);
	EXPECT_EQ(1, count_references(text, &buf, child, "fd"));
	EXPECT_EQ(1, count_references(text, &buf, child, "mapping"));
	kill_child(child);
}

TEST_F(statistics, holders_lists_private_fd_table_of_thread)
{
	struct buf buf = alloc_named("private");
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, pause_forever, NULL));
	ASSERT_EQ(0, unshare(CLONE_FILES));
	close(buf.fd);
	EXPECT_EQ(1, count_references(read_file(HOLDERS_PATH), &buf, getpid(), "fd"));
}

static void ignore_signal(int signal)
{
	(void)signal;
}

/* Keeps the mmap lock held for writing most of the time, if @buf is large. */
static _Noreturn void map_forever(const struct buf *buf)
{
	for (;;)
		munmap(mmap(NULL, buf->size, PROT_RW, MAP_SHARED, buf->fd, 0), buf->size);
}

static _Noreturn void fork_forever(void)
{
	for (;;) {
		if (!fork())
			_exit(0);
		wait(NULL);
	}
}

TEST_F(statistics, holders_is_complete_during_mmap_exit_and_signals)
{
	const struct itimerval interval = { { .tv_usec = 2000 }, { .tv_usec = 2000 } };
	struct buf large = alloc_mapped(3 * MIB, 0), small = alloc_mapped(PAGE, 0);
	struct sigaction action = { .sa_handler = ignore_signal };
	static char text[LISTING_SIZE];
	pid_t mapper, forker;

	munmap(large.map, large.size);
	mapper = fork_child();
	if (!mapper)
		map_forever(&large);
	forker = fork_child();
	if (!forker)
		fork_forever();

	ASSERT_EQ(0, sigaction(SIGALRM, &action, NULL));
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &interval, NULL));
	for (int i = 0; i < 20; i++) {
		int fd = open(HOLDERS_PATH, O_RDONLY);

		text[0] = '\0';
		read_remainder(fd, text, PAGE);
		close(fd);
		EXPECT_EQ(1, count_references(text, &small, mapper, "mapping"));
		EXPECT_EQ(1, count_references(text, &small, forker, "fd"));
	}
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL));
	kill_child(mapper);
	kill_child(forker);
}

/* A thread that starves normal-priority tasks from sem_post(@start) until @stop is set. */
struct busy_thread {
	sem_t start;
	atomic_bool stop;
	atomic_int timeout_count;
};

static void set_fifo_priority(int priority)
{
	TEST_ASSERT(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }));
}

static void *run_busy_thread(void *arg)
{
	struct busy_thread *busy = arg;

	set_fifo_priority(10);
	while (!sem_wait(&busy->start)) {
		double deadline = get_monotonic_seconds() + 0.5;

		while (!busy->stop && get_monotonic_seconds() < deadline)
			;
		busy->timeout_count += !busy->stop;
	}
	return NULL;
}

static _Noreturn void read_forever(const char *path)
{
	for (;;)
		read_file(path);
}

/*
 * All tasks share one CPU. If an allocation waits for the preempted reader, it
 * cannot finish before the busy thread times out.
 */
TEST_F(statistics, preempted_reader_does_not_block_allocation)
{
	const char *const paths[] = { BUFFERS_PATH, HOLDERS_PATH };
	static struct busy_thread busy;
	pthread_t thread;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
	ASSERT_EQ(0, sem_init(&busy.start, 0, 0));
	ASSERT_EQ(0, pthread_create(&thread, NULL, run_busy_thread, &busy));
	ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		pid_t reader = fork_child();

		if (!reader)
			read_forever(paths[i]);
		for (int j = 0; j < 300; j++)
			alloc_mapped(1, 0);

		set_fifo_priority(90);
		for (int j = 0; j < 100 && !busy.timeout_count; j++) {
			usleep(2000);
			busy.stop = false;
			sem_post(&busy.start);
			alloc_mapped(1, 0);
			busy.stop = true;
		}
		ASSERT_EQ(0, sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }));
		kill_child(reader);
		ASSERT_EQ(0, (int)busy.timeout_count) TH_LOG("while reading %s", paths[i]);
	}
}

TEST_F(statistics, names_are_escaped)
{
	int log_fd = open_kernel_log();
	struct buf buf;

	prctl(PR_SET_NAME, UNSAFE_NAME);
	ASSERT_EQ(ENOMEM, try_alloc(&buf, 1ULL << 40, 0, UNSAFE_NAME));
	ASSERT_EQ(0, try_alloc(&buf, 1, 0, UNSAFE_NAME));
	EXPECT_EQ(2, count_substring(read_file(BUFFERS_PATH), "\n"));
	EXPECT_EQ(1, count_substring(read_file(BUFFERS_PATH), ESCAPED_NAME " " ESCAPED_NAME "\n"));
	EXPECT_EQ(2, count_substring(read_file(HOLDERS_PATH), "\n"));
	EXPECT_EQ(1, count_substring(read_file(HOLDERS_PATH), " " ESCAPED_NAME "\n"));
	EXPECT_EQ(0, count_log_lines(log_fd));
}

TEST_F(statistics, tracepoints_report_each_operation)
{
	const char *trace;
	struct buf buf;

	if (access(TRACING_DIR "events/bpu_mem", F_OK))
		SKIP(return, "needs event tracing");
	ASSERT_EQ(0, write_file(TRACING_DIR "trace", ""));
	ASSERT_EQ(0, write_file(TRACING_DIR "events/bpu_mem/enable", "1"));
	ASSERT_EQ(ENOMEM, try_alloc(&buf, 1ULL << 40, 0, UNSAFE_NAME));
	ASSERT_EQ(0, try_alloc(&buf, 5000, BPU_MEM_CACHEABLE, UNSAFE_NAME));
	sync_whole(buf.fd, CLEAN);
	sync_range(buf.fd, INVALIDATE, 7, 9);
	free_buf(&buf);
	ASSERT_EQ(0, write_file(TRACING_DIR "events/bpu_mem/enable", "0"));

	trace = read_file(TRACING_DIR "trace");
	EXPECT_EQ(1, count_substring(trace, "bpu_mem_fail: size=1099511627776 error=-12 "
					    "name=" ESCAPED_NAME));
	EXPECT_EQ(1, count_substring(trace, "bpu_mem_alloc: phys=0x"));
	EXPECT_EQ(1, count_substring(trace, "bpu_mem_free: phys=0x"));
	EXPECT_EQ(2, count_substring(trace, " size=5000 tier=carveout cache=cacheable "
					    "name=" ESCAPED_NAME));
	EXPECT_EQ(1, count_substring(trace, " offset=0 size=8192 op=clean\n"));
	EXPECT_EQ(1, count_substring(trace, " offset=7 size=9 op=invalidate\n"));
	EXPECT_EQ(0, count_substring(trace, "\033"));
}

TEST_F(statistics, unprivileged_user_reads_only_totals)
{
	struct bpu_mem_alloc request = { .size = 1 };
	int fd;

	/* The board's udev rules set mode 0664. Also make the debugfs root searchable. */
	ASSERT_EQ(0, chmod(DEVICE_PATH, 0664));
	ASSERT_EQ(0, chmod(DEBUGFS, 0755));
	alloc_mapped(PAGE, 0);
	drop_privileges();

	EXPECT_EQ(PAGE, read_counter("carveout/used"));
	EXPECT_EQ(EACCES, ERRNO(open(BUFFERS_PATH, O_RDONLY)));
	EXPECT_EQ(EACCES, ERRNO(open(HOLDERS_PATH, O_RDONLY)));
	EXPECT_EQ(EACCES, write_file(SYSFS "cma_carveout_size", "0"));
	EXPECT_EQ(EACCES, ERRNO(open(DEVICE_PATH, O_RDWR)));
	fd = open(DEVICE_PATH, O_RDONLY);
	ASSERT_GE(fd, 0);
	EXPECT_EQ(EACCES, ERRNO(ioctl(fd, BPU_MEM_IOCTL_ALLOC, &request)));
}

TEST_HARNESS_MAIN
