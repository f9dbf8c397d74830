/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_IOCTL_H
#define BPU_IOCTL_H

#include <linux/fs.h>

extern const struct file_operations bpu_fops;
extern const struct file_operations bpu_uncached_fops;

#endif
