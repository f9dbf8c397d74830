// SPDX-License-Identifier: GPL-2.0
/*
 * Both shared libraries, with a library of any name after them in the lookup order.
 */
#include <dnn/hb_sys.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <dlfcn.h>

#include "harness/harness.h"
#include "harness/helpers.h"
#include "vendor/recorder.h"

TEST(foreign_addresses_are_forwarded)
{
	char frame[64];
	BPU_MEMORY_S camera = { PAGE, frame, sizeof(frame) };
	hbSysMem tensor = { PAGE, frame, sizeof(frame) };
	void *addr;

	EXPECT_EQ(101, HB_SYS_flushMemCache(&camera, HB_SYS_MEM_CACHE_CLEAN));
	EXPECT_EQ(&camera, recorded_argument);
	EXPECT_EQ(102, HB_SYS_isMemCachable(&camera));
	EXPECT_EQ(103, HB_SYS_bpuMemFree(&camera));
	EXPECT_EQ(&frame[0], camera.virAddr);
	EXPECT_EQ(104, HB_SYS_getMemInfo(frame, NULL, NULL));
	EXPECT_EQ(105, HB_SYS_virAddrAlloc(&addr, &camera.phyAddr, 1));
	EXPECT_EQ(106, HB_SYS_virAddrFree(frame));
	EXPECT_EQ(&frame[0], recorded_argument);

	EXPECT_EQ(201, hbSysFlushMem(&tensor, HB_SYS_MEM_CACHE_CLEAN));
	EXPECT_EQ(202, hbSysWriteMem(&tensor, frame, 1));
	EXPECT_EQ(203, hbSysReadMem(frame, &tensor, 1));
	EXPECT_EQ(205, hbSysRegisterMem(&tensor));
	EXPECT_EQ(206, hbSysUnregisterMem(&tensor));
	EXPECT_EQ(204, hbSysFreeMem(&tensor));
	EXPECT_EQ(&tensor, recorded_argument);
}

TEST(own_addresses_are_not_forwarded)
{
	BPU_MEMORY_S mem, interior, zeroed = { 0 };
	void *addr;

	ASSERT_EQ(0, HB_SYS_bpuMemAlloc("", 100, true, &mem));
	interior = (BPU_MEMORY_S){ mem.phyAddr + 1, (char *)mem.virAddr + 1, 1 };
	EXPECT_EQ(1, HB_SYS_isMemCachable(&interior));
	EXPECT_EQ(0, HB_SYS_flushMemCache(&interior, HB_SYS_MEM_CACHE_CLEAN));
	EXPECT_EQ(BPU_ERR_INVALID_PARAMETER, HB_SYS_flushMemCache(&mem, 7));
	EXPECT_EQ(BPU_ERR_INVALID_PARAMETER, HB_SYS_bpuMemFree(&interior));
	EXPECT_EQ(BPU_ERR_INVALID_PARAMETER, HB_SYS_virAddrAlloc(&addr, &mem.phyAddr, 101));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&mem));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&zeroed));
	EXPECT_EQ(NULL, recorded_argument);
}

TEST(libraries_share_one_buffer_table)
{
	BPU_MEMORY_S mem;
	hbSysMem tensor;

	ASSERT_EQ(0, hbSysAllocCachedMem(&tensor, 100));
	mem = (BPU_MEMORY_S){ tensor.phyAddr, tensor.virAddr, tensor.memSize };
	EXPECT_EQ(1, HB_SYS_isMemCachable(&mem));
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&mem));
	EXPECT_EQ(0, count_buffer_mappings());
}

TEST(each_library_exports_one_api)
{
	void *predict = dlopen("libbpu_mem.so.0", RTLD_NOW | RTLD_NOLOAD);
	void *dnn = dlopen("libbpu_mem_dnn.so.0", RTLD_NOW | RTLD_NOLOAD);

	ASSERT_TRUE(predict && dnn);
	EXPECT_NE(NULL, dlsym(predict, "HB_SYS_bpuMemFree"));
	EXPECT_EQ(NULL, dlsym(predict, "hbSysFreeMem"));
	EXPECT_NE(NULL, dlsym(dnn, "hbSysFreeMem"));
	EXPECT_EQ(NULL, dlsym(dnn, "HB_SYS_bpuMemFree"));
}

TEST_HARNESS_MAIN
