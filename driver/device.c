// SPDX-License-Identifier: GPL-2.0
/*
 * bpu_mem: contiguous memory for the BPU of the Horizon X3.
 * The module, the platform driver and the misc devices.
 */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "binding.h"
#include "carveout.h"
#include "debugfs.h"
#include "ioctl.h"
#include "pool.h"
#include "quarantine.h"
#include "reclaim.h"
#include "sysfs.h"

static int carveout_mib = -1;
module_param(carveout_mib, int, 0444);
MODULE_PARM_DESC(carveout_mib, "Size of the carve-out in MiB (default: from the device tree)");

static struct miscdevice bpu_misc = {
	.name = "bpu_mem",
	.fops = &bpu_fops,
	.groups = bpu_sysfs_groups,
};

/* The dma-heap ioctl has no flag for the memory type, so each type needs a node. */
static struct miscdevice bpu_uncached_misc = {
	.name = "bpu_mem_uncached",
	.fops = &bpu_uncached_fops,
};

static int register_node(struct miscdevice *misc, struct device *parent)
{
	misc->minor = MISC_DYNAMIC_MINOR;
	misc->parent = parent;
	return misc_register(misc);
}

static int create_initial_carveout(struct device *dev, struct bpu_pool *pool)
{
	unsigned long mib = carveout_mib;
	u32 bytes;
	int ret;

	if (carveout_mib < 0) {
		if (of_property_count_u32_elems(dev->of_node, "hobot,carveout-size") != 1 ||
		    of_property_read_u32(dev->of_node, "hobot,carveout-size", &bytes) ||
		    bytes % SZ_1M) {
			dev_err(dev, "bad or missing hobot,carveout-size; give it as one cell, in bytes, a multiple of 1 MiB\n");
			return -ENXIO;
		}
		mib = bytes / SZ_1M;
	}

	ret = bpu_carveout_resize(pool, mib * BPU_MIB_PAGES);
	if (ret != -EINVAL && ret != -ENOMEM)
		return ret;
	dev_err(dev, "no room for a carve-out of %lu MiB in the %lu MiB region; lower hobot,carveout-size or carveout_mib, or free memory\n",
		mib, pool->region.page_count / BPU_MIB_PAGES);
	return -ENXIO;
}

static int bpu_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct bpu_pool *pool;
	int ret;

	pool = bpu_pool_create(dev);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	dev_set_drvdata(dev, pool);
	bpu_reclaim_start(pool);

	ret = create_initial_carveout(dev, pool);
	if (ret)
		goto err_put_pool;

	if (!bpu_binding_replace_pool(NULL, pool)) {
		dev_err(dev, "only one hobot,bpu-mem node is supported, and one is already bound; remove this node\n");
		ret = -ENXIO;
		goto err_put_pool;
	}

	ret = register_node(&bpu_uncached_misc, dev);
	if (ret)
		goto err_unbind_pool;
	ret = register_node(&bpu_misc, dev);
	if (ret)
		goto err_deregister_uncached;
	return 0;

err_deregister_uncached:
	misc_deregister(&bpu_uncached_misc);
err_unbind_pool:
	bpu_binding_replace_pool(pool, NULL);
	bpu_reclaim_stop(pool);
err_put_pool:
	bpu_pool_put(pool);
	return ret;
}

static void bpu_remove(struct platform_device *pdev)
{
	struct bpu_pool *pool = platform_get_drvdata(pdev);

	misc_deregister(&bpu_misc);
	misc_deregister(&bpu_uncached_misc);
	bpu_binding_replace_pool(pool, NULL);
	bpu_reclaim_stop(pool);
	bpu_pool_put(pool);
}

COMPAT_DEFINE_REMOVE(bpu_remove)

static const struct of_device_id bpu_of_match[] = {
	{ .compatible = "hobot,bpu-mem" },
	{}
};
MODULE_DEVICE_TABLE(of, bpu_of_match);

static struct platform_driver bpu_driver = {
	.probe = bpu_probe,
	.remove = COMPAT_REMOVE(bpu_remove),
	.driver = {
		.name = "bpu_mem",
		.of_match_table = bpu_of_match,
	},
};

static int __init bpu_init(void)
{
	struct device_node *np = of_find_matching_node(NULL, bpu_of_match);
	int ret;

	if (!np)
		pr_err("bpu_mem: no hobot,bpu-mem node in the device tree; apply the overlay and reboot\n");
	of_node_put(np);

	ret = platform_driver_register(&bpu_driver);
	if (!ret)
		bpu_debugfs_init();
	return ret;
}
module_init(bpu_init);

static void __exit bpu_exit(void)
{
	bpu_debugfs_exit();
	platform_driver_unregister(&bpu_driver);
	bpu_quarantine_exit();
}
module_exit(bpu_exit);

MODULE_DESCRIPTION("Contiguous dma-buf allocator for the Horizon X3's BPU");
MODULE_LICENSE("GPL");
MODULE_VERSION("0.1.0");
MODULE_INFO(kernel_build, COMPAT_KERNEL_BUILD);
