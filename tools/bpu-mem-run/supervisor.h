/* SPDX-License-Identifier: MIT */
#ifndef BPU_RUN_SUPERVISOR_H
#define BPU_RUN_SUPERVISOR_H

/* Returns in a child process. The parent prints the summary after it has ended, and exits. */
void fork_supervised_child(void);

#endif
