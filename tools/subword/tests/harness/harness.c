// SPDX-License-Identifier: MIT
/*
 * Compares each packed function with its source, under qemu-user. The source is built with
 * sanitizer hooks that record the bytes it loads and stores and detect undefined behaviour. The
 * packed function then runs on a copy of only those bytes, adjacent to a guard page or with the
 * pages that the source does not store to made read-only.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"
#include "random.h"

#define MAX_LENGTH	300
/* Overflows a 16-bit lane counter. */
#define LONG_LENGTH	66000
#define POOL_SIZE	16384
#define REGION_SIZE	(16L << 20)
#define GUARD_SIZE	65536
#define PAGE_SIZE	((long)getpagesize())
#define CANARY_SIZE	64
#define CANARY_BYTE	0xc3

enum data_pattern {
	DATA_RANDOM,
	DATA_TYPE_LIMITS,
	DATA_BOUNDARIES,
	DATA_DUPLICATES,
	DATA_ASCENDING,
	DATA_DESCENDING,
	DATA_MINIMUM,
	DATA_MAXIMUM,
	NR_PATTERNS
};
enum placement {
	REFERENCE_RUN,
	AFTER_GUARD,
	BEFORE_GUARD,
	UNALIGNED,
	READ_ONLY,
	NR_PLACEMENTS
};

/* The memory for one pointer argument, or for several that overlap. */
struct region {
	uint8_t *expected;		/* the buffer of the source function */
	uint8_t *initial, *guarded, *actual;
	uint8_t *accessed, *stored;	/* one flag for each byte */
	long size, align;
	bool is_float, has_table;
	long lo, hi;			/* the byte range that the source accessed */
	long store_lo, store_hi;	/* the byte range that the source stored to */
};

struct globals {
	uint8_t u8[sizeof(g_u8)], s16[sizeof(g_s16)], scalar[sizeof(g_int)];
};

uint8_t g_u8[2800];
int16_t g_s16[2800];
int g_int;

/* Indexed by is_float, the logarithm of the element size, and the pattern. */
static uint8_t pools[2][4][NR_PATTERNS][POOL_SIZE];
static struct region regions[MAX_ARGS];
static int nr_regions;
static bool undefined;

static struct {
	const struct test_case *test_case;
	uint64_t args[MAX_ARGS];	/* for a pointer into a region, the offset */
	float float_args[MAX_FLOAT_ARGS];
	struct region *region[MAX_ARGS];
	struct globals before, after;
	struct globals stored;		/* one flag for each byte */
	uint64_t result;
	int placement;
} trial;

static void report_failure(const char *message)
{
	printf("%s: %s, placement %d, arguments", trial.test_case->name, message, trial.placement);
	for (int i = 0; i < MAX_ARGS && trial.test_case->args[i].kind; i++) {
		if (trial.region[i])
			printf(" region%d+%lu", (int)(trial.region[i] - regions), trial.args[i]);
		else
			printf(" %ld", (long)trial.args[i]);
	}
	putchar('\n');
	fflush(stdout);
	_exit(1);
}

/* Only a function under test raises these signals. None uses stdio, so printf() is safe here. */
static void handle_signal(int signal_number)
{
	report_failure(signal_number == SIGALRM ? "timeout" : "segmentation fault");
}

/* Returns the flags in trial.stored for @address, or NULL if it is not in a global. */
static uint8_t *find_global_flags(uintptr_t address)
{
	if (address - (uintptr_t)g_u8 < sizeof(g_u8))
		return trial.stored.u8 + (address - (uintptr_t)g_u8);
	if (address - (uintptr_t)g_s16 < sizeof(g_s16))
		return trial.stored.s16 + (address - (uintptr_t)g_s16);
	return address == (uintptr_t)&g_int ? trial.stored.scalar : NULL;
}

/* Checks an access of instrumented packed code. Multi-register accesses are not instrumented. */
static void check_access(uintptr_t address, long size, bool is_store)
{
	const uint8_t *flags = is_store ? find_global_flags(address) : NULL;

	for (const struct region *r = regions; r < regions + nr_regions; r++) {
		long index = (long)(address - (uintptr_t)r->actual);

		if (!is_store && r->has_table && index >= r->lo && index + size <= r->hi)
			return;
		if (address - (uintptr_t)r->guarded < REGION_SIZE)
			flags = (is_store ? r->stored : r->accessed) + index;
	}
	if (flags && memchr(flags, 0, size))
		report_failure(is_store ? "invented store" : "invented load");
}

