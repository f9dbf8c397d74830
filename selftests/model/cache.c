// SPDX-License-Identifier: GPL-2.0
/*
 * A worst-case write-back cache. The guest's RAM represents the cache contents,
 * and a shadow copy represents DRAM. A line is copied between them only when a
 * kprobe reports a cache maintenance routine, or when a test evicts the line.
 */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "model.h"

#define MAX_WATCH_SIZE	(64 << 20)

struct cache_line {
	u64 dram[MODEL_LINE / 8];
	u64 fetched[MODEL_LINE / 8];	/* cache contents when the line was last clean */
	u16 cleaned;
	u16 invalidated;
	bool poisoned;			/* dirty regardless of its contents */
	bool uncached;
};

struct watch {
	struct list_head link;
	struct file *owner;
	phys_addr_t phys;
	size_t size;
	bool write_back;
	struct cache_line lines[];
};

/* Modifying the list requires both locks. lines_lock guards the lines. */
static LIST_HEAD(watches);
static DEFINE_RAW_SPINLOCK(lines_lock);
static DEFINE_MUTEX(watches_lock);

static bool is_dirty(const struct cache_line *line, const u64 *cpu_data)
{
	u64 diff = line->poisoned;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(line->fetched); i++)
		diff |= line->fetched[i] ^ cpu_data[i];
	return diff;
}

static void write_back_line(struct cache_line *line, const u64 *cpu_data)
{
	if (!is_dirty(line, cpu_data))
		return;
	memcpy(line->fetched, cpu_data, MODEL_LINE);
	memcpy(line->dram, line->fetched, MODEL_LINE);
	line->poisoned = false;
}

static void fetch_line(struct cache_line *line, u64 *cpu_data)
{
	memcpy(line->fetched, line->dram, MODEL_LINE);
	line->poisoned = false;
	if (is_dirty(line, cpu_data))
		memcpy(cpu_data, line->dram, MODEL_LINE);
}

static struct cache_line *get_line(struct watch *watch, phys_addr_t phys)
{
	return &watch->lines[(phys - watch->phys) / MODEL_LINE];
}

static void apply_maintenance(struct pt_regs *regs, bool clean, bool invalidate)
{
	unsigned long addr = regs->regs[0], flags;
	phys_addr_t start, end, phys;
	struct watch *watch;

	if (!virt_addr_valid((void *)addr))
		return;
	start = virt_to_phys((void *)addr);
	end = start + regs->regs[1] - (COMPAT_4_14 ? 0 : addr);
	/* The routines process one line before they compare with the end address. */
	end = max(end, start + 1);

	raw_spin_lock_irqsave(&lines_lock, flags);
	list_for_each_entry(watch, &watches, link) {
		for (phys = max(round_down(start, MODEL_LINE), watch->phys);
		     phys < min(end, watch->phys + watch->size); phys += MODEL_LINE) {
			bool partial = phys < start || phys + MODEL_LINE > end;
			struct cache_line *line = get_line(watch, phys);

			if (clean || partial || watch->write_back || line->uncached)
				write_back_line(line, phys_to_virt(phys));
			if (invalidate)
				fetch_line(line, phys_to_virt(phys));
			line->cleaned += clean;
			line->invalidated += invalidate;
		}
	}
	raw_spin_unlock_irqrestore(&lines_lock, flags);
}

static int handle_clean(struct kprobe *probe, struct pt_regs *regs)
{
	apply_maintenance(regs, true, false);
	return 0;
}

static int handle_invalidate(struct kprobe *probe, struct pt_regs *regs)
{
	apply_maintenance(regs, false, true);
	return 0;
}

static int handle_clean_invalidate(struct kprobe *probe, struct pt_regs *regs)
{
	apply_maintenance(regs, true, true);
	return 0;
}

static const struct kprobe probe_templates[] = {
	{
		.symbol_name = COMPAT_4_14 ? "__dma_clean_area" : "dcache_clean_poc",
		.pre_handler = handle_clean,
	}, {
		.symbol_name = COMPAT_4_14 ? "__dma_inv_area" : "dcache_inval_poc",
		.pre_handler = handle_invalidate,
	}, {
		.symbol_name = COMPAT_4_14 ? "__dma_flush_area" : "dcache_clean_inval_poc",
		.pre_handler = handle_clean_invalidate,
	},
#ifdef CONFIG_ARCH_HAS_BATCHED_DMA_SYNC
	{
		.symbol_name = "dcache_clean_poc_nosync",
		.pre_handler = handle_clean,
	}, {
		.symbol_name = "dcache_inval_poc_nosync",
		.pre_handler = handle_invalidate,
	},
#endif
};

/* Registered only while a watch exists, so that they do not affect benchmarks. */
static struct kprobe probes[ARRAY_SIZE(probe_templates)];
static struct kprobe *probe_pointers[ARRAY_SIZE(probe_templates)];

static int register_probes(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		probes[i] = probe_templates[i];
		probe_pointers[i] = &probes[i];
	}
	return register_kprobes(probe_pointers, ARRAY_SIZE(probe_pointers));
}

static struct watch *find_overlapping_watch(phys_addr_t phys, size_t size)
{
	struct watch *watch;

	list_for_each_entry(watch, &watches, link)
		if (phys < watch->phys + watch->size && watch->phys < phys + size)
			return watch;
	return NULL;
}

