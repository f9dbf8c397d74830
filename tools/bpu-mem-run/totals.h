/* SPDX-License-Identifier: MIT */
/*
 * What bpu-mem-run --check shares with the checker in each of the program's processes.
 */
#ifndef BPU_RUN_TOTALS_H
#define BPU_RUN_TOTALS_H

#include <stdatomic.h>

/* Names the file that holds a struct check_totals. */
#define TOTALS_VARIABLE "BPU_MEM_CHECK_TOTALS"

/* The last three are those of env(1). */
enum exit_status {
	EXIT_CHECK_FAILED = 1,
	EXIT_INTERNAL_ERROR = 125,
	EXIT_CANNOT_EXECUTE = 126,
	EXIT_NOT_FOUND = 127,
};

/**
 * struct check_totals - the counts for the summary
 * @errors:		reported errors
 * @warnings:		reported warnings
 * @buffers:		checked buffers
 * @shared_buffers:	those of them whose flushes are not checked
 * @vendor_buffers:	unchecked buffers, from the vendor's allocator
 */
struct check_totals {
	atomic_ulong errors;
	atomic_ulong warnings;
	atomic_ulong buffers;
	atomic_ulong shared_buffers;
	atomic_ulong vendor_buffers;
};

#endif
