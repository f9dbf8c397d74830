// SPDX-License-Identifier: GPL-2.0
/*
 * The command line of the checked programs, and their calls through each API.
 */
#include <bpu_predict/bpu_predict_extension.h>
#include <dnn/hb_sys.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client.h"
#include "lib/vendor/stub.h"

struct tensor input, output, output_buffer;
bool watch_buffers = true;

static enum { API_PREDICT, API_DNN, API_HBMEM } api;

struct tensor alloc_tensor(size_t size, bool cacheable)
{
	BPU_MEMORY_S predict_mem;
	struct tensor tensor;
	hbSysMem dnn_mem;

	if (api == API_PREDICT) {
		TEST_ASSERT(!HB_SYS_bpuMemAlloc("a\t\"tensor\"", size, cacheable, &predict_mem));
		tensor = (struct tensor){ predict_mem.virAddr, predict_mem.phyAddr, size };
	} else if (api == API_DNN) {
		TEST_ASSERT(!(cacheable ? hbSysAllocCachedMem : hbSysAllocMem)(&dnn_mem, size));
		tensor = (struct tensor){ dnn_mem.virAddr, dnn_mem.phyAddr, size };
	} else {
		uint64_t addr = bpu_mem_alloc(size, cacheable);

		TEST_ASSERT(addr);
		tensor = (struct tensor){ (uint8_t *)addr, bpu_mem_phyaddr(addr), size };
	}
	if (watch_buffers)
		model_watch_range(tensor.phys, size, 0);
	if (watch_buffers && !cacheable)
		model_set_type(tensor.phys, size, MODEL_TYPE_UNCACHED);
	return tensor;
}

void flush_tensor(struct tensor tensor, int flag)
{
	if (api == API_PREDICT)
		HB_SYS_flushMemCache(&(BPU_MEMORY_S){ tensor.phys, tensor.data, tensor.size }, flag);
	else if (api == API_DNN)
		hbSysFlushMem(&(hbSysMem){ tensor.phys, tensor.data, tensor.size }, flag);
	else
		bpu_mem_cache_flush((uintptr_t)tensor.data, tensor.size, flag);
}

void free_tensor(struct tensor tensor)
{
	if (api == API_PREDICT)
		HB_SYS_bpuMemFree(&(BPU_MEMORY_S){ tensor.phys, tensor.data, tensor.size });
	else if (api == API_DNN)
		hbSysFreeMem(&(hbSysMem){ tensor.phys, tensor.data, tensor.size });
	else
		bpu_mem_free((uintptr_t)tensor.data);
}

uint64_t submit_tensor(struct tensor tensor)
{
	return stub_translate_for_bpu((uintptr_t)tensor.data);
}

void run_inference(struct tensor source, struct tensor destination)
{
	uint8_t *data = malloc(source.size);

	TEST_ASSERT(data);
	model_read_dram(submit_tensor(source), data, source.size);
	for (size_t i = 0; i < source.size; i++)
		data[i]++;
	model_write_dram(submit_tensor(destination), data, source.size);
	free(data);
}

void process_frame(struct tensor source, struct tensor destination, uint8_t value)
{
	memset(source.data, value, source.size);
	flush_tensor(source, FLUSH_CLEAN);
	run_inference(source, destination);
	flush_tensor(destination, FLUSH_INVALIDATE);
	TEST_ASSERT(is_filled_with(destination.data, destination.size, value + 1));
}

int main(int argc, char **argv)
{
	const struct scenario *scenario = scenarios;

	TEST_ASSERT(argc == 4);
	api = !strcmp(argv[1], "predict") ? API_PREDICT :
	      !strcmp(argv[1], "dnn") ? API_DNN : API_HBMEM;
	while (strcmp(scenario->name, argv[3]) != 0)
		TEST_ASSERT((++scenario)->name);

	if (!strcmp(argv[2], "slice")) {
		output_buffer = alloc_tensor(SLICED_BUFFER_SIZE, true);
		input = get_slice(output_buffer, INPUT_OFFSET, TENSOR_SIZE);
		output = get_slice(output_buffer, OUTPUT_OFFSET, TENSOR_SIZE);
	} else {
		input = alloc_tensor(TENSOR_SIZE, true);
		output_buffer = alloc_tensor(TENSOR_SIZE, true);
		output = output_buffer;
	}
	scenario->run();

	/* Ends the watches: the model cannot see that a scrub zeroes a line that is zero. */
	close(model_get_fd());
	if (output.size == output_buffer.size)
		free_tensor(input);
	if (output_buffer.data)
		free_tensor(output_buffer);
	return 0;
}
