/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_SYSFS_H
#define BPU_SYSFS_H

#include <linux/sysfs.h>

/* For the misc device. The drvdata of its parent must be the pool. */
extern const struct attribute_group *bpu_sysfs_groups[];

#endif
