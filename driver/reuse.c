// SPDX-License-Identifier: GPL-2.0
/*
 * Buffer reuse. A process that frees a buffer can keep its fd and its mapping, and mark
 * it cached. It reactivates the buffer later without any page-table work, unless
 * reclaim.c has taken the memory in the meantime.
 */
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "buffer_cache.h"
#include "cache.h"
#include "reclaim.h"
#include "reuse.h"
#include "scrub.h"
#include "trace.h"

/* The references to an unshared buffer's file: one fd, one mapping, and the current ioctl. */
#define UNSHARED_FILE_COUNT	3

#define REQUIRED_VM_FLAGS	(VM_READ | VM_WRITE)
#define CHECKED_VM_FLAGS	(REQUIRED_VM_FLAGS | VM_EXEC | VM_DONTCOPY)

/*
 * Gives @file its own address_space, through which a reclaim finds the buffer's mappings.
 * On 4.14 all dma-bufs share one inode, and later kernels free it before the release.
 */
void bpu_reuse_init_buffer(struct bpu_buffer *buffer, struct file *file)
{
	address_space_init_once(&buffer->mapping);
	buffer->mapping.host = file->f_mapping->host;
	buffer->mapping.a_ops = file->f_mapping->a_ops;
	file->f_mapping = &buffer->mapping;
}

static bool has_unshared_file(struct dma_buf *dmabuf)
{
	struct bpu_buffer *buffer = dmabuf->priv;

	return buffer->creator == task_tgid(current) &&
	       file_count(dmabuf->file) == UNSHARED_FILE_COUNT;
}

/*
 * Returns whether the buffer's only references are an fd and an unmodified mapping of the
 * whole buffer at @addr in its creator, the current process.
 *
 * The result is stable only while new pins fail. An mmap() that has filled its page
 * tables, but is not yet in i_mmap for a reclaim to find, holds two references to the file.
 * With this ioctl's and that of the mapping found here, that exceeds UNSHARED_FILE_COUNT.
 */
static bool is_unshared(struct dma_buf *dmabuf, u64 addr)
{
	struct bpu_buffer *buffer = dmabuf->priv;
	struct address_space *mapping = &buffer->mapping;
	struct vm_area_struct *vma;
	bool unshared;

	if (!down_read_trylock(&mapping->i_mmap_rwsem))
		return false;
	vma = rb_entry_safe(rb_first_cached(&mapping->i_mmap), struct vm_area_struct, shared.rb);
	unshared = vma && has_unshared_file(dmabuf) &&
		   vma->vm_mm == current->mm && vma->vm_start == addr &&
		   vma->vm_end - vma->vm_start == dmabuf->size &&
		   (vma->vm_flags & CHECKED_VM_FLAGS) == REQUIRED_VM_FLAGS;
	up_read(&mapping->i_mmap_rwsem);
	return unshared;
}

/**
 * bpu_reuse_cache_buffer() - free a buffer's memory for other requests, but keep it mapped
 * @dmabuf:	the buffer
 * @request:	the validated argument of the ioctl
 *
 * Return: 0; -EBUSY if the buffer is not live or has other references; or -ENOSPC.
 */
int bpu_reuse_cache_buffer(struct dma_buf *dmabuf, const struct bpu_mem_cache *request)
{
	struct bpu_buffer *buffer = dmabuf->priv;
	struct bpu_extent *extent = &buffer->allocation.extent;
	bool zero = !(request->flags & BPU_MEM_NO_ZERO), added;
	bool zero_inline = zero && extent->page_count <= BPU_INLINE_SCRUB_PAGES;
	struct bpu_pool *pool = buffer->pool;

	/* Also checked first, because other holders' pins would fail while the state changes. */
	if (!has_unshared_file(dmabuf) ||
	    !bpu_buffer_change_state(buffer, BPU_BUFFER_LIVE, BPU_BUFFER_CHANGING))
		return -EBUSY;
	/* A process that has exited with the buffer may have left BPU tasks that write to it. */
	if (!is_unshared(dmabuf, request->addr) || READ_ONCE(buffer->quarantine.active)) {
		atomic_set_release(&buffer->state, BPU_BUFFER_LIVE);
		return -EBUSY;
	}

	spin_lock(&pool->lock);
	added = bpu_buffer_cache_add(pool, &buffer->allocation);
	if (added) {
		trace_bpu_mem_free(buffer);
		buffer->zero_on_reuse = zero;
		if (zero_inline)
			bpu_cache_zero_atomic(&pool->region, extent->pfn, extent->page_count);
		else if (zero)
			bpu_scrub_queue_range(pool, extent->block, extent->pfn, extent->page_count);
	}
	/* Under the lock, so that a reclaim never finds a free buffer that it cannot take. */
	atomic_set_release(&buffer->state, added ? BPU_BUFFER_CACHED : BPU_BUFFER_LIVE);
	spin_unlock(&pool->lock);
	return added ? 0 : -ENOSPC;
}

/**
 * bpu_reuse_activate_buffer() - make a cached buffer live again
 * @dmabuf:	the buffer
 * @request:	the argument of the ioctl, whose size matches the buffer's page count
 *
 * Return: 0; -EBUSY if the buffer is live; or -ESTALE if its memory has been reclaimed.
 */
int bpu_reuse_activate_buffer(struct dma_buf *dmabuf, const struct bpu_mem_reuse *request)
{
	struct bpu_buffer *buffer = dmabuf->priv;
	struct bpu_extent *extent = &buffer->allocation.extent;
	struct bpu_pool *pool = buffer->pool;
	bool activated = false;

	if (!bpu_buffer_change_state(buffer, BPU_BUFFER_CACHED, BPU_BUFFER_CHANGING))
		return atomic_read(&buffer->state) == BPU_BUFFER_RECLAIMED ? -ESTALE : -EBUSY;

	/* fork() can have added references since the buffer was cached. */
	if (is_unshared(dmabuf, request->addr)) {
		spin_lock(&pool->lock);
		activated = bpu_buffer_cache_activate(pool, &buffer->allocation);
		spin_unlock(&pool->lock);
	}
	if (!activated) {
		atomic_set_release(&buffer->state, BPU_BUFFER_CACHED);
		bpu_reclaim_buffer(buffer);
		return -ESTALE;
	}

	if (!buffer->zero_on_reuse) {
		if (buffer->cacheable)
			bpu_cache_invalidate(&pool->region, bpu_buffer_phys(buffer), dmabuf->size);
	} else if (extent->page_count > BPU_INLINE_SCRUB_PAGES) {
		bpu_scrub_extent(pool, extent);
	}
	buffer->size = request->size;
	bpu_buffer_set_name(buffer, request->name);
	trace_bpu_mem_alloc(buffer);
	atomic_set_release(&buffer->state, BPU_BUFFER_LIVE);
	return 0;
}
