// SPDX-License-Identifier: GPL-2.0
/*
 * The ioctls of the device nodes. They never log, because unprivileged users can call them.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <uapi/linux/dma-buf.h>

#include "binding.h"
#include "buffer.h"
#include "ioctl.h"
#include "reuse.h"

/* The flags of an open file, stored in its private_data. */
#define FILE_MAY_ALLOCATE	BIT(0)
#define FILE_UNCACHED_HEAP	BIT(1)

static bool has_file_flag(const struct file *file, unsigned long flag)
{
	return (unsigned long)file->private_data & flag;
}

/*
 * Reserves an fd in @request and creates its buffer, for install_buffer_fd(). The fd is
 * reserved first, so that -EMFILE costs no allocation. @failure receives the cause of -ENOMEM.
 */
static struct dma_buf *create_buffer_fd(struct file *file, struct bpu_mem_alloc *request,
					int fd_flags, enum bpu_mem_failure *failure)
{
	struct dma_buf *dmabuf = ERR_PTR(-ENODEV);
	struct bpu_pool *pool;

	if (!has_file_flag(file, FILE_MAY_ALLOCATE))
		return ERR_PTR(-EACCES);
	/* The size is 0, or overflows when it is rounded up. */
	if (!PAGE_ALIGN(request->size))
		return ERR_PTR(-EINVAL);

	request->fd = get_unused_fd_flags(fd_flags & O_CLOEXEC);
	if (request->fd < 0)
		return ERR_PTR(request->fd);

	pool = bpu_binding_get_pool();
	if (!pool)
		goto err_put_fd;
	dmabuf = bpu_buffer_create(pool, request, fd_flags & O_ACCMODE, failure);
	if (IS_ERR(dmabuf))
		goto err_put_pool;
	return dmabuf;

err_put_pool:
	bpu_pool_put(pool);
err_put_fd:
	put_unused_fd(request->fd);
	return dmabuf;
}

/* fd_install() cannot be undone, so @reply is copied to user space first. */
static int install_buffer_fd(struct dma_buf *dmabuf, int fd, void __user *arg, const void *reply,
			     size_t size)
{
	if (copy_to_user(arg, reply, size)) {
		put_unused_fd(fd);
		dma_buf_put(dmabuf);
		return -EFAULT;
	}
	fd_install(fd, dmabuf->file);
	return 0;
}

static int ioctl_alloc(struct file *file, struct bpu_mem_alloc __user *arg)
{
	enum bpu_mem_failure failure = BPU_MEM_FAILURE_UNSPECIFIED;
	struct bpu_mem_alloc request;
	struct dma_buf *dmabuf;

	if (copy_from_user(&request, arg, sizeof(request)))
		return -EFAULT;
	if (request.flags & ~BPU_MEM_CACHEABLE || request.reserved)
		return -EINVAL;

	dmabuf = create_buffer_fd(file, &request, O_RDWR | O_CLOEXEC, &failure);
	/* Only an output field changes, so the caller can submit the same structure again. */
	if (dmabuf == ERR_PTR(-ENOMEM) && put_user(-(int)failure, &arg->fd))
		return -EFAULT;
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);
	request.phys = bpu_buffer_phys(dmabuf->priv);
	return install_buffer_fd(dmabuf, request.fd, arg, &request, sizeof(request));
}

/* As in mainline, missing trailing fields are zero and extra ones are ignored. */
static int ioctl_heap_alloc(struct file *file, unsigned int cmd, void __user *arg)
{
	struct bpu_mem_alloc request = { .name = "dma-heap" };
	struct dma_heap_allocation_data data = {};
	size_t size = min_t(size_t, _IOC_SIZE(cmd), sizeof(data));
	enum bpu_mem_failure failure;
	struct dma_buf *dmabuf;

	/* The fd could not be returned to such a caller. */
	if ((cmd & IOC_INOUT) != IOC_INOUT || size < offsetofend(typeof(data), fd))
		return -EINVAL;
	if (copy_from_user(&data, arg, size))
		return -EFAULT;
	if (data.fd || data.fd_flags & ~DMA_HEAP_VALID_FD_FLAGS || data.heap_flags)
		return -EINVAL;

	request.size = data.len;
	request.flags = has_file_flag(file, FILE_UNCACHED_HEAP) ? 0 : BPU_MEM_CACHEABLE;
	dmabuf = create_buffer_fd(file, &request, data.fd_flags, &failure);
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);
	data.fd = request.fd;
	return install_buffer_fd(dmabuf, request.fd, arg, &data, size);
}

