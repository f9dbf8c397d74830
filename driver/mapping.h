/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_MAPPING_H
#define BPU_MAPPING_H

#include "buffer.h"

int bpu_buffer_mmap(struct dma_buf *dmabuf, struct vm_area_struct *vma);
void *bpu_buffer_vmap_for_importer(struct bpu_buffer *buffer);
void bpu_buffer_vunmap_for_importer(struct bpu_buffer *buffer, void *vaddr);

#endif
