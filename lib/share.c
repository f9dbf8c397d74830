// SPDX-License-Identifier: MIT
/*
 * The calls of <bpu_mem.h>.
 */
#include "api.h"

static int fail_with_errno(int error)
{
	errno = error;
	return -1;
}

int bpu_mem_export(const void *addr)
{
	int ret = bpu_get_core()->export_fd(addr);

	return ret < 0 ? fail_with_errno(ret == -ESRCH ? EINVAL : -ret) : ret;
}

int bpu_mem_import(int fd, BPU_MEMORY_S *mem)
{
	struct bpu_buffer_info info;
	int ret;

	if (!mem)
		return fail_with_errno(EINVAL);
	*mem = (BPU_MEMORY_S){ 0 };
	ret = bpu_get_core()->import_fd(fd, &info);
	if (ret)
		return fail_with_errno(-ret);
	*mem = (BPU_MEMORY_S){ .phyAddr = info.phys, .virAddr = info.addr, .memSize = info.size };
	return 0;
}

void bpu_mem_trim(void)
{
	bpu_get_core()->trim();
}
