/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_DEBUGFS_H
#define BPU_DEBUGFS_H

void bpu_debugfs_init(void);
void bpu_debugfs_exit(void);

#endif
