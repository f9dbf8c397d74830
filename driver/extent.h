/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_EXTENT_H
#define BPU_EXTENT_H

#include <linux/list.h>
#include <linux/rbtree.h>

struct bpu_block;

/**
 * struct bpu_extent - pages in use, and the free pages that follow them
 * @block:		the block that contains the extent
 * @pfn:		the first page
 * @page_count:		the number of pages in use; 0 in a block's head extent
 * @hole_page_count:	the number of free pages that follow
 * @max_hole_page_count: the largest @hole_page_count in the subtree of @node
 * @node:		in a tree of holes, by address, while @hole_page_count is not 0
 * @block_link:		in the list of the block's extents, by address
 * @cached:		whether the pages belong to a cached buffer
 *
 * A hole is described by the preceding extent, so freeing allocates no memory.
 */
struct bpu_extent {
	struct bpu_block *block;
	unsigned long pfn;
	unsigned long page_count;
	unsigned long hole_page_count;
	unsigned long max_hole_page_count;
	struct rb_node node;
	struct list_head block_link;
	bool cached;
};

static inline unsigned long bpu_extent_end(const struct bpu_extent *extent)
{
	return extent->pfn + extent->page_count;
}

void bpu_extent_set_hole(struct rb_root *holes, struct bpu_extent *extent,
			 unsigned long hole_page_count);
unsigned long bpu_extent_get_largest_hole(struct rb_root *holes);
struct bpu_extent *bpu_extent_find_first_fit(struct rb_root *holes, unsigned long min_pfn,
					     unsigned long page_count);
void bpu_extent_insert(struct rb_root *holes, struct bpu_extent *prev, struct bpu_extent *extent);
void bpu_extent_remove(struct rb_root *holes, struct bpu_extent *extent);

#endif
