/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_HOLDERS_H
#define BPU_HOLDERS_H

#include <linux/dma-buf.h>
#include <linux/sched.h>

/**
 * struct bpu_holder - one reference from a process to a buffer
 * @task:	a thread of the process
 * @dmabuf:	the buffer
 * @is_mapping:	whether the reference is a mapping rather than an fd
 * @location:	the start address of the mapping, or the number of the fd
 */
struct bpu_holder {
	struct task_struct *task;
	struct dma_buf *dmabuf;
	bool is_mapping;
	unsigned long location;
};

/**
 * struct bpu_holder_scan - an iterator over all references; initialise it to zero
 * @tasks:	the threads that existed at the start, grouped by process
 * @task_count:	the length of @tasks, each element of which holds a reference
 * @task_index:	the thread that is being scanned
 * @in_mappings: whether the scan of that thread's fds is complete
 * @location:	the next fd or virtual address to examine
 * @scanned_files: the process's last fully scanned fd table; never dereferenced
 * @scanned_mm:	the process's last fully scanned address space; never dereferenced
 */
struct bpu_holder_scan {
	struct task_struct **tasks;
	size_t task_count;
	size_t task_index;
	bool in_mappings;
	unsigned long location;
	const struct files_struct *scanned_files;
	const struct mm_struct *scanned_mm;
};

typedef void bpu_holder_visitor_t(const struct bpu_holder *holder, void *data);

int bpu_holders_start_scan(struct bpu_holder_scan *scan);
void bpu_holders_end_scan(struct bpu_holder_scan *scan);
int bpu_holders_visit_next(struct bpu_holder_scan *scan, bpu_holder_visitor_t *visit, void *data);

#endif
