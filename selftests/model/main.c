// SPDX-License-Identifier: GPL-2.0
/*
 * The model BPU, which lets a test in QEMU detect a missing clean or invalidate.
 * It is independent of the driver under test.
 */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "model.h"

#define PAR_FAULT		BIT_ULL(0)
#define PAR_ADDRESS_MASK	GENMASK_ULL(47, 12)
#define PAR_TYPE_SHIFT		56

/* Sets @op->phys and @op->value to the MMU's physical address and memory type for @addr. */
int model_translate_address(struct model_op *op, unsigned long addr, bool is_user)
{
	u64 par;

	local_irq_disable();
	if (is_user)
		asm volatile("at s1e0r, %0" : : "r"(addr));
	else
		asm volatile("at s1e1r, %0" : : "r"(addr));
	isb();
	par = read_sysreg(par_el1);
	local_irq_enable();

	op->phys = (par & PAR_ADDRESS_MASK) | (addr & GENMASK(11, 0));
	op->value = par >> PAR_TYPE_SHIFT;
	return par & PAR_FAULT ? -EFAULT : 0;
}

static int dispatch_ioctl(struct file *file, unsigned int cmd, struct model_op *op)
{
	switch (cmd) {
	case MODEL_WATCH:
		return model_add_watch(file, op);
	case MODEL_READ:
	case MODEL_WRITE:
	case MODEL_EVICT:
	case MODEL_COUNT:
	case MODEL_SET_TYPE:
		return model_apply_range_op(cmd, op);
	case MODEL_TRANSLATE:
		return model_translate_address(op, op->addr, true);
	case MODEL_IMPORT:
		return model_import_dma_buf(file, op);
	case MODEL_RELEASE:
		return model_release_import(file);
	case MODEL_VMAP:
		return model_read_via_vmap(file, op);
	}
	return -ENOTTY;
}

static long model_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct model_op op;
	int ret;

	if (copy_from_user(&op, (void __user *)arg, sizeof(op)))
		return -EFAULT;
	ret = dispatch_ioctl(file, cmd, &op);
	if (!ret && copy_to_user((void __user *)arg, &op, sizeof(op)))
		return -EFAULT;
	return ret;
}

static int model_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return capable(CAP_SYS_RAWIO) ? 0 : -EPERM;
}

static int model_release(struct inode *inode, struct file *file)
{
	model_remove_watches(file);
	model_release_import(file);
	return 0;
}

static const struct file_operations model_fops = {
	.owner = THIS_MODULE,
	.open = model_open,
	.release = model_release,
	.unlocked_ioctl = model_ioctl,
	.compat_ioctl = model_ioctl,
};

static struct miscdevice model_misc = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "bpu_model",
	.fops = &model_fops,
};

static int __init model_init(void)
{
	int ret = model_importer_init();

	if (ret)
		return ret;
	ret = misc_register(&model_misc);
	if (ret)
		model_importer_exit();
	return ret;
}
module_init(model_init);

static void __exit model_exit(void)
{
	misc_deregister(&model_misc);
	model_importer_exit();
}
module_exit(model_exit);

MODULE_DESCRIPTION("A model of the X3's BPU and caches, for testing bpu_mem");
MODULE_LICENSE("GPL");