static void record_access(uintptr_t address, long size, bool is_store)
{
	uintptr_t offset = address - (uintptr_t)regions[0].expected;
	uint8_t *global_flags = find_global_flags(address);
	long index = (long)(offset % REGION_SIZE);
	struct region *r;

	if (is_store && global_flags)
		memset(global_flags, 1, size);
	if (offset >= (uintptr_t)nr_regions * REGION_SIZE)
		return;
	r = &regions[offset / REGION_SIZE];
	if (index + size > r->size)
		report_failure("the source accesses memory outside its initialised region");
	r->lo = MIN(r->lo, index);
	r->hi = MAX(r->hi, index + size);
	memset(r->accessed + index, 1, size);
	if (!is_store)
		return;
	r->store_lo = MIN(r->store_lo, index);
	r->store_hi = MAX(r->store_hi, index + size);
	memset(r->stored + index, 1, size);
}

static void handle_access(uintptr_t address, long size, bool is_store)
{
	if (trial.placement == REFERENCE_RUN)
		record_access(address, size, is_store);
	else
		check_access(address, size, is_store);
}

static void record_undefined_behaviour(void)
{
	if (trial.placement != REFERENCE_RUN)
		report_failure("the packed code has undefined behaviour");
	undefined = true;
}

#define HOOK(name, action)							\
	void name(uintptr_t address, long size);				\
	void name(uintptr_t address, long size) { action; }
