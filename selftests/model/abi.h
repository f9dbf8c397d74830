/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/bpu_model, for tests only: it reads and writes any physical address.
 * See Documentation/testing.md. Closing the fd removes its watches and releases its import.
 */
#ifndef BPU_MODEL_ABI_H
#define BPU_MODEL_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define MODEL_LINE	64
#define MODEL_POISON	0xdb

/* Memory types, as in MAIR_EL1. */
#define MODEL_TYPE_CACHEABLE	0xff
#define MODEL_TYPE_UNCACHED	0x44

/* For MODEL_WATCH: fill DRAM with MODEL_POISON and mark every line dirty instead of clean. */
#define MODEL_POISONED		0x1U
/* For MODEL_WATCH: an invalidate writes dirty lines back. By default, it discards them. */
#define MODEL_WRITE_BACK	0x2U

struct model_op {
	__u64 phys;
	__u64 size;
	__u64 addr;
	__u32 value;
	__u32 dirty;
	__u32 cleaned;
	__u32 invalidated;
};

#define MODEL_IOC(nr)	_IOWR(0xBD, nr, struct model_op)

/* Starts to model the page-aligned range [phys, +size); value holds the flags above. */
#define MODEL_WATCH	MODEL_IOC(0)
/* The BPU copies [phys, +size) from its DRAM to addr, or from addr to its DRAM. */
#define MODEL_READ	MODEL_IOC(1)
#define MODEL_WRITE	MODEL_IOC(2)
/* The cache writes these lines back if they are dirty, and fetches them again. */
#define MODEL_EVICT	MODEL_IOC(3)
/*
 * Counts the range's dirty lines, and the times that its lines were cleaned and
 * invalidated since they were last counted.
 */
#define MODEL_COUNT	MODEL_IOC(4)
/* Translates addr with the MMU: sets phys, and value to the memory type. */
#define MODEL_TRANSLATE	MODEL_IOC(5)
/* Sets the memory type of CPU accesses to the range to value. */
#define MODEL_SET_TYPE	MODEL_IOC(6)
/* A device attaches to and maps the dma-buf fd value; sets phys and size. */
#define MODEL_IMPORT	MODEL_IOC(7)
#define MODEL_RELEASE	MODEL_IOC(8)
/* Copies size bytes of the import to addr through vmap; sets value to its memory type. */
#define MODEL_VMAP	MODEL_IOC(9)

#endif
