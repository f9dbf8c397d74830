// SPDX-License-Identifier: GPL-2.0
/*
 * The CMA region: validating its device-tree node, and allocating contiguous pages
 * from it through the DMA API.
 */
#include <linux/dma-mapping.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_reserved_mem.h>
#include <linux/platform_device.h>

#include "region.h"

/* Returns an error message with the remedy, or NULL if @owner and its region @np are valid. */
static const char *validate_dt_nodes(struct device_node *owner, struct device_node *np)
{
	if (!np)
		return "no memory-region; point it at a reusable shared-dma-pool";
	if (of_property_read_bool(np, "no-map"))
		return "the memory-region is no-map; replace that with reusable";
	if (!of_device_is_compatible(np, "shared-dma-pool") ||
	    !of_property_read_bool(np, "reusable"))
		return "the memory-region is not CMA; make it a reusable shared-dma-pool";
	if (of_dma_is_coherent(owner))
		return "dma-coherent would turn cache maintenance off; remove it here and above";
	return NULL;
}

/*
 * Buffers outlive an unbind, at which the driver core resets the bound device's DMA
 * configuration. So the region uses devices of its own, to which no driver binds.
 */
static struct device *create_dma_device(struct bpu_region *region, const char *name)
{
	struct platform_device *pdev;

	pdev = platform_device_register_simple(name, PLATFORM_DEVID_AUTO, NULL, 0);
	if (IS_ERR(pdev))
		return ERR_CAST(pdev);
	pdev->dev.dma_parms = &region->dma_parms;
	dma_set_max_seg_size(&pdev->dev, BPU_SEGMENT_SIZE);
	return &pdev->dev;
}

static void destroy_dma_device(struct device *dev)
{
	dev->dma_parms = NULL;
	platform_device_unregister(to_platform_device(dev));
}

/* Assigns the CMA area of @np to @region's devices. */
static int assign_cma_area(struct bpu_region *region, struct device *owner, struct device_node *np)
{
	phys_addr_t base, size;
	int ret;

	ret = of_reserved_mem_device_init_by_idx(region->alloc_dev, owner->of_node, 0);
	if (ret == -EINVAL) {
		dev_err(owner, "the kernel rejected the memory-region at boot; place it in free RAM and align its address and size to 4 MiB\n");
		ret = -ENXIO;
	}
	if (ret)
		return ret;

	compat_get_region_bounds(region->alloc_dev, np, &base, &size);
	if (base + size > BIT_ULL(32)) {
		dev_err(owner, "the memory-region reaches above 4 GiB, which the BPU cannot address; move it down with reg or alloc-ranges\n");
		ret = -ENXIO;
		goto err_release;
	}
	region->pfn = PHYS_PFN(base);
	region->page_count = PHYS_PFN(size);

	/* Last, because assigning the area can reset the DMA configuration. */
	compat_init_dma_devices(region->alloc_dev, region->sync_dev);
	ret = dma_coerce_mask_and_coherent(region->alloc_dev, DMA_BIT_MASK(32)) ?:
	      dma_coerce_mask_and_coherent(region->sync_dev, DMA_BIT_MASK(32));
	if (ret)
		goto err_release;
	return 0;

err_release:
	of_reserved_mem_device_release(region->alloc_dev);
	return ret;
}

static int create_region_devices(struct bpu_region *region, struct device *owner,
				 struct device_node *np)
{
	int ret;

	region->alloc_dev = create_dma_device(region, "bpu_mem_region");
	if (IS_ERR(region->alloc_dev))
		return PTR_ERR(region->alloc_dev);

	region->sync_dev = create_dma_device(region, "bpu_mem_sync");
	if (IS_ERR(region->sync_dev)) {
		ret = PTR_ERR(region->sync_dev);
		goto err_destroy_alloc_dev;
	}

	ret = assign_cma_area(region, owner, np);
	if (ret)
		goto err_destroy_sync_dev;
	return 0;

err_destroy_sync_dev:
	destroy_dma_device(region->sync_dev);
err_destroy_alloc_dev:
	destroy_dma_device(region->alloc_dev);
	return ret;
}

