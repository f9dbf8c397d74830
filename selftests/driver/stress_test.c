// SPDX-License-Identifier: GPL-2.0
/*
 * Runs random workers under memory pressure, kills them at random times, and verifies
 * the driver's counters. Needs guest/dts/small.dtsi. SEED and OPERATIONS come from the
 * environment; scheduling differs between runs.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "harness/allocation.h"
#include "harness/harness.h"
#include "harness/memory_pressure.h"
#include "harness/model_client.h"
#include "stress.h"

#define WORKER_COUNT	3
#define MAX_REGION_SIZE	(64 * MIB)
/* The non-CMA memory that remains at peak pressure. */
#define MIN_NON_CMA_KIB	(14 << 10)

static struct stress *state;
static pid_t workers[WORKER_COUNT];
static uint64_t seed, quarantined_bytes;

static void start_worker(pid_t *worker)
{
	uint64_t worker_seed = get_random(&seed);

	*worker = fork();
	TEST_ASSERT(*worker >= 0);
	if (!*worker)
		run_stress_worker(state, worker_seed);
}

/* Aborts if @worker has already terminated. */
static void signal_and_wait(pid_t worker, int signal)
{
	int status;

	TEST_ASSERT(!kill(worker, signal) && waitpid(worker, &status, WUNTRACED) == worker);
	TEST_ASSERT(signal == SIGSTOP ? WIFSTOPPED(status) : status == SIGKILL);
}

/* Returns whether the listed buffers are disjoint, in their tiers, and match the counters. */
static bool counters_match_buffer_list(void)
{
	uint64_t base = read_counter("region_base"), region = read_counter("region_size");
	uint64_t carveout = read_counter("carveout_base"),
		 carveout_size = read_counter("carveout/size");
	uint64_t used[2] = { 0 }, buffers[2] = { 0 };
	bool allocated[MAX_REGION_SIZE / PAGE] = { 0 };
	char *line = strchr(read_file(DEBUGFS "bpu_mem/buffers"), '\n');

	for (; line[1]; line = strchr(line, '\n')) {
		uint64_t phys = strtoull(line, &line, 16);
		size_t pages = (strtoull(line, &line, 10) + PAGE - 1) / PAGE;
		bool shared = line[1] == 's';

		if (phys < base || phys + pages * PAGE > base + region ||
		    shared == (phys - carveout < carveout_size) ||
		    !is_filled_with(allocated + (phys - base) / PAGE, pages, false))
			return false;
		memset(allocated + (phys - base) / PAGE, true, pages);
		used[shared] += pages * PAGE;
		buffers[shared]++;
	}
	return used[0] == read_counter("carveout/used") &&
	       buffers[0] == read_counter("carveout/buffers") &&
	       used[1] == read_counter("shared/used") &&
	       buffers[1] == read_counter("shared/buffers") &&
	       used[0] + used[1] + read_counter("carveout/free") + read_counter("shared/free") ==
		       region;
}

static void verify_counters(void)
{
	double deadline;

	for (int i = 0; i < WORKER_COUNT; i++)
		signal_and_wait(workers[i], SIGSTOP);
	/* The workers' children are not stopped, so retry until they have exited. */
	for (deadline = get_monotonic_seconds() + 30; !counters_match_buffer_list(); usleep(10000))
		TEST_ASSERT(get_monotonic_seconds() < deadline);
	for (int i = 0; i < WORKER_COUNT; i++)
		kill(workers[i], SIGCONT);
}

static void kill_workers(void)
{
	int status, fd;
	uint8_t tag;

	for (int i = 0; i < WORKER_COUNT; i++)
		signal_and_wait(workers[i], SIGKILL);
	while (wait(&status) > 0)
		TEST_ASSERT(!status);
	while ((fd = receive_fd(state->sockets[1], &tag)) >= 0)
		close(fd);
	TEST_ASSERT(wait_for_counter("carveout/used", 0, WAIT_TIMEOUT_MS) &&
		    wait_for_counter("shared/used", 0, WAIT_TIMEOUT_MS));
}

