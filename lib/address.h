/* SPDX-License-Identifier: MIT */
#ifndef BPU_ADDRESS_H
#define BPU_ADDRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

int bpu_address_map(size_t length, int prot, int fd, off_t offset, char **start);
/* These require bpu_lock(). */
void bpu_address_record_free(char *start, size_t length);
bool bpu_address_is_last_freed(const char *start);

#endif
