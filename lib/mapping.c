// SPDX-License-Identifier: MIT
/*
 * The buffer table: the process's mappings by virtual address, and their lifetime.
 * Functions return 0 or a negative errno, as those of struct bpu_core do.
 */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "address.h"
#include "device.h"
#include "lock.h"
#include "mapping.h"
#include "vendor.h"

/* A tsearch() tree. bpu_lock() guards it, its entries, and their malloc() and free(). */
static void *table;

/* Ranges that overlap compare equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct bpu_mapping *a = left, *b = right;
	uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;

	if (a_start < b_start)
		return -(b_start - a_start >= a->length);
	return a_start - b_start >= b->length;
}

static int look_up_address(const void *addr, struct bpu_mapping **mapping)
{
	struct bpu_mapping key, **node;

	key.start = (char *)addr;
	key.length = 1;
	node = tfind(&key, &table, compare_ranges);
	if (!node || (*node)->removed)
		return -ESRCH;
	*mapping = *node;
	return (uintptr_t)addr - (uintptr_t)(*node)->info.addr < (*node)->info.size ? 0 : -EINVAL;
}

static bool has_closed_fd(const struct bpu_mapping *mapping)
{
	return !mapping->info.vendor && !bpu_fd_is_current(&mapping->fd);
}

/* The program may have closed the fd and reused its number without the library's knowledge. */
bool bpu_mapping_is_fd_open(const struct bpu_mapping *mapping)
{
	struct bpu_mem_query query = { .fd = mapping->fd.number };

	/* A live buffer can have the physical address of a reclaimed one. */
	return !bpu_device_ioctl(BPU_MEM_IOCTL_QUERY, &query) &&
	       query.phys == mapping->info.phys - mapping->offset &&
	       (!mapping->cached || query.flags & BPU_MEM_CACHED);
}

/* @owns_fd is false if the fd is known to be closed. */
static void release_resources(const struct bpu_mapping *mapping, bool owns_fd)
{
	DEFER_CANCELLATION();

	if (mapping->info.vendor) {
		if (!mapping->unmapped)
			bpu_vendor_free(&mapping->info);
		return;
	}
	/* Before munmap(), after which another buffer could have the same physical address. */
	if (owns_fd && bpu_mapping_is_fd_open(mapping))
		close(mapping->fd.number);
	if (!mapping->unmapped)
		munmap(mapping->start, mapping->length);
}

/* Drops the lock, and destroys @mapping if it is removed and has no user. */
void bpu_mapping_unlock_and_destroy(struct bpu_mapping *mapping)
{
	struct bpu_mapping copy;
	bool owns_fd;

	if (!mapping->removed || mapping->user_count) {
		bpu_unlock();
		return;
	}
	copy = *mapping;
	owns_fd = !has_closed_fd(mapping);
	if (!mapping->unmapped)
		tdelete(mapping, &table, compare_ranges);
	free(mapping);
	bpu_unlock();
	release_resources(&copy, owns_fd);
}

/* Returns -EAGAIN after dropping an entry whose range the kernel has assigned again. */
static int insert_mapping(const struct bpu_mapping *request)
{
	struct bpu_mapping *mapping, *previous, **node;
	int ret = bpu_lock();

	if (ret)
		return ret;
	mapping = malloc(sizeof(*mapping));
	if (mapping)
		*mapping = *request;
	node = mapping ? tsearch(mapping, &table, compare_ranges) : NULL;
	if (!node || *node == mapping) {
		if (!node)
			free(mapping);
		bpu_unlock();
		return node ? 0 : -ENOMEM;
	}

	free(mapping);
	previous = *node;
	tdelete(previous, &table, compare_ranges);
	previous->removed = true;
	previous->unmapped = true;
	bpu_mapping_unlock_and_destroy(previous);
	return -EAGAIN;
}

static int map_pages(struct bpu_mapping *request)
{
	size_t page_mask = getpagesize() - 1, page_offset = request->offset & page_mask;
	int prot = request->info.writable ? PROT_READ | PROT_WRITE : PROT_READ;
	int ret;

	request->length = (page_offset + request->info.size + page_mask) & ~page_mask;
	ret = bpu_address_map(request->length, prot, request->fd.number,
			      (off_t)(request->offset - page_offset), &request->start);
	if (ret)
		close(request->fd.number);
	else
		request->info.addr = request->start + page_offset;
	return ret;
}

/*
 * Adds a copy of @request to the table. Unless the vendor has mapped it, maps it
 * and sets its info.addr. Takes ownership of its fd or memory, also on failure.
 */
