// SPDX-License-Identifier: GPL-2.0
/*
 * The hbSys* calls.
 */
#include <bpu_mem_dnn.h>
#include <stddef.h>

#include "harness/model_client.h"
#include "harness/harness.h"
#include "harness/helpers.h"

#define INVALID HB_SYS_INVALID_ARGUMENT

_Static_assert(sizeof(hbSysMem) == 24 && offsetof(hbSysMem, memSize) == 16 &&
	       INVALID == -6000129 && HB_SYS_OUT_OF_MEMORY == -6000130, "not the vendor's ABI");

FIXTURE(dnn) {
	hbSysMem mem;
};

BOTH_CACHE_MODES(dnn);

FIXTURE_SETUP(dnn)
{
	memset(&self->mem, 0xa5, sizeof(self->mem));
	ASSERT_EQ(0, (variant->flags ? hbSysAllocCachedMem : hbSysAllocMem)(&self->mem, 1000));
}

FIXTURE_TEARDOWN(dnn)
{
	hbSysMem copy = self->mem;

	EXPECT_EQ(0, hbSysFreeMem(&self->mem));
	EXPECT_EQ(NULL, self->mem.virAddr);
	EXPECT_EQ(0, count_buffer_mappings());
	EXPECT_EQ(0, hbSysFreeMem(&self->mem));
	EXPECT_EQ(INVALID, hbSysFreeMem(&copy));
}

TEST_F(dnn, allocation_matches_the_query)
{
	struct bpu_mem_query query = { .fd = bpu_mem_export(self->mem.virAddr) };

	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	EXPECT_EQ(variant->flags, query.flags & BPU_MEM_CACHEABLE);
	EXPECT_EQ(query.phys, self->mem.phyAddr);
	EXPECT_EQ(1000, self->mem.memSize);
}

static unsigned long get_label_address(const hbSysMem *mem)
{
	struct bpu_mem_query query = { .fd = bpu_mem_export(mem->virAddr) };

	TEST_ASSERT(!ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query) && !close(query.fd));
	TEST_ASSERT(!strncmp(query.name, "dnn_test+0x", strlen("dnn_test+0x")));
	return strtoul(strchr(query.name, '+'), NULL, 16);
}

static __attribute__((noinline)) void alloc_at_two_call_sites(hbSysMem mems[2])
{
	TEST_ASSERT(!hbSysAllocMem(&mems[0], 1) && !hbSysAllocCachedMem(&mems[1], 1));
}

/* The later rounds get cached labels and reused buffers. */
TEST(label_is_the_call_site)
{
	hbSysMem mems[2];

	for (int round = 0; round < 5; round++) {
		alloc_at_two_call_sites(mems);
		EXPECT_NE(get_label_address(&mems[0]), get_label_address(&mems[1]));
		for (int i = 0; i < 2; i++) {
			EXPECT_GT(256, get_label_address(&mems[i]) - (uintptr_t)alloc_at_two_call_sites);
			EXPECT_EQ(0, hbSysFreeMem(&mems[i]));
		}
	}
}

TEST_F(dnn, flush_cleans_and_invalidates)
{
	REQUIRE_MODEL();
	model_watch_mapping(self->mem.virAddr, 1000, 0);
	memset(self->mem.virAddr, 1, 1000);
	ASSERT_EQ(0, hbSysFlushMem(&self->mem, HB_SYS_MEM_CACHE_CLEAN));
	EXPECT_TRUE(model_dram_equals(self->mem.phyAddr, 1000, 1));
	model_fill_dram(self->mem.phyAddr, 1000, 2);
	ASSERT_EQ(0, hbSysFlushMem(&self->mem, HB_SYS_MEM_CACHE_INVALIDATE));
	EXPECT_TRUE(is_filled_with(self->mem.virAddr, 1000, 2));
}

TEST_F(dnn, copies_flush_and_preserve_other_writes)
{
	char data[1000];

	REQUIRE_MODEL();
	model_watch_mapping(self->mem.virAddr, 1000, 0);
	model_fill_dram(self->mem.phyAddr, 1000, 2);
	ASSERT_EQ(0, hbSysWriteMem(&self->mem, memset(data, 1, 100), 100));
	EXPECT_TRUE(model_dram_equals(self->mem.phyAddr, 100, 1));
	EXPECT_TRUE(model_dram_equals(self->mem.phyAddr + 100, 900, 2));

	memset(self->mem.virAddr, 3, 64);
	ASSERT_EQ(0, hbSysReadMem(data, &self->mem, 1000));
	EXPECT_TRUE(is_filled_with(data, 64, 3));
	EXPECT_TRUE(is_filled_with(data + 100, 900, 2));
}

