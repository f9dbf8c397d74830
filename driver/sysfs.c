// SPDX-License-Identifier: GPL-2.0
/*
 * /sys/class/misc/bpu_mem: the settings and the statistics.
 * See Documentation/ABI/sysfs-class-misc-bpu_mem.
 */
#include <linux/device.h>

#include "block.h"
#include "buffer_cache.h"
#include "carveout.h"
#include "client.h"
#include "reclaim.h"
#include "sysfs.h"

/* The values of the files, in bytes or counts. */
struct tier_stats {
	u64 size, held, used, free, largest_free, peak, quarantined, cached, buffers;
};

struct stats {
	struct tier_stats carveout_tier, shared_tier;
	u64 region_base, region_size, carveout_base, spills, reuses, failures;
	u64 scrub_pending, bytes_zeroed, bytes_maintained, region_scans;
};

struct stat_attribute {
	struct device_attribute attr;
	size_t offset;
};

static struct bpu_pool *get_pool(struct device *dev)
{
	return dev_get_drvdata(dev->parent);
}

/* Returns the page count of the largest free range in a shared block. */
static unsigned long find_largest_shared_hole(struct bpu_pool *pool)
{
	struct bpu_client *client;
	unsigned long largest = bpu_buffer_cache_find_largest_run(pool, BPU_SHARED);
	size_t bucket;

	hash_for_each(pool->clients, bucket, client, node)
		largest = max(largest, bpu_extent_get_largest_hole(&client->holes));
	return largest;
}

static void read_tier_stats(struct tier_stats *stats, const struct bpu_tier *tier,
			    unsigned long page_count, unsigned long largest_free_pages)
{
	stats->size = PFN_PHYS(page_count);
	stats->held = PFN_PHYS(tier->held_pages);
	stats->used = PFN_PHYS(tier->used_pages);
	stats->free = stats->size - stats->used;
	stats->largest_free = PFN_PHYS(largest_free_pages);
	stats->peak = PFN_PHYS(tier->peak_pages);
	stats->quarantined = PFN_PHYS(tier->quarantined_pages);
	stats->cached = PFN_PHYS(tier->cached_pages);
	stats->buffers = tier->buffer_count;
}

static void read_stats(struct stats *stats, struct bpu_pool *pool)
{
	struct bpu_tier *carveout = &pool->tiers[BPU_CARVEOUT];
	struct bpu_tier *shared = &pool->tiers[BPU_SHARED];

	spin_lock(&pool->lock);
	read_tier_stats(&stats->carveout_tier, carveout, carveout->held_pages,
			max(bpu_extent_get_largest_hole(&pool->carveout_holes),
			    bpu_buffer_cache_find_largest_run(pool, BPU_CARVEOUT)));
	read_tier_stats(&stats->shared_tier, shared, pool->region.page_count - carveout->held_pages,
			max(bpu_block_find_largest_gap(pool, true),
			    find_largest_shared_hole(pool)));
	stats->carveout_base = pool->carveout ? PFN_PHYS(pool->carveout->head.pfn) : 0;
	stats->spills = pool->spill_count;
	stats->reuses = pool->reuse_count;
	stats->failures = pool->failure_count;
	stats->scrub_pending = PFN_PHYS(carveout->unzeroed_pages + shared->unzeroed_pages);
	spin_unlock(&pool->lock);

	stats->region_base = PFN_PHYS(pool->region.pfn);
	stats->region_size = PFN_PHYS(pool->region.page_count);
	stats->bytes_zeroed = atomic64_read(&pool->region.bytes_zeroed);
	stats->bytes_maintained = atomic64_read(&pool->region.bytes_maintained);
	stats->region_scans = atomic64_read(&pool->region.scan_count);
}

static ssize_t stat_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	size_t offset = container_of(attr, struct stat_attribute, attr)->offset;
	struct stats stats;

	read_stats(&stats, get_pool(dev));
	return sysfs_emit(buf, "%llu\n", *(u64 *)((void *)&stats + offset));
}

static ssize_t cma_carveout_size_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%lu\n",
			  READ_ONCE(get_pool(dev)->tiers[BPU_CARVEOUT].held_pages) / BPU_MIB_PAGES);
}

static ssize_t cma_carveout_size_store(struct device *dev, struct device_attribute *attr,
				       const char *buf, size_t count)
{
	unsigned int mib;
	int ret;

	if (kstrtouint(buf, 10, &mib))
		return -EINVAL;

	bpu_reclaim_all(get_pool(dev));
	ret = bpu_carveout_resize(get_pool(dev), mib * BPU_MIB_PAGES);
	if (ret == -ENOMEM)
		dev_warn_ratelimited(dev->parent,
				     "no room for a carve-out of %u MiB; writing 0 first frees the present one\n",
				     mib);
	return ret ?: count;
}
static DEVICE_ATTR_RW(cma_carveout_size);

static ssize_t process_limit_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%llu\n", READ_ONCE(get_pool(dev)->process_limit));
}

static ssize_t process_limit_store(struct device *dev, struct device_attribute *attr,
				   const char *buf, size_t count)
{
	u64 limit;

	if (kstrtou64(buf, 10, &limit))
		return -EINVAL;
	WRITE_ONCE(get_pool(dev)->process_limit, limit);
	return count;
}
static DEVICE_ATTR_RW(process_limit);

#define STAT(file, member) \
	(&(&(struct stat_attribute){ \
		.attr = { .attr = { .name = #file, .mode = 0444 }, .show = stat_show }, \
		.offset = offsetof(struct stats, member), \
	})->attr.attr)

static struct attribute *pool_attrs[] = {
	&dev_attr_cma_carveout_size.attr,
	&dev_attr_process_limit.attr,
	STAT(region_base, region_base),
	STAT(region_size, region_size),
	STAT(region_scans, region_scans),
	STAT(carveout_base, carveout_base),
	STAT(spills, spills),
	STAT(reuses, reuses),
	STAT(failures, failures),
	STAT(scrub_pending, scrub_pending),
	STAT(bytes_zeroed, bytes_zeroed),
	STAT(bytes_maintained, bytes_maintained),
	NULL
};

static const struct attribute_group pool_group = {
	.attrs = pool_attrs,
};

#define TIER_GROUP(tier)					\
static struct attribute *tier##_attrs[] = {			\
	STAT(size, tier##_tier.size),				\
	STAT(held, tier##_tier.held),				\
	STAT(used, tier##_tier.used),				\
	STAT(free, tier##_tier.free),				\
	STAT(largest_free, tier##_tier.largest_free),		\
	STAT(peak, tier##_tier.peak),				\
	STAT(quarantined, tier##_tier.quarantined),		\
	STAT(cached, tier##_tier.cached),			\
	STAT(buffers, tier##_tier.buffers),			\
	NULL							\
};								\
static const struct attribute_group tier##_group = {		\
	.name = #tier,						\
	.attrs = tier##_attrs,					\
}

TIER_GROUP(carveout);
TIER_GROUP(shared);

const struct attribute_group *bpu_sysfs_groups[] = {
	&pool_group,
	&carveout_group,
	&shared_group,
	NULL
};
