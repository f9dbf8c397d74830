// SPDX-License-Identifier: GPL-2.0
/*
 * The hbmem_* calls, and buffers from the vendor's allocator, beside the stand-in
 * for the vendor's libraries.
 */
#include <bpu_mem_dnn.h>
#include <bpu_predict/bpu_predict_extension.h>

#include "harness/harness.h"
#include "harness/model_client.h"
#include "stderr_capture.h"
#include "vendor/stub.h"

#define SIZE 10000

static void *to_pointer(uint64_t addr)
{
	return (void *)(uintptr_t)addr;
}

FIXTURE(hbmem) {
	struct stub_allocator_state *vendor;
	uint64_t addr;
	uint64_t phys;
	uint64_t codec_addr;
};

BOTH_CACHE_MODES(hbmem);

FIXTURE_SETUP(hbmem)
{
	REQUIRE_GUEST();
	self->vendor = stub_get_allocator_state();
	self->addr = hbmem_alloc(SIZE, HBMEM_BPU_FLAGS | variant->flags, "weights");
	self->phys = hbmem_phyaddr(self->addr);
	self->codec_addr = hbmem_alloc(SIZE, STUB_CODEC_FLAGS | HBMEM_CACHEABLE, "codec");
	ASSERT_TRUE(self->addr && self->codec_addr);
}

FIXTURE_TEARDOWN(hbmem)
{
	hbmem_free(self->addr);
	hbmem_free(self->codec_addr);
	bpu_mem_trim();
	EXPECT_EQ(0, count_buffer_mappings());
	EXPECT_EQ(0, self->vendor->buffer_count);
}

TEST_F(hbmem, module_type_selects_the_allocator)
{
	struct bpu_mem_query query = { .fd = bpu_mem_export(to_pointer(self->addr)) };
	uint64_t camera_addr = hbmem_alloc(1, 0, "camera");
	int32_t share_id;

	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	close(query.fd);
	EXPECT_EQ(query.phys, self->phys);
	EXPECT_STREQ("weights", query.name);
	EXPECT_EQ(-1, hbmem_get_share_id(self->addr, &share_id));

	EXPECT_TRUE(stub_is_vendor_phys(hbmem_phyaddr(self->codec_addr)));
	EXPECT_TRUE(stub_is_vendor_phys(hbmem_phyaddr(camera_addr)));
	EXPECT_EQ(0, hbmem_get_share_id(self->codec_addr, &share_id));
	EXPECT_EQ(0, hbmem_alloc(0, HBMEM_BPU_FLAGS, "empty"));
	hbmem_free(camera_addr);
}

TEST_F(hbmem, queries_cover_exactly_the_requested_size)
{
	const uint64_t buffers[] = { self->addr, self->codec_addr };
	uint64_t start;
	uint32_t size;

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		uint64_t last = buffers[i] + SIZE - 1;

		EXPECT_EQ(hbmem_phyaddr(buffers[i]) + SIZE - 1, hbmem_phyaddr(last));
		EXPECT_EQ(last, hbmem_virtaddr(last));
		EXPECT_EQ(i ? 1 : variant->flags, hbmem_is_cacheable(last));
		ASSERT_EQ(0, hbmem_info(last, &start, &size));
		EXPECT_EQ(buffers[i], start);
		EXPECT_EQ(SIZE, size);

		EXPECT_EQ(0, hbmem_phyaddr(last + 1));
		EXPECT_EQ(0, hbmem_virtaddr(last + 1));
		EXPECT_EQ(-1, hbmem_is_cacheable(last + 1));
		EXPECT_EQ(-1, hbmem_info(last + 1, &start, &size));
	}
	EXPECT_EQ(0, hbmem_phyaddr(0));
	EXPECT_EQ(-1, hbmem_info(self->addr, NULL, NULL));
}

TEST_F(hbmem, flush_is_truncated_at_the_end)
{
	REQUIRE_MODEL();
	model_watch_mapping(to_pointer(self->addr), SIZE, 0);
	memset(to_pointer(self->addr), 1, SIZE);
	hbmem_cache_clean(self->addr, 3 * PAGE);
	EXPECT_TRUE(model_dram_equals(self->phys, SIZE, 1));
	model_fill_dram(self->phys, SIZE, 2);
	hbmem_cache_invalid(self->addr, UINT32_MAX);
	EXPECT_TRUE(is_filled_with(to_pointer(self->addr), SIZE, 2));

	hbmem_cache_clean(self->codec_addr, 10);
	hbmem_cache_invalid(self->codec_addr, 20);
	EXPECT_EQ(10, self->vendor->bytes_cleaned);
	EXPECT_EQ(20, self->vendor->bytes_invalidated);
}

