/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_BUFFER_H
#define BPU_BUFFER_H

#include <linux/bpu_mem.h>
#include <linux/dma-buf.h>
#include <linux/sched.h>

#include "pool.h"
#include "quarantine.h"
#include "registry.h"

/**
 * enum bpu_buffer_state - the values of &bpu_buffer.state; a positive one is a pin count
 * @BPU_BUFFER_RECLAIMED: the buffer has no memory and no reference to its pool; final
 * @BPU_BUFFER_CACHED:	its process has freed it, and can reactivate it until it is reclaimed
 * @BPU_BUFFER_CHANGING: an ioctl is moving it between the live and the cached state
 * @BPU_BUFFER_LIVE:	it is in use, and not pinned
 */
enum bpu_buffer_state {
	BPU_BUFFER_RECLAIMED = -3,
	BPU_BUFFER_CACHED,
	BPU_BUFFER_CHANGING,
	BPU_BUFFER_LIVE,
};

/**
 * struct bpu_buffer - the private data of a dma-buf
 * @pool:	holds a reference
 * @allocation:	the buffer's pages
 * @state:	an enum bpu_buffer_state, or the number of pins of a live buffer
 * @tier:	the tier of @allocation
 * @size:	the requested size in bytes
 * @cacheable:	whether CPU mappings are cacheable
 * @zero_on_reuse: whether the buffer was cached without BPU_MEM_NO_ZERO
 * @attachments: the number of attached devices
 * @name:	the creator's label, NUL-padded but not necessarily NUL-terminated
 * @creator:	the process that allocated the buffer
 * @comm:	that process's name at the time
 * @registry_entry: in the list of live buffers
 * @quarantine:	delays the reuse of the pages after a process has exited with the buffer
 * @placeholder: the page behind an importer's vmap of a cached buffer, or NULL
 * @mapping:	the file's f_mapping, which lists the user mappings
 */
struct bpu_buffer {
	struct bpu_pool *pool;
	struct bpu_allocation allocation;
	atomic_t state;
	enum bpu_tier_id tier;
	u64 size;
	bool cacheable;
	bool zero_on_reuse;
	atomic_t attachments;
	char name[BPU_MEM_NAME_LEN];
	struct pid *creator;
	char comm[TASK_COMM_LEN];
	struct bpu_registry_entry registry_entry;
	struct bpu_quarantine_entry quarantine;
	struct page *placeholder;
	struct address_space mapping;
};

static inline phys_addr_t bpu_buffer_phys(const struct bpu_buffer *buffer)
{
	return PFN_PHYS(buffer->allocation.extent.pfn);
}

static inline enum bpu_tier_id bpu_buffer_tier(const struct bpu_buffer *buffer)
{
	return buffer->tier;
}

static inline bool bpu_buffer_is_cached(const struct bpu_buffer *buffer)
{
	return atomic_read(&buffer->state) <= BPU_BUFFER_CACHED;
}

/* Fully ordered if it succeeds. */
static inline bool bpu_buffer_change_state(struct bpu_buffer *buffer, enum bpu_buffer_state from,
					   enum bpu_buffer_state to)
{
	return atomic_cmpxchg(&buffer->state, from, to) == from;
}

/* Every access to the memory needs a pin, which prevents caching. Returns 0 or -ESTALE. */
static inline int bpu_buffer_pin(struct bpu_buffer *buffer)
{
	return atomic_inc_unless_negative(&buffer->state) ? 0 : -ESTALE;
}

static inline void bpu_buffer_unpin(struct bpu_buffer *buffer)
{
	atomic_dec_return_release(&buffer->state);
}

static inline void bpu_buffer_set_name(struct bpu_buffer *buffer, const char *name)
{
	size_t length = strnlen(name, sizeof(buffer->name));

	memcpy(buffer->name, name, length);
	memset(buffer->name + length, 0, sizeof(buffer->name) - length);
}

struct dma_buf *bpu_buffer_create(struct bpu_pool *pool, const struct bpu_mem_alloc *request,
				  int access_mode, enum bpu_mem_failure *failure);
struct dma_buf *bpu_buffer_get(int fd);
int bpu_buffer_begin_access(struct dma_buf *dmabuf, enum dma_data_direction dir, size_t offset,
			    size_t size);
int bpu_buffer_end_access(struct dma_buf *dmabuf, enum dma_data_direction dir, size_t offset,
			  size_t size);

#endif
