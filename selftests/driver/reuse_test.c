// SPDX-License-Identifier: GPL-2.0
/*
 * BPU_MEM_IOCTL_CACHE and BPU_MEM_IOCTL_REUSE: reuse must be invisible to other
 * requests, and a reclaimed buffer must reach no memory.
 */
#include <linux/videodev2.h>
#include <signal.h>

#include "harness/allocation.h"
#include "harness/cached.h"
#include "harness/harness.h"
#include "harness/model_client.h"

#define CARVEOUT_MIB	8
#define OLD_DATA	0x5e

/* A system call that reads an address without a page fails with EFAULT. */
static bool is_readable(const void *addr)
{
	int fds[2];
	bool readable;

	TEST_ASSERT(!pipe(fds));
	readable = write(fds[1], addr, 1) == 1;
	close(fds[0]);
	close(fds[1]);
	return readable;
}

FIXTURE(reuse) {};

FIXTURE_SETUP(reuse)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, set_carveout(CARVEOUT_MIB));
	set_cache_expiry(false);
}

FIXTURE_TEARDOWN(reuse)
{
	set_cache_expiry(true);
	EXPECT_EQ(0, write_file(SYSFS "process_limit", "0"));
}

TEST_F(reuse, cached_buffer_counts_as_free)
{
	struct buf buf = alloc_cached(FRAME_SIZE);
	struct bpu_mem_query query = { .fd = buf.fd };

	EXPECT_EQ(0, read_counter("carveout/used"));
	EXPECT_EQ(0, read_counter("carveout/buffers"));
	EXPECT_EQ(CARVEOUT_MIB * MIB, read_counter("carveout/largest_free"));
	EXPECT_EQ(1, count_substring(read_file(DEBUGFS "bpu_mem/buffers"), "\n"));
	EXPECT_EQ(1, count_substring(read_file(DEBUGFS "bpu_mem/holders"), "\n"));
	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	EXPECT_EQ(BPU_MEM_CACHEABLE | BPU_MEM_CACHED, query.flags);
	free_buf(&buf);
	EXPECT_EQ(0, read_counter("carveout/cached"));
}

TEST_F(reuse, reuse_sets_the_size_and_the_name)
{
	uint64_t reuse_count = read_counter("reuses");
	struct buf buf = alloc_cached(FRAME_SIZE);
	struct bpu_mem_query query = { .fd = buf.fd };

	buf.size = FRAME_SIZE + 1;
	EXPECT_EQ(EINVAL, reuse_buf(&buf));
	buf.size = FRAME_SIZE - 1;
	ASSERT_EQ(0, reuse_buf(&buf));
	EXPECT_EQ(EBUSY, reuse_buf(&buf));
	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	EXPECT_EQ(FRAME_SIZE - 1, query.size);
	EXPECT_STREQ("reused", query.name);
	EXPECT_EQ(FRAME_SIZE, read_counter("carveout/used"));
	EXPECT_EQ(reuse_count + 1, read_counter("reuses"));
	free_buf(&buf);
}

/* Leaves OLD_DATA in DRAM, and other data in dirty lines. */
static struct buf alloc_with_old_data(size_t size)
{
	struct buf buf = alloc_mapped(size, BPU_MEM_CACHEABLE);

	model_watch_mapping(buf.map, size, 0);
	memset(buf.map, OLD_DATA, size);
	TEST_ASSERT(!sync_whole(buf.fd, CLEAN));
	memset(buf.map, OLD_DATA + 1, size / 2);
	TEST_ASSERT(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	model_count_lines(buf.phys, size);
	return buf;
}

/* The sizes are zeroed at the free, at the reuse, and by the worker. */
TEST_F(reuse, reused_buffer_is_zero_and_has_no_valid_line)
{
	const size_t sizes[] = { PAGE, 16 * PAGE, 17 * PAGE };
	struct buf bufs[ARRAY_SIZE(sizes)];

	REQUIRE_MODEL();
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct model_op lines;
		uint64_t zeroed;

		bufs[i] = alloc_with_old_data(sizes[i]);
		zeroed = read_counter("bytes_zeroed");
		ASSERT_EQ(0, cache_buf(&bufs[i], 0));
		if (i == 2)
			ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
		ASSERT_EQ(0, reuse_buf(&bufs[i]));

		lines = model_count_lines(bufs[i].phys, sizes[i]);
		EXPECT_EQ(0, lines.dirty);
		EXPECT_EQ(sizes[i] / MODEL_LINE, lines.invalidated);
		EXPECT_TRUE(model_dram_equals(bufs[i].phys, sizes[i], 0));
		EXPECT_TRUE(is_filled_with(bufs[i].map, sizes[i], 0));
		EXPECT_EQ(zeroed + sizes[i], read_counter("bytes_zeroed"));
	}
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		free_buf(&bufs[i]);
}

