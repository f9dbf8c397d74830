// SPDX-License-Identifier: GPL-2.0
/*
 * Test helpers: wrappers for the model BPU's ioctls.
 */
#include <stdlib.h>
#include <string.h>

#include "harness/model_client.h"
#include "harness/helpers.h"

int model_get_fd(void)
{
	static int fd = -1;

	if (fd < 0)
		fd = open("/dev/bpu_model", O_RDWR | O_CLOEXEC);
	return fd;
}

bool model_is_available(void)
{
	struct model_op empty_range = { 0 };

	return is_guest() && ERRNO(ioctl(model_get_fd(), MODEL_WATCH, &empty_range)) != EOPNOTSUPP;
}

static struct model_op call_model_ioctl(unsigned long cmd, uint64_t phys, size_t size,
					const void *addr, unsigned int value)
{
	struct model_op op = { .phys = phys, .size = size, .addr = (uintptr_t)addr, .value = value };

	TEST_ASSERT(!ioctl(model_get_fd(), cmd, &op));
	return op;
}

void model_watch_range(uint64_t phys, size_t size, unsigned int flags)
{
	call_model_ioctl(MODEL_WATCH, phys, align_to_page(size), NULL, flags);
}

void model_watch_mapping(const void *addr, size_t size, unsigned int flags)
{
	model_watch_range(model_translate_address(addr), size, flags);
	model_set_type(model_translate_address(addr), size, model_get_type(addr));
}

void model_set_type(uint64_t phys, size_t size, unsigned int type)
{
	call_model_ioctl(MODEL_SET_TYPE, phys, align_to_page(size), NULL, type);
}

unsigned int model_get_type(const void *addr)
{
	return call_model_ioctl(MODEL_TRANSLATE, 0, 0, addr, 0).value;
}

uint64_t model_translate_address(const void *addr)
{
	return call_model_ioctl(MODEL_TRANSLATE, 0, 0, addr, 0).phys;
}

void model_read_dram(uint64_t phys, void *data, size_t size)
{
	call_model_ioctl(MODEL_READ, phys, size, data, 0);
}

void model_write_dram(uint64_t phys, const void *data, size_t size)
{
	call_model_ioctl(MODEL_WRITE, phys, size, data, 0);
}

void model_fill_dram(uint64_t phys, size_t size, uint8_t value)
{
	void *data = malloc(size);

	TEST_ASSERT(data);
	model_write_dram(phys, memset(data, value, size), size);
	free(data);
}

bool model_dram_equals(uint64_t phys, size_t size, uint8_t value)
{
	void *data = malloc(size);
	bool equal;

	TEST_ASSERT(data);
	model_read_dram(phys, memset(data, ~value, size), size);
	equal = is_filled_with(data, size, value);
	free(data);
	return equal;
}

void model_evict_lines(uint64_t phys, size_t size)
{
	call_model_ioctl(MODEL_EVICT, phys, size, NULL, 0);
}

struct model_op model_count_lines(uint64_t phys, size_t size)
{
	return call_model_ioctl(MODEL_COUNT, phys, size, NULL, 0);
}

struct model_op model_import_fd(int fd)
{
	return call_model_ioctl(MODEL_IMPORT, 0, 0, NULL, fd);
}

void model_release_import(void)
{
	call_model_ioctl(MODEL_RELEASE, 0, 0, NULL, 0);
}
