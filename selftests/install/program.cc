// SPDX-License-Identifier: GPL-2.0
/*
 * A user's C++ program, built with nothing but pkg-config's flags. It uses both
 * of the vendor's APIs.
 */
#include <err.h>
#include <string>

#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <dnn/hb_sys.h>

int main()
{
	std::string sent = "a tensor", received(sent.size(), ' ');
	BPU_MEMORY_S frame;
	hbSysMem tensor;

	if (HB_SYS_bpuMemAlloc("frame", 4096, false, &frame) || hbSysAllocCachedMem(&tensor, 4096))
		errx(1, "cannot allocate");
	if (frame.phyAddr == tensor.phyAddr)
		errx(1, "two buffers have one address");
	if (hbSysWriteMem(&tensor, &sent[0], sent.size()) ||
	    hbSysReadMem(&received[0], &tensor, received.size()) || received != sent)
		errx(1, "wrong contents");
	if (hbSysFreeMem(&tensor) || HB_SYS_bpuMemFree(&frame))
		errx(1, "cannot free");
}
