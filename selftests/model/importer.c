// SPDX-License-Identifier: GPL-2.0
/*
 * A device that imports a dma-buf, as a camera or a codec would.
 */
#include <linux/dma-buf.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "model.h"

/* An open file's private_data. */
struct import {
	struct dma_buf_attachment *attachment;
	struct sg_table *table;
};

static struct platform_device *importer;
static struct device_dma_parameters dma_parms = { .max_segment_size = UINT_MAX };

int model_import_dma_buf(struct file *owner, struct model_op *op)
{
	struct dma_buf *dmabuf;
	struct import *import;
	int ret;

	if (owner->private_data)
		return -EBUSY;
	import = kzalloc(sizeof(*import), GFP_KERNEL);
	if (!import)
		return -ENOMEM;

	dmabuf = dma_buf_get(op->value);
	ret = PTR_ERR_OR_ZERO(dmabuf);
	if (ret)
		goto err_free;
	import->attachment = dma_buf_attach(dmabuf, &importer->dev);
	ret = PTR_ERR_OR_ZERO(import->attachment);
	if (ret)
		goto err_put;
	import->table = dma_buf_map_attachment_unlocked(import->attachment, DMA_FROM_DEVICE);
	ret = PTR_ERR_OR_ZERO(import->table);
	if (ret)
		goto err_detach;

	op->phys = sg_dma_address(import->table->sgl);
	op->size = sg_dma_len(import->table->sgl);
	owner->private_data = import;
	return 0;

err_detach:
	dma_buf_detach(dmabuf, import->attachment);
err_put:
	dma_buf_put(dmabuf);
err_free:
	kfree(import);
	return ret;
}

int model_release_import(struct file *owner)
{
	struct import *import = owner->private_data;
	struct dma_buf *dmabuf;

	if (!import)
		return -ENOENT;
	dmabuf = import->attachment->dmabuf;
	dma_buf_unmap_attachment_unlocked(import->attachment, import->table, DMA_FROM_DEVICE);
	dma_buf_detach(dmabuf, import->attachment);
	dma_buf_put(dmabuf);
	kfree(import);
	owner->private_data = NULL;
	return 0;
}

int model_read_via_vmap(struct file *owner, struct model_op *op)
{
	struct import *import = owner->private_data;
	struct iosys_map map;
	int ret;

	if (!import || op->size > import->attachment->dmabuf->size)
		return -EINVAL;

	ret = dma_buf_vmap_unlocked(import->attachment->dmabuf, &map);
	if (ret)
		return ret;
	ret = model_translate_address(op, (unsigned long)map.vaddr, false);
	if (copy_to_user(u64_to_user_ptr(op->addr), map.vaddr, op->size))
		ret = -EFAULT;
	dma_buf_vunmap_unlocked(import->attachment->dmabuf, &map);
	return ret;
}

/*
 * Sets the DMA operations and the maximum segment size of the platform device
 * @name, if it exists. vgem and vivid have no hardware and do not set them.
 */
static int configure_importer_dma(const char *name)
{
	struct device *dev = bus_find_device_by_name(&platform_bus_type, NULL, name);
	int ret;

	if (!dev)
		return 0;
	ret = compat_configure_dma(dev);
	if (dev->dma_parms)
		dma_set_max_seg_size(dev, UINT_MAX);
	put_device(dev);
	return ret;
}

int model_importer_init(void)
{
	int ret;

	importer = platform_device_register_simple("bpu_model", PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(importer))
		return PTR_ERR(importer);
	importer->dev.dma_parms = &dma_parms;
	ret = configure_importer_dma("vgem") ?: configure_importer_dma("vivid.0") ?:
	      compat_configure_dma(&importer->dev) ?:
	      dma_coerce_mask_and_coherent(&importer->dev, DMA_BIT_MASK(32));
	if (ret)
		model_importer_exit();
	return ret;
}

void model_importer_exit(void)
{
	platform_device_unregister(importer);
}

MODULE_IMPORT_NS("DMA_BUF");
