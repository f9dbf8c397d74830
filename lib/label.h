/* SPDX-License-Identifier: MIT */
#ifndef BPU_LABEL_H
#define BPU_LABEL_H

#include <linux/bpu_mem.h>

#define BPU_LABEL_SIZE (BPU_MEM_NAME_LEN + 1)

/* Returns a label for the call that returns to @return_address. The result can be @storage. */
const char *bpu_get_caller_label(const void *return_address, char storage[BPU_LABEL_SIZE]);

#endif
