/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_REGISTRY_H
#define BPU_REGISTRY_H

#include <linux/dma-buf.h>
#include <linux/list.h>

/**
 * struct bpu_registry_entry - a node in the list of live buffers
 * @link:	the list node, guarded by the registry's lock
 * @dmabuf:	the buffer's dma-buf, or NULL if the node belongs to a cursor
 */
struct bpu_registry_entry {
	struct list_head link;
	struct dma_buf *dmabuf;
};

/**
 * struct bpu_registry_cursor - an iterator that stays valid while buffers are freed
 * @position:	precedes the next buffer to visit
 * @end:	follows the last buffer that existed at bpu_registry_rewind_cursor()
 */
struct bpu_registry_cursor {
	struct bpu_registry_entry position;
	struct bpu_registry_entry end;
};

void bpu_registry_add(struct bpu_registry_entry *entry, struct dma_buf *dmabuf);
void bpu_registry_del(struct bpu_registry_entry *entry);
struct dma_buf *bpu_registry_identify_file(struct file *file);

void bpu_registry_init_cursor(struct bpu_registry_cursor *cursor);
void bpu_registry_rewind_cursor(struct bpu_registry_cursor *cursor);
void bpu_registry_remove_cursor(struct bpu_registry_cursor *cursor);
int bpu_registry_visit_next(struct bpu_registry_cursor *cursor,
			    void (*visit)(struct bpu_registry_entry *entry, void *data),
			    void *data);

#endif
