# SPDX-License-Identifier: GPL-2.0
# Builds the module made of SOURCES, for the kernel in KDIR, in OUT.
# Kbuild writes beside the sources, so OUT is filled with links to them.

KDIR ?= /lib/modules/$(shell uname -r)/build
kdir := $(abspath $(KDIR))
ifeq ($(wildcard $(kdir)/include/config/kernel.release),)
$(error $(kdir) is not a built kernel tree: install the kernel's headers \
	(hobot-kernel-headers on an X3) or set KDIR. To try bpu_mem without a board, run "make demo")
endif
release := $(file <$(kdir)/include/config/kernel.release)

SOURCES ?= Kbuild driver uapi
OUT ?= build/module/$(release)

# The caller's variables would override the kernel's own.
kbuild = env -u MAKEFLAGS -u O -u VERSION $(MAKE) --no-print-directory -C $(kdir) \
	M=$(abspath $(OUT)) $(KBUILD_FLAGS)

modules:
	@mkdir -p $(OUT)
	@cp -rsf $(abspath $(wildcard $(SOURCES))) $(OUT)
	@$(kbuild) modules

# scripts/rebuild-module compares these files with their checksums. It runs as root, so a
# module that was built in any other tree gets none.
system_kdir := /lib/modules/$(release)/build
header_files = $(wildcard $(addprefix $(system_kdir)/,.config Module.symvers include/generated/*.h))
install_dir := $(DESTDIR)/lib/modules/$(release)/extra

# A copy is signed, so that a second install does not sign twice and a failure installs nothing.
install: modules
	install -m 644 $(OUT)/bpu_mem.ko $(OUT)/bpu_mem.signed
	scripts/sign-module $(kdir) $(OUT)/bpu_mem.signed
	install -D -m 644 $(OUT)/bpu_mem.signed $(install_dir)/bpu_mem.ko
ifeq ($(realpath $(kdir)),$(realpath $(system_kdir)))
	@sha256sum $(header_files) >$(install_dir)/bpu_mem.headers
else
	rm -f $(install_dir)/bpu_mem.headers
endif
	$(if $(DESTDIR),,depmod $(release))

.PHONY: modules install
