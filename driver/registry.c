// SPDX-License-Identifier: GPL-2.0
/*
 * The list of live buffers, which the exporter maintains and debugfs reads.
 */
#include <linux/fs.h>
#include <linux/spinlock.h>

#include "registry.h"

/* Buffers in order of allocation, interleaved with the nodes of cursors. */
static LIST_HEAD(registry);

/*
 * Every allocation and release takes this lock. It is a spinlock, held for one
 * entry at a time, so that a preempted reader cannot block a real-time thread.
 */
static DEFINE_SPINLOCK(registry_lock);

/*
 * The operations that all buffers have in common, or NULL before the first
 * allocation. The dma-buf core does not export a test for its files.
 */
static const struct file_operations *buffer_file_ops;
static const struct dma_buf_ops *buffer_dma_buf_ops;

void bpu_registry_add(struct bpu_registry_entry *entry, struct dma_buf *dmabuf)
{
	entry->dmabuf = dmabuf;
	spin_lock(&registry_lock);
	list_add_tail(&entry->link, &registry);
	WRITE_ONCE(buffer_file_ops, dmabuf->file->f_op);
	WRITE_ONCE(buffer_dma_buf_ops, dmabuf->ops);
	spin_unlock(&registry_lock);
}

void bpu_registry_del(struct bpu_registry_entry *entry)
{
	spin_lock(&registry_lock);
	list_del(&entry->link);
	spin_unlock(&registry_lock);
}

/* Returns @file's dma-buf, without a new reference, if it is a buffer; otherwise NULL. */
struct dma_buf *bpu_registry_identify_file(struct file *file)
{
	struct dma_buf *dmabuf;

	if (file->f_op != READ_ONCE(buffer_file_ops))
		return NULL;
	dmabuf = file->private_data;
	return dmabuf->ops == READ_ONCE(buffer_dma_buf_ops) ? dmabuf : NULL;
}

void bpu_registry_init_cursor(struct bpu_registry_cursor *cursor)
{
	*cursor = (struct bpu_registry_cursor){
		.position.link = LIST_HEAD_INIT(cursor->position.link),
		.end.link = LIST_HEAD_INIT(cursor->end.link),
	};
}

/* Makes @cursor span the buffers that exist now, so that the iteration terminates. */
void bpu_registry_rewind_cursor(struct bpu_registry_cursor *cursor)
{
	spin_lock(&registry_lock);
	list_move(&cursor->position.link, &registry);
	list_move_tail(&cursor->end.link, &registry);
	spin_unlock(&registry_lock);
}

void bpu_registry_remove_cursor(struct bpu_registry_cursor *cursor)
{
	bpu_registry_del(&cursor->position);
	bpu_registry_del(&cursor->end);
}

/**
 * bpu_registry_visit_next() - advance a cursor past one buffer
 * @cursor:	a cursor that has been rewound at least once
 * @visit:	called for that buffer under a spinlock, which delays its release
 * @data:	passed to @visit
 *
 * Return: 0, or -ENOENT if no buffer is left.
 */
int bpu_registry_visit_next(struct bpu_registry_cursor *cursor,
			    void (*visit)(struct bpu_registry_entry *entry, void *data),
			    void *data)
{
	struct bpu_registry_entry *entry = &cursor->position;
	int ret = -ENOENT;

	spin_lock(&registry_lock);
	do {
		entry = list_next_entry(entry, link);
	} while (!entry->dmabuf && entry != &cursor->end);

	if (entry->dmabuf) {
		list_move(&cursor->position.link, &entry->link);
		visit(entry, data);
		ret = 0;
	}
	spin_unlock(&registry_lock);
	return ret;
}
