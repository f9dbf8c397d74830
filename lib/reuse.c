// SPDX-License-Identifier: MIT
/*
 * The process's cache of freed buffers. Each keeps its fd and its mapping, so that its
 * reuse needs one ioctl and no page-table work. The driver can reclaim its memory at
 * any time. In the buffer table, it is a removed mapping whose user is the cache.
 */
#include <unistd.h>

#include "address.h"
#include "binding.h"
#include "device.h"
#include "history.h"
#include "lock.h"
#include "name.h"
#include "reuse.h"

#define MAX_CACHED_COUNT	16
#define MAX_CACHED_BYTES	((size_t)64 << 20)

/* Oldest first. Guarded by bpu_lock(). */
static struct bpu_mapping *cache[MAX_CACHED_COUNT];
static size_t cached_count, cached_bytes;

/* @length is a multiple of the page size, so its low bits are free. */
static size_t make_key(size_t length, bool cacheable, bool needs_zeroing)
{
	return length | cacheable | (size_t)needs_zeroing << 1;
}

static size_t get_key(const struct bpu_mapping *mapping)
{
	return make_key(mapping->length, mapping->info.cacheable, mapping->needs_zeroing);
}

static struct bpu_mapping *take_entry(size_t index)
{
	struct bpu_mapping *mapping = cache[index];

	for (cached_count--; index < cached_count; index++)
		cache[index] = cache[index + 1];
	cached_bytes -= mapping->length;
	return mapping;
}

/* Destroys a mapping that the cache has taken. Drops the lock meanwhile. */
static void discard_mapping(struct bpu_mapping *mapping)
{
	mapping->user_count--;
	bpu_mapping_unlock_and_destroy(mapping);
	bpu_relock();
}

static void discard_unused_mapping(struct bpu_mapping *mapping)
{
	bpu_history_record_miss(get_key(mapping));
	discard_mapping(mapping);
}

/* A steady cycle alternates between two buffers, so both must fit. */
static bool should_cache(const struct bpu_mapping *mapping)
{
	return mapping->reusable && !mapping->user_count &&
	       mapping->length <= MAX_CACHED_BYTES / 2 && bpu_history_record_free(get_key(mapping));
}

/* Drops the lock meanwhile. */
static void cache_mapping(struct bpu_mapping *mapping)
{
	struct bpu_mem_cache request = {
		.fd = mapping->fd.number,
		.flags = mapping->needs_zeroing ? 0 : BPU_MEM_NO_ZERO,
		.addr = (uintptr_t)mapping->start,
	};
	int ret;

	mapping->user_count++;
	bpu_unlock();
	/* If the program has reused the fd's number, the driver refuses because of addr. */
	ret = bpu_device_ioctl(BPU_MEM_IOCTL_CACHE, &request);
	bpu_relock();
	if (ret) {
		discard_unused_mapping(mapping);
		return;
	}

	mapping->cached = true;
	while (cached_count == MAX_CACHED_COUNT ||
	       cached_bytes + mapping->length > MAX_CACHED_BYTES)
		discard_unused_mapping(take_entry(0));
	cache[cached_count++] = mapping;
	cached_bytes += mapping->length;
}

int bpu_free_buffer(const void *addr, uint64_t phys, enum bpu_free_mode mode)
{
	struct bpu_mapping *mapping;
	int ret;

	if (!addr && !phys && mode == BPU_FREE_BUFFER)
		return 0;
	/* A signal handler has called exit(). The kernel releases the buffer with the process. */
	if (bpu_lock())
		return 0;

	ret = bpu_mapping_remove(addr, phys, mode, &mapping);
	if (!ret && !should_cache(mapping)) {
		bpu_mapping_unlock_and_destroy(mapping);
		return 0;
	}
	if (!ret)
		cache_mapping(mapping);
	bpu_unlock();
	return ret;
}

/* Takes the oldest match, which the driver is the most likely to have zeroed. */
static struct bpu_mapping *take_match(size_t key)
{
	for (size_t i = 0; i < cached_count; i++)
		if (get_key(cache[i]) == key && !bpu_address_is_last_freed(cache[i]->start))
			return take_entry(i);
	return NULL;
}

/* Drops the lock meanwhile. */
static bool activate_mapping(struct bpu_mapping *mapping, size_t size, const char *name)
{
	struct bpu_mem_reuse request = {
		.fd = mapping->fd.number,
		.addr = (uintptr_t)mapping->start,
		.size = size,
	};
	int ret;

	if (mapping->unmapped || !bpu_fd_is_current(&mapping->fd))
		return false;
	bpu_copy_name(request.name, name);
	mapping->cached = false;
	bpu_unlock();
	ret = bpu_device_ioctl(BPU_MEM_IOCTL_REUSE, &request);
	bpu_relock();
	mapping->cached = ret;
	if (ret)
		return false;

	mapping->info.size = size;
	mapping->user_count--;
	mapping->removed = false;
	return true;
}

/* Reads the size and cacheable fields of @info. On success, sets the others. */
bool bpu_reuse_buffer(const char *name, bool needs_zeroing, struct bpu_buffer_info *info)
{
	size_t page_mask = getpagesize() - 1;
	size_t key =
		make_key((info->size + page_mask) & ~page_mask, info->cacheable, needs_zeroing);
	struct bpu_mapping *mapping;

	if (bpu_lock())
		return false;
	while ((mapping = take_match(key))) {
		if (bpu_is_still_bound_to_core() && activate_mapping(mapping, info->size, name)) {
			bpu_history_record_hit(key);
			*info = mapping->info;
			break;
		}
		discard_unused_mapping(mapping);
	}
	bpu_unlock();
	return mapping;
}

bool bpu_trim_cache(void)
{
	size_t count;

	if (bpu_lock())
		return false;
	count = cached_count;
	for (size_t i = 0; i < count && cached_count; i++)
		discard_mapping(take_entry(0));
	bpu_unlock();
	return count;
}

/* The buffer table's own handler destroys the mappings. */
static void clear_cache_in_child(void)
{
	cached_count = 0;
	cached_bytes = 0;
}

static __attribute__((constructor)) void register_fork_handler(void)
{
	pthread_atfork(NULL, NULL, clear_cache_in_child);
}