/* Allocates until anonymous pages spill into the region, and then frees 1 to 16 MiB. */
static void apply_memory_pressure(struct memory_pressure *pressure)
{
	TEST_ASSERT(verify_anon_memory(pressure));
	while (get_non_cma_kib() > MIN_NON_CMA_KIB)
		add_anon_memory(pressure, MIB);
	free_anon_memory(pressure, (1 + get_random_below(&seed, 16)) * MIB);
}

static void set_random_process_limit(void)
{
	char text[32];

	snprintf(text, sizeof(text), "%zu",
		 get_random_below(&seed, 4) ? 0 : (size_t)get_random_below(&seed, 4 * MIB));
	TEST_ASSERT(!write_file(SYSFS "process_limit", text));
}

static long supervise_workers(long operations, struct memory_pressure *pressure)
{
	long round, kill_count = 0;

	for (round = 0; state->operations < operations || round < 8; round++) {
		pid_t *victim = &workers[get_random_below(&seed, WORKER_COUNT)];

		usleep(get_random_below(&seed, 400000));
		apply_memory_pressure(pressure);
		verify_counters();
		set_random_process_limit();
		if (round % 8 == 3) {
			int error;

			kill_workers();
			kill_count += WORKER_COUNT;
			quarantined_bytes += get_quarantined_bytes();
			error = set_carveout(get_random_below(&seed, 3) * 2);
			TEST_ASSERT(!error || error == ENOMEM);
			for (int i = 0; i < WORKER_COUNT; i++)
				start_worker(&workers[i]);
		} else if (get_random_below(&seed, 2)) {
			usleep(get_random_below(&seed, 20000));
			signal_and_wait(*victim, SIGKILL);
			kill_count++;
			start_worker(victim);
		}
	}
	return kill_count;
}

FIXTURE(stress) {};
FIXTURE_SETUP(stress) {}
FIXTURE_TEARDOWN(stress) {}

TEST_F_TIMEOUT(stress, no_corruption_or_leak, 24 * 3600)
{
	uint64_t region = read_counter("region_size"), spills = read_counter("spills");
	uint64_t failures = read_counter("failures"), reuses = read_counter("reuses");
	struct memory_pressure pressure = { 0 };
	long kill_count;

	REQUIRE_MODEL();
	ASSERT_LE(region, MAX_REGION_SIZE);
	seed = get_env_number("SEED", 1);
	TH_LOG("SEED=%llu", (unsigned long long)seed);

	state = mmap(NULL, sizeof(*state), PROT_RW, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, state->sockets));
	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	ASSERT_EQ(0, set_carveout(0));
	model_watch_range(read_counter("region_base"), region,
			  MODEL_POISONED | (seed % 2 ? 0 : MODEL_WRITE_BACK));
	ASSERT_EQ(0, set_carveout(1));

	apply_memory_pressure(&pressure);
	for (int i = 0; i < WORKER_COUNT; i++)
		start_worker(&workers[i]);
	kill_count = supervise_workers(get_env_number("OPERATIONS", 5000), &pressure);
	kill_workers();

	TH_LOG("%ld operations, %ld kills, %ld buffers transferred, %ld spills, %ld failures",
	       (long)state->operations, kill_count, (long)state->received,
	       (long)(read_counter("spills") - spills),
	       (long)(read_counter("failures") - failures));
	EXPECT_GT((long)state->received, 0);
	EXPECT_GT(read_counter("spills"), spills);
	EXPECT_GT(read_counter("reuses"), reuses);
	EXPECT_GT(quarantined_bytes, 0);
	ASSERT_EQ(0, write_file(SYSFS "process_limit", "0"));
	EXPECT_TRUE(verify_anon_memory(&pressure));
	free_anon_memory(&pressure, SIZE_MAX);
	/* First, because a quarantined page would misalign the buffers that follow it. */
	EXPECT_TRUE(wait_for_empty_quarantine());
	EXPECT_EQ(region, measure_capacity(MIB));
	EXPECT_TRUE(wait_for_counter("shared/held", 0, WAIT_TIMEOUT_MS));
}

TEST_HARNESS_MAIN
