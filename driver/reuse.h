/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_REUSE_H
#define BPU_REUSE_H

#include "buffer.h"

void bpu_reuse_init_buffer(struct bpu_buffer *buffer, struct file *file);
int bpu_reuse_cache_buffer(struct dma_buf *dmabuf, const struct bpu_mem_cache *request);
int bpu_reuse_activate_buffer(struct dma_buf *dmabuf, const struct bpu_mem_reuse *request);

#endif
