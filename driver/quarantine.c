// SPDX-License-Identifier: GPL-2.0
/*
 * Delays the reuse of a buffer that an exiting process has dropped.
 *
 * The BPU keeps running a dead process's queued tasks. Its driver exports no fence,
 * and waits for them, if at all, after the process's buffers have been released. So a
 * buffer's memory stays reserved until the process has exited and GRACE_PERIOD has
 * passed. No hook for the end of an exit is available to modules, so a worker polls.
 */
#include <linux/jiffies.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "quarantine.h"

#define GRACE_PERIOD	HZ
#define POLL_INTERVAL	(HZ / 20)
/* Limits the wait for a process that is blocked during its exit. */
#define WAIT_TIMEOUT	(30 * HZ)

static void poll_entries(struct work_struct *work);

/* Guards the entries and the variables below. It is held for one entry at a time. */
static DEFINE_SPINLOCK(quarantine_lock);
static LIST_HEAD(active_entries);
static unsigned long active_count;
static LIST_HEAD(deferred_entries);
static u64 last_sequence;
/* Whether the worker has entries that are in neither list and not yet released. */
static bool batch_in_progress;
static unsigned long batch_count;

static DECLARE_WAIT_QUEUE_HEAD(batch_wait_queue);
static DECLARE_DELAYED_WORK(poll_work, poll_entries);

/* Returns whether a thread of @tgid has started to exit and may still be closing files. */
static bool is_exiting(struct pid *tgid)
{
	struct task_struct *leader, *thread;
	bool exiting = false;

	rcu_read_lock();
	leader = pid_task(tgid, PIDTYPE_PID);
	if (leader) {
		for_each_thread(leader, thread)
			exiting |= (READ_ONCE(thread->flags) & PF_EXITING) &&
				   !READ_ONCE(thread->exit_state);
	}
	rcu_read_unlock();
	return exiting;
}

/* Removes the processes that have exited from @entry. Returns whether its quarantine is over. */
static bool update_entry(struct bpu_quarantine_entry *entry)
{
	bool expired = time_after(jiffies, entry->deadline);
	int i;

	for (i = 0; i < BPU_QUARANTINE_MAX_PIDS; i++) {
		if (!entry->pids[i])
			continue;
		expired = false;
		if (is_exiting(entry->pids[i]))
			continue;
		put_pid(entry->pids[i]);
		entry->pids[i] = NULL;
		entry->deadline = jiffies + GRACE_PERIOD;
	}
	return expired;
}

/* Updates the first active entry and rotates the list. Adds it to @batch if it is to be freed. */
static void poll_first_entry(struct list_head *batch)
{
	struct bpu_quarantine_entry *entry;

	spin_lock(&quarantine_lock);
	entry = list_first_entry(&active_entries, struct bpu_quarantine_entry, active_link);
	if (update_entry(entry)) {
		entry->active = false;
		list_del(&entry->active_link);
		active_count--;
		if (entry->release) {
			list_move_tail(&entry->deferred_link, batch);
			batch_in_progress = true;
		}
	} else {
		list_move_tail(&entry->active_link, &active_entries);
	}
	spin_unlock(&quarantine_lock);
}

static void poll_entries(struct work_struct *work)
{
	struct bpu_quarantine_entry *entry, *next;
	unsigned long remaining;
	LIST_HEAD(batch);

	/* Only this function removes active entries. */
	for (remaining = READ_ONCE(active_count); remaining; remaining--) {
		poll_first_entry(&batch);
		cond_resched();
	}
	list_for_each_entry_safe(entry, next, &batch, deferred_link) {
		entry->release(entry);
		cond_resched();
	}

	spin_lock(&quarantine_lock);
	if (batch_in_progress) {
		batch_in_progress = false;
		batch_count++;
		wake_up_all(&batch_wait_queue);
	}
	if (active_count)
		queue_delayed_work(system_dfl_wq, &poll_work, POLL_INTERVAL);
	spin_unlock(&quarantine_lock);
}

/* Returns the index of @tgid in @entry, else of an unused slot, else of the last slot. */
static int find_pid_slot(const struct bpu_quarantine_entry *entry, const struct pid *tgid)
{
	int i, slot = BPU_QUARANTINE_MAX_PIDS - 1;

	for (i = 0; i < BPU_QUARANTINE_MAX_PIDS; i++) {
		if (entry->pids[i] == tgid)
			return i;
		if (!entry->pids[i])
			slot = i;
	}
	return slot;
}

