/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_NON_CMA_H
#define BPU_NON_CMA_H

long bpu_non_cma_get_free_pages(void);
long bpu_non_cma_get_movable_free_pages(void);
void bpu_non_cma_reserve(long page_count);

#endif
