/* SPDX-License-Identifier: MIT */
#ifndef BPU_CHECK_FAULT_H
#define BPU_CHECK_FAULT_H

void start_fault_handling(void);

#endif
