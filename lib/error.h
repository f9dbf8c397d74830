/* SPDX-License-Identifier: MIT */
#ifndef BPU_ERROR_H
#define BPU_ERROR_H

#include <errno.h>
#include <linux/bpu_mem.h>
#include <stdbool.h>

/* The errno for a buffer that the vendor's runtime could not translate. */
#define BPU_EUNTRANSLATABLE ENOTSUP

/**
 * struct bpu_failure - why bpu_mem did not serve a request
 * @request:	as the driver left it
 * @error:	a positive errno
 * @in_mmap:	whether the driver served it, and mapping the buffer failed
 */
struct bpu_failure {
	struct bpu_mem_alloc request;
	int error;
	bool in_mmap;
};

/* @action is the verb of the message, such as "allocate". Sets errno. */
void bpu_report_failure(const char *action, const struct bpu_failure *failure);
/* Prints only for the first request with each error. */
void bpu_report_fallback(const struct bpu_failure *failure);
/* For a flush that has no return value. Prints only for the first one. */
void bpu_report_flush_failure(const void *addr, int error);

#endif
