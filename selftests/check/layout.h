/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_CHECK_LAYOUT_H
#define BPU_TEST_CHECK_LAYOUT_H

/* Neither whole pages nor whole cache lines. */
#define TENSOR_SIZE		100000
/* As slices, the tensors share pages but no line, and the output ends the buffer. */
#define INPUT_OFFSET		192
#define OUTPUT_OFFSET		(INPUT_OFFSET + 100032)
#define SLICED_BUFFER_SIZE	(OUTPUT_OFFSET + TENSOR_SIZE)

#endif