TEST_F(reuse, unzeroed_reuse_has_no_valid_line)
{
	const size_t size = 16 * PAGE;
	struct model_op lines;
	struct buf buf;

	REQUIRE_MODEL();
	buf = alloc_with_old_data(size);
	ASSERT_EQ(0, cache_buf(&buf, BPU_MEM_NO_ZERO));
	ASSERT_EQ(0, reuse_buf(&buf));
	lines = model_count_lines(buf.phys, size);
	EXPECT_EQ(0, lines.dirty);
	EXPECT_EQ(size / MODEL_LINE, lines.invalidated);
	EXPECT_TRUE(model_dram_equals(buf.phys, size, OLD_DATA));
	free_buf(&buf);
}

TEST_F(reuse, request_reclaims_instead_of_spilling)
{
	struct buf other = alloc_mapped(PAGE, 0), old = alloc_cached(FRAME_SIZE), buf;

	ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	/* A write after the free, and after the zeroing. */
	old.map[0] = OLD_DATA;
	buf = alloc_mapped(CARVEOUT_MIB * MIB - PAGE, BPU_MEM_CACHEABLE);
	EXPECT_EQ(old.phys, buf.phys);
	EXPECT_TRUE(is_filled_with(buf.map, FRAME_SIZE, 0));
	EXPECT_FALSE(is_readable(old.map));
	EXPECT_FALSE(is_readable(old.map + FRAME_SIZE - 1));
	EXPECT_TRUE(is_readable(other.map));
	EXPECT_EQ(ESTALE, reuse_buf(&old));
	free_buf(&other);
	free_buf(&buf);
}

TEST_F(reuse, resize_reclaims)
{
	struct buf buf = alloc_cached(FRAME_SIZE);

	EXPECT_EQ(0, write_file(SYSFS "cma_carveout_size", "0"));
	EXPECT_FALSE(is_readable(buf.map));
}

TEST_F(reuse, cached_buffer_expires)
{
	struct buf carveout_buf, shared_buf;

	set_cache_expiry(true);
	carveout_buf = alloc_cached(FRAME_SIZE);
	EXPECT_TRUE(wait_for_counter("carveout/cached", 0, WAIT_TIMEOUT_MS));
	EXPECT_FALSE(is_readable(carveout_buf.map));
	ASSERT_EQ(0, set_carveout(0));
	shared_buf = alloc_cached(PAGE);
	EXPECT_TRUE(wait_for_counter("shared/held", 0, WAIT_TIMEOUT_MS));
	EXPECT_EQ(ESTALE, reuse_buf(&shared_buf));
}

TEST_F(reuse, cached_fd_reaches_no_memory)
{
	struct buf buf = alloc_cached(PAGE);
	struct model_op import = { .value = buf.fd };
	int mem_fd = open("/proc/self/mem", O_RDONLY);
	char byte;

	for (int reclaimed = 0; reclaimed < 2; reclaimed++) {
		EXPECT_EQ(ESTALE, ERRNO(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, buf.fd, 0)));
		EXPECT_EQ(ESTALE, sync_whole(buf.fd, INVALIDATE));
		EXPECT_EQ(ESTALE, sync_range(buf.fd, CLEAN, 0, 1));
		EXPECT_EQ(ESTALE, ERRNO(ioctl(model_get_fd(), MODEL_IMPORT, &import)));
		EXPECT_EQ(EIO, ERRNO(pread(mem_fd, &byte, 1, (off_t)(uintptr_t)buf.map)));
		EXPECT_EQ(EBUSY, cache_buf(&buf, 0));
		ASSERT_EQ(0, set_carveout(0));
	}
}

/* This vivid instance calls dma_buf_vmap() without attaching. */
TEST_F(reuse, importer_vmap_of_a_reclaimed_buffer_reaches_no_memory)
{
	struct v4l2_format format = {
		.type = V4L2_BUF_TYPE_VIDEO_CAPTURE,
		.fmt.pix = { .width = 320, .height = 180, .pixelformat = V4L2_PIX_FMT_RGB24 },
	};
	struct v4l2_requestbuffers request = { 2, format.type, .memory = V4L2_MEMORY_DMABUF };
	struct v4l2_buffer frame = { .type = format.type, .memory = request.memory };
	struct buf old[] = { alloc_cached(MIB), alloc_cached(MIB) };
	struct buf buf = alloc_mapped(CARVEOUT_MIB * MIB, BPU_MEM_CACHEABLE);
	int video_fd = open("/dev/video1", O_RDWR), log_fd = open_kernel_log();

	ASSERT_EQ(0, ioctl(video_fd, VIDIOC_S_FMT, &format));
	ASSERT_EQ(0, ioctl(video_fd, VIDIOC_REQBUFS, &request));
	for (; frame.index < ARRAY_SIZE(old); frame.index++) {
		frame.m.fd = old[frame.index].fd;
		ASSERT_EQ(0, ioctl(video_fd, VIDIOC_QBUF, &frame));
	}
	ASSERT_EQ(0, ioctl(video_fd, VIDIOC_STREAMON, &request.type));
	ASSERT_EQ(0, ioctl(video_fd, VIDIOC_DQBUF, &frame));
	close(video_fd);
	EXPECT_TRUE(is_filled_with(buf.map, buf.size, 0));
	EXPECT_EQ(0, count_log_lines(log_fd));
	free_buf(&buf);
}

