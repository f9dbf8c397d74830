/* SPDX-License-Identifier: MIT */
#ifndef BPU_LOADER_H
#define BPU_LOADER_H

#include "core.h"

/* Returns the one core that all API layers in the process use. */
const struct bpu_core *bpu_get_core(void);

/* Evaluates to @result, for an API call with an invalid argument. @addr can be NULL. */
#define REJECT_CALL(result, reason, addr) \
	(bpu_get_core()->reject(__func__, reason, addr), (result))

#endif
