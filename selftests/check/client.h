/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The programs that check_test runs under the checker. Each is client.c and a list
 * of scenarios:
 *
 *	PROGRAM predict|dnn|hbmem whole|slice SCENARIO
 */
#ifndef BPU_TEST_CHECK_CLIENT_H
#define BPU_TEST_CHECK_CLIENT_H

#include "harness/helpers.h"
#include "harness/model_client.h"
#include "layout.h"

enum flush_flag { FLUSH_INVALIDATE = 1, FLUSH_CLEAN = 2 };

/* A buffer, or a slice of one. */
struct tensor {
	uint8_t *data;
	uint64_t phys;
	size_t size;
};

struct scenario {
	const char *name;
	void (*run)(void);
};

#define SCENARIO(function) { #function, function }

/* Ends in a zeroed entry. */
extern const struct scenario scenarios[];

/* Two cacheable buffers, or two slices of one, of TENSOR_SIZE bytes each. */
extern struct tensor input, output;
/* The buffer that contains @output. main() frees it, unless its @data is NULL. */
extern struct tensor output_buffer;

/* These call the selected API. The model watches each new buffer, if @watch_buffers. */
extern bool watch_buffers;
struct tensor alloc_tensor(size_t size, bool cacheable);
void flush_tensor(struct tensor tensor, int flag);
void free_tensor(struct tensor tensor);

/* Passes the address to the runtime, and returns the BPU's. */
uint64_t submit_tensor(struct tensor tensor);
/* The model BPU adds 1 to each byte of @source, and writes the results to @destination. */
void run_inference(struct tensor source, struct tensor destination);

static inline struct tensor get_slice(struct tensor tensor, size_t offset, size_t size)
{
	return (struct tensor){ tensor.data + offset, tensor.phys + offset, size };
}

static inline uint8_t read_byte(const uint8_t *addr)
{
	return *(const volatile uint8_t *)addr;
}

static inline void write_byte(uint8_t *addr, uint8_t value)
{
	*(volatile uint8_t *)addr = value;
}

/* A correct inference, which leaves the lines of both tensors in the cache. */
void process_frame(struct tensor source, struct tensor destination, uint8_t value);

#endif
