# SPDX-License-Identifier: GPL-2.0

# Not $(src): in a kernel tree before 6.10, that is relative to the source directory.
bpu_mem_dir := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))

# Kconfig is read only inside a kernel tree.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_BPU_MEM := m
ccflags-y += $(if $(wildcard $(objtree)/include/generated/compile.h),-DHAVE_GENERATED_COMPILE_H)
endif

obj-$(CONFIG_BPU_MEM) := bpu_mem.o

bpu_mem-y := $(addprefix driver/, \
	binding.o block.o buffer.o buffer_cache.o cache.o carveout.o client.o debugfs.o device.o \
	escape.o extent.o grow.o headroom.o holders.o idle.o ioctl.o mapping.o non_cma.o \
	occupancy.o placement.o pool.o quarantine.o reclaim.o region.o registry.o retry.o \
	reuse.o scrub.o sysfs.o trace.o)

ccflags-y += -I$(bpu_mem_dir)/driver -I$(bpu_mem_dir)/uapi -include $(bpu_mem_dir)/driver/compat.h
