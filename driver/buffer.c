// SPDX-License-Identifier: GPL-2.0
/*
 * The dma-buf exporter.
 */
#include <linux/dma-mapping.h>
#include <linux/pid.h>
#include <linux/scatterlist.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "buffer.h"
#include "cache.h"
#include "mapping.h"
#include "reclaim.h"
#include "reuse.h"
#include "trace.h"

/* Makes CPU writes visible to devices. */
static void clean_range(struct bpu_buffer *buffer, size_t offset, size_t size)
{
	trace_bpu_mem_sync(buffer, offset, size, false);
	if (buffer->cacheable)
		bpu_cache_clean(&buffer->pool->region, bpu_buffer_phys(buffer) + offset, size);
	else
		mb(); /* uncached writes can still be in the CPU's write buffer */
}

/* Makes device writes visible to the CPU. */
static void invalidate_range(struct bpu_buffer *buffer, size_t offset, size_t size)
{
	trace_bpu_mem_sync(buffer, offset, size, true);
	if (buffer->cacheable)
		bpu_cache_invalidate(&buffer->pool->region, bpu_buffer_phys(buffer) + offset, size);
	else
		mb(); /* order later loads after the load that observed device completion */
}

/* Like bpu_buffer_end_access(), this ignores attachments, because the BPU never attaches. */
int bpu_buffer_begin_access(struct dma_buf *dmabuf, enum dma_data_direction dir, size_t offset,
			    size_t size)
{
	bool write = dir != DMA_FROM_DEVICE;
	long ret;

	/* The dma-buf core waits only after this call, when stale lines can be cached again. */
	ret = dma_resv_wait_timeout(dmabuf->resv, dma_resv_usage_rw(write), true,
				    MAX_SCHEDULE_TIMEOUT);
	if (ret < 0)
		return ret;
	ret = bpu_buffer_pin(dmabuf->priv);
	if (ret)
		return ret;

	/*
	 * A writer needs the invalidate too, or a one-byte store would write back the
	 * stale remainder of its line. The clean preserves earlier CPU writes.
	 */
	if (write)
		clean_range(dmabuf->priv, offset, size);
	invalidate_range(dmabuf->priv, offset, size);
	bpu_buffer_unpin(dmabuf->priv);
	return 0;
}

int bpu_buffer_end_access(struct dma_buf *dmabuf, enum dma_data_direction dir, size_t offset,
			  size_t size)
{
	int ret = bpu_buffer_pin(dmabuf->priv);

	if (ret)
		return ret;
	if (dir != DMA_FROM_DEVICE)
		clean_range(dmabuf->priv, offset, size);
	bpu_buffer_unpin(dmabuf->priv);
	return 0;
}

static int buffer_begin_cpu_access(struct dma_buf *dmabuf, enum dma_data_direction dir)
{
	return bpu_buffer_begin_access(dmabuf, dir, 0, dmabuf->size);
}

static int buffer_end_cpu_access(struct dma_buf *dmabuf, enum dma_data_direction dir)
{
	return bpu_buffer_end_access(dmabuf, dir, 0, dmabuf->size);
}

static int buffer_attach(struct dma_buf *dmabuf, struct dma_buf_attachment *attachment)
{
	struct bpu_buffer *buffer = dmabuf->priv;
	int ret = bpu_buffer_pin(buffer);

	if (!ret)
		atomic_inc(&buffer->attachments);
	return ret;
}

static void buffer_detach(struct dma_buf *dmabuf, struct dma_buf_attachment *attachment)
{
	struct bpu_buffer *buffer = dmabuf->priv;

	atomic_dec(&buffer->attachments);
	bpu_buffer_unpin(buffer);
}

static struct sg_table *buffer_map(struct dma_buf_attachment *attachment,
				   enum dma_data_direction dir)
{
	struct bpu_buffer *buffer = attachment->dmabuf->priv;
	size_t size = attachment->dmabuf->size;
	struct sg_table *table;
	int ret;

