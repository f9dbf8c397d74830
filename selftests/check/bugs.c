// SPDX-License-Identifier: GPL-2.0
/*
 * One bug in each scenario. The program uses only the vendor's calls, so it also links
 * without bpu_mem. check_test.c has the expected reports.
 */
#include <string.h>
#include <unistd.h>

#include "client.h"

/* A bug in a loop must be reported once. */
#define FRAME_COUNT 3

static void omit_clean(void)
{
	process_frame(input, output, 1);
	for (int i = 0; i < FRAME_COUNT; i++) {
		memset(input.data, 2 + i, input.size);
		run_inference(input, output);
	}
}

static void omit_first_clean(void)
{
	memset(input.data + 70000, 1, 10);
	run_inference(input, output);
}

static void omit_clean_of_two_planes(void)
{
	memset(input.data, 1, input.size);
	submit_tensor(input);
	submit_tensor(get_slice(input, 64000, 32000));
}

static void write_after_clean(void)
{
	process_frame(input, output, 1);
	write_byte(input.data + 5000, 2);
	run_inference(input, output);
}

static void clean_too_little(void)
{
	for (int i = 0; i < FRAME_COUNT; i++) {
		memset(input.data, 1 + i, input.size);
		flush_tensor(get_slice(input, 0, 64000), FLUSH_CLEAN);
		run_inference(input, output);
		flush_tensor(output, FLUSH_INVALIDATE);
	}
}

static void omit_clean_after_read_call(void)
{
	int fds[2];

	TEST_ASSERT(!pipe(fds) && write(fds[1], "pixels", 6) == 6);
	TEST_ASSERT(read(fds[0], input.data + 9000, 6) == 6);
	run_inference(input, output);
}

static void omit_clean_in_child(void)
{
	pid_t child = fork();

	if (!child) {
		write_byte(input.data + 1, 1);
		submit_tensor(input);
		_exit(0);
	}
	TEST_ASSERT(wait_for_success(child));
}

static void produce_output(uint8_t value)
{
	memset(input.data, value, input.size);
	flush_tensor(input, FLUSH_CLEAN);
	run_inference(input, output);
}

static void omit_invalidate(void)
{
	process_frame(input, output, 1);
	for (int i = 0; i < FRAME_COUNT; i++) {
		produce_output(2 + i);
		/* The program sees the old result, as it can on a board. */
		TEST_ASSERT(read_byte(output.data) == 2);
	}
}

static void invalidate_too_early(void)
{
	process_frame(input, output, 1);
	flush_tensor(output, FLUSH_INVALIDATE);
	produce_output(2);
	read_byte(output.data);
}

static void invalidate_too_little(void)
{
	process_frame(input, output, 1);
	produce_output(2);
	flush_tensor(get_slice(output, 0, 640), FLUSH_INVALIDATE);
	for (size_t i = 0; i < output.size; i++)
		read_byte(output.data + i);
}

static void omit_invalidate_before_write_call(void)
{
	int fds[2];

	process_frame(input, output, 1);
	produce_output(2);
	TEST_ASSERT(!pipe(fds) && write(fds[1], output.data, 100) == 100);
}

static void omit_invalidate_on_new_buffer(void)
{
	struct tensor result = alloc_tensor(TENSOR_SIZE, true);

	run_inference(input, result);
	TEST_ASSERT(is_filled_with(result.data, result.size, 1));
	free_tensor(result);
}

static void invalidate_instead_of_clean(void)
{
	memset(input.data, 1, 64000);
	flush_tensor(input, FLUSH_INVALIDATE);
}

static void clean_instead_of_invalidate(void)
{
	process_frame(input, output, 1);
	produce_output(2);
	flush_tensor(output, FLUSH_CLEAN);
	read_byte(output.data);
}

static void draw_on_stale_output(void)
{
	process_frame(input, output, 1);
	produce_output(2);
	write_byte(output.data + 6400, 1);
	flush_tensor(output, FLUSH_CLEAN);
}

