// SPDX-License-Identifier: GPL-2.0
/*
 * The memory of a process that exits with buffers is not reused while the BPU may write to it.
 */
#include <sys/socket.h>

#include "harness/allocation.h"
#include "harness/harness.h"
#include "harness/model_client.h"

#define CARVEOUT_MIB	1
#define LATE_DATA	0x1a

/* Starts a process that holds one unmapped buffer, which is described in @buf. */
static pid_t start_owner(size_t size, struct buf *buf)
{
	int pipe_fds[2];
	pid_t child;

	TEST_ASSERT(!pipe(pipe_fds));
	child = fork_dependent_child();
	if (!child) {
		*buf = alloc_buf(size);
		TEST_ASSERT(write(pipe_fds[1], buf, sizeof(*buf)) == sizeof(*buf));
		pause();
	}
	close(pipe_fds[1]);
	TEST_ASSERT(read(pipe_fds[0], buf, sizeof(*buf)) == sizeof(*buf));
	close(pipe_fds[0]);
	return child;
}

static bool is_sleeping(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	return strrchr(read_file(path), ')')[2] != 'R';
}

/*
 * Starts a process that holds the mutex of the pipe @pipe_fds until it is killed, by
 * splicing to a full socket. The last close of either end of the pipe waits for that.
 */
static pid_t start_pipe_lock_holder(const int pipe_fds[2])
{
	/* More than Linux 4.14 can append to the last packet without blocking. */
	static char data[64 * PAGE];
	int sockets[2];
	pid_t child;

	TEST_ASSERT(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	while (send(sockets[0], data, sizeof(data), MSG_DONTWAIT) > 0)
		;
	TEST_ASSERT(fcntl(pipe_fds[1], F_SETPIPE_SZ, sizeof(data)) > 0);
	TEST_ASSERT(write(pipe_fds[1], data, sizeof(data)) > 0);
	child = fork_dependent_child();
	if (!child) {
		close(pipe_fds[1]);
		splice(pipe_fds[0], NULL, sockets[0], NULL, sizeof(data), 0);
		_exit(1);
	}
	while (!is_sleeping(child))
		usleep(10000);
	return child;
}

FIXTURE(quarantine) {};

FIXTURE_SETUP(quarantine)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, set_carveout(CARVEOUT_MIB));
}

FIXTURE_TEARDOWN(quarantine) {}

TEST_F(quarantine, late_device_write_reaches_no_other_buffer)
{
	struct buf old, new;

	REQUIRE_MODEL();
	model_watch_range(read_counter("carveout_base"), CARVEOUT_MIB * MIB, 0);
	kill_child(start_owner(PAGE, &old));
	new = alloc_buf(PAGE);
	EXPECT_NE(old.phys, new.phys);
	model_fill_dram(old.phys, PAGE, LATE_DATA);
	/* The model sees a store only if it changes the line. */
	model_evict_lines(old.phys, PAGE);
	free_buf(&new);

	ASSERT_TRUE(wait_for_empty_quarantine());
	new = alloc_buf(PAGE);
	EXPECT_EQ(old.phys, new.phys);
	EXPECT_TRUE(model_dram_equals(new.phys, PAGE, 0));
	free_buf(&new);
}

TEST_F(quarantine, counters_show_quarantined_memory)
{
	struct buf small, large;
	pid_t small_owner = start_owner(PAGE, &small), large_owner = start_owner(20 * MIB, &large);

	kill_child(small_owner);
	kill_child(large_owner);
	EXPECT_EQ(small.size, read_counter("carveout/quarantined"));
	EXPECT_EQ(large.size, read_counter("shared/quarantined"));
	EXPECT_EQ(large.size, read_counter("shared/held"));
	EXPECT_EQ(0, get_used_bytes());
	EXPECT_EQ(0, read_counter("carveout/buffers") + read_counter("shared/buffers"));

	EXPECT_TRUE(wait_for_empty_quarantine());
	EXPECT_TRUE(wait_for_counter("shared/held", 0, WAIT_TIMEOUT_MS));
}

TEST_F(quarantine, ends_one_second_after_complete_exit)
{
	pid_t owner, lock_holder, waiter;
	double exit_time;
	int pipe_fds[2];
	struct buf buf;

	/* An exit closes higher fds first, so the owner releases its buffer and then blocks. */
	ASSERT_EQ(0, pipe(pipe_fds));
	lock_holder = start_pipe_lock_holder(pipe_fds);
	owner = start_owner(PAGE, &buf);
	close(pipe_fds[1]);
	kill(owner, SIGKILL);
	EXPECT_TRUE(wait_for_counter("carveout/quarantined", PAGE, WAIT_TIMEOUT_MS));

	waiter = fork_dependent_child();
	if (!waiter)
		_exit(set_carveout(0));
	usleep(1500000);
	EXPECT_EQ(0, waitpid(owner, NULL, WNOHANG));
	EXPECT_EQ(PAGE, get_quarantined_bytes());
	/* The wait for the quarantine is killable. */
	kill_child(waiter);

	exit_time = get_monotonic_seconds();
	kill_child(lock_holder);
	/* The owner is not reaped: a zombie has exited. */
	EXPECT_TRUE(wait_for_empty_quarantine());
	EXPECT_TRUE(get_monotonic_seconds() - exit_time >= 1);
}

TEST_F(quarantine, applies_when_another_process_drops_last_reference)
{
	struct buf buf = alloc_mapped(PAGE, 0);
	pid_t child = fork_dependent_child();

	if (!child)
		pause();
	kill_child(child);
	free_buf(&buf);
	EXPECT_EQ(PAGE, get_quarantined_bytes());
}

TEST_F(quarantine, does_not_apply_to_buffer_freed_later)
{
	struct buf shared = alloc_mapped(PAGE, 0), own;

	kill_child(start_owner(PAGE, &own));
	ASSERT_TRUE(wait_for_empty_quarantine());
	usleep(200000);
	free_buf(&shared);
	EXPECT_EQ(0, get_quarantined_bytes());
}

TEST_F(quarantine, request_waits_for_quarantined_memory)
{
	uint64_t failure_count = read_counter("failures");
	size_t size = read_counter("region_size") / 2 + MIB;
	struct buf buf;

	kill_child(start_owner(size, &buf));
	ASSERT_EQ(size, get_quarantined_bytes());
	ASSERT_EQ(0, try_alloc(&buf, size, 0, "next"));
	EXPECT_EQ(failure_count, read_counter("failures"));
	free_buf(&buf);
}

TEST_F(quarantine, resize_waits_for_quarantined_memory)
{
	struct buf buf;

	kill_child(start_owner(PAGE, &buf));
	ASSERT_EQ(PAGE, get_quarantined_bytes());
	EXPECT_EQ(0, write_file(SYSFS "cma_carveout_size", "2"));
	EXPECT_EQ(0, get_quarantined_bytes());
}

TEST_F(quarantine, rmmod_waits_for_quarantined_memory)
{
	struct buf buf;
	pid_t owner = start_owner(PAGE, &buf);
	double exit_time = get_monotonic_seconds();

	kill_child(owner);
	ASSERT_EQ(0, unload_module());
	EXPECT_TRUE(get_monotonic_seconds() - exit_time >= 1);
	ASSERT_EQ(0, load_module("carveout_mib=1"));
	EXPECT_EQ(read_counter("region_base"), read_counter("carveout_base"));
	ASSERT_EQ(0, unload_module());
	ASSERT_EQ(0, load_module(""));
}

TEST_HARNESS_MAIN