	table = kmalloc(sizeof(*table), GFP_KERNEL);
	if (!table)
		return ERR_PTR(-ENOMEM);

	/* One segment, like mainline's CMA heap: importers require it for contiguity. */
	ret = sg_alloc_table(table, 1, GFP_KERNEL);
	if (ret)
		goto err_free;
	sg_set_page(table->sgl, pfn_to_page(buffer->allocation.extent.pfn), size, 0);

	/* The DMA API's own sync would discard dirty lines for some directions. */
	ret = dma_map_sgtable(attachment->dev, table, dir, DMA_ATTR_SKIP_CPU_SYNC);
	if (ret)
		goto err_free_table;
	clean_range(buffer, 0, size);
	return table;

err_free_table:
	sg_free_table(table);
err_free:
	kfree(table);
	return ERR_PTR(ret);
}

static void buffer_unmap(struct dma_buf_attachment *attachment, struct sg_table *table,
			 enum dma_data_direction dir)
{
	dma_unmap_sgtable(attachment->dev, table, dir, DMA_ATTR_SKIP_CPU_SYNC);
	sg_free_table(table);
	kfree(table);
}

static int buffer_vmap(struct dma_buf *dmabuf, struct iosys_map *map)
{
	struct bpu_buffer *buffer = dmabuf->priv;
	void *vaddr = bpu_buffer_vmap_for_importer(buffer);

	iosys_map_set_vaddr(map, vaddr);
	return vaddr ? 0 : -ENOMEM;
}

static void buffer_vunmap(struct dma_buf *dmabuf, struct iosys_map *map)
{
	bpu_buffer_vunmap_for_importer(dmabuf->priv, map->vaddr);
}

static void free_buffer(struct bpu_buffer *buffer)
{
	bpu_pool_free(buffer->pool, &buffer->allocation);
	bpu_reclaim_check_idle_limit(buffer->pool);
	bpu_pool_put(buffer->pool);
	kfree(buffer);
}

static void free_quarantined_buffer(struct bpu_quarantine_entry *entry)
{
	free_buffer(container_of(entry, struct bpu_buffer, quarantine));
}

static void free_cached_buffer(struct bpu_quarantine_entry *entry)
{
	kfree(container_of(entry, struct bpu_buffer, quarantine));
}

/* The program has freed the memory, so it needs no quarantine; but the entry can be listed. */
static void release_cached_buffer(struct bpu_buffer *buffer)
{
	bpu_reclaim_buffer(buffer);
	bpu_quarantine_defer_release(&buffer->quarantine, free_cached_buffer);
}

static void release_live_buffer(struct bpu_buffer *buffer)
{
	trace_bpu_mem_free(buffer);
	if (current->flags & PF_EXITING)
		bpu_quarantine_start(&buffer->quarantine, task_tgid(current));
	if (bpu_quarantine_is_active(&buffer->quarantine)) {
		bpu_pool_quarantine(buffer->pool, &buffer->allocation);
		bpu_quarantine_defer_release(&buffer->quarantine, free_quarantined_buffer);
	} else {
		free_buffer(buffer);
	}
}

static void buffer_release(struct dma_buf *dmabuf)
{
	struct bpu_buffer *buffer = dmabuf->priv;

	bpu_registry_del(&buffer->registry_entry);
	put_pid(buffer->creator);
	if (bpu_buffer_is_cached(buffer))
		release_cached_buffer(buffer);
	else
		release_live_buffer(buffer);
}

COMPAT_DEFINE_DMA_BUF_OPS(buffer_attach, buffer_vmap, buffer_vunmap)

static const struct dma_buf_ops buffer_ops = {
	COMPAT_DMA_BUF_OPS(buffer_attach, buffer_vmap, buffer_vunmap),
	.detach = buffer_detach,
	.map_dma_buf = buffer_map,
	.unmap_dma_buf = buffer_unmap,
	.begin_cpu_access = buffer_begin_cpu_access,
	.end_cpu_access = buffer_end_cpu_access,
	.mmap = bpu_buffer_mmap,
	.release = buffer_release,
};