/* An invalid device tree is logged and returns -ENXIO, for which the driver core logs nothing. */
int bpu_region_open(struct bpu_region *region, struct device *owner)
{
	struct device_node *np = of_parse_phandle(owner->of_node, "memory-region", 0);
	const char *error_message = validate_dt_nodes(owner->of_node, np);
	int ret = -ENXIO;

	if (error_message)
		dev_err(owner, "%s\n", error_message);
	else
		ret = create_region_devices(region, owner, np);
	of_node_put(np);
	return ret;
}

/* All pages must have been freed: afterwards the DMA API would pass them to the wrong allocator. */
void bpu_region_close(struct bpu_region *region)
{
	of_reserved_mem_device_release(region->alloc_dev);
	destroy_dma_device(region->sync_dev);
	destroy_dma_device(region->alloc_dev);
}

static void unmap_segments(struct device *dev, phys_addr_t phys, size_t size)
{
	size_t offset, length;

	for (offset = 0; offset < size; offset += length) {
		length = bpu_region_clamp_to_segment(phys + offset, size - offset);
		dma_unmap_page_attrs(dev, phys_to_dma(dev, phys + offset), length,
				     DMA_BIDIRECTIONAL, DMA_ATTR_SKIP_CPU_SYNC);
	}
}

/* Creates the streaming mappings that dma_sync_single_*() requires. */
static int map_segments(struct device *dev, phys_addr_t phys, size_t size)
{
	size_t offset, length;
	dma_addr_t dma;

	for (offset = 0; offset < size; offset += length) {
		length = bpu_region_clamp_to_segment(phys + offset, size - offset);
		dma = dma_map_page_attrs(dev, pfn_to_page(PHYS_PFN(phys + offset)), 0, length,
					 DMA_BIDIRECTIONAL, DMA_ATTR_SKIP_CPU_SYNC);
		if (dma_mapping_error(dev, dma)) {
			unmap_segments(dev, phys, offset);
			return -ENOMEM;
		}
	}
	return 0;
}

/**
 * bpu_region_alloc_pages() - allocate contiguous pages, migrating their contents
 * @region:	the region
 * @page_count:	the number of pages
 * @pfn:	receives the first page
 *
 * The caller ensures that the system has room for the migrated pages.
 *
 * Return: a cookie for bpu_region_free_pages(), or NULL.
 */
void *bpu_region_alloc_pages(struct bpu_region *region, unsigned long page_count,
			     unsigned long *pfn)
{
	struct device *dev = region->alloc_dev;
	size_t size = PFN_PHYS(page_count);
	dma_addr_t dma;
	void *cookie;

	/*
	 * If CMA fails, the DMA API falls back to the page allocator. The flags prevent
	 * a warning and an OOM kill there, and the range check rejects its pages.
	 */
	cookie = dma_alloc_attrs(dev, size, &dma, GFP_KERNEL | __GFP_NOWARN | __GFP_NORETRY,
				 DMA_ATTR_NO_KERNEL_MAPPING);
	if (!cookie)
		return NULL;

	*pfn = PHYS_PFN(dma_to_phys(dev, dma));
	if (*pfn < region->pfn || *pfn + page_count > region->pfn + region->page_count ||
	    map_segments(region->sync_dev, PFN_PHYS(*pfn), size)) {
		dma_free_attrs(dev, size, cookie, dma, DMA_ATTR_NO_KERNEL_MAPPING);
		return NULL;
	}
	return cookie;
}

void bpu_region_free_pages(struct bpu_region *region, void *cookie, unsigned long pfn,
			   unsigned long page_count)
{
	size_t size = PFN_PHYS(page_count);

	unmap_segments(region->sync_dev, PFN_PHYS(pfn), size);
	dma_free_attrs(region->alloc_dev, size, cookie,
		       phys_to_dma(region->alloc_dev, PFN_PHYS(pfn)), DMA_ATTR_NO_KERNEL_MAPPING);
}