TEST_F(hbmem, copy_reads_and_writes_dram)
{
	uint64_t dst = hbmem_alloc(SIZE, HBMEM_BPU_FLAGS | HBMEM_CACHEABLE, "dst");
	uint64_t dst_phys = hbmem_phyaddr(dst);

	REQUIRE_MODEL();
	model_watch_mapping(to_pointer(self->addr), SIZE, 0);
	model_watch_mapping(to_pointer(dst), SIZE, 0);
	model_fill_dram(self->phys, SIZE, 1);
	model_fill_dram(dst_phys, SIZE, 2);
	EXPECT_EQ(0, hbmem_dmacpy(dst + 10, self->addr, 1000));
	EXPECT_TRUE(model_dram_equals(dst_phys, 10, 2));
	EXPECT_TRUE(model_dram_equals(dst_phys + 10, 1000, 1));
	EXPECT_TRUE(model_dram_equals(dst_phys + 1010, SIZE - 1010, 2));
	hbmem_free(dst);
}

TEST_F(hbmem, copy_to_and_from_vendor_memory)
{
	EXPECT_EQ(0, hbmem_dmacpy(self->addr, self->codec_addr, SIZE));
	EXPECT_TRUE(is_filled_with(to_pointer(self->addr), SIZE, STUB_OLD_DATA));
	EXPECT_EQ(SIZE, self->vendor->bytes_invalidated);

	memset(to_pointer(self->addr), 3, SIZE);
	EXPECT_EQ(0, hbmem_dmacpy(self->codec_addr, self->addr, SIZE));
	EXPECT_TRUE(is_filled_with(to_pointer(self->codec_addr), SIZE, 3));
	EXPECT_EQ(3 * SIZE, self->vendor->bytes_cleaned);
	EXPECT_EQ(0, self->vendor->copy_count);

	EXPECT_EQ(0, hbmem_dmacpy(self->codec_addr, self->codec_addr + 100, 100));
	EXPECT_EQ(1, self->vendor->copy_count);
}

TEST_F(hbmem, invalid_copy_changes_nothing)
{
	int fd = alloc_heap_fd(PAGE, O_RDONLY);
	char stack_data[8] = "data";
	hbSysMem read_only;

	EXPECT_EQ(-1, hbmem_dmacpy(self->addr, (uintptr_t)stack_data, 4));
	EXPECT_EQ(-1, hbmem_dmacpy((uintptr_t)stack_data, self->addr, 4));
	EXPECT_EQ(-1, hbmem_dmacpy(self->addr + 1, self->codec_addr, SIZE));
	EXPECT_EQ(-1, hbmem_dmacpy(self->addr, self->codec_addr + 1, SIZE));
	EXPECT_TRUE(is_filled_with(to_pointer(self->addr), SIZE, 0));
	EXPECT_STREQ("data", stack_data);

	ASSERT_EQ(0, bpu_mem_import_dnn(fd, &read_only));
	EXPECT_EQ(-1, hbmem_dmacpy((uintptr_t)read_only.virAddr, self->addr, 1));
	hbmem_free((uintptr_t)read_only.virAddr);
	close(fd);
}

TEST_F(hbmem, mmap_of_a_physical_range)
{
	uint64_t view = hbmem_mmap(self->phys + PAGE + 1, 100, 0);
	uint64_t vendor_view = hbmem_mmap(STUB_PHYS_END - PAGE, 100, 0);

	ASSERT_TRUE(view && vendor_view);
	memset(to_pointer(view), 4, 100);
	EXPECT_TRUE(is_filled_with(to_pointer(self->addr + PAGE + 1), 100, 4));
	EXPECT_EQ(self->phys + PAGE + 1, hbmem_phyaddr(view));
	EXPECT_EQ(variant->flags, hbmem_is_cacheable(view));
	EXPECT_EQ(STUB_PHYS_END - PAGE, hbmem_phyaddr(vendor_view));
	EXPECT_EQ(0, hbmem_mmap(self->phys, SIZE + 1, 0));
	EXPECT_EQ(0, hbmem_mmap(self->phys, 0, 0));
	hbmem_munmap(view);
	hbmem_munmap(vendor_view);
}

