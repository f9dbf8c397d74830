/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between the supported kernels. Kbuild includes this file
 * before each source, and the sources are written for the newest kernel.
 */
#ifndef BPU_COMPAT_H
#define BPU_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE >> 8 == KERNEL_VERSION(4, 14, 0) >> 8
#define COMPAT_4_14
#elif LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "bpu_mem supports Linux 4.14, and 6.1 or later"
#endif

#if !defined(CONFIG_ARM64) || !defined(CONFIG_DMA_CMA) || !defined(CONFIG_DMA_SHARED_BUFFER)
#error "bpu_mem needs an arm64 kernel with CONFIG_DMA_CMA and CONFIG_DMA_SHARED_BUFFER"
#endif

#include <linux/dma-buf.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/of_reserved_mem.h>
#include <linux/platform_device.h>
#include <linux/workqueue.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
/* Older kernels declare its functions in <linux/kernel.h>. */
#include <linux/hex.h>
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 18, 0)
#define compat_read_page_flags(page) READ_ONCE((page)->flags)
#else
#define compat_read_page_flags(page) READ_ONCE((page)->flags.f)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define system_dfl_wq system_unbound_wq
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(ns) MODULE_INFO(import_ns, ns)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
#define COMPAT_DEFINE_REMOVE(fn)					\
static int fn##_compat(struct platform_device *pdev)			\
{									\
	fn(pdev);							\
	return 0;							\
}

#define COMPAT_REMOVE(fn) fn##_compat
#else
#define COMPAT_DEFINE_REMOVE(fn)
#define COMPAT_REMOVE(fn) fn
#endif

/*
 * Every build of the X3's kernel has the same release and no symbol versions, so it loads
 * a stale module. "bpu-memstat --check" compares this string with "uname -v".
 */
#if defined(COMPAT_4_14) && defined(HAVE_GENERATED_COMPILE_H)
#include <generated/compile.h>
#define COMPAT_KERNEL_BUILD UTS_VERSION
#else
#define COMPAT_KERNEL_BUILD ""
#endif

#ifndef COMPAT_4_14

#include <linux/dma-direct.h>
#include <linux/dma-resv.h>
#include <linux/iosys-map.h>
#include <uapi/linux/dma-heap.h>

/* Whether dma_alloc_attrs() zeroes a DMA_ATTR_NO_KERNEL_MAPPING allocation, in the cache. */
#define COMPAT_DMA_ALLOC_ZEROES false

/* Whether movable allocations use CMA first while it has more than half of the free memory. */
#define COMPAT_BALANCES_CMA true

/* One allocation can move this much to a per-CPU list, where the OOM check ignores it. */
#define COMPAT_MAX_PCP_REFILL_PAGES ((long)SZ_8M >> PAGE_SHIFT)

/* The temporary rise of the watermarks when an allocation steals part of a pageblock. */
#define COMPAT_WATERMARK_BOOST_PAGES ((long)pageblock_nr_pages)
#define compat_get_unboosted_min_wmark(zone) ((zone)->_watermark[WMARK_MIN])

#define COMPAT_DEFINE_DMA_BUF_OPS(attach_fn, vmap_fn, vunmap_fn)
#define COMPAT_DMA_BUF_OPS(attach_fn, vmap_fn, vunmap_fn)		\
	.attach = attach_fn, .vmap = vmap_fn, .vunmap = vunmap_fn

/* Returns the bounds of the CMA area of the node @np, which is assigned to @dev. */
static inline void compat_get_region_bounds(struct device *dev, struct device_node *np,
					    phys_addr_t *base, phys_addr_t *size)
{
	struct reserved_mem *rmem = of_reserved_mem_lookup(np);

	*base = rmem->base;
	*size = rmem->size;
}

/* Prepares one device for dma_alloc_attrs() and another for dma_sync_single_*(). */
static inline void compat_init_dma_devices(struct device *alloc_dev, struct device *sync_dev)
{
}

#else /* COMPAT_4_14 */

#include <linux/rbtree_augmented.h>
#include <linux/reservation.h>
#include <linux/rtmutex.h>

/* module_init() and module_exit() predate this warning. */
#if __GNUC__ >= 9
#pragma GCC diagnostic ignored "-Wmissing-attributes"
#endif

#define sysfs_emit(buf, ...) scnprintf(buf, PAGE_SIZE, __VA_ARGS__)

/* Only 4.14 trees with the real-time patch have a killable variant. */
#define rt_mutex_lock_killable(lock) (rt_mutex_lock(lock), 0)

#define file_permission(file, mask) inode_permission(file_inode(file), mask)
#define files_lookup_fd_locked fcheck_files
#define mmap_read_trylock(mm) down_read_trylock(&(mm)->mmap_sem)
#define mmap_read_unlock(mm) up_read(&(mm)->mmap_sem)

#define dma_resv_usage_rw(write) (write)
#define dma_resv_wait_timeout reservation_object_wait_timeout_rcu

