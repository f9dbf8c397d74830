// SPDX-License-Identifier: MIT
/*
 * One inference on a camera frame, and the effect of omitting either flush.
 *
 *	cc example.c $(pkg-config --cflags --libs bpu_mem)
 *
 * "make demo" runs it in QEMU, linked with stand-ins for the vendor's runtime,
 * the BPU and the CPU's cache. Without them, the CPU computes the result.
 */
#include <bpu_predict/bpu_predict_extension.h>
#include <stdio.h>
#include <stdlib.h>

#define WIDTH		1920
#define HEIGHT		1080
#define NV12_SIZE	(WIDTH * HEIGHT * 3 / 2)

/* A network that sums the luma of each row. Like the vendor's runtime, it takes virtual addresses. */
__attribute__((weak)) void bind_row_sum_network(const void *frame, void *sums, int width,
						int height);
__attribute__((weak)) void run_row_sum_network(void);

static uint8_t get_pixel(int frame_index, int offset)
{
	return 16 + frame_index + offset % WIDTH / 16 + offset / WIDTH / 16;
}

static void sum_rows_on_cpu(const uint8_t *pixels, uint32_t *sums)
{
	for (int y = 0; y < HEIGHT; y++) {
		sums[y] = 0;
		for (int x = 0; x < WIDTH; x++)
			sums[y] += pixels[y * WIDTH + x];
	}
}

/* Returns the number of wrong results. */
static int run_inference(BPU_MEMORY_S *frame, BPU_MEMORY_S *sums, bool clean, bool invalidate)
{
	const uint32_t *results = sums->virAddr;
	uint8_t *pixels = frame->virAddr;
	static int frame_index;
	int error_count = 0;

	frame_index++;
	for (int offset = 0; offset < NV12_SIZE; offset++)
		pixels[offset] = get_pixel(frame_index, offset);

	/* Rule 1: after the CPU writes, clean, or the BPU reads old data. */
	if (clean)
		HB_SYS_flushMemCache(frame, HB_SYS_MEM_CACHE_CLEAN);

	if (run_row_sum_network) {
		run_row_sum_network();
	} else {
		sum_rows_on_cpu(pixels, sums->virAddr);
		HB_SYS_flushMemCache(sums, HB_SYS_MEM_CACHE_CLEAN);
	}

	/* Rule 2: after the BPU writes, invalidate, or the CPU reads old data. */
	if (invalidate)
		HB_SYS_flushMemCache(sums, HB_SYS_MEM_CACHE_INVALIDATE);

	for (int y = 0; y < HEIGHT; y++) {
		uint32_t expected = 0;

		for (int x = 0; x < WIDTH; x++)
			expected += get_pixel(frame_index, y * WIDTH + x);
		error_count += results[y] != expected;
	}
	printf("  %-13s %-18s %4d of %d rows wrong\n", clean ? "clean," : "no clean,",
	       invalidate ? "invalidate:" : "no invalidate:", error_count, HEIGHT);
	return error_count;
}

int main(void)
{
	BPU_MEMORY_S frame, sums;
	bool as_expected = true;

	/* On failure, the library prints the cause on stderr. */
	if (HB_SYS_bpuMemAlloc("frame", NV12_SIZE, true, &frame) ||
	    HB_SYS_bpuMemAlloc("row_sums", HEIGHT * sizeof(uint32_t), true, &sums))
		return EXIT_FAILURE;

	printf("A %dx%d NV12 frame at %p (physical %#llx) goes to the %s.\n", WIDTH, HEIGHT,
	       frame.virAddr, (unsigned long long)frame.phyAddr,
	       run_row_sum_network ? "model BPU" : "CPU");
	if (run_row_sum_network) {
		bind_row_sum_network(frame.virAddr, sums.virAddr, WIDTH, HEIGHT);
		as_expected = run_inference(&frame, &sums, false, true) &&
			      run_inference(&frame, &sums, true, false);
	}
	as_expected &= !run_inference(&frame, &sums, true, true);

	printf("\n$ bpu-memstat\n");
	fflush(stdout);
	/* NOLINTNEXTLINE(cert-env33-c) */
	as_expected &= !system("bpu-memstat");

	HB_SYS_bpuMemFree(&frame);
	HB_SYS_bpuMemFree(&sums);
	return as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
