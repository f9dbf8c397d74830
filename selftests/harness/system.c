// SPDX-License-Identifier: GPL-2.0
/*
 * Test helpers: files, procfs, processes, sockets and random numbers.
 */
#include <dirent.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "harness/helpers.h"

#define NOBODY_ID 65534

void report_assertion_failure(const char *file, int line, const char *condition)
{
	printf("# %s:%d: failed: %s (errno %d)\n", file, line, condition, errno);
	fflush(stdout);
	abort();
}

bool is_guest(void)
{
	return !access("/dev/bpu_model", F_OK);
}

bool is_kernel_4_14(void)
{
	struct utsname name;

	TEST_ASSERT(!uname(&name));
	return !strncmp(name.release, "4.14.", 5);
}

/* Returns 0 or an errno. */
int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_TRUNC), error;

	if (fd < 0)
		return errno;
	error = ERRNO(write(fd, text, strlen(text)));
	close(fd);
	return error;
}

/* Returns a static buffer, which the next call overwrites. Not thread-safe. */
const char *read_file(const char *path)
{
	static char text[256 << 10];
	int fd = open(path, O_RDONLY);
	size_t size = 0;
	ssize_t length;

	TEST_ASSERT(fd >= 0);
	while ((length = read(fd, text + size, sizeof(text) - size)) > 0)
		size += length;
	TEST_ASSERT(!length && size < sizeof(text));
	close(fd);
	text[size] = '\0';
	return text;
}

int count_substring(const char *text, const char *substring)
{
	int count = 0;

	for (; (text = strstr(text, substring)); text++)
		count++;
	return count;
}

static long read_proc_kib(const char *path, const char *key)
{
	const char *line = strstr(read_file(path), key);

	TEST_ASSERT(line);
	return strtol(line + strlen(key) + 1, NULL, 10);
}

long read_meminfo_kib(const char *key)
{
	return read_proc_kib("/proc/meminfo", key);
}

long read_status_kib(const char *key)
{
	return read_proc_kib("/proc/self/status", key);
}

/* Estimates the memory that is available to unmovable allocations. */
long get_non_cma_kib(void)
{
	return read_meminfo_kib("MemAvailable") - read_meminfo_kib("CmaFree");
}

long get_env_number(const char *name, long default_value)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 0) : default_value;
}

long get_minor_fault_count(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt;
}

int count_open_fds(void)
{
	DIR *dir = opendir("/proc/self/fd");
	int count = 0;

	TEST_ASSERT(dir);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

int count_buffer_mappings(void)
{
	return count_substring(read_file("/proc/self/maps"), "dmabuf");
}

void set_fd_limit(int limit)
{
	struct rlimit fd_limit = { limit, 1 << 20 };

	TEST_ASSERT(!setrlimit(RLIMIT_NOFILE, &fd_limit));
}

void drop_privileges(void)
{
	TEST_ASSERT(!setgroups(0, NULL) && !setgid(NOBODY_ID) && !setuid(NOBODY_ID));
}

/* Returns an fd that reads the kernel messages logged from now on. */
int open_kernel_log(void)
{
	int log_fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);

	TEST_ASSERT(log_fd >= 0 && lseek(log_fd, 0, SEEK_END) >= 0);
	return log_fd;
}

/* Prints the messages logged since the last read of @log_fd, and returns their count. */
int count_log_lines(int log_fd)
{
	char record[2048];
	int count = 0;
	ssize_t length;

	while ((length = read(log_fd, record, sizeof(record) - 1)) > 0) {
		record[length] = '\0';
		/* The kernel logs these asynchronously, whatever the test does. */
		if (strstr(record, ";random: ") || strstr(record, ";hrtimer: "))
			continue;
		printf("# log: %.*s\n", (int)strcspn(record, "\n"), record);
		count++;
	}
	TEST_ASSERT(errno == EAGAIN);
	fflush(stdout);
	return count;
}

int load_module(const char *parameters)
{
	int fd = open(MODULE_FILE, O_RDONLY), error;

	TEST_ASSERT(fd >= 0);
	error = ERRNO(syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	return error;
}

int unload_module(void)
{
	return ERRNO(syscall(SYS_delete_module, "bpu_mem", O_NONBLOCK));
}

bool wait_for_success(pid_t child)
{
	int status;

	TEST_ASSERT(child > 0 && waitpid(child, &status, 0) == child);
	return !status;
}

struct fd_message {
	struct msghdr header;
	struct iovec data;
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8)));
};

static void init_message(struct fd_message *message, uint8_t *tag)
{
	*message = (struct fd_message){ .data = { tag, 1 } };
	message->header.msg_iov = &message->data;
	message->header.msg_iovlen = 1;
	message->header.msg_control = message->control;
	message->header.msg_controllen = sizeof(message->control);
}

/* Sends nothing if @sock is non-blocking and full. */
void send_fd(int sock, int fd, uint8_t tag)
{
	struct fd_message message;
	struct cmsghdr *control = (void *)message.control;

	init_message(&message, &tag);
	control->cmsg_level = SOL_SOCKET;
	control->cmsg_type = SCM_RIGHTS;
	control->cmsg_len = CMSG_LEN(sizeof(fd));
	memcpy(CMSG_DATA(control), &fd, sizeof(fd));
	TEST_ASSERT(sendmsg(sock, &message.header, 0) >= 0 || errno == EAGAIN);
}

/* Returns -1 if a non-blocking socket is empty. */
int receive_fd(int sock, uint8_t *tag)
{
	struct fd_message message;
	int fd;

	init_message(&message, tag);
	if (recvmsg(sock, &message.header, 0) != 1)
		return -1;
	memcpy(&fd, CMSG_DATA((struct cmsghdr *)message.control), sizeof(fd));
	return fd;
}

bool is_filled_with(const void *data, size_t size, uint8_t value)
{
	const uint8_t *bytes = data;

	return !size || (bytes[0] == value && !memcmp(bytes, bytes + 1, size - 1));
}

/* SplitMix64. */
uint64_t get_random(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
	z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
	return z ^ (z >> 31);
}

uint64_t get_random_below(uint64_t *state, uint64_t limit)
{
	TEST_ASSERT(limit);
	return get_random(state) % limit;
}

double get_monotonic_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
