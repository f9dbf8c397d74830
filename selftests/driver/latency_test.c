// SPDX-License-Identifier: GPL-2.0
/*
 * A real-time thread does not wait for lower-priority work. The tests count the times
 * that it sleeps, which unlike a duration does not depend on the machine's speed.
 */
#include "harness/allocation.h"
#include "harness/harness.h"
#include "harness/scheduling.h"

#define MODEL_SIZE	(48 * MIB)

FIXTURE(scrub_worker) {};

FIXTURE_SETUP(scrub_worker)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, set_carveout(MODEL_SIZE / MIB));
	ASSERT_TRUE(wait_for_counter("scrub_pending", 0, WAIT_TIMEOUT_MS));
	start_preempting_workers();
}

FIXTURE_TEARDOWN(scrub_worker)
{
	stop_preempting_workers();
}

TEST_F(scrub_worker, preempted_worker_does_not_block_allocation)
{
	struct buf buf = alloc_buf(MODEL_SIZE);
	int preemption_count = 0;

	for (int round = 0; round < 50 && preemption_count < 5; round++) {
		uint64_t pending;
		long sleep_count;

		free_buf(&buf);
		while ((pending = read_counter("scrub_pending")) == MODEL_SIZE)
			usleep(200);
		preemption_count += pending > 0;

		sleep_count = get_sleep_count();
		buf = alloc_buf(MODEL_SIZE);
		EXPECT_EQ(sleep_count, get_sleep_count());
	}
	EXPECT_EQ(5, preemption_count);
	free_buf(&buf);
}

FIXTURE(frame_cycle) {};

FIXTURE_VARIANT(frame_cycle) {
	size_t carveout_mib;
	size_t loader_buffer_size;
};

FIXTURE_VARIANT_ADD(frame_cycle, carveout) { 1, MODEL_SIZE };
FIXTURE_VARIANT_ADD(frame_cycle, shared) { 0, MODEL_SIZE };
/* These could take the frame's idle block, or evict it. */
FIXTURE_VARIANT_ADD(frame_cycle, shared_with_frame_sized_buffers) { 0, FRAME_SIZE };
FIXTURE_VARIANT_ADD(frame_cycle, shared_with_idle_limit_exceeded) { 0, 16 * MIB };

FIXTURE_SETUP(frame_cycle)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, set_carveout(variant->carveout_mib));
	start_preempting_workers();
}

FIXTURE_TEARDOWN(frame_cycle)
{
	stop_preempting_workers();
}

static void load_models(size_t buffer_size, int model_count)
{
	struct buf bufs[MODEL_SIZE / FRAME_SIZE];

	for (int model = 0; model < model_count; model++) {
		for (size_t i = 0; i < MODEL_SIZE / buffer_size; i++)
			bufs[i] = alloc_buf(buffer_size);
		for (size_t i = 0; i < MODEL_SIZE / buffer_size; i++)
			free_buf(&bufs[i]);
	}
}

TEST_F(frame_cycle, is_not_blocked_by_model_loading)
{
	struct buf frame = alloc_buf(FRAME_SIZE);
	uint64_t expected_phys = frame.phys;
	int blocked_count = 0, moved_count = 0, status;
	pid_t loader;

	free_buf(&frame);
	loader = fork_dependent_child();
	if (!loader) {
		load_models(variant->loader_buffer_size, 4);
		_exit(0);
	}

	while (!waitpid(loader, &status, WNOHANG)) {
		long sleep_count = get_sleep_count();
		double start_time = get_monotonic_seconds();

		frame = alloc_buf(FRAME_SIZE);
		moved_count += frame.phys != expected_phys;
		free_buf(&frame);
		blocked_count += get_sleep_count() != sleep_count;
		/* Leaves most of the CPU to the loader, on a kernel of any speed. */
		usleep(1000 + (useconds_t)((get_monotonic_seconds() - start_time) * 4e6));
	}
	EXPECT_EQ(0, status);
	EXPECT_EQ(0, moved_count);
	/* For each of its buffers, the loader can be preempted in the dma-buf core's mutex. */
	EXPECT_LE(blocked_count, 1 + MODEL_SIZE / variant->loader_buffer_size / 2);
}

TEST_HARNESS_MAIN