/* Like bpu_pool_alloc(), but treats the memory of cached buffers as free. */
static int alloc_memory(struct bpu_pool *pool, struct bpu_allocation *allocation,
			unsigned long page_count, enum bpu_mem_failure *failure)
{
	bool any_cached = bpu_reclaim_make_room(pool, page_count);
	int ret = bpu_pool_alloc(pool, allocation, page_count, failure);

	if (ret == -ENOMEM && any_cached && *failure != BPU_MEM_FAILURE_TOO_LARGE &&
	    *failure != BPU_MEM_FAILURE_PROCESS_LIMIT) {
		bpu_reclaim_all(pool);
		ret = bpu_pool_alloc(pool, allocation, page_count, failure);
	}
	if (ret == -ENOMEM) {
		spin_lock(&pool->lock);
		pool->failure_count++;
		spin_unlock(&pool->lock);
	}
	return ret;
}

/**
 * bpu_buffer_create() - allocate a buffer and export it
 * @pool:	the pool; on success the buffer takes over the caller's reference
 * @request:	size, flags and name, already validated
 * @access_mode: O_RDONLY, O_WRONLY or O_RDWR, for the dma-buf's file
 * @failure:	receives the cause of -ENOMEM
 *
 * Return: the dma-buf, or an error pointer.
 */
struct dma_buf *bpu_buffer_create(struct bpu_pool *pool, const struct bpu_mem_alloc *request,
				  int access_mode, enum bpu_mem_failure *failure)
{
	DEFINE_DMA_BUF_EXPORT_INFO(info);
	struct bpu_buffer *buffer;
	struct dma_buf *dmabuf;
	int ret = -ENOMEM;

	buffer = kzalloc(sizeof(*buffer), GFP_KERNEL);
	if (!buffer) {
		*failure = BPU_MEM_FAILURE_UNSPECIFIED;
		goto err;
	}

	ret = alloc_memory(pool, &buffer->allocation, PFN_UP(request->size), failure);
	if (ret)
		goto err_free;
	buffer->pool = pool;
	buffer->tier = buffer->allocation.extent.block->tier;
	buffer->size = request->size;
	buffer->cacheable = request->flags & BPU_MEM_CACHEABLE;
	bpu_buffer_set_name(buffer, request->name);

	info.ops = &buffer_ops;
	info.size = PFN_PHYS(buffer->allocation.extent.page_count);
	info.flags = access_mode;
	info.priv = buffer;
	dmabuf = dma_buf_export(&info);
	if (IS_ERR(dmabuf)) {
		ret = PTR_ERR(dmabuf);
		*failure = BPU_MEM_FAILURE_UNSPECIFIED;
		goto err_free_pages;
	}

	bpu_reuse_init_buffer(buffer, dmabuf->file);
	buffer->creator = get_pid(task_tgid(current));
	memcpy(buffer->comm, current->group_leader->comm, sizeof(buffer->comm));
	bpu_registry_add(&buffer->registry_entry, dmabuf);
	trace_bpu_mem_alloc(buffer);
	return dmabuf;

err_free_pages:
	bpu_pool_free(pool, &buffer->allocation);
err_free:
	kfree(buffer);
err:
	trace_bpu_mem_fail(request, ret);
	return ERR_PTR(ret);
}

/* Like dma_buf_get(), but returns -EINVAL for another exporter's buffer. */
struct dma_buf *bpu_buffer_get(int fd)
{
	struct dma_buf *dmabuf = dma_buf_get(fd);

	if (IS_ERR(dmabuf) || dmabuf->ops == &buffer_ops)
		return dmabuf;
	dma_buf_put(dmabuf);
	return ERR_PTR(-EINVAL);
}

MODULE_IMPORT_NS("DMA_BUF");
