// SPDX-License-Identifier: GPL-2.0
/*
 * Correct programs, for which the checker must report nothing and change no result.
 */
#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <dnn/hb_sys.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "harness/vivid.h"
#include "lib/vendor/stub.h"

#define THREAD_COUNT 4

static void process_frames(void)
{
	for (int i = 0; i < 5; i++)
		process_frame(input, output, i);
}

static void allocate_every_frame(void)
{
	watch_buffers = false;
	for (int i = 0; i < 50; i++) {
		struct tensor frame = alloc_tensor(i % 2 ? FRAME_SIZE : 12, true);

		TEST_ASSERT(is_filled_with(frame.data, frame.size, 0));
		memset(frame.data, 1, frame.size);
		flush_tensor(frame, FLUSH_CLEAN);
		TEST_ASSERT(submit_tensor(frame) == frame.phys);
		free_tensor(frame);
	}
}

static void *free_in_thread(void *tensor)
{
	free_tensor(*(struct tensor *)tensor);
	return NULL;
}

/* The usage patterns of Documentation/porting.md that no other scenario has. */
static void follow_usage_patterns(void)
{
	static char camera_frame[PAGE];
	BPU_MEMORY_S unfilled = { 0 }, camera = { 0x4000000, camera_frame, PAGE };
	BPU_MEMORY_S mem = { output.phys, output.data, output.size };
	struct tensor copy = alloc_tensor(PAGE, true);
	pthread_t thread;

	copy.phys = (uint32_t)copy.phys;
	TEST_ASSERT(!pthread_create(&thread, NULL, free_in_thread, &copy));
	TEST_ASSERT(!pthread_join(thread, NULL) && !HB_SYS_bpuMemFree(&unfilled));
	TEST_ASSERT(HB_SYS_isMemCachable(&mem) && !HB_SYS_isMemCachable(&camera));

	memset(output.data + 640, 1, output.size - 640);
	flush_tensor(get_slice(output, 640, 2 * output.size), FLUSH_CLEAN);
	/* NOLINTNEXTLINE(cert-env33-c): system() is under test */
	TEST_ASSERT(!system("true"));
	for (int i = 0; i < 3; i++) {
		model_fill_dram(submit_tensor(output), output.size, i);
		flush_tensor(output, FLUSH_INVALIDATE);
		flush_tensor(output, FLUSH_INVALIDATE);
		TEST_ASSERT(is_filled_with(output.data, output.size, i));
	}
}

static void use_uncached_buffers(void)
{
	struct tensor source = alloc_tensor(TENSOR_SIZE, false);
	struct tensor destination = alloc_tensor(TENSOR_SIZE, false);

	memset(source.data, 5, source.size);
	run_inference(source, destination);
	TEST_ASSERT(is_filled_with(destination.data, destination.size, 6));
	process_frame(source, destination, 7);
	free_tensor(source);
	free_tensor(destination);
}

static void fill_next_input_during_inference(void)
{
	struct tensor halves[] = { get_slice(input, 0, 49920), get_slice(input, 49920, 49920) };

	memset(halves[0].data, 1, halves[0].size);
	for (int i = 0; i < 6; i++) {
		flush_tensor(halves[i % 2], FLUSH_CLEAN);
		memset(halves[!(i % 2)].data, i + 2, halves[0].size);
		run_inference(halves[i % 2], output);
		flush_tensor(output, FLUSH_INVALIDATE);
		TEST_ASSERT(is_filled_with(output.data, halves[0].size, i + 2));
	}
	flush_tensor(halves[0], FLUSH_CLEAN);
}

static void read_beside_stale_lines(void)
{
	process_frame(input, output, 1);
	model_fill_dram(submit_tensor(output) + 128, 64, 9);
	TEST_ASSERT(is_filled_with(output.data, 128, 2));
	TEST_ASSERT(is_filled_with(output.data + 192, output.size - 192, 2));
	atomic_fetch_add((atomic_int *)output.data, 1);
	TEST_ASSERT(read_byte(output.data) == 3);
	flush_tensor(output, FLUSH_CLEAN);
}

