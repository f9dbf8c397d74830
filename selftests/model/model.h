/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_MODEL_H
#define BPU_MODEL_H

#include <linux/fs.h>

#include "abi.h"
#include "compat.h"

/* main.c */
int model_translate_address(struct model_op *op, unsigned long addr, bool is_user);

/* cache.c */
int model_add_watch(struct file *owner, const struct model_op *op);
void model_remove_watches(struct file *owner);
int model_apply_range_op(unsigned int cmd, struct model_op *op);

/* importer.c; one import for each open file */
int model_importer_init(void);
void model_importer_exit(void);
int model_import_dma_buf(struct file *owner, struct model_op *op);
int model_release_import(struct file *owner);
int model_read_via_vmap(struct file *owner, struct model_op *op);

#endif
