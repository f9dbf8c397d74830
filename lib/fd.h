/* SPDX-License-Identifier: MIT */
#ifndef BPU_FD_H
#define BPU_FD_H

#include <stdbool.h>

/* An fd of the library. @generation tells it from a later fd with the same @number. */
struct bpu_fd {
	int number;
	unsigned int generation;
};

int bpu_fd_register(int number, struct bpu_fd *fd);
int bpu_fd_duplicate(int number, struct bpu_fd *fd);
int bpu_fd_invalidate_number(int number);
bool bpu_fd_is_current(const struct bpu_fd *fd);

#endif
