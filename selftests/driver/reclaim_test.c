// SPDX-License-Identifier: GPL-2.0
/*
 * Cached buffers in a full region, and at an unbind. Needs guest/dts/small.dtsi.
 */
#include "harness/cached.h"
#include "harness/harness.h"

FIXTURE(reclaim) {
	struct buf cached;
};

FIXTURE_SETUP(reclaim)
{
	REQUIRE_GUEST();
	ASSERT_EQ(0, set_carveout(0));
	set_cache_expiry(false);
	self->cached = alloc_cached(PAGE);
}

FIXTURE_TEARDOWN(reclaim)
{
	set_cache_expiry(true);
	EXPECT_EQ(ESTALE, reuse_buf(&self->cached));
	free_buf(&self->cached);
}

TEST_F(reclaim, cached_buffer_makes_no_request_fail)
{
	uint64_t failure_count = read_counter("failures");
	pid_t child = fork();
	struct buf buf;

	/* A request reclaims the buffers of another process only as a last resort. */
	if (!child) {
		TEST_ASSERT(!try_alloc(&buf, read_counter("region_size"), 0, "region"));
		free_buf(&buf);
		_exit(0);
	}
	EXPECT_TRUE(wait_for_success(child));
	EXPECT_EQ(failure_count, read_counter("failures"));
}

TEST_F(reclaim, unbind_ends_reuse)
{
	struct buf live = alloc_mapped(PAGE, 0);

	ASSERT_EQ(0, write_file(DRIVER "unbind", "bpu-mem"));
	EXPECT_EQ(ENOSPC, cache_buf(&live, 0));
	free_buf(&live);
	ASSERT_EQ(0, write_file(DRIVER "bind", "bpu-mem"));
}

TEST_HARNESS_MAIN
