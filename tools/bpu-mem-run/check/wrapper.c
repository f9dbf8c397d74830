// SPDX-License-Identifier: MIT
/*
 * The checker's entry point: the operations of struct bpu_core, which all three API
 * layers call. An address outside the arena goes to the real core unchanged.
 */
#include <errno.h>
#include <pthread.h>

#include "arena.h"
#include "bounds.h"
#include "fault.h"
#include "flush.h"
#include "../../../lib/hbmem.h"
#include "lifetime.h"
#include "lock.h"
#include "../../../lib/name.h"
#include "output.h"
#include "report.h"
#include "submit.h"

const struct bpu_core *real_core;

static void initialize_checker(void)
{
	require_totals();
	errno = create_lock();
	require_success(!errno, "create its lock");
	start_fault_handling();
	create_arena();
}

/* At the first use, because every child process of the program loads this library. */
static void initialize_and_lock(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, initialize_checker);
	lock_checker();
}

/* Returns with the lock held, unless the result is NULL. */
static struct buffer *find_and_lock(const void *addr)
{
	struct buffer *buffer;

	if (!is_in_arena(addr))
		return NULL;
	lock_checker();
	buffer = find_arena_buffer(addr);
	if (!buffer)
		unlock_checker();
	return buffer;
}

static int unlock_and_return(int ret)
{
	unlock_checker();
	return ret;
}

static void report_invalid_argument(const struct buffer *buffer, const char *call,
				    const char *reason)
{
	struct report report = {
		.kind = "invalid-argument",
		.buffer = buffer,
		.stack_title = "called at",
	};

	print_report(&report, "%s fails because %s", call, reason);
}

/* Replaces the address in @info. The runtime translates the vendor's memory itself. */
static void add_buffer(struct bpu_buffer_info *info, const char *name, enum api api,
		       bool is_imported)
{
	char name_copy[BPU_MEM_NAME_LEN] = "";

	/* @name can be in a protected page. */
	bpu_copy_name(name_copy, name);
	initialize_and_lock();
	if (info->vendor)
		totals->vendor_buffers++;
	else
		info->addr = create_buffer(info, name_copy, api, is_imported)->addr;
	unlock_checker();
}

static int alloc_buffer(const char *name, size_t size, bool cacheable, enum api api,
			struct bpu_buffer_info *info)
{
	int ret = real_core->alloc(name, size, cacheable, info);

	if (!ret)
		add_buffer(info, name, api, false);
	return ret;
}

static int alloc_predict(const char *name, size_t size, bool cacheable,
			 struct bpu_buffer_info *info)
{
	return alloc_buffer(name, size, cacheable, API_PREDICT, info);
}

static int alloc_dnn(const char *name, size_t size, bool cacheable, struct bpu_buffer_info *info)
{
	return alloc_buffer(name, size, cacheable, API_DNN, info);
}

static int alloc_hbmem(const char *name, uint32_t size, uint64_t flags, uint64_t *addr)
{
	struct bpu_buffer_info info;
	int ret = alloc_buffer(name, size, flags & HBMEM_CACHEABLE, API_HBMEM, &info);

	*addr = ret ? 0 : (uintptr_t)info.addr;
	return ret;
}

static int import_fd(int fd, struct bpu_buffer_info *info)
{
	int ret = real_core->import_fd(fd, info);

	if (!ret)
		add_buffer(info, "imported", API_PREDICT, true);
	return ret;
}

static struct bpu_buffer_info get_program_info(const struct buffer *buffer)
{
	struct bpu_buffer_info info = buffer->real;

	info.addr = buffer->addr;
	return info;
}

static int free_buffer(const void *addr, uint64_t phys, enum bpu_free_mode mode)
{
	struct buffer *buffer = find_and_lock(addr);
	struct report report = { .kind = "double-free", .buffer = buffer,
				 .stack_title = "freed again at" };
	struct bpu_buffer_info info;

	if (!buffer)
		return real_core->free(addr, phys, mode);
	if (buffer->free_stack) {
		print_report(&report, "the buffer has already been freed");
		return unlock_and_return(-EINVAL);
	}
	info = get_program_info(buffer);
	if (!is_inside(buffer, addr) || !bpu_is_valid_free(&info, addr, phys, mode)) {
		report_invalid_argument(buffer, "a free",
					"its addresses are not those that the allocation returned");
		return unlock_and_return(-EINVAL);
	}
	destroy_buffer(buffer);
	return unlock_and_return(real_core->free(buffer->real.addr, 0, BPU_FREE_BUFFER));
}