static int add_watch(struct watch *watch, bool poisoned)
{
	phys_addr_t phys;
	int ret;

	if (find_overlapping_watch(watch->phys, watch->size))
		return -EBUSY;
	if (list_empty(&watches)) {
		ret = register_probes();
		if (ret)
			return ret;
	}

	raw_spin_lock_irq(&lines_lock);
	for (phys = watch->phys; phys < watch->phys + watch->size; phys += MODEL_LINE) {
		struct cache_line *line = get_line(watch, phys);

		line->poisoned = true;
		if (poisoned)
			memset(line->dram, MODEL_POISON, MODEL_LINE);
		else
			write_back_line(line, phys_to_virt(phys));
	}
	list_add(&watch->link, &watches);
	raw_spin_unlock_irq(&lines_lock);
	return 0;
}

int model_add_watch(struct file *owner, const struct model_op *op)
{
	struct watch *watch;
	int ret;

	if (!IS_ENABLED(CONFIG_KPROBES))
		return -EOPNOTSUPP;
	if (!op->size || op->size > MAX_WATCH_SIZE || !PAGE_ALIGNED(op->phys | op->size) ||
	    !pfn_valid(PHYS_PFN(op->phys)) || !pfn_valid(PHYS_PFN(op->phys + op->size - 1)))
		return -EINVAL;

	watch = vzalloc(sizeof(*watch) + op->size / MODEL_LINE * sizeof(struct cache_line));
	if (!watch)
		return -ENOMEM;
	watch->owner = owner;
	watch->phys = op->phys;
	watch->size = op->size;
	watch->write_back = op->value & MODEL_WRITE_BACK;

	mutex_lock(&watches_lock);
	ret = add_watch(watch, op->value & MODEL_POISONED);
	mutex_unlock(&watches_lock);
	if (ret)
		vfree(watch);
	return ret;
}

void model_remove_watches(struct file *owner)
{
	struct watch *watch, *next;

	mutex_lock(&watches_lock);
	list_for_each_entry_safe(watch, next, &watches, link) {
		if (watch->owner != owner)
			continue;
		raw_spin_lock_irq(&lines_lock);
		list_del(&watch->link);
		raw_spin_unlock_irq(&lines_lock);
		vfree(watch);
		if (list_empty(&watches))
			unregister_kprobes(probe_pointers, ARRAY_SIZE(probe_pointers));
	}
	mutex_unlock(&watches_lock);
}

/* Applies @cmd to the @size bytes at @phys, which must be within @line. */
static void apply_line_op(unsigned int cmd, struct model_op *op, struct cache_line *line,
			  phys_addr_t phys, void *data, size_t size)
{
	u64 *cpu_data = phys_to_virt(round_down(phys, MODEL_LINE));
	void *dram = (void *)line->dram + phys % MODEL_LINE;

	/* CPU writes through an uncached mapping reach DRAM immediately. */
	if (line->uncached)
		write_back_line(line, cpu_data);

	switch (cmd) {
	case MODEL_READ:
		memcpy(data, dram, size);
		break;
	case MODEL_WRITE:
		memcpy(dram, data, size);
		break;
	case MODEL_EVICT:
		write_back_line(line, cpu_data);
		fetch_line(line, cpu_data);
		break;
	case MODEL_COUNT:
		op->dirty += is_dirty(line, cpu_data);
		op->cleaned += line->cleaned;
		op->invalidated += line->invalidated;
		line->cleaned = 0;
		line->invalidated = 0;
		break;
	case MODEL_SET_TYPE:
		line->uncached = op->value != MODEL_TYPE_CACHEABLE;
		break;
	}

	/* CPU reads through an uncached mapping return DRAM, even if the line is dirty. */
	if (line->uncached)
		fetch_line(line, cpu_data);
}

static int apply_range_op(unsigned int cmd, struct model_op *op, void *page)
{
	struct watch *watch = find_overlapping_watch(op->phys, 1);
	void __user *user_data = u64_to_user_ptr(op->addr);
	size_t offset, chunk_size, chunk_offset, line_bytes, i;

	if (!watch || op->size > watch->phys + watch->size - op->phys)
		return -ENXIO;
	for (i = 0; i < ARRAY_SIZE(probes); i++)
		if (probes[i].nmissed)
			return -EIO;

	for (offset = 0; offset < op->size; offset += chunk_size) {
		phys_addr_t phys = op->phys + offset;

		chunk_size = min_t(size_t, op->size - offset, PAGE_SIZE - offset_in_page(phys));
		if (cmd == MODEL_WRITE && copy_from_user(page, user_data + offset, chunk_size))
			return -EFAULT;
		raw_spin_lock_irq(&lines_lock);
		for (chunk_offset = 0; chunk_offset < chunk_size; chunk_offset += line_bytes) {
			line_bytes = min_t(size_t, chunk_size - chunk_offset,
					   MODEL_LINE - (phys + chunk_offset) % MODEL_LINE);
			apply_line_op(cmd, op, get_line(watch, phys + chunk_offset),
				      phys + chunk_offset, page + chunk_offset, line_bytes);
		}
		raw_spin_unlock_irq(&lines_lock);
		if (cmd == MODEL_READ && copy_to_user(user_data + offset, page, chunk_size))
			return -EFAULT;
	}
	return 0;
}

/* Returns -ENXIO if the range is not within one watch, or -EIO if a kprobe was missed. */
int model_apply_range_op(unsigned int cmd, struct model_op *op)
{
	static u8 page[PAGE_SIZE];
	int ret;

	mutex_lock(&watches_lock);
	ret = apply_range_op(cmd, op, page);
	mutex_unlock(&watches_lock);
	return ret;
}
