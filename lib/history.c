// SPDX-License-Identifier: MIT
/*
 * Predicts whether a freed buffer will be reused. A cached buffer that is not reused
 * is zeroed twice. So a size is cached only if it was freed recently, and each miss
 * doubles the number of its frees that bypass the cache.
 */
#include "history.h"

#define ENTRY_COUNT	16
#define MAX_BACKOFF	1024

static struct history_entry {
	size_t key;
	unsigned int backoff;
	unsigned int bypass_count;
} entries[ENTRY_COUNT];

static unsigned int next_index;

static struct history_entry *find_entry(size_t key)
{
	for (struct history_entry *entry = entries; entry < entries + ENTRY_COUNT; entry++)
		if (entry->key == key)
			return entry;
	return NULL;
}

/* Returns whether to cache the buffer. */
bool bpu_history_record_free(size_t key)
{
	struct history_entry *entry = find_entry(key);

	if (!entry) {
		entries[next_index++ % ENTRY_COUNT] = (struct history_entry){ .key = key };
		return false;
	}
	if (!entry->bypass_count)
		return true;
	entry->bypass_count--;
	return false;
}

void bpu_history_record_hit(size_t key)
{
	struct history_entry *entry = find_entry(key);

	if (entry)
		*entry = (struct history_entry){ .key = key };
}

void bpu_history_record_miss(size_t key)
{
	struct history_entry *entry = find_entry(key);

	if (!entry)
		return;
	entry->bypass_count = entry->backoff;
	if (entry->backoff < MAX_BACKOFF)
		entry->backoff = 2 * entry->backoff ?: 1;
}