static int sync_buffer(struct buffer *buffer, const char *addr, size_t size, unsigned int flags)
{
	size_t offset = addr - buffer->addr;

	/* An empty slice can start at the buffer's end. */
	if (!size && !buffer->free_stack && offset == buffer->real.size)
		return -EINVAL;
	if (!check_address(buffer, addr, 1, "a flush starts in"))
		return -EINVAL;
	if (!flags) {
		report_invalid_argument(buffer, "a flush",
					"flag is neither HB_SYS_MEM_CACHE_INVALIDATE (1) nor HB_SYS_MEM_CACHE_CLEAN (2)");
		return -EINVAL;
	}
	check_redzone(buffer);
	if (!buffer->shadow)
		return real_core->sync(buffer->real.addr + offset, size, flags);
	size = get_min(size, buffer->real.size - offset);
	return flush_shadow(buffer, (struct range){ offset, offset + size }, flags);
}

static int sync_range(const void *addr, size_t size, unsigned int flags)
{
	struct buffer *buffer = find_and_lock(addr);

	if (!buffer)
		return real_core->sync(addr, size, flags);
	return unlock_and_return(sync_buffer(buffer, addr, size, flags));
}

static int find_buffer(const void *addr, struct bpu_buffer_info *info)
{
	struct buffer *buffer = find_and_lock(addr);

	if (!buffer)
		return real_core->find(addr, info);
	/* Asking whether an address is in a buffer is no overflow. */
	if (buffer->free_stack ? !check_address(buffer, addr, 1, "a call refers to") :
				 !is_inside(buffer, addr))
		return unlock_and_return(-EINVAL);
	*info = get_program_info(buffer);
	return unlock_and_return(0);
}

static int translate_address(const void *addr, struct bpu_buffer_info *info)
{
	struct buffer *buffer = find_and_lock(addr);

	if (!buffer)
		return real_core->translate(addr, info);
	if (!check_address(buffer, addr, 1, "the BPU receives the address of"))
		return unlock_and_return(-EINVAL);
	check_redzone(buffer);
	if (buffer->shadow)
		check_submission(buffer, (const char *)addr - buffer->addr);
	*info = get_program_info(buffer);
	return unlock_and_return(0);
}

static int map_phys_range(uint64_t phys, size_t size, void **addr)
{
	int ret = real_core->map(phys, size, addr);

	if (ret)
		return ret;
	initialize_and_lock();
	for_each_live_buffer(buffer)
		if (phys - buffer->real.phys < buffer->real.size)
			share_buffer(buffer);
	return unlock_and_return(0);
}

static int export_fd(const void *addr)
{
	struct buffer *buffer = find_and_lock(addr);

	if (!buffer)
		return real_core->export_fd(addr);
	if (!check_address(buffer, addr, 1, "an export refers to"))
		return unlock_and_return(-EINVAL);
	share_buffer(buffer);
	return unlock_and_return(real_core->export_fd(buffer->real.addr));
}

static bool trim_cache(void)
{
	return real_core->trim();
}

static void reject_call(const char *call, const char *reason, const void *addr)
{
	const struct buffer *buffer;

	initialize_and_lock();
	buffer = find_arena_buffer(addr);
	/* A use after free has had its report. */
	if (!buffer || !buffer->free_stack)
		report_invalid_argument(buffer, call, reason);
	unlock_checker();
}

const struct bpu_core *BPU_WRAPPER_SYMBOL(const struct bpu_core *core)
{
	static const struct bpu_core wrapper = {
		.alloc = alloc_predict,
		.alloc_dnn = alloc_dnn,
		.alloc_hbmem = alloc_hbmem,
		.free = free_buffer,
		.sync = sync_range,
		.find = find_buffer,
		.translate = translate_address,
		.map = map_phys_range,
		.export_fd = export_fd,
		.import_fd = import_fd,
		.trim = trim_cache,
		.reject = reject_call,
	};

	if (!real_core)
		real_core = core;
	return &wrapper;
}
