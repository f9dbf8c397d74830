// SPDX-License-Identifier: GPL-2.0
/*
 * bpu-mem-run --check: the report of each bug, through each API, on whole buffers and
 * on slices; no report for correct programs; and the same verdicts as the model BPU.
 */
#include <signal.h>

#include "harness/command.h"
#include "harness/harness.h"
#include "harness/model_client.h"
#include "layout.h"

#define CHECK		"bpu-mem-run --check "
#define NO_FINDING	"bpu-mem-run: summary: 0 errors and 0 warnings in "
#define LAST_BYTE	(TENSOR_SIZE - 1)

#define EXPECT_OUTPUT(...) do {						\
	char text[256];							\
									\
	snprintf(text, sizeof(text), __VA_ARGS__);			\
	EXPECT_NE(NULL, strstr(output, text))				\
		TH_LOG("expected \"%s\" in:\n%s", text, output);	\
} while (0)

static const struct api {
	const char *name;
	const char *label;
	const char *clean_call;
	const char *invalidate_call;
} apis[] = {
	{ "predict", "\"a\\x09\\x22tensor\\x22\"",
	  "HB_SYS_flushMemCache(&mem, HB_SYS_MEM_CACHE_CLEAN)",
	  "HB_SYS_flushMemCache(&mem, HB_SYS_MEM_CACHE_INVALIDATE)" },
	{ "dnn", "\"check_bugs", "hbSysFlushMem(&mem, HB_SYS_MEM_CACHE_CLEAN)",
	  "hbSysFlushMem(&mem, HB_SYS_MEM_CACHE_INVALIDATE)" },
	{ "hbmem", "\"dft_bpu\"", "hbmem_cache_clean(addr, size)",
	  "hbmem_cache_invalid(addr, size)" },
};

static const char *const layouts[] = { "whole", "slice" };

/* What the offsets of an expected range are relative to. */
enum origin { NO_RANGE, INPUT, OUTPUT, BUFFER };

FIXTURE(bug) {};

/* @fix is the flush that the report names. @needs_upper_layer: hbmem_* cannot express the bug. */
FIXTURE_VARIANT(bug) {
	const char *scenario;
	const char *kind;
	enum origin origin;
	long first;
	long last;
	int fix;
	bool is_warning;
	bool needs_upper_layer;
};

#define ADD_BUG(name, ...) FIXTURE_VARIANT_ADD(bug, name) { #name, __VA_ARGS__ }

ADD_BUG(omit_clean, "missing-clean", INPUT, 0, LAST_BYTE, .fix = CLEAN);
ADD_BUG(omit_first_clean, "missing-clean", INPUT, 70000, 70009, .fix = CLEAN);
ADD_BUG(omit_clean_of_two_planes, "missing-clean", INPUT, 0, LAST_BYTE, .fix = CLEAN);
ADD_BUG(write_after_clean, "missing-clean", INPUT, 5000, 5000, .fix = CLEAN);
ADD_BUG(clean_too_little, "missing-clean", INPUT, 64000, LAST_BYTE, .fix = CLEAN);
ADD_BUG(omit_clean_after_read_call, "missing-clean", INPUT, 9000, 9005, .fix = CLEAN);
ADD_BUG(omit_clean_in_child, "missing-clean", INPUT, 1, 1, .fix = CLEAN);

ADD_BUG(omit_invalidate, "missing-invalidate", OUTPUT, 0, LAST_BYTE, .fix = INVALIDATE);
ADD_BUG(invalidate_too_early, "missing-invalidate", OUTPUT, 0, LAST_BYTE, .fix = INVALIDATE);
ADD_BUG(invalidate_too_little, "missing-invalidate", OUTPUT, 640, LAST_BYTE, .fix = INVALIDATE);
ADD_BUG(omit_invalidate_before_write_call, "missing-invalidate", OUTPUT, 0, LAST_BYTE,
	.fix = INVALIDATE);
ADD_BUG(clean_instead_of_invalidate, "missing-invalidate", OUTPUT, 0, LAST_BYTE,
	.fix = INVALIDATE);
ADD_BUG(omit_invalidate_on_new_buffer, "missing-invalidate", BUFFER, 0, LAST_BYTE,
	.fix = INVALIDATE, .is_warning = true);

