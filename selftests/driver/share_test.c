// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing buffers with other processes and with mainline's drivers.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <drm/drm.h>
#include <drm/vgem_drm.h>
#include <signal.h>
#include <sys/socket.h>

#include "harness/model_client.h"
#include "harness/harness.h"
#include "harness/helpers.h"
#include "harness/vivid.h"

FIXTURE(share) {};
BOTH_CACHE_MODES(share);
FIXTURE_SETUP(share) {}
FIXTURE_TEARDOWN(share) {}

TEST_F(share, imported_buffer_outlives_creator)
{
	uint64_t initial_used_bytes = get_used_bytes();
	BPU_MEMORY_S mem;
	int sockets[2], fd;
	uint8_t tag;
	pid_t child;

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	child = fork();
	if (!child) {
		TEST_ASSERT(!HB_SYS_bpuMemAlloc("frame", FRAME_SIZE - 5, variant->flags, &mem));
		memset(mem.virAddr, 1, mem.memSize);
		memcpy(mem.virAddr, &mem.phyAddr, sizeof(mem.phyAddr));
		send_fd(sockets[0], bpu_mem_export((char *)mem.virAddr + 100), 0);
		TEST_ASSERT(read(sockets[0], &tag, 1) == 1);
		TEST_ASSERT(((uint8_t *)mem.virAddr)[8] == 2);
		_exit(0);
	}
	fd = receive_fd(sockets[1], &tag);
	ASSERT_EQ(0, bpu_mem_import(fd, &mem));
	close(fd);
	((uint8_t *)mem.virAddr)[8] = 2;
	ASSERT_EQ(1, write(sockets[1], &tag, 1));
	ASSERT_TRUE(wait_for_success(child));

	EXPECT_EQ(FRAME_SIZE - 5, mem.memSize);
	EXPECT_EQ(*(uint64_t *)mem.virAddr, mem.phyAddr);
	EXPECT_EQ(variant->flags, HB_SYS_isMemCachable(&mem));
	EXPECT_TRUE(is_filled_with((char *)mem.virAddr + 9, mem.memSize - 9, 1));
	EXPECT_EQ(0, HB_SYS_flushMemCache(&mem, HB_SYS_MEM_CACHE_CLEAN));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&mem));
	EXPECT_EQ(initial_used_bytes, get_used_bytes());
}

/* The guest's first vivid maps buffers for DMA, and its second one with vmap. */
FIXTURE(vivid) {};

FIXTURE_VARIANT(vivid) {
	bool contiguous, cacheable;
};

FIXTURE_VARIANT_ADD(vivid, contiguous_cacheable) { true, true };
FIXTURE_VARIANT_ADD(vivid, contiguous_uncached) { true, false };
FIXTURE_VARIANT_ADD(vivid, vmalloc_cacheable) { false, true };
FIXTURE_VARIANT_ADD(vivid, vmalloc_uncached) { false, false };
FIXTURE_SETUP(vivid) {}
FIXTURE_TEARDOWN(vivid) {}

TEST_F(vivid, captures_into_exported_buffers)
{
	int video_fd = open_vivid(variant->contiguous ? "/dev/video0" : "/dev/video1");
	int channel = variant->cacheable ? 0 : 2;
	uint64_t initial_used_bytes = get_used_bytes();
	BPU_MEMORY_S mems[VIVID_FRAME_COUNT];

	if (video_fd < 0)
		SKIP(return, "needs vivid");
	for (int i = 0; i < VIVID_FRAME_COUNT; i++)
		ASSERT_EQ(0, HB_SYS_bpuMemAlloc("camera", VIVID_FRAME_SIZE, variant->cacheable,
						&mems[i]));

	capture_frames(video_fd, mems, channel);
	for (int i = 0; i < VIVID_FRAME_COUNT; i++) {
		ASSERT_EQ(0, HB_SYS_flushMemCache(&mems[i], HB_SYS_MEM_CACHE_INVALIDATE));
		EXPECT_TRUE(is_solid_frame(mems[i].virAddr, channel));
		EXPECT_EQ(0, HB_SYS_bpuMemFree(&mems[i]));
	}
	EXPECT_EQ(initial_used_bytes, get_used_bytes());
}

static int open_vgem(void)
{
	char name[8] = "";
	struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };
	int drm_fd = open("/dev/dri/card0", O_RDWR);

	if (drm_fd < 0 || ioctl(drm_fd, DRM_IOCTL_VERSION, &version))
		return -1;
	return strcmp(name, "vgem") ? -1 : drm_fd;
}

static void ignore_signal(int signal)
{
	(void)signal;
}

TEST(sync_waits_for_fences_before_invalidate)
{
	struct drm_vgem_fence_attach fence = { .flags = VGEM_FENCE_WRITE };
	struct sigaction action = { .sa_handler = ignore_signal };
	struct drm_vgem_fence_signal fence_signal = { 0 };
	struct drm_prime_handle prime = { 0 };
	int vgem_fd = open_vgem();
	struct buf buf;

	REQUIRE_MODEL();
	if (vgem_fd < 0)
		SKIP(return, "needs vgem");
	buf = alloc_mapped(PAGE, BPU_MEM_CACHEABLE);
	prime.fd = buf.fd;
	ASSERT_EQ(0, ioctl(vgem_fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime));
	model_watch_mapping(buf.map, PAGE, 0);
	fence.handle = prime.handle;
	sigaction(SIGUSR1, &action, NULL);

	for (int iteration = 1; iteration <= 2; iteration++) {
		pid_t signaler_pid;
		int error;

		ASSERT_EQ(0, ioctl(vgem_fd, DRM_IOCTL_VGEM_FENCE_ATTACH, &fence));
		signaler_pid = fork();
		if (!signaler_pid) {
			usleep(50000);
			kill(getppid(), SIGUSR1);
			usleep(50000);
			model_fill_dram(buf.phys, PAGE, iteration);
			fence_signal.fence = fence.out_fence;
			_exit(ioctl(vgem_fd, DRM_IOCTL_VGEM_FENCE_SIGNAL, &fence_signal));
		}
		do {
			error = iteration == 1 ? sync_whole(buf.fd, INVALIDATE) :
					     sync_range(buf.fd, INVALIDATE, 0, PAGE);
		} while (error == EINTR);
		EXPECT_EQ(0, error);
		EXPECT_TRUE(is_filled_with(buf.map, PAGE, iteration));
		ASSERT_TRUE(wait_for_success(signaler_pid));
	}
}

TEST(foreign_dma_buf_is_rejected)
{
	struct drm_mode_create_dumb dumb = { .width = 64, .height = 64, .bpp = 8 };
	struct drm_prime_handle prime = { 0 };
	int vgem_fd = open_vgem();
	BPU_MEMORY_S mem;

	if (vgem_fd < 0)
		SKIP(return, "needs vgem");
	ASSERT_EQ(0, ioctl(vgem_fd, DRM_IOCTL_MODE_CREATE_DUMB, &dumb));
	prime.handle = dumb.handle;
	ASSERT_EQ(0, ioctl(vgem_fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime));
	EXPECT_EQ(EINVAL, sync_range(prime.fd, INVALIDATE, 0, 1));
	EXPECT_EQ(EINVAL, ERRNO(bpu_mem_import(prime.fd, &mem)));
	if (is_guest()) {
		/* The listing has a heading and the fd of this buffer, but not prime.fd. */
		ASSERT_GE(alloc_heap_fd(PAGE, O_RDWR), 0);
		EXPECT_EQ(2, count_substring(read_file(DEBUGFS "bpu_mem/holders"), "\n"));
	}
}

TEST_HARNESS_MAIN
