/* SPDX-License-Identifier: MIT */
#ifndef BPU_DEVICE_H
#define BPU_DEVICE_H

#include <linux/bpu_mem.h>

#define BPU_DEVICE_PATH "/dev/bpu_mem"

/* Both return 0 or a negative errno. */
int bpu_call_ioctl(int fd, unsigned long request, void *arg);
int bpu_device_ioctl(unsigned long request, void *arg);

#endif