ADD_BUG(invalidate_instead_of_clean, "lost-write", INPUT, 0, 63999, .fix = CLEAN);
ADD_BUG(draw_on_stale_output, "lost-write", OUTPUT, 6400, 6463, .fix = INVALIDATE);
ADD_BUG(share_line_device_first, "lost-write", OUTPUT, 100, 103, .fix = INVALIDATE);
ADD_BUG(share_line_cpu_first, "lost-write", OUTPUT, 100, 103, .fix = INVALIDATE);

ADD_BUG(write_past_end, "overflow", OUTPUT, TENSOR_SIZE, .last = TENSOR_SIZE + 7);
ADD_BUG(write_past_last_page, "overflow", OUTPUT, TENSOR_SIZE + PAGE, .last = TENSOR_SIZE + PAGE);
ADD_BUG(read_past_last_page, "overflow", OUTPUT, TENSOR_SIZE + PAGE, .last = TENSOR_SIZE + PAGE);
ADD_BUG(write_before_start, "overflow", BUFFER, -1, .last = -1);
ADD_BUG(read_call_past_end, "overflow", OUTPUT, 0, .last = TENSOR_SIZE);
ADD_BUG(write_past_uncached_end, "overflow", BUFFER, TENSOR_SIZE, .last = TENSOR_SIZE);

ADD_BUG(write_after_free, "use-after-free", OUTPUT, 5, .last = 5);
ADD_BUG(read_after_free, "use-after-free", OUTPUT, 5, .last = 5);
ADD_BUG(flush_after_free, "use-after-free", OUTPUT, 0, .last = 0);
ADD_BUG(submit_after_free, "use-after-free", OUTPUT, 0, .last = 0);
ADD_BUG(free_twice, .kind = "double-free");
ADD_BUG(pass_invalid_flag, "invalid-argument", .needs_upper_layer = true);
ADD_BUG(free_interior_address, "invalid-argument", .needs_upper_layer = true);
ADD_BUG(free_past_end, .kind = "invalid-argument");
ADD_BUG(leak_buffers, "leak", .is_warning = true);

FIXTURE_SETUP(bug)
{
	REQUIRE_MODEL();
}

FIXTURE_TEARDOWN(bug) {}

static void expect_report(struct __test_metadata *_metadata, const FIXTURE_VARIANT(bug) *bug,
			  const char *program, const struct api *api, bool is_slice)
{
	long offset = !is_slice || bug->origin == BUFFER ? 0 :
		      bug->origin == INPUT ? INPUT_OFFSET : OUTPUT_OFFSET;

	EXPECT_EQ(W_EXITCODE(!bug->is_warning, 0),
		  run_command(CHECK "./%s %s %s %s", program, api->name, layouts[is_slice],
			      bug->scenario));
	EXPECT_OUTPUT("bpu_mem: %s: %s", bug->kind, bug->is_warning ? "warning: " : "");
	EXPECT_EQ(1, count_substring(output, "bpu_mem: "));
	EXPECT_OUTPUT("summary: %s in ",
		      bug->is_warning ? "0 errors and 1 warning" : "1 error and 0 warnings");
	EXPECT_OUTPUT("  buffer %s", api->label);
	if (bug->origin && bug->first == bug->last)
		EXPECT_OUTPUT(": byte %ld\n", offset + bug->first);
	else if (bug->origin)
		EXPECT_OUTPUT(": bytes %ld to %ld\n", offset + bug->first, offset + bug->last);
	if (bug->fix)
		EXPECT_OUTPUT("fix: call %s", bug->fix == CLEAN ? api->clean_call :
								  api->invalidate_call);
	EXPECT_OUTPUT(" %s ", bug->scenario);
	EXPECT_OUTPUT("check/bugs.c:");
	EXPECT_OUTPUT(" alloc_tensor ");
}

/* check_bugs is linked only with the stand-in runtime, and the other with the archives. */
TEST_F(bug, is_reported_once)
{
	expect_report(_metadata, variant, "check_bugs", &apis[0], false);
	expect_report(_metadata, variant, "check_bugs_archive", &apis[1], true);
	if (!variant->needs_upper_layer)
		expect_report(_metadata, variant, "check_bugs", &apis[2], true);
}

TEST(leaks_are_grouped_by_call_site)
{
	REQUIRE_MODEL();
	EXPECT_EQ(0, run_command(CHECK "./check_bugs dnn whole leak_buffers"));
	EXPECT_OUTPUT("5000 bytes in 5 buffers from one call site were not freed");
}

FIXTURE(correct) {};

FIXTURE_VARIANT(correct) {
	const char *scenario;
};

