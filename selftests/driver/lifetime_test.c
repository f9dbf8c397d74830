// SPDX-License-Identifier: GPL-2.0
/*
 * The references that keep a buffer, the pool and the module alive.
 */
#include <signal.h>

#include "harness/allocation.h"
#include "harness/harness.h"
#include "harness/model_client.h"

#define DEVICE "bpu-mem"

FIXTURE(lifetime) {};

FIXTURE_SETUP(lifetime)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, get_used_bytes());
}

FIXTURE_TEARDOWN(lifetime) {}

TEST_F(lifetime, any_reference_keeps_buffer_alive)
{
	struct buf buf = alloc_mapped(PAGE, 0);

	model_import_fd(buf.fd);
	close(buf.fd);
	model_release_import();
	EXPECT_EQ(PAGE, get_used_bytes());
	buf.map[0] = 1;
	munmap(buf.map, PAGE);
	EXPECT_EQ(0, get_used_bytes());

	buf = alloc_mapped(PAGE, 0);
	model_import_fd(buf.fd);
	free_buf(&buf);
	EXPECT_EQ(PAGE, get_used_bytes());
	model_release_import();
	EXPECT_EQ(0, get_used_bytes());
}

TEST_F(lifetime, repeated_attachment_leaks_nothing)
{
	struct buf buf = alloc_mapped(FRAME_SIZE, BPU_MEM_CACHEABLE);

	for (int i = 0; i < 500; i++) {
		struct model_op mapped = model_import_fd(buf.fd);

		ASSERT_EQ(buf.phys, mapped.phys);
		ASSERT_EQ(FRAME_SIZE, mapped.size);
		model_release_import();
	}
	free_buf(&buf);
	EXPECT_EQ(0, get_used_bytes());
}

static void run_allocation_loop(uint64_t seed)
{
	struct buf bufs[4] = { 0 };

	for (;;) {
		struct buf *buf = &bufs[get_random_below(&seed, ARRAY_SIZE(bufs))];

		if (buf->size)
			free_buf(buf);
		*buf = alloc_mapped(1 + get_random_below(&seed, 3 * MIB), seed & 1);
		TEST_ASSERT(!sync_whole(buf->fd, DMA_BUF_SYNC_RW));
	}
}

TEST_F(lifetime, sigkill_leaks_nothing)
{
	uint64_t seed = get_env_number("SEED", 4);

	ASSERT_EQ(0, set_carveout(4));
	for (int round = 0; round < 40; round++) {
		pid_t child = fork();
		int status;

		if (!child)
			run_allocation_loop(seed);
		usleep(get_random_below(&seed, 30000));
		kill(child, SIGKILL);
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_EQ(SIGKILL, WTERMSIG(status));
		ASSERT_EQ(0, get_used_bytes());
	}
	EXPECT_GT(read_counter("shared/peak"), 0);
	EXPECT_TRUE(wait_for_empty_quarantine());
	EXPECT_TRUE(wait_for_counter("shared/held", 0, WAIT_TIMEOUT_MS));
}

TEST_F(lifetime, buffers_survive_unbind)
{
	struct buf buf, second;

	REQUIRE_MODEL();
	ASSERT_EQ(0, set_carveout(4));
	buf = alloc_mapped(FRAME_SIZE, BPU_MEM_CACHEABLE);
	model_import_fd(buf.fd);
	model_watch_mapping(buf.map, FRAME_SIZE, 0);

	ASSERT_EQ(0, write_file(DRIVER "unbind", DEVICE));
	EXPECT_EQ(ENOENT, ERRNO(open(DEVICE_PATH, O_RDWR)));
	EXPECT_EQ(ENODEV, try_alloc(&second, 1, 0, ""));
	memset(buf.map, 7, FRAME_SIZE);
	EXPECT_EQ(0, sync_whole(buf.fd, CLEAN));
	EXPECT_TRUE(model_dram_equals(buf.phys, FRAME_SIZE, 7));

	/* A new pool coexists with the old one, and is unaffected when that is destroyed. */
	ASSERT_EQ(0, write_file(DRIVER "bind", DEVICE));
	second = alloc_mapped(PAGE, 0);
	EXPECT_GE(second.phys, buf.phys + 4 * MIB);
	free_buf(&second);
	free_buf(&buf);
	model_release_import();
	ASSERT_EQ(0, set_carveout(4));
	EXPECT_EQ(read_counter("region_base"), alloc_mapped(PAGE, 0).phys);
}

TEST_F(lifetime, rmmod_fails_while_buffer_exists)
{
	struct buf buf = alloc_mapped(PAGE, 0);

	close_device_fd();
	close(buf.fd);
	EXPECT_EQ(EWOULDBLOCK, unload_module());
	munmap(buf.map, PAGE);
	ASSERT_EQ(0, unload_module());
	ASSERT_EQ(0, load_module("carveout_mib=5"));
	EXPECT_EQ(5, read_counter("cma_carveout_size"));
}

TEST_F(lifetime, full_capacity_after_100_reloads)
{
	uint64_t region_size = read_counter("region_size");

	for (int i = 0; i < 100; i++) {
		/* Unload with scrubs pending in both tiers and a shared block idle. */
		struct buf carveout_buf, shared_buf;

		ASSERT_EQ(0, unload_module());
		ASSERT_EQ(0, load_module("carveout_mib=1"));
		carveout_buf = alloc_mapped(FRAME_SIZE, 0);
		shared_buf = alloc_mapped(FRAME_SIZE, 0);
		free_buf(&carveout_buf);
		free_buf(&shared_buf);
		close_device_fd();
	}
	EXPECT_EQ(region_size, measure_capacity(MIB));
	close_device_fd();
	ASSERT_EQ(0, unload_module());
	ASSERT_EQ(0, load_module(""));
	EXPECT_EQ(272, read_counter("cma_carveout_size"));
}

TEST_HARNESS_MAIN