/* These are ThreadSanitizer's hooks. AddressSanitizer omits the store of a read-modify-write. */
#define ACCESS_HOOKS(suffix, bytes)						\
	HOOK(__tsan_read##suffix, handle_access(address, bytes, false))		\
	HOOK(__tsan_write##suffix, handle_access(address, bytes, true))
#define UNDEFINED_HOOK(name) HOOK(__ubsan_handle_##name, record_undefined_behaviour())

HOOK(__tsan_init, )
ACCESS_HOOKS(1, 1)
ACCESS_HOOKS(2, 2)
ACCESS_HOOKS(4, 4)
ACCESS_HOOKS(8, 8)
ACCESS_HOOKS(16, 16)
ACCESS_HOOKS(_range, size)
UNDEFINED_HOOK(add_overflow)
UNDEFINED_HOOK(sub_overflow)
UNDEFINED_HOOK(mul_overflow)
UNDEFINED_HOOK(negate_overflow)
UNDEFINED_HOOK(divrem_overflow)
UNDEFINED_HOOK(shift_out_of_bounds)
UNDEFINED_HOOK(float_cast_overflow)

static uint64_t generate_element(enum data_pattern pattern, int bits, int i)
{
	uint64_t sign_bit = 1UL << (bits - 1);

	switch (pattern) {
	case DATA_TYPE_LIMITS:
		return (random_below(2) ? sign_bit : 0) - random_below(2);
	case DATA_BOUNDARIES:
		return random_boundary(bits);
	case DATA_DUPLICATES:
		return random_below(4);
	case DATA_ASCENDING:
		return i / 3;
	case DATA_DESCENDING:
		return -i / 3;
	case DATA_MINIMUM:
		return i * bits < 4 * POOL_SIZE ? 0 : sign_bit;
	case DATA_MAXIMUM:
		return i * bits < 4 * POOL_SIZE ? ~0UL : sign_bit - 1;
	default:
		return random_bits();
	}
}

static uint64_t generate_float_element(enum data_pattern pattern, int bits, int i)
{
	static const double duplicates[] = { 0.0, -0.0, -1, NAN }, limits[] = { -INFINITY, NAN };

	switch (pattern) {
	case DATA_TYPE_LIMITS:
		return encode_float(limits[random_below(2)], bits);
	case DATA_BOUNDARIES:
		return random_float(bits);
	case DATA_DUPLICATES:
	case DATA_MINIMUM:
		return encode_float(
			duplicates[random_below(4)] * (pattern == DATA_MINIMUM ? -1 : 1), bits);
	case DATA_ASCENDING:
	case DATA_DESCENDING:
		return encode_float((double)(int)generate_element(pattern, bits, i) / 2, bits);
	default:
		return random_finite_float(bits);
	}
}

static void fill_random(void *memory, long bytes, int size, bool is_float)
{
	const uint8_t *pool =
		pools[is_float][__builtin_ctz(size)][random_below(2) * random_below(NR_PATTERNS)];
	long from = 8L * random_below(POOL_SIZE / 16);

	for (long offset = 0; offset < bytes; offset += POOL_SIZE / 2)
		memcpy((uint8_t *)memory + offset, pool + from,
		       bytes - offset < POOL_SIZE / 2 ? bytes - offset : POOL_SIZE / 2);
}

static uint64_t generate_scalar(enum arg_kind kind, int n)
{
	if (kind == ARG_LENGTH)
		return n;
	if (kind == ARG_OFFSET)
		return random_below(41);
	if (kind == ARG_STRIDE)
		return random_below(6);
	if (kind == ARG_SHIFT)
		return random_below(random_below(2) ? 12 : 32);
	switch (random_below(6)) {
	case 0:
		return random_boundary(17);
	case 1:
		return random_below(2) ? (uint64_t)random_boundary(64) : random_bits();
	case 2:
		return random_below(256) - 128;
	default:
		return random_below(256);
	}
}

static int get_max_element_size(const struct test_case *test)
{
	int size = 1;

	for (int i = 0; i < MAX_ARGS; i++)
		if (test->args[i].kind >= ARG_POINTER && test->args[i].size > size)
			size = test->args[i].size;
	return size;
}

/* Chooses argument @i. Unless it is restrict, it may overlap an earlier argument or a global. */
static void choose_pointer(int i, int n)
{
	const struct test_case *test = trial.test_case;
	int size = test->args[i].size, other = random_below(i + 1);
	long half_size = (8L * n + 600) * get_max_element_size(test);
	struct region *r;

	if (test->args[i].kind == ARG_POINTER && test->uses_globals && size <= 2 &&
	    !random_below(4)) {
		trial.args[i] = size == 1 ? (uintptr_t)(g_u8 + random_below(40)) :
					    (uintptr_t)(g_s16 + random_below(40));
		return;
	}
	if (test->args[i].kind == ARG_POINTER && test->args[other].kind == ARG_POINTER &&
	    trial.region[other] && trial.region[other]->is_float == test->args[i].is_float &&
	    (size == 1 || trial.region[other]->align == 1 || trial.region[other]->align == size)) {
		const int max_offsets[] = { 0, 3, 20, 140, MAX_LENGTH };
		int max_offset = max_offsets[random_below(5)];

		r = trial.region[other];
		r->align = size > r->align ? size : r->align;
		trial.args[i] =
			half_size + (long)size * (random_below(2 * max_offset + 1) - max_offset);
	} else {
		r = &regions[nr_regions++];
		r->size = 2 * half_size;
		r->align = size;
		r->is_float = test->args[i].is_float;
		r->has_table = false;
		r->lo = r->size;
		r->hi = 0;
		r->store_lo = r->size;
		r->store_hi = 0;
		fill_random(r->initial, r->size, size, r->is_float);
		memcpy(r->expected, r->initial, r->size);
		memset(r->accessed, 0, r->size);
		memset(r->stored, 0, r->size);
		trial.args[i] = half_size;
	}
	r->has_table |= test->args[i].is_table;
	trial.region[i] = r;
}

static void copy_globals(struct globals *g, bool restore)
{
	void *current[] = { g_u8, g_s16, &g_int }, *saved[] = { g->u8, g->s16, g->scalar };
	size_t sizes[] = { sizeof(g_u8), sizeof(g_s16), sizeof(g_int) };

	for (int i = 0; trial.test_case->uses_globals && i < 3; i++)
		memcpy(restore ? current[i] : saved[i], restore ? saved[i] : current[i], sizes[i]);
}

static uint64_t call_function(test_function *f)
{
	int size = trial.test_case->result_size;
	uint64_t a[MAX_ARGS], result;

	for (int i = 0; i < MAX_ARGS; i++)
		a[i] = trial.args[i] + (trial.region[i] ? (uintptr_t)trial.region[i]->actual : 0);
	copy_globals(&trial.before, true);
	result = f(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], trial.float_args[0],
		   trial.float_args[1]);
	return size ? result << (64 - 8 * size) : 0;
}

/* Computes the expected results for random arguments. Returns false on undefined behaviour. */
static bool run_source(int n)
{
	const struct test_case *test = trial.test_case;

	nr_regions = 0;
	memset((void *)trial.region, 0, sizeof(trial.region));
	for (int i = 0; i < MAX_ARGS && test->args[i].kind; i++) {
		if (test->args[i].kind >= ARG_POINTER)
			choose_pointer(i, n);
		else
			trial.args[i] = generate_scalar(test->args[i].kind, n);
	}
	for (int i = 0; test->optimised && i < MAX_FLOAT_ARGS; i++)
		trial.float_args[i] = (float)decode_float(random_float(32), 32);
	if (test->uses_globals) {
		memset(&trial.stored, 0, sizeof(trial.stored));
		fill_random(trial.before.u8, sizeof(g_u8), 1, false);
		fill_random(trial.before.s16, sizeof(g_s16), 2, false);
		memcpy(trial.before.scalar, &(int){ (int)generate_scalar(ARG_SCALAR, n) },
		       sizeof(g_int));
	}
	for (int i = 0; i < nr_regions; i++)
		regions[i].actual = regions[i].expected;
	undefined = false;
	trial.placement = REFERENCE_RUN;
	trial.result = call_function(test->source);
	/* Floating-point results depend on the compiler's contraction of products and sums. */
	if (test->optimised && !undefined) {
		for (int i = 0; i < nr_regions; i++)
			memcpy(regions[i].expected, regions[i].initial, regions[i].size);
		trial.result = call_function(test->optimised);
	}
	copy_globals(&trial.after, false);
	return !undefined;
}

/* Writes, or with @check verifies, the mapped canary bytes on both sides of the accessed range. */
static void write_or_check_canaries(const struct region *r, bool check)
{
	uint8_t *sides[] = { r->actual + r->lo - CANARY_SIZE, r->actual + r->hi };

	for (int i = 0; i < 2; i++) {
		uint8_t *from = sides[i] < r->guarded ? r->guarded : sides[i];
		uint8_t *to = sides[i] + CANARY_SIZE > r->guarded + REGION_SIZE ?
				      r->guarded + REGION_SIZE :
				      sides[i] + CANARY_SIZE;

		if (!check)
			memset(from, CANARY_BYTE, to - from);
		else if (to > from &&
			 (*from != CANARY_BYTE || memcmp(from, from + 1, to - from - 1) != 0))
			report_failure("the packed code overwrote a canary");
	}
}

/* Sets the protection of the pages of @r that contain accessed bytes but no stored ones. */
static void protect_unstored_pages(const struct region *r, int protection)
{
	long shift = r->actual - r->guarded;

	for (long page = (shift + r->lo) & -PAGE_SIZE; page < shift + r->hi; page += PAGE_SIZE) {
		long start = MAX(page - shift, r->lo), end = MIN(page + PAGE_SIZE - shift, r->hi);

		if (!memchr(r->stored + start, 1, end - start) &&
		    mprotect(r->guarded + page, PAGE_SIZE, protection))
			report_failure("mprotect() failed");
	}
}

static void copy_region(struct region *r)
{
	long shift = (r->align - 1 - r->lo) & -r->align;

	if (r->hi < r->lo)
		r->hi = r->lo;
	if (trial.placement == BEFORE_GUARD)
		shift = (REGION_SIZE - r->hi) & -r->align;
	if (trial.placement == UNALIGNED)
		shift += CANARY_SIZE + r->align * (2 * random_below(8) + 1);
	/* Put a page boundary directly before the first or after the last stored element. */
	if (trial.placement == READ_ONLY && r->store_lo < r->store_hi)
		shift = REGION_SIZE / 2 - (random_below(2) ?
						   r->store_lo & -r->align :
						   (r->store_hi + r->align - 1) & -r->align);
	r->actual = r->guarded + shift;
	write_or_check_canaries(r, false);
	memcpy(r->actual + r->lo, r->initial + r->lo, r->hi - r->lo);
}

static double read_float(const uint8_t *address, long size)
{
	uint64_t encoding = 0;

	memcpy(&encoding, address, size);
	return decode_float(encoding, 8 * (int)size);
}

/* The sign and payload of a NaN depend on the order in which a compiler puts the operands. */
static bool has_expected_contents(const struct region *r)
{
	if (!memcmp(r->actual + r->lo, r->expected + r->lo, r->hi - r->lo))
		return true;
	for (long i = r->lo; r->is_float && i < r->hi; i += r->align)
		if (hash_float(read_float(r->actual + i, r->align)) !=
		    hash_float(read_float(r->expected + i, r->align)))
			return false;
	return r->is_float;
}

static void run_packed(void)
{
	static struct globals after;

	for (int i = 0; i < nr_regions; i++)
		copy_region(&regions[i]);
	for (int i = 0; trial.placement == READ_ONLY && i < nr_regions; i++)
		protect_unstored_pages(&regions[i], PROT_READ);
	if (call_function(trial.test_case->packed) != trial.result)
		report_failure("the return value differs");
	for (int i = 0; trial.placement == READ_ONLY && i < nr_regions; i++)
		protect_unstored_pages(&regions[i], PROT_READ | PROT_WRITE);
	copy_globals(&after, false);
	if (trial.test_case->uses_globals && memcmp(&after, &trial.after, sizeof(after)) != 0)
		report_failure("a global differs");
	for (const struct region *r = regions; r < regions + nr_regions; r++) {
		if (!has_expected_contents(r))
			report_failure("an array differs");
		write_or_check_canaries(r, true);
	}
}

static bool compare_at_length(int n)
{
	bool defined = false;

	for (int attempt = 0; !defined && attempt < (n > MAX_LENGTH ? 4 : 200); attempt++)
		defined = run_source(n);
	while (defined && ++trial.placement < NR_PLACEMENTS)
		run_packed();
	return defined;
}

static uint8_t *map_guarded(long size)
{
	uint8_t *p =
		mmap(NULL, size + 2L * GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (p == MAP_FAILED || mprotect(p + GUARD_SIZE, size, PROT_READ | PROT_WRITE)) {
		perror("mmap");
		exit(2);
	}
	return p + GUARD_SIZE;
}

static void fill_pool(bool is_float, int log, enum data_pattern pattern)
{
	for (int i = 0; i < POOL_SIZE >> log; i++) {
		uint64_t element = is_float ? generate_float_element(pattern, 8 << log, i) :
					      generate_element(pattern, 8 << log, i);

		memcpy(&pools[is_float][log][pattern][i << log], &element, 1 << log);
	}
}

static void init_harness(void)
{
	const struct sigaction action = { .sa_handler = handle_signal };
	uint8_t *expected = map_guarded(MAX_ARGS * REGION_SIZE);

	for (int i = 0; i < MAX_ARGS; i++)
		regions[i] = (struct region){
			.expected = expected + i * REGION_SIZE,
			.initial = map_guarded(REGION_SIZE),
			.guarded = map_guarded(REGION_SIZE),
			.accessed = map_guarded(REGION_SIZE),
			.stored = map_guarded(REGION_SIZE),
		};
	for (int log = 0; log < 4; log++)
		for (int pattern = 0; pattern < NR_PATTERNS; pattern++)
			for (int is_float = 0; is_float <= (log >= 2); is_float++)
				fill_pool(is_float, log, pattern);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGALRM, &action, NULL);
}

/*
 * usage: harness ROUND_COUNT FIRST_TEST_INDEX
 * Prints one line for each test case, and exits at the first failure.
 */
int main(int argc, char **argv)
{
	long round_count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;

	if (!round_count)
		return 2;
	init_harness();
	for (trial.test_case = test_cases + strtol(argv[2], NULL, 10); trial.test_case->name;
	     trial.test_case++) {
		int defined = 0;

		random_state = 1;
		for (const char *c = trial.test_case->name; *c; c++)
			random_state = 31 * random_state + *c;
		alarm(60);
		for (int round = 0; round < round_count; round++) {
			for (int n = 0; n <= MAX_LENGTH; n++)
				defined += compare_at_length(n);
			if (round && !trial.test_case->uses_globals)
				compare_at_length(LONG_LENGTH + random_below(64));
		}
		printf("%s: equal at %ld lengths\n", trial.test_case->name, defined / round_count);
	}
	return 0;
}
