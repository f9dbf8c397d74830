/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_SLICES_H
#define BPU_CHECK_SLICES_H

#include "buffer.h"

#define MAX_SLICE_COUNT 64

/* The ranges of a buffer that the program has flushed, oldest first. */
struct slices {
	struct range ranges[MAX_SLICE_COUNT];
	size_t count;
};

/**
 * struct submitted_ranges - what the BPU reads when it receives an address
 * @tensor:	the bytes that it presumably reads
 * @remainder:	the following bytes, which the program has never treated as another slice
 */
struct submitted_ranges {
	struct range tensor;
	struct range remainder;
};

void add_slice(struct slices *slices, struct range range);
struct submitted_ranges get_submitted_ranges(const struct slices *slices, size_t offset,
					     size_t buffer_size);

#endif
