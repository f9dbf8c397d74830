/* SPDX-License-Identifier: MIT */
/*
 * What the HB_SYS_* and hbSys* layers have in common.
 */
#ifndef BPU_API_H
#define BPU_API_H

#include <errno.h>

#include "dynamic.h"
#include "loader.h"
#include "vendor.h"

#pragma GCC visibility push(default)

#include <bpu_mem.h>
#include <bpu_mem_dnn.h>
#include <bpu_predict/bpu_predict_extension.h>

#pragma GCC visibility pop

#define REJECT_NULL(parameter) REJECT_CALL(INVALID, #parameter " is NULL", NULL)

/* Converts the vendor's flush @flag. An unknown one gives 0, which the core refuses. */
static inline unsigned int get_sync_flags(int flag)
{
	if (flag == HB_SYS_MEM_CACHE_INVALIDATE)
		return BPU_SYNC_INVALIDATE;
	return flag == HB_SYS_MEM_CACHE_CLEAN ? BPU_SYNC_CLEAN : 0;
}

/*
 * The result of the API call @name, for which the core has returned @error. If the
 * address is in no buffer of ours, it is the result of the vendor's function, found
 * in VENDOR_LIBRARY or later in the lookup order. Otherwise it is @failure or 0.
 */
#define FORWARD_OR_RETURN(error, failure, name, ...) ({					\
	int error_ = (error);								\
	__typeof__(name) *next_ = NULL;							\
											\
	if (error_ == -ESRCH)								\
		next_ = VENDOR_FUNCTION(VENDOR_LIBRARY, name) ?:			\
			(__typeof__(name) *)bpu_find_symbol(RTLD_NEXT, #name);		\
	next_ ? next_(__VA_ARGS__) : error_ ? (failure) : 0;				\
})

#endif