#define ADD_CORRECT(name) FIXTURE_VARIANT_ADD(correct, name) { #name }

ADD_CORRECT(process_frames);
ADD_CORRECT(allocate_every_frame);
ADD_CORRECT(follow_usage_patterns);
ADD_CORRECT(use_uncached_buffers);
ADD_CORRECT(fill_next_input_during_inference);
ADD_CORRECT(read_beside_stale_lines);
ADD_CORRECT(overwrite_unread_output);
ADD_CORRECT(pass_buffers_to_kernel);
ADD_CORRECT(copy_with_library_calls);
ADD_CORRECT(share_with_process);
ADD_CORRECT(map_physical_range);
ADD_CORRECT(capture_with_vivid);
ADD_CORRECT(process_in_threads);
ADD_CORRECT(process_in_child);
ADD_CORRECT(handle_own_faults);

FIXTURE_SETUP(correct)
{
	REQUIRE_MODEL();
}

FIXTURE_TEARDOWN(correct) {}

TEST_F(correct, has_no_report)
{
	for (size_t i = 0; i < ARRAY_SIZE(apis); i++) {
		EXPECT_EQ(0, run_command(CHECK "./check_correct %s %s %s", apis[i].name,
					 layouts[i % 2], variant->scenario));
		EXPECT_OUTPUT(NO_FINDING);
	}
}

/* The checker's first report must follow the operation that the model finds wrong. */
TEST(verdicts_match_the_model)
{
	const char *const kinds[] = { "missing-clean", "missing-invalidate", "lost-write", "end" };
	long first_seed = get_env_number("SEED", 1), count = get_env_number("SEQUENCES", 50);
	int verdict_counts[ARRAY_SIZE(kinds)] = { 0 };
	static char expected[sizeof(output)];

	REQUIRE_MODEL();
	for (long seed = first_seed; seed < first_seed + count; seed++) {
		const char *api = apis[seed % ARRAY_SIZE(apis)].name, *verdict;

		ASSERT_EQ(0, run_command("SEED=%ld ./check_random %s whole run_sequence", seed, api));
		verdict = strstr(output, "model: ");
		if (verdict)
			snprintf(expected, sizeof(expected), "%.*sbpu_mem: %.*s: ",
				 (int)(verdict - output), output,
				 (int)strcspn(verdict + 7, "\n"), verdict + 7);
		else
			snprintf(expected, sizeof(expected), "%.60000s" NO_FINDING, output);
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			verdict_counts[i] += !!strstr(output, kinds[i]);

		run_command("SEED=%ld " CHECK "./check_random %s whole run_sequence", seed, api);
		EXPECT_EQ(0, strncmp(expected, output, strlen(expected)))
			TH_LOG("SEED=%ld: expected:\n%s\nactual:\n%s", seed, expected, output);
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		TH_LOG("%s: %d sequences", kinds[i], verdict_counts[i]);
		EXPECT_GE(verdict_counts[i], count / 20);
	}
}

TEST(exit_status_and_signals_are_passed_on)
{
	REQUIRE_MODEL();
	EXPECT_EQ(W_EXITCODE(42, 0), run_command("exec " CHECK "sh -c 'exit 42'"));
	EXPECT_OUTPUT("PROGRAM allocated no buffer");
	EXPECT_EQ(W_EXITCODE(0, SIGTERM),
		  run_command("exec " CHECK "sh -c \"(sleep 1; kill $$) & exec sleep 100 >&- 2>&-\""));
	EXPECT_OUTPUT(NO_FINDING);
	EXPECT_EQ(W_EXITCODE(127, 0), run_command(CHECK "missing"));
	EXPECT_EQ(NULL, strstr(output, "summary"));
	/* The script hides its child's status. */
	EXPECT_EQ(W_EXITCODE(1, 0),
		  run_command(CHECK "sh -c './check_bugs dnn whole free_twice; true'"));
}

TEST(needs_no_privileges)
{
	pid_t child;

	REQUIRE_MODEL();
	ASSERT_EQ(0, run_command("chmod 666 " DEVICE_PATH));
	child = fork();
	if (!child) {
		drop_privileges();
		TEST_ASSERT(!run_command(CHECK "./client_unmodified"));
		TEST_ASSERT(strstr(output, NO_FINDING "2 checked buffers\n"));
		_exit(0);
	}
	EXPECT_TRUE(wait_for_success(child));
	EXPECT_EQ(0, run_command("chmod 600 " DEVICE_PATH));
}

TEST_HARNESS_MAIN
