/* SPDX-License-Identifier: MIT */
#ifndef BPU_ENOMEM_H
#define BPU_ENOMEM_H

#include <linux/bpu_mem.h>
#include <stddef.h>

/* @request is as the failed ioctl left it. Fills and returns @text. */
const char *bpu_explain_enomem(const struct bpu_mem_alloc *request, char *text, size_t size);

#endif
