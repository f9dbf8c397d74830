// SPDX-License-Identifier: GPL-2.0
/*
 * Address-ordered first fit, in time logarithmic in the number of holes.
 * The caller does the locking.
 *
 * This is drm_mm's algorithm, but drm_mm needs CONFIG_DRM. genalloc, the other
 * candidate, scans a bitmap in linear time and cannot remove a chunk from a pool.
 */
#include <linux/kernel.h>
#include <linux/rbtree_augmented.h>

#include "extent.h"

#define to_extent(rb) rb_entry(rb, struct bpu_extent, node)

static unsigned long get_hole_size(const struct bpu_extent *extent)
{
	return extent->hole_page_count;
}

RB_DECLARE_CALLBACKS_MAX(static, hole_callbacks, struct bpu_extent, node,
			 unsigned long, max_hole_page_count, get_hole_size)

static void link_hole(struct rb_root *holes, struct bpu_extent *extent)
{
	struct rb_node **link = &holes->rb_node, *parent = NULL;

	while (*link) {
		struct bpu_extent *other = to_extent(*link);

		parent = *link;
		other->max_hole_page_count =
			max(other->max_hole_page_count, extent->hole_page_count);
		if (bpu_extent_end(extent) < bpu_extent_end(other))
			link = &parent->rb_left;
		else
			link = &parent->rb_right;
	}
	extent->max_hole_page_count = extent->hole_page_count;
	rb_link_node(&extent->node, parent, link);
	rb_insert_augmented(&extent->node, holes, &hole_callbacks);
}

void bpu_extent_set_hole(struct rb_root *holes, struct bpu_extent *extent,
			 unsigned long hole_page_count)
{
	bool linked = extent->hole_page_count;

	if (linked && !hole_page_count)
		rb_erase_augmented(&extent->node, holes, &hole_callbacks);
	extent->hole_page_count = hole_page_count;
	if (hole_page_count && linked)
		hole_callbacks_propagate(&extent->node, NULL);
	else if (hole_page_count)
		link_hole(holes, extent);
}

unsigned long bpu_extent_get_largest_hole(struct rb_root *holes)
{
	return holes->rb_node ? to_extent(holes->rb_node)->max_hole_page_count : 0;
}

/* The recursion depth is at most the height of the tree. */
static struct bpu_extent *search_subtree(struct rb_node *rb, unsigned long min_pfn,
					 unsigned long page_count)
{
	for (; rb && to_extent(rb)->max_hole_page_count >= page_count; rb = rb->rb_right) {
		struct bpu_extent *extent = to_extent(rb), *lower;
		unsigned long start = bpu_extent_end(extent);

		lower = start > min_pfn ? search_subtree(rb->rb_left, min_pfn, page_count) : NULL;
		if (lower)
			return lower;
		if (max(start, min_pfn) + page_count <= start + extent->hole_page_count)
			return extent;
	}
	return NULL;
}

/* Returns the extent before the lowest hole with @page_count pages at or above @min_pfn. */
struct bpu_extent *bpu_extent_find_first_fit(struct rb_root *holes, unsigned long min_pfn,
					     unsigned long page_count)
{
	return search_subtree(holes->rb_node, min_pfn, page_count);
}

/* Inserts @extent, whose pfn and page_count are set, into the hole after @prev. */
void bpu_extent_insert(struct rb_root *holes, struct bpu_extent *prev, struct bpu_extent *extent)
{
	unsigned long end = bpu_extent_end(prev) + prev->hole_page_count;

	extent->block = prev->block;
	extent->hole_page_count = 0;
	list_add(&extent->block_link, &prev->block_link);
	bpu_extent_set_hole(holes, prev, extent->pfn - bpu_extent_end(prev));
	bpu_extent_set_hole(holes, extent, end - bpu_extent_end(extent));
}

void bpu_extent_remove(struct rb_root *holes, struct bpu_extent *extent)
{
	struct bpu_extent *prev = list_prev_entry(extent, block_link);
	unsigned long hole_page_count =
		prev->hole_page_count + extent->page_count + extent->hole_page_count;

	list_del(&extent->block_link);
	bpu_extent_set_hole(holes, extent, 0);
	bpu_extent_set_hole(holes, prev, hole_page_count);
}
