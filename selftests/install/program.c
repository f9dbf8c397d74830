// SPDX-License-Identifier: GPL-2.0
/*
 * A user's C program, built with nothing but pkg-config's flags. What it writes
 * through the library must be there in a second mapping of the buffer.
 */
#include <err.h>
#include <string.h>
#include <sys/mman.h>

#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <linux/bpu_mem.h>

#define SIZE 460800

int main(void)
{
	BPU_MEMORY_S mem;
	char *view;

	if (HB_SYS_bpuMemAlloc("frame", SIZE, true, &mem))
		errx(1, "cannot allocate");
	memset(mem.virAddr, 'x', SIZE);
	if (HB_SYS_flushMemCache(&mem, HB_SYS_MEM_CACHE_CLEAN))
		errx(1, "cannot clean");

	view = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, bpu_mem_export(mem.virAddr), 0);
	if (view == MAP_FAILED)
		err(1, "cannot map the exported buffer");
	if (!mem.phyAddr || view[0] != 'x' || view[SIZE - 1] != 'x')
		errx(1, "wrong address or contents");
	if (HB_SYS_bpuMemFree(&mem))
		errx(1, "cannot free");
	return 0;
}
