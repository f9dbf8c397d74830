/* SPDX-License-Identifier: MIT */
/*
 * The interface between the API layers and the core. Not for programs.
 */
#ifndef BPU_CORE_H
#define BPU_CORE_H

#include <linux/dma-buf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BPU_SYNC_CLEAN			(DMA_BUF_SYNC_END | DMA_BUF_SYNC_WRITE)
#define BPU_SYNC_INVALIDATE		(DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ)
#define BPU_SYNC_CLEAN_INVALIDATE	(DMA_BUF_SYNC_START | DMA_BUF_SYNC_RW)

/**
 * struct bpu_buffer_info - a buffer or a view, as mapped in this process
 * @addr:	the virtual address of its first byte
 * @phys:	the physical address of that byte
 * @size:	the requested size in bytes
 * @cacheable:	whether the CPU maps it cacheable
 * @writable:	whether the CPU may write to it
 * @view:	whether it is an additional mapping of part of a buffer
 * @vendor:	whether the vendor's allocator provides the memory
 */
struct bpu_buffer_info {
	char *addr;
	uint64_t phys;
	size_t size;
	bool cacheable;
	bool writable;
	bool view;
	bool vendor;
};

/**
 * enum bpu_free_mode - what the address that is passed to a free must be
 * @BPU_FREE_BUFFER:	the start of a buffer
 * @BPU_FREE_VIEW:	the start of a view
 * @BPU_FREE_ANY:	any address in either
 */
enum bpu_free_mode { BPU_FREE_BUFFER, BPU_FREE_VIEW, BPU_FREE_ANY };

/**
 * struct bpu_core - the operations on a process's buffers
 * @alloc:	allocates a zeroed buffer, and reports a failure on stderr and in errno
 * @alloc_dnn:	the same for an hbSys* call, whose @name is generated
 * @alloc_hbmem: hbmem_alloc(), for a request that bpu_mem should serve
 * @free:	frees the buffer or view at @addr; @phys can be 0
 * @sync:	applies DMA_BUF_SYNC_* @flags to a range, truncated at the end of the buffer
 * @find:	describes the buffer that contains @addr
 * @translate:	the same, for an address that the runtime passes to the BPU
 * @map:	creates a view of a physical range inside a buffer
 * @export_fd:	returns a new fd for the buffer that contains @addr
 * @import_fd:	maps the buffer of @fd
 * @trim:	destroys the cached buffers, and returns whether there were any
 * @reject:	notes that the API layer has refused @call because of @reason; @addr can be NULL
 *
 * The others return a negative errno on failure: -ESRCH for an address that is in no
 * buffer, and -EINVAL for an invalid one that is.
 */
struct bpu_core {
	int (*alloc)(const char *name, size_t size, bool cacheable, struct bpu_buffer_info *info);
	int (*alloc_dnn)(const char *name, size_t size, bool cacheable,
			 struct bpu_buffer_info *info);
	int (*alloc_hbmem)(const char *name, uint32_t size, uint64_t flags, uint64_t *addr);
	int (*free)(const void *addr, uint64_t phys, enum bpu_free_mode mode);
	int (*sync)(const void *addr, size_t size, unsigned int flags);
	int (*find)(const void *addr, struct bpu_buffer_info *info);
	int (*translate)(const void *addr, struct bpu_buffer_info *info);
	int (*map)(uint64_t phys, size_t size, void **addr);
	int (*export_fd)(const void *addr);
	int (*import_fd)(int fd, struct bpu_buffer_info *info);
	bool (*trim)(void);
	void (*reject)(const char *call, const char *reason, const void *addr);
};

/* Copies of different releases can share a process: increment this if a structure changes. */
#define BPU_CORE_SYMBOL __bpu_mem_core_v1
#define BPU_WRAPPER_SYMBOL __bpu_mem_wrap_core_v1

/* If a preloaded library defines this, all API layers use the operations that it returns. */
__attribute__((visibility("default"))) const struct bpu_core *
BPU_WRAPPER_SYMBOL(const struct bpu_core *core);

/* This library's copy of the core. API layers use bpu_get_core() instead. */
__attribute__((visibility("default"))) extern const struct bpu_core BPU_CORE_SYMBOL;

/* @addr must be inside the buffer that @info describes. */
static inline uint64_t bpu_get_phys(const struct bpu_buffer_info *info, const void *addr)
{
	return info->phys + ((const char *)addr - info->addr);
}

/* A @phys other than 0 must match, which detects an outdated structure whose @addr was reused. */
static inline bool bpu_is_valid_free(const struct bpu_buffer_info *info, const void *addr,
				     uint64_t phys, enum bpu_free_mode mode)
{
	return mode == BPU_FREE_ANY || (addr == info->addr && (!phys || phys == info->phys) &&
					info->view == (mode == BPU_FREE_VIEW));
}

static inline size_t bpu_get_remaining_size(const struct bpu_buffer_info *info, const void *addr)
{
	return info->size - ((const char *)addr - info->addr);
}

#endif
