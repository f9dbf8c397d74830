// SPDX-License-Identifier: GPL-2.0
/*
 * The per-process limit, and the cause that an ENOMEM reports. pressure_test
 * covers the causes that need memory pressure.
 */
#include <pthread.h>

#include "../lib/enomem.h"
#include "harness/allocation.h"
#include "harness/harness.h"

#define CARVEOUT_MIB	4
#define LIMIT_FILE	SYSFS "process_limit"

FIXTURE(enomem) {
	uint64_t region_size;
};

FIXTURE_SETUP(enomem)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, set_carveout(CARVEOUT_MIB));
	self->region_size = read_counter("region_size");
}

FIXTURE_TEARDOWN_PARENT(enomem)
{
	if (is_guest())
		EXPECT_EQ(0, write_file(LIMIT_FILE, "0"));
}

TEST_F(enomem, process_limit_counts_both_tiers)
{
	struct buf carveout_buf, shared_buf;

	ASSERT_EQ(0, read_counter("process_limit"));
	ASSERT_EQ(0, write_file(LIMIT_FILE, "6291456\n"));
	EXPECT_EQ(6 * MIB, read_counter("process_limit"));

	carveout_buf = alloc_buf(CARVEOUT_MIB * MIB);
	EXPECT_EQ(BPU_MEM_FAILURE_PROCESS_LIMIT, get_alloc_failure(2 * MIB + 1));
	shared_buf = alloc_buf(2 * MIB);
	EXPECT_EQ(BPU_MEM_FAILURE_PROCESS_LIMIT, get_alloc_failure(1));

	free_buf(&carveout_buf);
	carveout_buf = alloc_buf(CARVEOUT_MIB * MIB);
	free_buf(&carveout_buf);
	free_buf(&shared_buf);
}

TEST_F(enomem, process_limit_applies_to_each_process)
{
	struct buf buf;
	pid_t child;

	ASSERT_EQ(0, write_file(LIMIT_FILE, "4096"));
	buf = alloc_buf(PAGE);
	child = fork();
	if (!child) {
		struct buf child_buf = alloc_buf(PAGE);

		TEST_ASSERT(alloc_heap_fd(PAGE, O_RDWR) < 0 && errno == ENOMEM);
		free_buf(&child_buf);
		_exit(0);
	}
	EXPECT_TRUE(wait_for_success(child));
	free_buf(&buf);
}

static void *allocate_until_limit(void *unused)
{
	int failure;

	while (!(failure = get_alloc_failure(PAGE)))
		;
	TEST_ASSERT(failure == BPU_MEM_FAILURE_PROCESS_LIMIT);
	return unused;
}

TEST_F(enomem, process_limit_applies_to_all_threads_together)
{
	pthread_t threads[4];

	ASSERT_EQ(0, write_file(LIMIT_FILE, "2097152"));
	get_device_fd();
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, allocate_until_limit, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(2 * MIB, get_used_bytes());
}

TEST_F(enomem, process_limit_rejects_invalid_writes)
{
	const char *invalid_values[] = { "x", "-1", "1M", "0x10", "18446744073709551616" };

	for (size_t i = 0; i < ARRAY_SIZE(invalid_values); i++)
		EXPECT_EQ(EINVAL, write_file(LIMIT_FILE, invalid_values[i]));
	drop_privileges();
	EXPECT_EQ(EACCES, write_file(LIMIT_FILE, "1"));
	EXPECT_EQ(0, read_counter("process_limit"));
}

TEST_F(enomem, failed_request_can_be_resubmitted)
{
	struct bpu_mem_alloc request = { .size = 2 * PAGE, .name = "retry" }, expected = request;

	ASSERT_EQ(0, write_file(LIMIT_FILE, "4096"));
	ASSERT_EQ(ENOMEM, ERRNO(ioctl(get_device_fd(), BPU_MEM_IOCTL_ALLOC, &request)));
	expected.fd = -BPU_MEM_FAILURE_PROCESS_LIMIT;
	EXPECT_EQ(0, memcmp(&expected, &request, sizeof(request)));

	ASSERT_EQ(0, write_file(LIMIT_FILE, "0"));
	ASSERT_EQ(0, ioctl(get_device_fd(), BPU_MEM_IOCTL_ALLOC, &request));
	close(request.fd);
}

TEST_F(enomem, cause_depends_on_what_occupies_region)
{
	size_t shared_size = self->region_size - CARVEOUT_MIB * MIB;
	struct buf buf = alloc_buf(20 * MIB);

	EXPECT_EQ(BPU_MEM_FAILURE_TOO_LARGE, get_alloc_failure(self->region_size + 1));
	EXPECT_EQ(BPU_MEM_FAILURE_CARVEOUT, get_alloc_failure(shared_size + 1));
	EXPECT_EQ(BPU_MEM_FAILURE_FULL, get_alloc_failure(shared_size));
	free_buf(&buf);
}

TEST_F(enomem, cause_is_other_drivers)
{
	struct buf buf = alloc_buf(20 * MIB);
	size_t shared_size;

	/* To the new pool, the old pool's blocks are another driver's. */
	ASSERT_EQ(0, write_file(DRIVER "unbind", "bpu-mem"));
	ASSERT_EQ(0, write_file(DRIVER "bind", "bpu-mem"));
	ASSERT_EQ(0, set_carveout(0));
	shared_size = read_counter("shared/largest_free");
	EXPECT_EQ(BPU_MEM_FAILURE_OTHER_DRIVERS, get_alloc_failure(shared_size - MIB));
	free_buf(&buf);
}

TEST(message_names_cause_and_remedy)
{
	static const struct {
		int fd;
		const char *cause, *remedy;
	} cases[] = {
		{ -BPU_MEM_FAILURE_TOO_LARGE, "larger than the CMA region", "enlarge the region" },
		{ -BPU_MEM_FAILURE_CARVEOUT, "carve-out splits", "cma_carveout_size" },
		{ -BPU_MEM_FAILURE_FULL, "existing buffers", "free buffers" },
		{ -BPU_MEM_FAILURE_OTHER_DRIVERS, "other drivers", "shrink ION" },
		{ -BPU_MEM_FAILURE_PINNED, "pinned pages", "retry" },
		{ -BPU_MEM_FAILURE_LOW_MEMORY, "no room to migrate", "reduce the memory use" },
		{ -BPU_MEM_FAILURE_KERNEL_MEMORY, "outside CMA", "fewer buffers" },
		{ -BPU_MEM_FAILURE_PROCESS_LIMIT, "per-process limit", "process_limit" },
		{ -BPU_MEM_FAILURE_QUARANTINE, "quarantined", "state D" },
		{ -BPU_MEM_FAILURE_UNSPECIFIED, "kernel allocation", "free memory" },
		{ 3, "mapping failed", "ulimit -v" },
	};
	char text[320];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct bpu_mem_alloc request = { .fd = cases[i].fd };
		const char *message = bpu_explain_enomem(&request, text, sizeof(text));

		EXPECT_NE(NULL, strstr(message, "out of memory"));
		EXPECT_NE(NULL, strstr(message, cases[i].cause));
		EXPECT_NE(NULL, strstr(message, cases[i].remedy));
		EXPECT_LT(strlen(message), sizeof(text) - 1);
	}
}

TEST_HARNESS_MAIN
