// SPDX-License-Identifier: MIT
/*
 * A program may overwrite the device's output without an invalidate, if it overwrites all
 * of it. Values alone do not show that, because a store can repeat the old value. So
 * before the first store, the stale bytes get a pattern that stores are unlikely to repeat.
 */
#include "poison.h"
#include "shadow.h"

/* With these counts of intact bytes, random stores are misjudged in 1 of 2^32 lines. */
#define MIN_INTACT_COUNT		8
#define MIN_INTACT_COUNT_IF_ALL		4

static char get_poison(size_t offset)
{
	return (offset + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 56;
}

void poison_stale_bytes(struct buffer *buffer, struct range lines)
{
	struct shadow *shadow = buffer->shadow;

	for (size_t i = lines.start; i < lines.end; i++) {
		if (buffer->real.addr[i] != shadow->snapshot[i] &&
		    shadow->data[i] == shadow->snapshot[i]) {
			shadow->snapshot[i] = get_poison(i);
			shadow->data[i] = get_poison(i);
		}
	}
}

bool loses_device_writes(const struct buffer *buffer, size_t offset)
{
	const struct shadow *shadow = buffer->shadow;
	size_t stale_count = 0, intact_count = 0;

	for (size_t i = offset; i < offset + CACHE_LINE_SIZE; i++) {
		if (buffer->real.addr[i] == shadow->snapshot[i])
			continue;
		/* The device wrote this byte after the CPU had started to write. */
		if (shadow->snapshot[i] != get_poison(i))
			return true;
		stale_count++;
		intact_count += shadow->data[i] == shadow->snapshot[i];
	}
	return intact_count >= (intact_count == stale_count ? MIN_INTACT_COUNT_IF_ALL :
							      MIN_INTACT_COUNT);
}
