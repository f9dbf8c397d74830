// SPDX-License-Identifier: GPL-2.0
/*
 * The libraries and the stand-in for the vendor's runtime, loaded with dlopen()
 * in each order, as Python and plugin hosts load them. This program links with neither.
 */
#include <bpu_mem_dnn.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <dlfcn.h>

#include "harness/harness.h"
#include "stderr_capture.h"
#include "vendor/stub.h"

#define PREDICT		"libbpu_mem.so.0"
#define DNN		"libbpu_mem_dnn.so.0"
#define RUNTIME		"libdnn.so"
#define ALLOCATOR	"libhbmem.so.0"
#define TENSOR_SIZE	5000

#define CALL(library, name, ...) ((__typeof__(name) *)find_symbol(library, #name))(__VA_ARGS__)

static void *load_library(const char *name, int flags)
{
	void *library = dlopen(name, flags);

	TEST_ASSERT(library);
	return library;
}

static void *find_symbol(void *library, const char *name)
{
	void *symbol = dlsym(library, name);

	TEST_ASSERT(symbol);
	return symbol;
}

/* Expects the vendor's memory and one message if @from_vendor, and otherwise neither. */
static hbSysMem alloc_tensor(void *dnn, bool from_vendor)
{
	const char *messages;
	hbSysMem tensor;
	int ret;

	begin_stderr_capture();
	ret = CALL(dnn, hbSysAllocCachedMem, &tensor, TENSOR_SIZE);
	messages = end_stderr_capture();
	TEST_ASSERT(!ret && stub_is_vendor_phys(tensor.phyAddr) == from_vendor);
	TEST_ASSERT(count_substring(messages, "\n") == from_vendor);
	TEST_ASSERT(count_substring(messages, "with bpu-mem-run") == from_vendor);
	TEST_ASSERT(is_filled_with(tensor.virAddr, TENSOR_SIZE, 0));
	return tensor;
}

static bool runtime_translates(void *runtime, const hbSysMem *tensor)
{
	return CALL(runtime, stub_submit_inference, tensor->virAddr).input == tensor->phyAddr;
}

FIXTURE(dlopen) {};
FIXTURE_VARIANT(dlopen) { int mode; };
FIXTURE_VARIANT_ADD(dlopen, now) { RTLD_NOW };
FIXTURE_VARIANT_ADD(dlopen, lazy) { RTLD_LAZY };

FIXTURE_SETUP(dlopen)
{
	REQUIRE_GUEST();
}

FIXTURE_TEARDOWN(dlopen) {}

TEST_F(dlopen, before_the_runtime)
{
	void *dnn = load_library(DNN, variant->mode);
	void *runtime = load_library(RUNTIME, variant->mode);
	hbSysMem tensor = alloc_tensor(dnn, false);

	EXPECT_TRUE(runtime_translates(runtime, &tensor));
	EXPECT_FALSE(stub_is_vendor_phys(CALL(runtime, stub_submit_inference, NULL).weights));
	EXPECT_EQ(NULL, dlerror());
}

TEST_F(dlopen, allocation_before_the_runtime)
{
	hbSysMem tensor = alloc_tensor(load_library(DNN, variant->mode), false);

	EXPECT_TRUE(runtime_translates(load_library(RUNTIME, variant->mode), &tensor));
}

TEST_F(dlopen, after_the_runtime)
{
	void *runtime = load_library(RUNTIME, variant->mode);
	hbSysMem tensor = alloc_tensor(load_library(DNN, variant->mode), true);

	EXPECT_TRUE(runtime_translates(runtime, &tensor));
}

TEST_F(dlopen, after_a_global_vendor_allocator)
{
	hbSysMem tensor;

	load_library(ALLOCATOR, variant->mode | RTLD_GLOBAL);
	tensor = alloc_tensor(load_library(DNN, variant->mode), true);
	EXPECT_TRUE(runtime_translates(load_library(RUNTIME, variant->mode), &tensor));
}

TEST_F(dlopen, vendor_failure_without_a_runtime_uses_the_driver)
{
	void *allocator = load_library(ALLOCATOR, variant->mode | RTLD_GLOBAL);

	CALL(allocator, stub_get_allocator_state)->exhausted = true;
	alloc_tensor(load_library(DNN, variant->mode), false);
}

TEST_F(dlopen, runtime_with_deep_binding)
{
	void *dnn = load_library(DNN, variant->mode), *runtime;
	hbSysMem tensor = alloc_tensor(dnn, false);

	runtime = load_library(RUNTIME, variant->mode | RTLD_DEEPBIND);
	/* This is the truncation that the library must avoid from now on. */
	EXPECT_EQ((uint32_t)(uintptr_t)tensor.virAddr,
		  CALL(runtime, stub_submit_inference, tensor.virAddr).input);
	tensor = alloc_tensor(dnn, true);
	EXPECT_TRUE(runtime_translates(runtime, &tensor));
}