TEST_F(hbmem, free_accepts_an_interior_address)
{
	hbmem_free(self->addr + SIZE - 1);
	EXPECT_EQ(0, count_buffer_mappings());
	EXPECT_EQ(0, hbmem_phyaddr(self->addr));
}

TEST_F(hbmem, failed_flush_is_reported_once)
{
	const char *messages;

	for (int fd = 3; fd < 64; fd++)
		close(fd);
	begin_stderr_capture();
	hbmem_cache_clean(self->addr, SIZE);
	hbmem_cache_invalid(self->addr, SIZE);
	messages = end_stderr_capture();
	EXPECT_EQ(1, count_substring(messages, "bpu_mem: cannot flush the buffer at 0x"));
}

FIXTURE(fallback) {
	struct stub_allocator_state *vendor;
	BPU_MEMORY_S mem;
};

BOTH_CACHE_MODES(fallback);

FIXTURE_SETUP(fallback)
{
	int ret;

	REQUIRE_GUEST();
	drop_privileges();
	self->vendor = stub_get_allocator_state();
	begin_stderr_capture();
	ret = HB_SYS_bpuMemAlloc(NULL, SIZE, variant->flags, &self->mem);
	ASSERT_EQ(1, count_substring(end_stderr_capture(), "using the vendor's allocator"));
	ASSERT_EQ(0, ret);
}

FIXTURE_TEARDOWN(fallback)
{
	EXPECT_EQ(0, HB_SYS_bpuMemFree(&self->mem));
	EXPECT_EQ(0, self->vendor->buffer_count);
}

TEST_F(fallback, buffer_is_zero_in_dram)
{
	EXPECT_TRUE(is_filled_with(self->mem.virAddr, SIZE, 0));
	EXPECT_EQ(SIZE, self->vendor->bytes_cleaned);
	EXPECT_EQ(SIZE, self->vendor->bytes_invalidated);
}

TEST_F(fallback, buffer_supports_the_vendor_api)
{
	BPU_MEMORY_S slice = { 0, (char *)self->mem.virAddr + 100, SIZE };
	uint64_t phys;
	void *view;

	EXPECT_EQ(variant->flags, HB_SYS_isMemCachable(&slice));
	EXPECT_EQ(0, HB_SYS_getMemInfo(slice.virAddr, &phys, NULL));
	EXPECT_EQ(hbmem_phyaddr((uintptr_t)slice.virAddr), phys);

	self->vendor->bytes_cleaned = 0;
	EXPECT_EQ(0, HB_SYS_flushMemCache(&slice, HB_SYS_MEM_CACHE_CLEAN));
	EXPECT_EQ(variant->flags ? SIZE - 100 : 0, self->vendor->bytes_cleaned);
	EXPECT_EQ(BPU_ERR_INVALID_PARAMETER, HB_SYS_flushMemCache(&slice, 3));

	ASSERT_EQ(0, HB_SYS_virAddrAlloc(&view, &phys, 10));
	EXPECT_EQ(phys, hbmem_phyaddr((uintptr_t)view));
	EXPECT_EQ(0, HB_SYS_virAddrFree(view));
	EXPECT_EQ(ENOTSUP, ERRNO(bpu_mem_export(self->mem.virAddr)));
}

TEST_F(fallback, failure_of_both_allocators_is_reported)
{
	BPU_MEMORY_S mem;
	int ret, error;

	self->vendor->exhausted = true;
	begin_stderr_capture();
	ret = HB_SYS_bpuMemAlloc("a", 1, true, &mem);
	error = errno;
	EXPECT_NE(NULL, strstr(end_stderr_capture(), "cannot allocate 1 bytes for \"a\": no perm"));
	EXPECT_EQ(BPU_ERR_MEM_ALLOC_FAILED, ret);
	EXPECT_EQ(EACCES, error);
}

/* The Makefile exports this function. */
void alloc_in_export(hbSysMem *mem);

__attribute__((noinline)) void alloc_in_export(hbSysMem *mem)
{
	TEST_ASSERT(!hbSysAllocMem(mem, 1));
}

TEST(label_names_an_exported_caller)
{
	struct bpu_mem_query query = { 0 };
	hbSysMem mem;

	alloc_in_export(&mem);
	query.fd = bpu_mem_export(mem.virAddr);
	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_QUERY, &query));
	EXPECT_EQ(&query.name[0], strstr(query.name, "alloc_in_export+0x"));
	EXPECT_EQ(0, close(query.fd) ?: hbSysFreeMem(&mem));
}

TEST_HARNESS_MAIN
