// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the processes that hold buffers, by scanning every fd table and address
 * space. procfs cannot do this on 4.14, where all dma-bufs share one inode.
 *
 * The scan takes no reference to a file, an fd table or an mm. Dropping the last
 * one would release a dying process's buffers in the reader's context. Instead,
 * task_lock() keeps task->files and task->mm alive for one batch of entries. It
 * also disables preemption, so a preempted reader never holds the mmap lock of a
 * real-time process.
 */
#include <linux/delay.h>
#include <linux/fdtable.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "holders.h"
#include "registry.h"

/* The maximum number of fds or mappings to examine with preemption disabled. */
#define BATCH_SIZE	64

enum batch_result {
	BATCH_FOUND,		/* found a reference and visited it */
	BATCH_NOT_FOUND,	/* examined BATCH_SIZE entries, and more remain */
	BATCH_CONTENDED,	/* the mmap lock is held for writing */
	BATCH_END,		/* no entry remains */
};

/* Stores references to at most @capacity threads in @scan. Returns the total thread count. */
static size_t collect_tasks(struct bpu_holder_scan *scan, size_t capacity)
{
	struct task_struct *process, *thread;
	size_t total_count = 0;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		if (total_count++ < capacity) {
			get_task_struct(thread);
			scan->tasks[scan->task_count++] = thread;
		}
	}
	rcu_read_unlock();
	return total_count;
}

/* Starts or restarts @scan. Returns 0 or -ENOMEM. */
int bpu_holders_start_scan(struct bpu_holder_scan *scan)
{
	size_t capacity = 0, total_count;

	bpu_holders_end_scan(scan);
	while ((total_count = collect_tasks(scan, capacity)) > capacity) {
		bpu_holders_end_scan(scan);
		capacity = 2 * total_count;
		scan->tasks = kvmalloc_array(capacity, sizeof(*scan->tasks),
					     GFP_KERNEL | __GFP_NOWARN);
		if (!scan->tasks)
			return -ENOMEM;
	}
	return 0;
}

void bpu_holders_end_scan(struct bpu_holder_scan *scan)
{
	while (scan->task_count)
		put_task_struct(scan->tasks[--scan->task_count]);
	kvfree(scan->tasks);
	*scan = (struct bpu_holder_scan){};
}

/* Calls @visit if @file, which can be NULL, is a buffer. Returns whether it did. */
static bool visit_file(struct bpu_holder_scan *scan, struct file *file, unsigned long location,
		       bpu_holder_visitor_t *visit, void *data)
{
	struct bpu_holder holder = {
		.task = scan->tasks[scan->task_index],
		.dmabuf = file ? bpu_registry_identify_file(file) : NULL,
		.is_mapping = scan->in_mappings,
		.location = location,
	};

	if (holder.dmabuf)
		visit(&holder, data);
	return holder.dmabuf;
}

static enum batch_result scan_fd_batch(struct bpu_holder_scan *scan, struct files_struct *files,
				       bpu_holder_visitor_t *visit, void *data)
{
	enum batch_result result = BATCH_NOT_FOUND;
	int i;

	if (!files || files == scan->scanned_files)
		return BATCH_END;

	/* Not iterate_fd(), which skips any number of unused fds in one call. */
	spin_lock(&files->file_lock);
	for (i = 0; i < BATCH_SIZE && result == BATCH_NOT_FOUND; i++) {
		unsigned int fd = scan->location++;

		if (fd >= files_fdtable(files)->max_fds) {
			scan->scanned_files = files;
			result = BATCH_END;
		} else if (visit_file(scan, files_lookup_fd_locked(files, fd), fd, visit, data)) {
			result = BATCH_FOUND;
		}
	}
	spin_unlock(&files->file_lock);
	return result;
}

static enum batch_result scan_mapping_batch(struct bpu_holder_scan *scan, struct mm_struct *mm,
					    bpu_holder_visitor_t *visit, void *data)
{
	enum batch_result result = BATCH_NOT_FOUND;
	int i;

	if (!mm || mm == scan->scanned_mm)
		return BATCH_END;
	if (!mmap_read_trylock(mm))
		return BATCH_CONTENDED;

	for (i = 0; i < BATCH_SIZE && result == BATCH_NOT_FOUND; i++) {
		struct vm_area_struct *vma = find_vma(mm, scan->location);

		if (!vma) {
			scan->scanned_mm = mm;
			result = BATCH_END;
		} else {
			scan->location = vma->vm_end;
			if (visit_file(scan, vma->vm_file, vma->vm_start, visit, data))
				result = BATCH_FOUND;
		}
	}
	mmap_read_unlock(mm);
	return result;
}

/*
 * Moves from a thread's fds to its mappings, or from those to the next thread.
 * Every thread is scanned because the leader may have exited, and because a
 * thread can have its own fd table.
 */
static void advance_scan(struct bpu_holder_scan *scan)
{
	struct task_struct *task = scan->tasks[scan->task_index];

	scan->location = 0;
	scan->in_mappings = !scan->in_mappings;
	if (scan->in_mappings || ++scan->task_index == scan->task_count)
		return;

	if (!same_thread_group(task, scan->tasks[scan->task_index])) {
		scan->scanned_files = NULL;
		scan->scanned_mm = NULL;
	}
}

/**
 * bpu_holders_visit_next() - advance a scan past one reference
 * @scan:	a started scan
 * @visit:	called for that reference under spinlocks, which keep the buffer alive
 * @data:	passed to @visit
 *
 * Context: May sleep.
 * Return: 0, -ENOENT if no reference is left, or -ERESTARTSYS if a signal
 * interrupted the wait for an mmap lock. The scan can continue after that.
 */
int bpu_holders_visit_next(struct bpu_holder_scan *scan, bpu_holder_visitor_t *visit, void *data)
{
	while (scan->task_index < scan->task_count) {
		struct task_struct *task = scan->tasks[scan->task_index];
		enum batch_result result;

		cond_resched();
		task_lock(task);
		if (task->flags & PF_KTHREAD)	/* its mm, if any, is borrowed from a process */
			result = BATCH_END;
		else if (scan->in_mappings)
			result = scan_mapping_batch(scan, task->mm, visit, data);
		else
			result = scan_fd_batch(scan, task->files, visit, data);
		task_unlock(task);

		if (result == BATCH_FOUND)
			return 0;
		if (result == BATCH_END)
			advance_scan(scan);
		if (result == BATCH_CONTENDED) {
			if (signal_pending(current))
				return -ERESTARTSYS;
			usleep_range(100, 200);
		}
	}
	return -ENOENT;
}