TEST_F(dlopen, as_a_dependency_of_a_plugin)
{
	void *plugin = load_library("libclient.so", variant->mode);
	hbSysMem tensor = alloc_tensor(plugin, false);

	EXPECT_TRUE(runtime_translates(plugin, &tensor));
}

TEST_F(dlopen, untranslatable_buffers_are_refused)
{
	void *runtime = load_library(RUNTIME, variant->mode);
	void *dnn = load_library(DNN, variant->mode);
	int fd = alloc_heap_fd(PAGE, O_RDWR), import_error, alloc_result;
	const char *messages;
	hbSysMem tensor;

	CALL(runtime, stub_get_allocator_state)->exhausted = true;
	begin_stderr_capture();
	import_error = ERRNO(CALL(dnn, bpu_mem_import_dnn, fd, &tensor));
	alloc_result = CALL(dnn, hbSysAllocMem, &tensor, 1);
	messages = end_stderr_capture();
	EXPECT_EQ(ENOTSUP, import_error);
	EXPECT_EQ(HB_SYS_OUT_OF_MEMORY, alloc_result);
	EXPECT_NE(NULL,
		  strstr(messages, "cannot import 4096 bytes for \"dma-heap\": the BPU runtime"));
	EXPECT_NE(NULL, strstr(messages, "cannot allocate 1 bytes for \"dlopen_test+0x"));
	EXPECT_NE(NULL, strstr(messages, "\": the BPU runtime"));
	EXPECT_EQ(0, count_buffer_mappings());
}

/* A runtime that is bound to the vendor's allocator frees a tensor without telling us. */
TEST_F(dlopen, buffer_freed_by_the_vendor_is_replaced)
{
	void *runtime = load_library(RUNTIME, variant->mode);
	void *dnn = load_library(DNN, variant->mode);
	hbSysMem first = alloc_tensor(dnn, true), second;

	CALL(runtime, bpu_mem_free, (uintptr_t)first.virAddr);
	ASSERT_EQ(0, CALL(dnn, hbSysAllocCachedMem, &second, TENSOR_SIZE + 1));
	ASSERT_EQ(first.virAddr, second.virAddr);
	EXPECT_EQ(0, CALL(dnn, hbSysWriteMem, &second, second.virAddr, TENSOR_SIZE + 1));
	EXPECT_EQ(0, CALL(dnn, hbSysFreeMem, &second));
	EXPECT_EQ(0, CALL(runtime, stub_get_allocator_state)->buffer_count);
}

TEST_F(dlopen, libraries_share_one_buffer_table)
{
	void *predict = load_library(PREDICT, variant->mode);
	void *dnn = load_library(DNN, variant->mode);
	__typeof__(HB_SYS_bpuMemFree) *free_mem = find_symbol(predict, "HB_SYS_bpuMemFree");
	hbSysMem tensor = alloc_tensor(dnn, false);
	BPU_MEMORY_S mem = { tensor.phyAddr, tensor.virAddr, tensor.memSize };

	EXPECT_EQ(0, CALL(predict, HB_SYS_flushMemCache, &mem, HB_SYS_MEM_CACHE_CLEAN));
	dlclose(predict);
	dlclose(dnn);
	EXPECT_EQ(0, free_mem(&mem));
	EXPECT_EQ(0, count_buffer_mappings());
}

TEST_F(dlopen, camera_frames_reach_local_vendor_libraries)
{
	void *predict = load_library(PREDICT, variant->mode);
	void *dnn = load_library(DNN, variant->mode);
	void *runtime = load_library(RUNTIME, variant->mode);
	void *addr = (void *)(uintptr_t)CALL(runtime, hbmem_alloc, PAGE, HBMEM_CACHEABLE, "camera");
	struct stub_allocator_state *vendor = CALL(runtime, stub_get_allocator_state);

	load_library("libbpu_predict.so", variant->mode);
	EXPECT_EQ(0, CALL(dnn, hbSysFlushMem, &(hbSysMem){ 0, addr, 100 }, HB_SYS_MEM_CACHE_CLEAN));
	EXPECT_EQ(100, vendor->bytes_cleaned);
	EXPECT_EQ(0, CALL(predict, HB_SYS_flushMemCache, &(BPU_MEMORY_S){ 0, addr, 200 },
			  HB_SYS_MEM_CACHE_INVALIDATE));
	EXPECT_EQ(200, vendor->bytes_invalidated);
}

TEST_F(dlopen, any_module_type_is_served_without_a_vendor_allocator)
{
	void *library = load_library("libbpu_mem_hbmem.so.0", variant->mode);
	uint64_t addr = CALL(library, hbmem_alloc, PAGE, STUB_CODEC_FLAGS, "codec");

	EXPECT_GE(CALL(library, hbmem_phyaddr, addr), read_counter("region_base"));
	EXPECT_EQ(0, CALL(library, hbmem_phyaddr, addr + 100 * MIB));
	EXPECT_EQ(-1, CALL(library, hbmem_is_cacheable, 0));
}

TEST_HARNESS_MAIN