/* The attribute is ignored: every allocation is zeroed. */
#define COMPAT_DMA_ALLOC_ZEROES true

#define COMPAT_BALANCES_CMA false
#define COMPAT_MAX_PCP_REFILL_PAGES ((long)SZ_256K >> PAGE_SHIFT)
#define COMPAT_WATERMARK_BOOST_PAGES 0L
#define compat_get_unboosted_min_wmark min_wmark_pages

struct iosys_map {
	void *vaddr;
};

static inline void iosys_map_set_vaddr(struct iosys_map *map, void *vaddr)
{
	map->vaddr = vaddr;
}

/* The dma-buf core requires the per-page map operations; importers use vmap instead. */
static inline void *compat_no_kmap(struct dma_buf *dmabuf, unsigned long page)
{
	return NULL;
}

#define COMPAT_DEFINE_DMA_BUF_OPS(attach_fn, vmap_fn, vunmap_fn)	\
static int attach_fn##_compat(struct dma_buf *dmabuf, struct device *dev, \
			      struct dma_buf_attachment *attachment)	\
{									\
	return attach_fn(dmabuf, attachment);				\
}									\
static void *vmap_fn##_compat(struct dma_buf *dmabuf)			\
{									\
	struct iosys_map map;						\
									\
	return vmap_fn(dmabuf, &map) ? NULL : map.vaddr;		\
}									\
static void vunmap_fn##_compat(struct dma_buf *dmabuf, void *vaddr)	\
{									\
	struct iosys_map map = { .vaddr = vaddr };			\
									\
	vunmap_fn(dmabuf, &map);					\
}

#define COMPAT_DMA_BUF_OPS(attach_fn, vmap_fn, vunmap_fn)		\
	.attach = attach_fn##_compat, .vmap = vmap_fn##_compat,		\
	.vunmap = vunmap_fn##_compat,					\
	.map = compat_no_kmap, .map_atomic = compat_no_kmap

/*
 * No exported function returns the bounds of a dynamically placed area, so read the
 * first two fields of the private struct cma, which no 4.14 release changes.
 */
static inline void compat_get_region_bounds(struct device *dev, struct device_node *np,
					    phys_addr_t *base, phys_addr_t *size)
{
	const struct {
		unsigned long base_pfn;
		unsigned long count;
	} *cma = (const void *)dev->cma_area;

	*base = PFN_PHYS(cma->base_pfn);
	*size = PFN_PHYS(cma->count);
}

/*
 * For a non-coherent device, dma_alloc_attrs() remaps the block. That kmallocs an array
 * of all its pages, a high-order allocation that fails with a backtrace when memory is
 * fragmented. So @alloc_dev is marked coherent, and only @sync_dev maintains the cache.
 */
static inline void compat_init_dma_devices(struct device *alloc_dev, struct device *sync_dev)
{
	set_dma_ops(sync_dev, get_dma_ops(alloc_dev));
	alloc_dev->archdata.dma_coherent = true;
}

static inline int dma_map_sgtable(struct device *dev, struct sg_table *sgt,
				  enum dma_data_direction dir, unsigned long attrs)
{
	sgt->nents = dma_map_sg_attrs(dev, sgt->sgl, sgt->orig_nents, dir, attrs);
	return sgt->nents ? 0 : -EIO;
}

static inline void dma_unmap_sgtable(struct device *dev, struct sg_table *sgt,
				     enum dma_data_direction dir, unsigned long attrs)
{
	dma_unmap_sg_attrs(dev, sgt->sgl, sgt->orig_nents, dir, attrs);
}

/* Only some 4.14 trees define compat_ptr_ioctl(). */
#define compat_ptr_ioctl compat_u32_ioctl

static inline long compat_u32_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	return file->f_op->unlocked_ioctl(file, cmd, (u32)arg);
}

#define RB_DECLARE_CALLBACKS_MAX(storage, name, type, field, max_type, max_field, value) \
static inline max_type name##_max(const void *entry)			\
{									\
	const type *node = entry;					\
	struct rb_node *left = node->field.rb_left;			\
	struct rb_node *right = node->field.rb_right;			\
	max_type largest = value(node);					\
									\
	if (left)							\
		largest = max(largest, rb_entry(left, type, field)->max_field); \
	if (right)							\
		largest = max(largest, rb_entry(right, type, field)->max_field); \
	return largest;							\
}									\
RB_DECLARE_CALLBACKS(storage, name, type, field, max_type, max_field, name##_max)

/* The ABI of <linux/dma-heap.h>. */
struct dma_heap_allocation_data {
	__u64 len;
	__u32 fd;
	__u32 fd_flags;
	__u64 heap_flags;
};

#define DMA_HEAP_VALID_FD_FLAGS	(O_CLOEXEC | O_ACCMODE)
#define DMA_HEAP_IOCTL_ALLOC	_IOWR('H', 0, struct dma_heap_allocation_data)

#endif /* COMPAT_4_14 */

#endif /* BPU_COMPAT_H */