/* The stores repeat the values of the last read, in some bytes and then in all. */
static void overwrite_unread_output(void)
{
	process_frame(input, output, 1);
	model_fill_dram(submit_tensor(output) + 50000, 50000, 9);
	for (size_t i = 0; i < output.size; i++)
		write_byte(output.data + i, i % 16 ? 2 : 3);
	flush_tensor(output, FLUSH_CLEAN);

	/* An unaligned store enters the first stale line, and the CPU reads its own data. */
	process_frame(input, output, 1);
	model_fill_dram(submit_tensor(output) + 1024, output.size - 1024, 9);
	memcpy(output.data + 1016, output.data, 16);
	memset(output.data + 1032, 2, output.size - 1032);
	flush_tensor(input, FLUSH_CLEAN);
	TEST_ASSERT(is_filled_with(output.data, output.size, 2));
	flush_tensor(output, FLUSH_CLEAN);
	TEST_ASSERT(model_dram_equals(output.phys, output.size, 2));
}

/* Each call gets protected pages, because a flush precedes it. */
static void require_transfer(ssize_t size, struct tensor tensor)
{
	TEST_ASSERT(size == (ssize_t)tensor.size);
	flush_tensor(tensor, FLUSH_CLEAN);
}

static void pass_buffers_to_kernel(void)
{
	struct tensor part = get_slice(output, 4000, 9000);
	struct iovec vector = { part.data, part.size };
	struct msghdr message = { .msg_iov = &vector, .msg_iovlen = 1 };
	FILE *file = tmpfile();
	int sockets[2];

	process_frame(input, output, 1);
	TEST_ASSERT(file && !socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
	require_transfer(fwrite(output.data, 1, output.size, file), output);
	TEST_ASSERT(!fseek(file, 0, SEEK_SET));
	require_transfer(fread(input.data, 1, input.size, file), input);
	require_transfer(pwrite(fileno(file), output.data, output.size, 0), output);
	require_transfer(pread(fileno(file), input.data, input.size, 0), input);
	lseek(fileno(file), 0, SEEK_SET);
	require_transfer(read(fileno(file), input.data, input.size), input);
	require_transfer(writev(sockets[0], &vector, 1), part);
	require_transfer(recvmsg(sockets[1], &message, 0), part);
	require_transfer(sendmsg(sockets[0], &message, 0), part);
	require_transfer(readv(sockets[1], &vector, 1), part);
	require_transfer(send(sockets[0], part.data, part.size, 0), part);
	require_transfer(recv(sockets[1], input.data, part.size, 0), get_slice(input, 0, part.size));
	TEST_ASSERT(model_dram_equals(submit_tensor(input), input.size, 2));
	fclose(file);
}

static void copy_with_library_calls(void)
{
	static char data[TENSOR_SIZE];
	hbSysMem source = { input.phys, input.data, input.size };
	hbSysMem destination = { output.phys, output.data, output.size };

	for (int i = 1; i < 4; i++) {
		TEST_ASSERT(!hbSysWriteMem(&source, memset(data, i, sizeof(data)), sizeof(data)));
		run_inference(input, output);
		TEST_ASSERT(!hbSysReadMem(data, &destination, sizeof(data)));
		TEST_ASSERT(is_filled_with(data, sizeof(data), i + 1));
	}
	TEST_ASSERT(!hbmem_dmacpy((uintptr_t)input.data, (uintptr_t)output.data, input.size));
	TEST_ASSERT(model_dram_equals(submit_tensor(input), input.size, 4));
}

static void share_with_process(void)
{
	size_t offset = output.data - output_buffer.data;
	BPU_MEMORY_S mem;
	int sockets[2];
	uint8_t tag;
	pid_t child;

	TEST_ASSERT(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	child = fork();
	if (!child) {
		TEST_ASSERT(!bpu_mem_import(receive_fd(sockets[1], &tag), &mem));
		TEST_ASSERT(is_filled_with((char *)mem.virAddr + offset, output.size, 1));
		memset((char *)mem.virAddr + offset, 2, output.size);
		_exit(HB_SYS_bpuMemFree(&mem));
	}
	/* Two CPUs need no flush between them. */
	memset(output.data, 1, output.size);
	send_fd(sockets[0], bpu_mem_export(output.data), 0);
	TEST_ASSERT(wait_for_success(child) && is_filled_with(output.data, output.size, 2));
	flush_tensor(output, FLUSH_CLEAN);
	TEST_ASSERT(model_dram_equals(submit_tensor(output), output.size, 2));
}

static void map_physical_range(void)
{
	void *view;

	memset(output.data, 1, output.size);
	TEST_ASSERT(!HB_SYS_virAddrAlloc(&view, &output.phys, output.size));
	TEST_ASSERT(is_filled_with(view, output.size, 1));
	memset(view, 2, output.size);
	TEST_ASSERT(is_filled_with(output.data, output.size, 2) && !HB_SYS_virAddrFree(view));
}

static void capture_with_vivid(void)
{
	BPU_MEMORY_S mems[VIVID_FRAME_COUNT];
	int video_fd = open_vivid("/dev/video0");

	TEST_ASSERT(video_fd >= 0);
	for (int i = 0; i < VIVID_FRAME_COUNT; i++)
		TEST_ASSERT(!HB_SYS_bpuMemAlloc("camera", VIVID_FRAME_SIZE, true, &mems[i]));
	for (int channel = 0; channel < 2; channel++) {
		capture_frames(video_fd, mems, channel);
		for (int i = 0; i < VIVID_FRAME_COUNT; i++) {
			TEST_ASSERT(!HB_SYS_flushMemCache(&mems[i], HB_SYS_MEM_CACHE_INVALIDATE));
			TEST_ASSERT(is_solid_frame(mems[i].virAddr, channel));
		}
	}
	for (int i = 0; i < VIVID_FRAME_COUNT; i++)
		TEST_ASSERT(!HB_SYS_bpuMemFree(&mems[i]));
}

/* The threads' slices share pages. */
static void *process_slices(void *index)
{
	const size_t size = 6400, offset = (uintptr_t)index * size;
	sigset_t all_signals;

	sigfillset(&all_signals);
	pthread_sigmask(SIG_BLOCK, &all_signals, NULL);
	for (int i = 0; i < 10; i++)
		process_frame(get_slice(input, offset, size), get_slice(output, offset, size), i);
	return NULL;
}

static void process_in_threads(void)
{
	pthread_t threads[THREAD_COUNT];

	for (uintptr_t i = 0; i < THREAD_COUNT; i++)
		TEST_ASSERT(!pthread_create(&threads[i], NULL, process_slices, (void *)i));
	for (int i = 0; i < THREAD_COUNT; i++)
		TEST_ASSERT(!pthread_join(threads[i], NULL));
}

/* The child's exit() must report no leak of its parent's buffers. */
static void process_in_child(void)
{
	pid_t child;

	process_frame(input, output, 1);
	child = fork();
	if (!child) {
		process_frame(input, output, 2);
		memset(input.data, 5, input.size);
		exit(0);
	}
	TEST_ASSERT(wait_for_success(child) && is_filled_with(output.data, output.size, 3));
	flush_tensor(input, FLUSH_CLEAN);
	TEST_ASSERT(model_dram_equals(submit_tensor(input), input.size, 5));
}

static sigjmp_buf fault_return;

static void return_from_fault(int number)
{
	siglongjmp(fault_return, number);
}

static void handle_own_faults(void)
{
	uint8_t *inaccessible = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int status;

	TEST_ASSERT(signal(SIGSEGV, return_from_fault) == SIG_DFL);
	TEST_ASSERT(!sigsetjmp(fault_return, true));
	process_frame(input, output, 1);
	if (!sigsetjmp(fault_return, true)) {
		read_byte(inaccessible);
		abort();
	}

	TEST_ASSERT(signal(SIGSEGV, SIG_DFL) == return_from_fault);
	if (!fork())
		_exit(read_byte(inaccessible));
	TEST_ASSERT(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
	process_frame(input, output, 2);
}

const struct scenario scenarios[] = {
	SCENARIO(process_frames),
	SCENARIO(allocate_every_frame),
	SCENARIO(follow_usage_patterns),
	SCENARIO(use_uncached_buffers),
	SCENARIO(fill_next_input_during_inference),
	SCENARIO(read_beside_stale_lines),
	SCENARIO(overwrite_unread_output),
	SCENARIO(pass_buffers_to_kernel),
	SCENARIO(copy_with_library_calls),
	SCENARIO(share_with_process),
	SCENARIO(map_physical_range),
	SCENARIO(capture_with_vivid),
	SCENARIO(process_in_threads),
	SCENARIO(process_in_child),
	SCENARIO(handle_own_faults),
	{ 0 },
};
