// SPDX-License-Identifier: GPL-2.0
/*
 * The files of bpu_mem/ in debugfs. See Documentation/ABI/debugfs-bpu_mem.
 */
#include <linux/debugfs.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>

#include "buffer.h"
#include "debugfs.h"
#include "escape.h"
#include "holders.h"
#include "registry.h"

#define BUFFERS_HEADING \
	"address          size tier     cache     attached     pid creator process name\n"
#define HOLDERS_HEADING \
	"address          size creator_pid     pid type    location       process\n"

#define ESCAPED_NAME_LEN	BPU_ESCAPED_LEN(BPU_MEM_NAME_LEN)
#define ESCAPED_COMM_LEN	BPU_ESCAPED_LEN(TASK_COMM_LEN)
#define MAX_LINE_LEN		(128 + ESCAPED_COMM_LEN + ESCAPED_NAME_LEN)

/**
 * struct listing - the state of an open file
 * @ops:	the file's contents
 * @index:	the line number of @line; the heading is line 0
 * @line:	kept because seq_file shows a line again if its buffer overflows
 * @cursor:	the position in "buffers"
 * @scan:	the position in "holders"
 *
 * No lock is held between lines.
 */
struct listing {
	const struct listing_ops *ops;
	loff_t index;
	char line[MAX_LINE_LEN];
	struct bpu_registry_cursor cursor;
	struct bpu_holder_scan scan;
};

/**
 * struct listing_ops - the contents of a file
 * @heading:	the first line
 * @rewind:	restarts the iteration; returns 0 or a negative errno
 * @format_next: fills &listing.line; returns 0, -ENOENT at the end, or another errno
 */
struct listing_ops {
	const char *heading;
	int (*rewind)(struct listing *listing);
	int (*format_next)(struct listing *listing);
};

static struct dentry *debugfs_dir;

static bool has_exited(struct pid *pid)
{
	struct task_struct *leader;
	bool exited;

	rcu_read_lock();
	leader = pid_task(pid, PIDTYPE_PID);
	exited = !leader || (leader->exit_state && thread_group_empty(leader));
	rcu_read_unlock();
	return exited;
}

/* A cached buffer counts as free memory, so its @line is empty. */
static bool omit_cached_buffer(const struct bpu_buffer *buffer, char *line)
{
	*line = '\0';
	return bpu_buffer_is_cached(buffer);
}

static void format_buffer(struct bpu_registry_entry *entry, void *line)
{
	struct bpu_buffer *buffer = container_of(entry, struct bpu_buffer, registry_entry);
	char name[ESCAPED_NAME_LEN], comm[ESCAPED_COMM_LEN];

	if (omit_cached_buffer(buffer, line))
		return;
	snprintf(line, MAX_LINE_LEN, "0x%08llx %10llu %-8s %-9s %8d %7d %-7s \"%s\" \"%s\"\n",
		 bpu_buffer_phys(buffer), buffer->size, bpu_tier_name(bpu_buffer_tier(buffer)),
		 buffer->cacheable ? "cacheable" : "uncached", atomic_read(&buffer->attachments),
		 pid_vnr(buffer->creator), has_exited(buffer->creator) ? "exited" : "running",
		 bpu_escape_string(comm, buffer->comm, sizeof(buffer->comm)),
		 bpu_escape_string(name, buffer->name, sizeof(buffer->name)));
}

static int rewind_buffers(struct listing *listing)
{
	bpu_registry_rewind_cursor(&listing->cursor);
	return 0;
}

static int format_next_buffer(struct listing *listing)
{
	return bpu_registry_visit_next(&listing->cursor, format_buffer, listing->line);
}

static const struct listing_ops buffers_ops = {
	.heading = BUFFERS_HEADING,
	.rewind = rewind_buffers,
	.format_next = format_next_buffer,
};

static void format_holder(const struct bpu_holder *holder, void *line)
{
	struct bpu_buffer *buffer = holder->dmabuf->priv;
	char location[24], comm[ESCAPED_COMM_LEN];

	if (omit_cached_buffer(buffer, line))
		return;
	snprintf(location, sizeof(location), holder->is_mapping ? "0x%lx" : "%lu",
		 holder->location);
	rcu_read_lock();
	bpu_escape_string(comm, holder->task->group_leader->comm, TASK_COMM_LEN);
	rcu_read_unlock();

	snprintf(line, MAX_LINE_LEN, "0x%08llx %10llu %11d %7d %-7s %-14s \"%s\"\n",
		 bpu_buffer_phys(buffer), buffer->size, pid_vnr(buffer->creator),
		 task_tgid_vnr(holder->task), holder->is_mapping ? "mapping" : "fd", location,
		 comm);
}

static int rewind_holders(struct listing *listing)
{
	return bpu_holders_start_scan(&listing->scan);
}

static int format_next_holder(struct listing *listing)
{
	return bpu_holders_visit_next(&listing->scan, format_holder, listing->line);
}

static const struct listing_ops holders_ops = {
	.heading = HOLDERS_HEADING,
	.rewind = rewind_holders,
	.format_next = format_next_holder,
};

/* seq_file's @pos either restarts at 0, repeats &listing.index or advances. */
static void *listing_start(struct seq_file *seq, loff_t *pos)
{
	struct listing *listing = seq->private;
	int ret = 0;

	if (!*pos) {
		listing->index = 0;
		strscpy(listing->line, listing->ops->heading, sizeof(listing->line));
		ret = listing->ops->rewind(listing);
	}
	while (!ret && listing->index < *pos) {
		ret = listing->ops->format_next(listing);
		if (!ret)
			listing->index++;
	}
	if (ret == -ENOENT)
		return NULL;
	return ret ? ERR_PTR(ret) : listing->line;
}

static void *listing_next(struct seq_file *seq, void *line, loff_t *pos)
{
	++*pos;
	return listing_start(seq, pos);
}

static void listing_stop(struct seq_file *seq, void *line)
{
}

static int listing_show(struct seq_file *seq, void *line)
{
	seq_puts(seq, line);
	return 0;
}

static const struct seq_operations listing_seq_ops = {
	.start = listing_start,
	.next = listing_next,
	.stop = listing_stop,
	.show = listing_show,
};

static int listing_open(struct inode *inode, struct file *file)
{
	struct listing *listing = __seq_open_private(file, &listing_seq_ops, sizeof(*listing));

	if (!listing)
		return -ENOMEM;
	listing->ops = inode->i_private;
	bpu_registry_init_cursor(&listing->cursor);
	return 0;
}

static int listing_release(struct inode *inode, struct file *file)
{
	struct seq_file *seq = file->private_data;
	struct listing *listing = seq->private;

	bpu_registry_remove_cursor(&listing->cursor);
	bpu_holders_end_scan(&listing->scan);
	return seq_release_private(inode, file);
}

static const struct file_operations listing_fops = {
	.owner = THIS_MODULE,
	.open = listing_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = listing_release,
};

void bpu_debugfs_init(void)
{
	debugfs_dir = debugfs_create_dir("bpu_mem", NULL);
	debugfs_create_file("buffers", 0400, debugfs_dir, (void *)&buffers_ops, &listing_fops);
	debugfs_create_file("holders", 0400, debugfs_dir, (void *)&holders_ops, &listing_fops);
}

void bpu_debugfs_exit(void)
{
	debugfs_remove_recursive(debugfs_dir);
}
