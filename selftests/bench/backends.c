// SPDX-License-Identifier: GPL-2.0
/*
 * The back ends of the program "bench": each interface of bpu_mem, and mainline's CMA heap.
 */
#include <bpu_predict/bpu_predict_extension.h>
#include <dnn/hb_sys.h>
#include <glob.h>
#include <linux/dma-heap.h>
#include <unistd.h>

#include "bench.h"

static int mainline_heap_fd = -1;

static bool is_bpu_mem_available(void)
{
	return !access(DEVICE_PATH, W_OK);
}

static int get_flush_flag(bool clean)
{
	return clean ? HB_SYS_MEM_CACHE_CLEAN : HB_SYS_MEM_CACHE_INVALIDATE;
}

static bool predict_alloc(struct frame *frame, size_t size, bool cacheable)
{
	BPU_MEMORY_S mem;
	int ret = HB_SYS_bpuMemAlloc("bench", size, cacheable, &mem);

	*frame = (struct frame){ .map = mem.virAddr, .size = size, .phys = mem.phyAddr };
	return !ret;
}

static void predict_free(struct frame *frame)
{
	TEST_ASSERT(!HB_SYS_bpuMemFree(&(BPU_MEMORY_S){ frame->phys, frame->map, frame->size }));
}

static void predict_flush(struct frame *frame, size_t offset, size_t size, bool clean)
{
	BPU_MEMORY_S slice = { frame->phys + offset, frame->map + offset, size };

	TEST_ASSERT(!HB_SYS_flushMemCache(&slice, get_flush_flag(clean)));
}

static void predict_lookup(struct frame *frame)
{
	TEST_ASSERT(!HB_SYS_getMemInfo(frame->map, &frame->phys, NULL));
}

const struct backend predict_backend = {
	"HB_SYS", is_bpu_mem_available, predict_alloc, predict_free, predict_flush, predict_lookup,
	.is_bpu_mem = true,
};

static bool dnn_alloc(struct frame *frame, size_t size, bool cacheable)
{
	hbSysMem mem;
	int ret = (cacheable ? hbSysAllocCachedMem : hbSysAllocMem)(&mem, size);

	*frame = (struct frame){ .map = mem.virAddr, .size = size, .phys = mem.phyAddr };
	return !ret;
}

static void dnn_free(struct frame *frame)
{
	TEST_ASSERT(!hbSysFreeMem(&(hbSysMem){ frame->phys, frame->map, frame->size }));
}

static void dnn_flush(struct frame *frame, size_t offset, size_t size, bool clean)
{
	TEST_ASSERT(!hbSysFlushMem(&(hbSysMem){ frame->phys + offset, frame->map + offset, size },
				   get_flush_flag(clean)));
}

const struct backend dnn_backend = {
	"hbSys", is_bpu_mem_available, dnn_alloc, dnn_free, dnn_flush, .is_bpu_mem = true,
};

static bool map_frame(struct frame *frame, int fd, size_t size)
{
	frame->fd = fd;
	frame->size = size;
	frame->map = mmap(NULL, size, PROT_RW, MAP_SHARED, fd, 0);
	TEST_ASSERT(frame->map != MAP_FAILED);
	return true;
}

static void unmap_frame(struct frame *frame)
{
	TEST_ASSERT(!munmap(frame->map, frame->size) && !close(frame->fd));
}

static bool ioctl_alloc(struct frame *frame, size_t size, bool cacheable)
{
	struct bpu_mem_alloc request = { .size = size, .flags = cacheable ? BPU_MEM_CACHEABLE : 0 };

	return !ioctl(get_device_fd(), BPU_MEM_IOCTL_ALLOC, &request) &&
	       map_frame(frame, request.fd, size);
}

static void ioctl_flush(struct frame *frame, size_t offset, size_t size, bool clean)
{
	unsigned int flags = clean ? CLEAN : INVALIDATE;

	TEST_ASSERT(!(size == frame->size ? sync_whole(frame->fd, flags) :
					    sync_range(frame->fd, flags, offset, size)));
}

static void ioctl_lookup(struct frame *frame)
{
	is_shared(frame->fd);
}

const struct backend ioctl_backend = {
	"ioctl", is_bpu_mem_available, ioctl_alloc, unmap_frame, ioctl_flush, ioctl_lookup,
	.is_bpu_mem = true,
};

static bool alloc_from_heap(int heap_fd, struct frame *frame, size_t size)
{
	struct dma_heap_allocation_data data = { .len = size, .fd_flags = O_RDWR | O_CLOEXEC };

	return !ioctl(heap_fd, DMA_HEAP_IOCTL_ALLOC, &data) && map_frame(frame, (int)data.fd, size);
}

static bool heap_ioctl_alloc(struct frame *frame, size_t size, bool cacheable)
{
	return cacheable && alloc_from_heap(get_device_fd(), frame, size);
}

const struct backend heap_ioctl_backend = {
	"heap-ioctl", is_bpu_mem_available, heap_ioctl_alloc, unmap_frame,
	.is_bpu_mem = true, .cacheable_only = true,
};

/* The heap has the name of the default CMA area. */
static bool open_mainline_heap(void)
{
	glob_t matches;

	if (mainline_heap_fd < 0 &&
	    !glob("/dev/dma_heap/{reserved,linux\\,cma,bpu-region}", GLOB_BRACE, NULL, &matches)) {
		mainline_heap_fd = open(matches.gl_pathv[0], O_RDWR | O_CLOEXEC);
		globfree(&matches);
	}
	return mainline_heap_fd >= 0;
}

static bool mainline_alloc(struct frame *frame, size_t size, bool cacheable)
{
	return cacheable && alloc_from_heap(mainline_heap_fd, frame, size);
}

/* No flush: its DMA_BUF_IOCTL_SYNC does nothing for a device that never attaches. */
const struct backend mainline_backend = {
	"mainline", open_mainline_heap, mainline_alloc, unmap_frame, .cacheable_only = true,
};

const struct backend *const all_backends[] = {
	&predict_backend, &dnn_backend, &ioctl_backend, &heap_ioctl_backend, &mainline_backend, NULL
};

const struct backend *const baseline_backends[] = { &predict_backend, &mainline_backend, NULL };
