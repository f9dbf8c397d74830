# SPDX-License-Identifier: GPL-2.0
# Installing, removing and packaging. Part of the top Makefile.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
DEBDIR ?= build/deb

# These are passed to rm, and to sub-makes in other directories.
$(foreach name,DESTDIR PREFIX LIBDIR,$(if $(word 2,$($(name))x)$(filter-out /%,$($(name))), \
	$(error $(name) must be an absolute path without spaces)))

# These paths do not depend on PREFIX.
overlay := /boot/overlays/bpu_mem.dtbo
udev_rule := /lib/udev/rules.d/60-bpu-mem.rules
autoload := /usr/lib/modules-load.d/bpu_mem.conf
apt_hook := /etc/apt/apt.conf.d/80bpu-mem

# The copy from which the apt hook rebuilds the module. It runs as root, so it is not below
# PREFIX, which a user may own.
source_dir := /usr/lib/bpu_mem
module_sources := Kbuild $(wildcard driver/*.[ch]) uapi/linux/bpu_mem.h \
	$(addprefix scripts/,module.mk rebuild-module sign-module)

all: overlay

overlay: build/bpu_mem.dtbo

build/bpu_mem.dtbo: dts/x3-overlay.dts
	@mkdir -p $(@D)
	dtc -I dts -O dtb -o $@ $<

# Building comes first, so that a missing kernel tree or tool installs nothing.
install: all
	@$(MAKE) -f scripts/module.mk install
	@$(MAKE) install-user install-hook
ifeq ($(DESTDIR),)
	ldconfig
	@echo 'Installed. On an X3, run "sudo bpu-mem-overlay enable" and reboot.'
endif

install-hook:
	rm -rf $(DESTDIR)$(source_dir)
	install -d $(DESTDIR)$(source_dir) $(dir $(DESTDIR)$(apt_hook))
	umask 022 && cp --parents $(module_sources) $(DESTDIR)$(source_dir)
	echo 'DPkg::Post-Invoke { "$(source_dir)/scripts/rebuild-module || true"; };' \
		>$(DESTDIR)$(apt_hook)
	chmod 644 $(DESTDIR)$(apt_hook)

# All but the module.
install-user: install-lib overlay
	@$(MAKE) -C tools/bpu-memstat install
	@$(MAKE) -C tools/bpu-mem-run install
	@$(MAKE) -C tools/bpu-mem-overlay install
	install -D -m 644 build/bpu_mem.dtbo $(DESTDIR)$(overlay)
	install -D -m 644 udev/60-bpu-mem.rules $(DESTDIR)$(udev_rule)
	install -D -m 644 udev/bpu_mem.conf $(DESTDIR)$(autoload)

installed_files := $(overlay) $(udev_rule) $(autoload) $(apt_hook) $(source_dir) \
	$(addprefix /lib/modules/*/extra/bpu_mem.,ko headers) \
	$(addprefix $(PREFIX)/,bin/bpu-mem-overlay share/man/man8/bpu-mem-overlay.8) \
	$(LIBDIR)/libbpu_mem_check.so* $(LIBDIR)/libbpu_mem_hbmem.so* $(LIBDIR)/cmake/bpu_mem \
	$(foreach name,bpu-memstat bpu-mem-run, \
		$(addprefix $(PREFIX)/,bin/$(name) share/man/man1/$(name).1)) \
	$(foreach name,bpu_mem bpu_mem_dnn, \
		$(addprefix $(LIBDIR)/,lib$(name).a lib$(name).so* pkgconfig/$(name).pc)) \
	$(addprefix $(PREFIX)/,include/bpu_mem include/linux/bpu_mem.h libexec/bpu_mem)

uninstall:
ifeq ($(DESTDIR),)
	-[ ! -x $(PREFIX)/bin/bpu-mem-overlay ] || $(PREFIX)/bin/bpu-mem-overlay disable
endif
	rm -rf $(addprefix $(DESTDIR),$(installed_files))
ifeq ($(DESTDIR),)
	depmod
	ldconfig
	@echo 'Removed. The module stays loaded until "sudo rmmod bpu_mem" or a reboot.'
endif

# dpkg-buildpackage cleans the tree and writes above it, so it gets a copy.
package_sources := Makefile Kbuild VERSION Documentation debian driver dts lib scripts tools/bpu-memstat \
	tools/bpu-mem-run tools/bpu-mem-overlay uapi udev

deb: deb-tools
	mkdir -p '$(DEBDIR)'
	cd '$(DEBDIR)' && rm -rf bpu-mem.source *bpu-mem*_* && mkdir bpu-mem.source
	cp -a --parents $(package_sources) '$(DEBDIR)'/bpu-mem.source
	cd '$(DEBDIR)'/bpu-mem.source && env -i PATH="$$PATH" dpkg-buildpackage -b -a arm64 -uc -us
	@ls '$(DEBDIR)'/*.deb

deb-tools:
	@scripts/install-packages @debian/packages

.PHONY: overlay install install-hook install-user uninstall deb deb-tools