int bpu_mapping_add(struct bpu_mapping *request)
{
	int ret;

	if (request->info.vendor) {
		request->start = request->info.addr;
		request->length = request->info.size;
	} else {
		ret = map_pages(request);
		if (ret)
			return ret;
	}
	do {
		ret = insert_mapping(request);
	} while (ret == -EAGAIN);
	if (ret)
		release_resources(request, true);
	return ret;
}

/* Marks the mapping at @addr as freed. */
int bpu_mapping_remove(const void *addr, uint64_t phys, enum bpu_free_mode mode,
		       struct bpu_mapping **mapping)
{
	int ret = look_up_address(addr, mapping);
	const struct bpu_buffer_info *info;

	if (ret)
		return ret;
	info = &(*mapping)->info;
	if (!bpu_is_valid_free(info, addr, phys, mode))
		return -EINVAL;
	(*mapping)->removed = true;
	if (!info->vendor)
		bpu_address_record_free((*mapping)->start, (*mapping)->length);
	return 0;
}

int bpu_mapping_find(const void *addr, struct bpu_buffer_info *info)
{
	struct bpu_mapping *mapping;
	int ret = bpu_lock();

	if (ret)
		return ret;
	ret = look_up_address(addr, &mapping);
	if (!ret)
		*info = mapping->info;
	bpu_unlock();
	return ret;
}

static int add_user(struct bpu_mapping *mapping)
{
	if (has_closed_fd(mapping))
		return -EBADF;
	mapping->user_count++;
	return 0;
}

/* Finds the mapping that contains @addr. It and its fd stay valid until bpu_mapping_put(). */
int bpu_mapping_get(const void *addr, struct bpu_mapping **mapping)
{
	int ret = bpu_lock();

	if (ret)
		return ret;
	ret = look_up_address(addr, mapping) ?: add_user(*mapping);
	bpu_unlock();
	return ret;
}

struct phys_search {
	uint64_t phys;
	size_t size;
	struct bpu_mapping *match;
	int result;
};

static void match_phys_range(const void *node, VISIT visit, void *context)
{
	struct bpu_mapping *mapping = *(struct bpu_mapping *const *)node;
	struct phys_search *search = context;
	uint64_t offset = search->phys - mapping->info.phys;

	(void)visit;
	if (!search->result || mapping->removed || offset >= mapping->info.size)
		return;
	search->match = mapping;
	search->result = search->size <= mapping->info.size - offset ? add_user(mapping) : -EINVAL;
}

/* The same for a physical range, in time linear in the number of mappings. */
int bpu_mapping_get_by_phys(uint64_t phys, size_t size, struct bpu_mapping **mapping)
{
	struct phys_search search = { .phys = phys, .size = size, .result = -ESRCH };
	int ret = bpu_lock();

	if (ret)
		return ret;
	twalk_r(table, match_phys_range, &search);
	bpu_unlock();
	*mapping = search.match;
	return search.result;
}

void bpu_mapping_put(struct bpu_mapping *mapping)
{
	bpu_relock();
	mapping->user_count--;
	bpu_mapping_unlock_and_destroy(mapping);
}

/* False if fork() runs in a signal handler that interrupted a critical section. */
static _Thread_local bool locked_for_fork;

static void lock_for_fork(void)
{
	locked_for_fork = !bpu_lock();
}

static void unlock_in_parent(void)
{
	if (locked_for_fork)
		bpu_unlock();
}

static void clear_users(const void *node, VISIT visit, void *removed_mapping)
{
	struct bpu_mapping *mapping = *(struct bpu_mapping *const *)node;

	(void)visit;
	/* An unconditional store would copy every page of the table into the child. */
	if (mapping->user_count)
		mapping->user_count = 0;
	if (mapping->removed)
		*(struct bpu_mapping **)removed_mapping = mapping;
}

/* The threads that were using a mapping do not exist in the child. */
static void unlock_in_child(void)
{
	if (!locked_for_fork)
		return;
	for (;;) {
		struct bpu_mapping *removed_mapping = NULL;

		twalk_r(table, clear_users, &removed_mapping);
		if (!removed_mapping) {
			bpu_unlock();
			return;
		}
		bpu_mapping_unlock_and_destroy(removed_mapping);
		bpu_relock();
	}
}

static __attribute__((constructor)) void register_fork_handlers(void)
{
	pthread_atfork(lock_for_fork, unlock_in_parent, unlock_in_child);
}