TEST_F(dnn, invalid_arguments)
{
	char data[1001];
	hbSysMem crop = self->mem, foreign = { .virAddr = data, .memSize = 1 }, mem;

	memset(data, 1, sizeof(data));
	crop.virAddr = (char *)crop.virAddr + 1;
	EXPECT_EQ(INVALID, hbSysWriteMem(&self->mem, data, 1001));
	EXPECT_EQ(INVALID, hbSysWriteMem(&crop, data, 1000));
	EXPECT_EQ(INVALID, hbSysReadMem(data, &crop, 1000));
	EXPECT_TRUE(is_filled_with(self->mem.virAddr, 1000, 0) &&
		    is_filled_with(data, sizeof(data), 1));
	EXPECT_EQ(INVALID, hbSysWriteMem(&foreign, data, 1));
	EXPECT_EQ(INVALID, hbSysWriteMem(&self->mem, NULL, 1));
	EXPECT_EQ(INVALID, hbSysReadMem(data, NULL, 1));
	EXPECT_EQ(INVALID, hbSysFlushMem(&self->mem, 0));
	EXPECT_EQ(INVALID, hbSysFlushMem(NULL, 1));
	EXPECT_EQ(INVALID, hbSysFreeMem(NULL));
	EXPECT_EQ(INVALID, hbSysFreeMem(&crop));
	EXPECT_EQ(INVALID, hbSysAllocMem(NULL, 1));
	EXPECT_EQ(INVALID, hbSysAllocMem(&mem, 0));

	ASSERT_NE(NULL, freopen("/dev/null", "w", stderr));
	EXPECT_EQ(HB_SYS_OUT_OF_MEMORY, hbSysAllocMem(&mem, UINT32_MAX));
	EXPECT_EQ(NULL, mem.virAddr);
}

TEST_F(dnn, registration_is_a_no_op)
{
	hbSysMem copy = self->mem, foreign = { .virAddr = &copy, .memSize = 1 };

	EXPECT_EQ(0, hbSysRegisterMem(&copy));
	EXPECT_EQ(0, hbSysUnregisterMem(&copy));
	EXPECT_EQ(self->mem.virAddr, copy.virAddr);
	EXPECT_EQ(1, count_buffer_mappings());
	EXPECT_EQ(HB_SYS_REGISTER_MEM_FAILED, hbSysRegisterMem(&foreign));
	EXPECT_EQ(INVALID, hbSysUnregisterMem(&foreign));
	EXPECT_EQ(INVALID, hbSysRegisterMem(NULL));
	EXPECT_EQ(INVALID, hbSysUnregisterMem(NULL));
}

TEST_F(dnn, import_fills_the_structure)
{
	int fd = bpu_mem_export(self->mem.virAddr);
	hbSysMem import;

	ASSERT_EQ(0, bpu_mem_import_dnn(fd, &import));
	EXPECT_EQ(self->mem.phyAddr, import.phyAddr);
	EXPECT_EQ(1000, import.memSize);
	EXPECT_EQ(0, hbSysWriteMem(&import, "data", 5));
	EXPECT_STREQ("data", (char *)self->mem.virAddr);
	EXPECT_EQ(0, hbSysFreeMem(&import));
	EXPECT_EQ(EINVAL, ERRNO(bpu_mem_import_dnn(fd, NULL)));
	close(fd);
	EXPECT_EQ(EBADF, ERRNO(bpu_mem_import_dnn(fd, &import)));
}

TEST(write_to_a_read_only_import_is_refused)
{
	hbSysMem import;
	char byte = 1;

	ASSERT_EQ(0, bpu_mem_import_dnn(alloc_heap_fd(PAGE, O_RDONLY), &import));
	EXPECT_EQ(INVALID, hbSysWriteMem(&import, &byte, 1));
	EXPECT_EQ(0, hbSysReadMem(&byte, &import, 1));
	EXPECT_EQ(0, byte);
}

TEST_HARNESS_MAIN
