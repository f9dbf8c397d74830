// SPDX-License-Identifier: GPL-2.0
/*
 * Whole programs beside the stand-in for the vendor's runtime: each way of linking,
 * each reason to use the vendor's allocator, and bpu-mem-run. A client fails if
 * the BPU receives an address other than the tensor's.
 */
#include <signal.h>

#include "harness/command.h"
#include "harness/harness.h"
#include "harness/helpers.h"

#define HBMEM_LIBRARY	"/lib/libbpu_mem_hbmem.so.0"
#define HIDDEN_SUFFIX	".hidden"

#define FROM_BPU_MEM	"input=bpu_mem weights=bpu_mem zeroed=1\n"
#define FROM_VENDOR	"input=vendor weights=vendor zeroed=1\n"
/* The vendor's hbSysAllocCachedMem() promises no zeroes. */
#define FROM_VENDOR_API	"input=vendor weights=vendor zeroed=0\n"

#define FALLBACK_PREFIX	"bpu_mem: using the vendor's allocator to allocate 150528 bytes for \""
#define WRONG_ORDER	"start the program with bpu-mem-run"

FIXTURE(client) {
	char hidden_path[64];
	struct buf buffers[256];
	size_t buffer_count;
};

/* @cause is part of the one expected message. @missing_file is absent during the test. */
FIXTURE_VARIANT(client) {
	const char *command;
	const char *expected;
	const char *cause;
	const char *missing_file;
	bool full_pool;
};

#define ADD_CASE(name, ...) FIXTURE_VARIANT_ADD(client, name) { .command = __VA_ARGS__ }

ADD_CASE(linked_first, "./client_first", .expected = FROM_BPU_MEM);
ADD_CASE(linked_last, "./client_last", .expected = FROM_BPU_MEM);
ADD_CASE(as_needed, "./client_as_needed", .expected = FROM_BPU_MEM);
ADD_CASE(archive, "./client_archive", .expected = FROM_BPU_MEM);
ADD_CASE(archive_alone, "./client_archive", .expected = FROM_BPU_MEM,
	 .missing_file = HBMEM_LIBRARY);
ADD_CASE(archive_and_preload, "bpu-mem-run ./client_archive", .expected = FROM_BPU_MEM);
ADD_CASE(archive_before_dlopen, "./client_archive_late", .expected = FROM_BPU_MEM);
ADD_CASE(linked_before_dlopen, "./client_late", .expected = FROM_BPU_MEM);
ADD_CASE(dependency, "./client_dependency", .expected = FROM_BPU_MEM);
ADD_CASE(preloaded, "LD_PRELOAD=libbpu_mem_dnn.so.0 ./client_unmodified", .expected = FROM_BPU_MEM);
ADD_CASE(unmodified, "bpu-mem-run ./client_unmodified", .expected = FROM_BPU_MEM);
ADD_CASE(unmodified_child, "bpu-mem-run sh -c './client_unmodified; exit'",
	 .expected = FROM_BPU_MEM);
ADD_CASE(without_bpu_mem, "./client_unmodified", .expected = FROM_VENDOR_API);

ADD_CASE(hbmem_first, "./client_hbmem_first", .expected = FROM_VENDOR, .cause = WRONG_ORDER);
ADD_CASE(hbmem_first_remedy, "bpu-mem-run ./client_hbmem_first", .expected = FROM_BPU_MEM);
ADD_CASE(archive_alone_before_dlopen, "./client_archive_late", .expected = FROM_VENDOR,
	 .cause = WRONG_ORDER, .missing_file = HBMEM_LIBRARY);

ADD_CASE(no_module, "./client_first", .expected = FROM_VENDOR, .cause = "modprobe bpu_mem",
	 .missing_file = DEVICE_PATH);
ADD_CASE(no_module_vendor_not_loaded, "./client_late", .expected = FROM_VENDOR,
	 .cause = "modprobe bpu_mem", .missing_file = DEVICE_PATH);
ADD_CASE(no_module_unmodified, "bpu-mem-run ./client_unmodified", .expected = FROM_VENDOR_API,
	 .cause = "modprobe bpu_mem", .missing_file = DEVICE_PATH);
