/* SPDX-License-Identifier: MIT */
#ifndef BPU_HISTORY_H
#define BPU_HISTORY_H

#include <stdbool.h>
#include <stddef.h>

/* @key identifies interchangeable buffers, and is not 0. All of these require bpu_lock(). */
bool bpu_history_record_free(size_t key);
void bpu_history_record_hit(size_t key);
void bpu_history_record_miss(size_t key);

#endif
