/* SPDX-License-Identifier: MIT */
/* The fixed part of the program that rules_test.c generates. */
#include <arm_neon.h>
#include <stdbool.h> /* the cross compiler supports only part of C23 */

#include "semantics.h"
#include "tests/harness/random.h"

#define LANE_COUNT		16
#define ROUND_COUNT		64
#define MAX_ROWS		16
#define INT128(high, low)	((int128_t)(high) * ((int128_t)1 << 64) + (low))

/* One node. Its operands are earlier rows, and the last row is the result. */
struct row {
	enum op op;
	int arg[3];
	int bits;
	int128_t lo, hi;
};

/* The registers of each row. Row 0 receives the packed result. */
static _Alignas(16) char lanes[MAX_ROWS][8 * LANE_COUNT];

static int128_t evaluate_lane(const struct row *rows, int count, int lane)
{
	bool has_float_operands = is_float_op(rows[count].op) && rows[count].op != OP_ITOF;
	int128_t v[MAX_ROWS] = { 0 };

	for (int i = 1; i <= count; i++) {
		const struct row *r = &rows[i];

		if (is_leaf(r->op)) {
			v[i] = has_float_operands && r->lo < r->hi ?
				       random_float(r->bits) :
				       random_between(r->lo, r->hi);
			memcpy(lanes[i] + lane * MIN(r->bits, 64) / 8, &v[i], MIN(r->bits, 64) / 8);
		} else {
			v[i] = evaluate_op(r->op, v[r->arg[0]], v[r->arg[1]], v[r->arg[2]]);
		}
	}
	return v[count];
}

static void check_instance(const char *name, const struct row *rows, int count, int bits,
			   void (*packed)(void))
{
	bool equal = true;

	for (int round = 0; round < ROUND_COUNT; round++) {
		int128_t expected[LANE_COUNT];

		for (int lane = 0; lane < LANE_COUNT; lane++)
			expected[lane] = evaluate_lane(rows, count, lane);
		packed();
		for (int lane = 0; lane < LANE_COUNT; lane++) {
			int128_t actual = 0;

			memcpy(&actual, lanes[0] + lane * bits / 8, bits / 8);
			if (has_float_result(rows[count].op))
				actual = encode_result(decode_float(actual, bits), bits);
			equal &= actual == truncate_bits(expected[lane], bits, false);
		}
	}
	if (equal)
		printf("ok %s\n", name);
	else
		printf("not ok %s: the result differs in %d-bit lanes\n", name, bits);
}

#define INSTANCE(index, name, count, bits)					\
	__attribute__((constructor)) static void check##index(void)		\
	{									\
		check_instance(name, rows##index, count, bits, packed##index);		\
	}

int main(void)
{
	return 0;
}
