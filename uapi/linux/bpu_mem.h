/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ioctls of /dev/bpu_mem. See Documentation/ioctls.md.
 *
 * Every structure has the same layout for 32-bit and 64-bit callers. Unknown
 * flags and non-zero reserved fields are rejected, so that they can be defined
 * later.
 */
#ifndef _UAPI_LINUX_BPU_MEM_H
#define _UAPI_LINUX_BPU_MEM_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define BPU_MEM_NAME_LEN	32

/* The CPU maps the buffer cacheable. Without it, Normal non-cacheable. */
#define BPU_MEM_CACHEABLE	0x1U
/* Reported by a query: the buffer is in shared memory, not in the carve-out. */
#define BPU_MEM_SHARED		0x2U
/* Reported by a query: the buffer has been cached, and may have been reclaimed. */
#define BPU_MEM_CACHED		0x4U
/* For BPU_MEM_IOCTL_CACHE: the process accepts its own old data when it reuses the buffer. */
#define BPU_MEM_NO_ZERO		0x8U

/**
 * enum bpu_mem_failure - why BPU_MEM_IOCTL_ALLOC failed with ENOMEM
 * @BPU_MEM_FAILURE_UNSPECIFIED: a kernel allocation failed
 * @BPU_MEM_FAILURE_TOO_LARGE: the size exceeds the region
 * @BPU_MEM_FAILURE_CARVEOUT: the size exceeds the carve-out and the ranges on both sides of it
 * @BPU_MEM_FAILURE_FULL: existing buffers leave no contiguous range of the size
 * @BPU_MEM_FAILURE_OTHER_DRIVERS: other drivers' CMA allocations leave no such range
 * @BPU_MEM_FAILURE_PINNED: every such range contains a page that cannot be migrated
 * @BPU_MEM_FAILURE_LOW_MEMORY: the system has no room for the pages in such a range
 * @BPU_MEM_FAILURE_KERNEL_MEMORY: too little memory is left outside CMA for the buffer's file
 * @BPU_MEM_FAILURE_PROCESS_LIMIT: the process would exceed process_limit in sysfs
 * @BPU_MEM_FAILURE_QUARANTINE: the wait for the memory of an exiting process timed out
 *
 * Treat other values as %BPU_MEM_FAILURE_UNSPECIFIED.
 */
enum bpu_mem_failure {
	BPU_MEM_FAILURE_UNSPECIFIED = 1,
	BPU_MEM_FAILURE_TOO_LARGE,
	BPU_MEM_FAILURE_CARVEOUT,
	BPU_MEM_FAILURE_FULL,
	BPU_MEM_FAILURE_OTHER_DRIVERS,
	BPU_MEM_FAILURE_PINNED,
	BPU_MEM_FAILURE_LOW_MEMORY,
	BPU_MEM_FAILURE_KERNEL_MEMORY,
	BPU_MEM_FAILURE_PROCESS_LIMIT,
	BPU_MEM_FAILURE_QUARANTINE,
};

/**
 * struct bpu_mem_alloc - allocate a zeroed, physically contiguous buffer
 * @size:	in: bytes; the buffer is rounded up to whole pages
 * @flags:	in: 0 or BPU_MEM_CACHEABLE
 * @fd:		out: a dma-buf, O_RDWR | O_CLOEXEC; after ENOMEM, a negated enum bpu_mem_failure
 * @phys:	out: the physical address, page-aligned and below 4 GiB
 * @name:	in: a label for statistics; needs no NUL if it fills the field
 * @reserved:	in: zero
 */
struct bpu_mem_alloc {
	__u64 size;
	__u32 flags;
	__s32 fd;
	__u64 phys;
	char name[BPU_MEM_NAME_LEN];
	__u64 reserved;
};

/**
 * struct bpu_mem_query - describe a buffer
 * @fd:		in: a dma-buf of this driver
 * @flags:	out: BPU_MEM_CACHEABLE, BPU_MEM_SHARED, BPU_MEM_CACHED
 * @size:	out: the requested size in bytes
 * @phys:	out: the physical address
 * @name:	out: the label, padded with NULs
 * @reserved:	in: zero
 */
struct bpu_mem_query {
	__s32 fd;
	__u32 flags;
	__u64 size;
	__u64 phys;
	char name[BPU_MEM_NAME_LEN];
	__u64 reserved;
};

/**
 * struct bpu_mem_sync - DMA_BUF_IOCTL_SYNC on a range of a buffer
 * @fd:		in: a dma-buf of this driver
 * @flags:	in: DMA_BUF_SYNC_* from <linux/dma-buf.h>
 * @offset:	in: the first byte
 * @size:	in: bytes; the range must lie within the buffer's pages
 * @reserved:	in: zero
 */
struct bpu_mem_sync {
	__s32 fd;
	__u32 flags;
	__u64 offset;
	__u64 size;
	__u64 reserved;
};

/**
 * struct bpu_mem_cache - free a buffer's memory, but keep its fd and mapping for reuse
 * @fd:		in: the only fd of a buffer that this process allocated
 * @flags:	in: 0 or BPU_MEM_NO_ZERO
 * @addr:	in: the start of its only mapping, which is complete, readable and writable
 * @reserved:	in: zero
 */
struct bpu_mem_cache {
	__s32 fd;
	__u32 flags;
	__u64 addr;
	__u64 reserved;
};

/**
 * struct bpu_mem_reuse - make a cached buffer live again
 * @fd:		in: as for BPU_MEM_IOCTL_CACHE
 * @flags:	in: zero
 * @addr:	in: as for BPU_MEM_IOCTL_CACHE
 * @size:	in: the new size in bytes, with the same number of pages
 * @name:	in: the new label; needs no NUL if it fills the field
 * @reserved:	in: zero
 */
struct bpu_mem_reuse {
	__s32 fd;
	__u32 flags;
	__u64 addr;
	__u64 size;
	char name[BPU_MEM_NAME_LEN];
	__u64 reserved;
};

#define BPU_MEM_IOC_MAGIC	0xBC

#define BPU_MEM_IOCTL_ALLOC	_IOWR(BPU_MEM_IOC_MAGIC, 0, struct bpu_mem_alloc)
#define BPU_MEM_IOCTL_QUERY	_IOWR(BPU_MEM_IOC_MAGIC, 1, struct bpu_mem_query)
#define BPU_MEM_IOCTL_SYNC	_IOW(BPU_MEM_IOC_MAGIC, 2, struct bpu_mem_sync)
#define BPU_MEM_IOCTL_CACHE	_IOW(BPU_MEM_IOC_MAGIC, 3, struct bpu_mem_cache)
#define BPU_MEM_IOCTL_REUSE	_IOW(BPU_MEM_IOC_MAGIC, 4, struct bpu_mem_reuse)

#endif /* _UAPI_LINUX_BPU_MEM_H */