TEST_F(reuse, buffer_with_another_reference_is_not_cached)
{
	struct buf buf = alloc_mapped(2 * PAGE, BPU_MEM_CACHEABLE), wrong_address = buf;
	int fd = dup(buf.fd);
	void *map;

	EXPECT_EQ(EBUSY, cache_buf(&buf, 0));
	close(fd);
	map = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, buf.fd, 0);
	EXPECT_EQ(EBUSY, cache_buf(&buf, 0));
	munmap(map, PAGE);
	model_import_fd(buf.fd);
	EXPECT_EQ(EBUSY, cache_buf(&buf, 0));
	model_release_import();

	wrong_address.map += PAGE;
	EXPECT_EQ(EBUSY, cache_buf(&wrong_address, 0));
	ASSERT_EQ(0, mprotect(buf.map, buf.size, PROT_READ));
	EXPECT_EQ(EBUSY, cache_buf(&buf, 0));
	ASSERT_EQ(0, mprotect(buf.map, buf.size, PROT_RW));
	EXPECT_EQ(0, cache_buf(&buf, 0));
}

TEST_F(reuse, buffer_of_an_exited_process_is_not_cached_during_its_quarantine)
{
	struct buf buf = alloc_mapped(PAGE, 0);
	pid_t child = fork_dependent_child();

	if (!child)
		pause();
	EXPECT_EQ(EBUSY, cache_buf(&buf, 0));
	kill_child(child);
	EXPECT_EQ(EBUSY, cache_buf(&buf, 0));
	free_buf(&buf);
}

TEST_F(reuse, fork_prevents_reuse_and_reclaim_unmaps_the_child)
{
	struct buf buf = alloc_cached(PAGE);
	pid_t child = fork_dependent_child();

	if (!child) {
		raise(SIGSTOP);
		_exit(is_readable(buf.map));
	}
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	EXPECT_EQ(ESTALE, reuse_buf(&buf));
	kill(child, SIGCONT);
	EXPECT_TRUE(wait_for_success(child));
}

TEST_F(reuse, process_limit_applies_to_reuse)
{
	struct buf cached = alloc_cached(PAGE), buf;

	ASSERT_EQ(0, write_file(SYSFS "process_limit", "4096"));
	buf = alloc_buf(PAGE);
	EXPECT_EQ(ESTALE, reuse_buf(&cached));
	free_buf(&buf);
}

TEST_F(reuse, pool_limits_what_is_cached)
{
	struct buf bufs[40];
	size_t cached_count = 0;

	/* The next request of this size could not avoid reclaiming it. */
	bufs[0] = alloc_mapped(CARVEOUT_MIB * MIB, 0);
	EXPECT_EQ(ENOSPC, cache_buf(&bufs[0], 0));
	/* The next request of this size fits in the carve-out. */
	bufs[1] = alloc_mapped(PAGE, 0);
	free_buf(&bufs[0]);
	EXPECT_EQ(ENOSPC, cache_buf(&bufs[1], 0));
	free_buf(&bufs[1]);

	for (size_t i = 0; i < ARRAY_SIZE(bufs); i++)
		bufs[i] = alloc_mapped(PAGE, 0);
	for (size_t i = 0; i < ARRAY_SIZE(bufs); i++)
		cached_count += !cache_buf(&bufs[i], 0);
	EXPECT_EQ(32, cached_count);
	for (size_t i = 0; i < ARRAY_SIZE(bufs); i++)
		free_buf(&bufs[i]);
}

/* Returns a buffer of 4 MiB at the start of the 10 MiB block of @block_buf, which it frees. */
static struct buf replace_with_smaller(struct buf *block_buf)
{
	free_buf(block_buf);
	return alloc_mapped(4 * MIB, 0);
}

TEST_F(reuse, cached_shared_blocks_count_toward_the_idle_limit)
{
	struct buf first, second, filler, large;

	ASSERT_EQ(0, set_carveout(0));
	large = alloc_buf(13 * MIB);
	first = alloc_buf(10 * MIB);
	second = alloc_buf(10 * MIB);
	first = replace_with_smaller(&first);
	filler = alloc_buf(6 * MIB);
	second = replace_with_smaller(&second);
	EXPECT_EQ(0, cache_buf(&second, 0));
	EXPECT_EQ(ENOSPC, cache_buf(&first, 0));

	/* A block that becomes idle displaces the cached buffer. */
	free_buf(&large);
	EXPECT_TRUE(wait_for_counter("shared/cached", 0, WAIT_TIMEOUT_MS));
	free_buf(&first);
	free_buf(&filler);
}

TEST_F(reuse, request_reclaims_instead_of_adding_a_shared_block)
{
	struct buf cached, buf;

	ASSERT_EQ(0, set_carveout(0));
	cached = alloc_cached(PAGE);
	buf = alloc_buf(MIB);
	EXPECT_EQ(cached.phys, buf.phys);
	EXPECT_EQ(ESTALE, reuse_buf(&cached));
	free_buf(&buf);
}

TEST_HARNESS_MAIN