/**
 * bpu_quarantine_start() - start or extend a buffer's quarantine
 * @entry:	the buffer's entry
 * @tgid:	the process whose exit the quarantine outlasts by GRACE_PERIOD
 *
 * The buffer can have other references. If they outlast the quarantine, it has no effect.
 */
void bpu_quarantine_start(struct bpu_quarantine_entry *entry, struct pid *tgid)
{
	int slot;

	spin_lock(&quarantine_lock);
	slot = find_pid_slot(entry, tgid);
	get_pid(tgid);
	put_pid(entry->pids[slot]);
	entry->pids[slot] = tgid;
	if (!entry->active) {
		entry->active = true;
		list_add_tail(&entry->active_link, &active_entries);
		active_count++;
		queue_delayed_work(system_dfl_wq, &poll_work, POLL_INTERVAL);
	}
	spin_unlock(&quarantine_lock);
}

/* If this returns false, the worker no longer accesses @entry. */
bool bpu_quarantine_is_active(struct bpu_quarantine_entry *entry)
{
	bool active;

	spin_lock(&quarantine_lock);
	active = entry->active;
	spin_unlock(&quarantine_lock);
	return active;
}

/* Calls @release when @entry's quarantine ends, or immediately if it has ended. */
void bpu_quarantine_defer_release(struct bpu_quarantine_entry *entry,
				  void (*release)(struct bpu_quarantine_entry *entry))
{
	bool active;

	spin_lock(&quarantine_lock);
	active = entry->active;
	if (active) {
		entry->release = release;
		entry->sequence = ++last_sequence;
		list_add_tail(&entry->deferred_link, &deferred_entries);
	}
	spin_unlock(&quarantine_lock);
	if (!active)
		release(entry);
}

/* Needs quarantine_lock. */
static void update_waiter(struct bpu_quarantine_waiter *waiter)
{
	struct bpu_quarantine_entry *oldest =
		list_first_entry_or_null(&deferred_entries, typeof(*oldest), deferred_link);

	waiter->batch_count = batch_count;
	waiter->pending = batch_in_progress || (oldest && oldest->sequence <= waiter->sequence);
}

/* Memory that is quarantined later is ignored, so that a crash loop cannot prolong the wait. */
void bpu_quarantine_init_waiter(struct bpu_quarantine_waiter *waiter)
{
	waiter->deadline = jiffies + WAIT_TIMEOUT;
	spin_lock(&quarantine_lock);
	waiter->sequence = last_sequence;
	update_waiter(waiter);
	spin_unlock(&quarantine_lock);
}

/**
 * bpu_quarantine_wait() - wait until quarantined memory is freed
 * @waiter:	an initialized waiter
 *
 * Return: 0 if memory has been freed since the previous call or the initialization;
 * -ENOENT if none was left to wait for; -ETIMEDOUT; or -EINTR after a fatal signal.
 */
int bpu_quarantine_wait(struct bpu_quarantine_waiter *waiter)
{
	long timeout = waiter->deadline - jiffies;

	if (!waiter->pending)
		return -ENOENT;
	if (timeout > 0)
		timeout = wait_event_killable_timeout(batch_wait_queue,
						      READ_ONCE(batch_count) != waiter->batch_count,
						      timeout);
	if (timeout <= 0)
		return fatal_signal_pending(current) ? -EINTR : -ETIMEDOUT;

	spin_lock(&quarantine_lock);
	update_waiter(waiter);
	spin_unlock(&quarantine_lock);
	return 0;
}

/* Waits for all memory that is quarantined now. Returns 0, -ETIMEDOUT or -EINTR. */
int bpu_quarantine_wait_all(void)
{
	struct bpu_quarantine_waiter waiter;
	int ret = 0;

	bpu_quarantine_init_waiter(&waiter);
	while (!ret && waiter.pending)
		ret = bpu_quarantine_wait(&waiter);
	return ret;
}

/* For module unload: every buffer has been released, so no entry can be added. */
void bpu_quarantine_exit(void)
{
	wait_event(batch_wait_queue, !READ_ONCE(active_count));
	cancel_delayed_work_sync(&poll_work);
}