static int ioctl_query(void __user *arg)
{
	struct bpu_mem_query query;
	struct bpu_buffer *buffer;
	struct dma_buf *dmabuf;

	if (copy_from_user(&query, arg, sizeof(query)))
		return -EFAULT;
	if (query.reserved)
		return -EINVAL;

	dmabuf = bpu_buffer_get(query.fd);
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);
	buffer = dmabuf->priv;
	query.flags = (buffer->cacheable ? BPU_MEM_CACHEABLE : 0) |
		      (bpu_buffer_tier(buffer) == BPU_SHARED ? BPU_MEM_SHARED : 0) |
		      (bpu_buffer_is_cached(buffer) ? BPU_MEM_CACHED : 0);
	query.size = buffer->size;
	query.phys = bpu_buffer_phys(buffer);
	memcpy(query.name, buffer->name, sizeof(query.name));
	dma_buf_put(dmabuf);

	return copy_to_user(arg, &query, sizeof(query)) ? -EFAULT : 0;
}

static int ioctl_sync(void __user *arg)
{
	enum dma_data_direction dir;
	struct bpu_mem_sync sync;
	struct dma_buf *dmabuf;
	int ret;

	if (copy_from_user(&sync, arg, sizeof(sync)))
		return -EFAULT;
	if (sync.flags & ~DMA_BUF_SYNC_VALID_FLAGS_MASK || !(sync.flags & DMA_BUF_SYNC_RW) ||
	    sync.reserved)
		return -EINVAL;
	dir = sync.flags & DMA_BUF_SYNC_WRITE ? DMA_BIDIRECTIONAL : DMA_FROM_DEVICE;

	dmabuf = bpu_buffer_get(sync.fd);
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);
	if (sync.offset > dmabuf->size || sync.size > dmabuf->size - sync.offset)
		ret = -EINVAL;
	else if (sync.flags & DMA_BUF_SYNC_END)
		ret = bpu_buffer_end_access(dmabuf, dir, sync.offset, sync.size);
	else
		ret = bpu_buffer_begin_access(dmabuf, dir, sync.offset, sync.size);
	dma_buf_put(dmabuf);
	return ret;
}

static int ioctl_cache(void __user *arg)
{
	struct bpu_mem_cache request;
	struct dma_buf *dmabuf;
	int ret;

	if (copy_from_user(&request, arg, sizeof(request)))
		return -EFAULT;
	if (request.flags & ~BPU_MEM_NO_ZERO || request.reserved)
		return -EINVAL;

	dmabuf = bpu_buffer_get(request.fd);
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);
	ret = bpu_reuse_cache_buffer(dmabuf, &request);
	dma_buf_put(dmabuf);
	return ret;
}

static int ioctl_reuse(struct file *file, void __user *arg)
{
	struct bpu_mem_reuse request;
	struct dma_buf *dmabuf;
	int ret = -EINVAL;

	if (copy_from_user(&request, arg, sizeof(request)))
		return -EFAULT;
	if (request.flags || request.reserved)
		return -EINVAL;
	if (!has_file_flag(file, FILE_MAY_ALLOCATE))
		return -EACCES;

	dmabuf = bpu_buffer_get(request.fd);
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);
	if (PAGE_ALIGN(request.size) == dmabuf->size)
		ret = bpu_reuse_activate_buffer(dmabuf, &request);
	dma_buf_put(dmabuf);
	return ret;
}

static long bpu_ioctl(struct file *file, unsigned int cmd, unsigned long value)
{
	void __user *arg = (void __user *)value;

	switch (cmd) {
	case BPU_MEM_IOCTL_ALLOC:
		return ioctl_alloc(file, arg);
	case BPU_MEM_IOCTL_QUERY:
		return ioctl_query(arg);
	case BPU_MEM_IOCTL_SYNC:
		return ioctl_sync(arg);
	case BPU_MEM_IOCTL_CACHE:
		return ioctl_cache(arg);
	case BPU_MEM_IOCTL_REUSE:
		return ioctl_reuse(file, arg);
	}
	if (_IOC_TYPE(cmd) == _IOC_TYPE(DMA_HEAP_IOCTL_ALLOC) &&
	    _IOC_NR(cmd) == _IOC_NR(DMA_HEAP_IOCTL_ALLOC))
		return ioctl_heap_alloc(file, cmd, arg);
	return -ENOTTY;
}

/*
 * Heap clients open the node read-only, but the X3's udev rules make it world-readable.
 * So allocating requires that the opener could have opened the node for writing.
 */
static void init_file_flags(struct file *file, unsigned long flags)
{
	if (file->f_mode & FMODE_WRITE || !file_permission(file, MAY_WRITE))
		flags |= FILE_MAY_ALLOCATE;
	file->private_data = (void *)flags;
}

static int bpu_open(struct inode *inode, struct file *file)
{
	init_file_flags(file, 0);
	return 0;
}

static int bpu_open_uncached(struct inode *inode, struct file *file)
{
	init_file_flags(file, FILE_UNCACHED_HEAP);
	return 0;
}

const struct file_operations bpu_fops = {
	.owner = THIS_MODULE,
	.open = bpu_open,
	.unlocked_ioctl = bpu_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

const struct file_operations bpu_uncached_fops = {
	.owner = THIS_MODULE,
	.open = bpu_open_uncached,
	.unlocked_ioctl = bpu_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
