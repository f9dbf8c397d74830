/* SPDX-License-Identifier: MIT */
/*
 * The calls of <bpu_mem.h> for programs that use hbSysMem. Link with -lbpu_mem_dnn.
 */
#ifndef BPU_MEM_DNN_H
#define BPU_MEM_DNN_H

#include <bpu_mem.h>
#include <dnn/hb_sys.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Like bpu_mem_import(). The caller frees *mem with hbSysFreeMem(). */
int bpu_mem_import_dnn(int fd, hbSysMem *mem);

#ifdef __cplusplus
}
#endif

#endif
