/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_QUARANTINE_H
#define BPU_QUARANTINE_H

#include <linux/list.h>
#include <linux/pid.h>
#include <linux/types.h>

#define BPU_QUARANTINE_MAX_PIDS	4

/**
 * struct bpu_quarantine_entry - the quarantine state of a buffer; initially all zero
 * @active:	whether the buffer's memory must not be reused yet
 * @pids:	the processes that dropped the buffer and may still be exiting, or NULLs
 * @deadline:	the time in jiffies at which the quarantine ends, once all @pids are NULL
 * @active_link: in the list of active entries
 * @release:	frees the buffer; NULL until the buffer's last reference is dropped
 * @deferred_link: in the list of entries that have @release set, oldest first
 * @sequence:	orders that list
 */
struct bpu_quarantine_entry {
	bool active;
	struct pid *pids[BPU_QUARANTINE_MAX_PIDS];
	unsigned long deadline;
	struct list_head active_link;
	void (*release)(struct bpu_quarantine_entry *entry);
	struct list_head deferred_link;
	u64 sequence;
};

/**
 * struct bpu_quarantine_waiter - a wait for the memory that was quarantined at some time
 * @sequence:	the newest entry at that time
 * @deadline:	the time in jiffies at which the wait times out
 * @batch_count: the number of released batches that the waiter has seen
 * @pending:	whether any of that memory was still quarantined after those batches
 */
struct bpu_quarantine_waiter {
	u64 sequence;
	unsigned long deadline;
	unsigned long batch_count;
	bool pending;
};

void bpu_quarantine_start(struct bpu_quarantine_entry *entry, struct pid *tgid);
bool bpu_quarantine_is_active(struct bpu_quarantine_entry *entry);
void bpu_quarantine_defer_release(struct bpu_quarantine_entry *entry,
				  void (*release)(struct bpu_quarantine_entry *entry));

void bpu_quarantine_init_waiter(struct bpu_quarantine_waiter *waiter);
int bpu_quarantine_wait(struct bpu_quarantine_waiter *waiter);
int bpu_quarantine_wait_all(void);
void bpu_quarantine_exit(void);

#endif
