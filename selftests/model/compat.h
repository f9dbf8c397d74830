/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel version differences that affect the model.
 */
#ifndef BPU_MODEL_COMPAT_H
#define BPU_MODEL_COMPAT_H

#include <linux/dma-buf.h>
#include <linux/module.h>
#include <linux/of_device.h>
#include <linux/version.h>

#define COMPAT_4_14 (LINUX_VERSION_CODE < KERNEL_VERSION(5, 0, 0))

#if COMPAT_4_14 && __GNUC__ >= 9
#pragma GCC diagnostic ignored "-Wmissing-attributes"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(ns) MODULE_INFO(import_ns, ns)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define dma_buf_map_attachment_unlocked dma_buf_map_attachment
#define dma_buf_unmap_attachment_unlocked dma_buf_unmap_attachment
#define dma_buf_vmap_unlocked dma_buf_vmap
#define dma_buf_vunmap_unlocked dma_buf_vunmap
#endif

#if COMPAT_4_14
struct iosys_map {
	void *vaddr;
};

static inline int compat_dma_buf_vmap(struct dma_buf *dmabuf, struct iosys_map *map)
{
	map->vaddr = dma_buf_vmap(dmabuf);
	return map->vaddr ? 0 : -ENOMEM;
}

#define dma_buf_vmap(dmabuf, map) compat_dma_buf_vmap(dmabuf, map)
#define dma_buf_vunmap(dmabuf, map) dma_buf_vunmap(dmabuf, (map)->vaddr)

/* A device that is not in the device tree has no DMA operations. */
#define compat_configure_dma(dev) of_dma_configure(dev, of_root)
#else
#define compat_configure_dma(dev) 0
#endif

#endif