/* The CPU's 100 bytes and the device's next 4 share the line at offset 64. */
static void share_line(bool is_device_first)
{
	struct tensor header = get_slice(output, 0, 100), result = get_slice(output, 100, 4);
	uint64_t phys;

	process_frame(input, output, 1);
	phys = submit_tensor(result);
	if (is_device_first)
		model_fill_dram(phys, result.size, 7);
	memset(header.data, 8, header.size);
	if (!is_device_first)
		model_fill_dram(phys, result.size, 7);
	flush_tensor(header, FLUSH_CLEAN);
}

static void share_line_device_first(void)
{
	share_line(true);
}

static void share_line_cpu_first(void)
{
	share_line(false);
}

static void write_past_end(void)
{
	memset(output.data, 1, output.size + 8);
	flush_tensor(output, FLUSH_CLEAN);
}

static void write_past_last_page(void)
{
	write_byte(output.data + output.size + PAGE, 1);
}

static void read_past_last_page(void)
{
	read_byte(output.data + output.size + PAGE);
}

static void write_before_start(void)
{
	write_byte(output_buffer.data - 1, 1);
}

static void read_call_past_end(void)
{
	TEST_ASSERT(read(open("/dev/zero", O_RDONLY), output.data, output.size + 1) < 0);
}

static void write_past_uncached_end(void)
{
	struct tensor uncached = alloc_tensor(TENSOR_SIZE, false);

	write_byte(uncached.data + uncached.size, 1);
	free_tensor(uncached);
}

/* Allocates the same size again, which gets the same memory without the checker. */
static void replace_output_buffer(void)
{
	free_tensor(output_buffer);
	watch_buffers = false;
	output_buffer = alloc_tensor(output_buffer.size, true);
}

static void write_after_free(void)
{
	replace_output_buffer();
	write_byte(output.data + 5, 1);
}

static void read_after_free(void)
{
	replace_output_buffer();
	read_byte(output.data + 5);
}

static void flush_after_free(void)
{
	replace_output_buffer();
	flush_tensor(output, FLUSH_CLEAN);
}

static void submit_after_free(void)
{
	replace_output_buffer();
	submit_tensor(output);
}

static void free_twice(void)
{
	struct tensor copy = output_buffer;

	replace_output_buffer();
	free_tensor(copy);
	write_byte(output_buffer.data, 1);
}

static void pass_invalid_flag(void)
{
	flush_tensor(output, 3);
}

static void free_interior_address(void)
{
	free_tensor(get_slice(output, 64, 64));
}

static void free_past_end(void)
{
	free_tensor(get_slice(output, output.size, 64));
}

static void leak_buffers(void)
{
	/* volatile: an unrolled loop would have several call sites. */
	for (volatile int i = 0; i < 5; i++)
		alloc_tensor(1000, true);
}

const struct scenario scenarios[] = {
	SCENARIO(omit_clean),
	SCENARIO(omit_first_clean),
	SCENARIO(omit_clean_of_two_planes),
	SCENARIO(write_after_clean),
	SCENARIO(clean_too_little),
	SCENARIO(omit_clean_after_read_call),
	SCENARIO(omit_clean_in_child),
	SCENARIO(omit_invalidate),
	SCENARIO(invalidate_too_early),
	SCENARIO(invalidate_too_little),
	SCENARIO(omit_invalidate_before_write_call),
	SCENARIO(omit_invalidate_on_new_buffer),
	SCENARIO(invalidate_instead_of_clean),
	SCENARIO(clean_instead_of_invalidate),
	SCENARIO(draw_on_stale_output),
	SCENARIO(share_line_device_first),
	SCENARIO(share_line_cpu_first),
	SCENARIO(write_past_end),
	SCENARIO(write_past_last_page),
	SCENARIO(read_past_last_page),
	SCENARIO(write_before_start),
	SCENARIO(read_call_past_end),
	SCENARIO(write_past_uncached_end),
	SCENARIO(write_after_free),
	SCENARIO(read_after_free),
	SCENARIO(flush_after_free),
	SCENARIO(submit_after_free),
	SCENARIO(free_twice),
	SCENARIO(pass_invalid_flag),
	SCENARIO(free_interior_address),
	SCENARIO(free_past_end),
	SCENARIO(leak_buffers),
	{ 0 },
};
