// SPDX-License-Identifier: MIT
/* Names of NEON types and intrinsics, casts and constant vectors. */
#include "codegen/emitter.h"

const char *format_suffix(struct type lane)
{
	return format_string("%c%d", lane.is_float ? 'f' : lane.is_signed ? 's' : 'u', lane.bits);
}

const char *format_vector_type(struct type lane)
{
	return format_string("%s%dx%d_t", lane.is_float ? "float" : lane.is_signed ? "int" : "uint",
			     lane.bits, 128 / lane.bits);
}

const char *format_tuple_type(struct type lane, int count)
{
	const char *type = format_vector_type(lane);

	return count == 1 ? type : format_string("%.*sx%d_t", (int)strlen(type) - 2, type, count);
}

const char *format_memory_intrinsic(const char *mnemonic, struct type lane, int count,
				    bool interleaved)
{
	if (interleaved || count == 1)
		return format_string("v%s%dq_%s", mnemonic, count, format_suffix(lane));
	return format_string("v%s1q_%s_x%d", mnemonic, format_suffix(lane), count);
}

const char *format_reinterpret(const char *reg, struct type from, struct type to)
{
	const char *inverse_cast =
		format_string("vreinterpretq_%s_%s(", format_suffix(from), format_suffix(to));
	int prefix_length = (int)strlen(inverse_cast);

	if (types_equal(from, to))
		return reg;
	if (!strncmp(reg, inverse_cast, prefix_length))
		return format_string("%.*s", (int)strlen(reg) - prefix_length - 1,
				     reg + prefix_length);
	return format_string("vreinterpretq_%s_%s(%s)", format_suffix(to), format_suffix(from),
			     reg);
}

const char *format_half_tuple_type(struct type lane, int count)
{
	const char *type = format_vector_type(lane);

	return format_string("%.*sx%d%s_t", (int)strcspn(type, "x"), type, 64 / lane.bits,
			     count == 1 ? "" : format_string("x%d", count));
}

/* A half step uses the first half of the registers of a value. */
int count_active_registers(const struct emitter *e, int bits)
{
	return MAX(count_registers(e->plan, bits) >> e->is_half_step, 1);
}

/* Returns true if only the lower 64 bits of a register with @bits-bit lanes are valid. */
bool is_half_register(const struct emitter *e, int bits)
{
	return e->is_half_step && bits == e->plan->min_lane_bits;
}

const char *format_low_half(const char *reg, struct type lane)
{
	return format_string("vget_low_%s(%s)", format_suffix(lane), reg);
}

/* Joins two 64-bit vectors. If @high is NULL, the upper half is 0. */
const char *format_combine(const char *low, const char *high, struct type lane)
{
	return format_string("vcombine_%s(%s, %s)", format_suffix(lane), low,
			     high ?: format_string("vdup_n_%s(0)", format_suffix(lane)));
}

const char *assign_to_temp(struct emitter *e, struct type lane, const char *reg)
{
	return is_name(reg) ? reg : emit_temp(e->body, format_vector_type(lane), reg);
}

/* Returns the vector { 0, 1, 2, ... }, or with @reverse the tbl indices that reverse the lanes. */
const char *get_lane_table(struct emitter *e, int bits, bool reverse)
{
	const char **name = &e->tables[__builtin_ctz(bits / 8)][reverse];
	struct type lane = { reverse ? 8 : bits, false };
	unsigned long half[2] = {};
	int size = bits / 8;

	if (*name)
		return *name;
	for (int i = 0; i < 16; i++) {
		unsigned long byte = i % size ? 0 : i / size;

		if (reverse)
			byte = 16 - size - i / size * size + i % size;
		half[i / 8] |= byte << i % 8 * 8;
	}
	*name = emit_temp(e->setup, format_vector_type(lane),
			  format_string("vcombine_%s(vcreate_%s(0x%016lx), vcreate_%s(0x%016lx))",
					format_suffix(lane), format_suffix(lane), half[0],
					format_suffix(lane), half[1]));
	return *name;
}