ADD_CASE(no_permission, "./client_first unprivileged", .expected = FROM_VENDOR,
	 .cause = "join its group");
ADD_CASE(no_permission_unmodified, "bpu-mem-run ./client_unmodified unprivileged",
	 .expected = FROM_VENDOR_API, .cause = "join its group");
ADD_CASE(full_pool, "./client_first", .expected = FROM_VENDOR, .cause = "out of memory",
	 .full_pool = true);

FIXTURE_SETUP(client)
{
	REQUIRE_GUEST();
	if (variant->missing_file) {
		snprintf(self->hidden_path, sizeof(self->hidden_path), "%s" HIDDEN_SUFFIX,
			 variant->missing_file);
		ASSERT_EQ(0, rename(variant->missing_file, self->hidden_path));
	}
	self->buffer_count = 0;
	for (size_t size = 256 * MIB; variant->full_pool && size >= 16 * PAGE; size /= 4) {
		while (!try_alloc(&self->buffers[self->buffer_count], size, 0, "full"))
			TEST_ASSERT(++self->buffer_count < ARRAY_SIZE(self->buffers));
	}
}

FIXTURE_TEARDOWN(client)
{
	while (self->buffer_count)
		free_buf(&self->buffers[--self->buffer_count]);
	if (variant->missing_file)
		EXPECT_EQ(0, rename(self->hidden_path, variant->missing_file));
}

TEST_F(client, bpu_receives_physical_addresses)
{
	const char *result = output;

	EXPECT_EQ(0, run_command("%s", variant->command));
	if (variant->cause) {
		EXPECT_EQ(&output[0], strstr(output, FALLBACK_PREFIX));
		EXPECT_NE(NULL, strstr(output, variant->cause));
		result += strcspn(output, "\n") + 1;
	}
	EXPECT_STREQ(variant->expected, result);
}

TEST(run_passes_on_arguments_status_and_signals)
{
	REQUIRE_GUEST();
	EXPECT_EQ(0, run_command("bpu-mem-run printf '[%%s]' --help 'a b' ''"));
	EXPECT_STREQ("[--help][a b][]", output);
	EXPECT_EQ(W_EXITCODE(42, 0), run_command("exec bpu-mem-run -- sh -c 'exit 42'"));
	EXPECT_EQ(W_EXITCODE(0, SIGTERM),
		  run_command("exec bpu-mem-run sh -c \"kill -TERM $$; sleep 10\""));
	EXPECT_EQ(0, run_command("LD_PRELOAD=libc.so.6 bpu-mem-run sh -c 'echo $LD_PRELOAD'"));
	EXPECT_STREQ("libc.so.6:" HBMEM_LIBRARY "\n", output);
}

TEST(run_reports_its_own_errors)
{
	REQUIRE_GUEST();
	EXPECT_EQ(0, run_command("bpu-mem-run --help"));
	EXPECT_NE(NULL, strstr(output, "Usage: bpu-mem-run"));
	EXPECT_EQ(W_EXITCODE(125, 0), run_command("bpu-mem-run"));
	EXPECT_NE(NULL, strstr(output, "PROGRAM is missing"));
	EXPECT_EQ(W_EXITCODE(125, 0), run_command("bpu-mem-run --unknown true"));
	EXPECT_EQ(W_EXITCODE(126, 0), run_command("bpu-mem-run /proc/version"));
	EXPECT_EQ(W_EXITCODE(127, 0), run_command("bpu-mem-run missing"));
	EXPECT_NE(NULL, strstr(output, "cannot execute missing"));
	EXPECT_EQ(
		W_EXITCODE(125, 0),
		run_command(
			"mkdir -p /tmp/a/bin; cp /bin/bpu-mem-run /tmp/a/bin; /tmp/a/bin/* true"));
	EXPECT_NE(NULL, strstr(output, "cannot find /tmp/a/bin/../lib/libbpu_mem_hbmem.so.0"));
}

TEST_HARNESS_MAIN
