/* SPDX-License-Identifier: MIT */
/*
 * The calls that the vendor's APIs lack, mainly for sharing buffers as dma-buf
 * fds. Both -lbpu_mem and -lbpu_mem_dnn have them. They return -1 and set errno
 * on failure.
 */
#ifndef BPU_MEM_H
#define BPU_MEM_H

#ifdef __cplusplus
extern "C" {
#endif

/* BPU_MEMORY_S, from this library's header or from the vendor's. */
struct hb_BPU_MEMORY_S;

/*
 * Returns a new close-on-exec fd for the whole buffer that @addr lies in. The
 * caller closes it; until then it keeps the buffer alive.
 */
int bpu_mem_export(const void *addr);

/*
 * Maps the buffer behind @fd, fills *mem and returns 0. The buffer is then
 * used and freed like an allocated one. The caller keeps @fd.
 */
int bpu_mem_import(int fd, struct hb_BPU_MEMORY_S *mem);

/* Closes the fds and removes the mappings of the freed buffers that are cached for reuse. */
void bpu_mem_trim(void);

#ifdef __cplusplus
}
#endif

#endif
