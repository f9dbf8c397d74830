# SPDX-License-Identifier: MIT
include ../../scripts/user.mk

out := $(O)/run
# In bin/, so that it finds ../lib in the build directory too.
program := $(O)/bin/bpu-mem-run
config := $(out)/config.h
# The checker decodes AArch64 faults and instructions.
CHECKER := $(if $(filter aarch64-%,$(shell $(CC) -dumpmachine)),$(O)/lib/libbpu_mem_check.so.0)

all: $(program) $(CHECKER)

$(program): $(out)/main.o $(out)/supervisor.o
	$(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(out)/%.o: %.c $(config)
	$(call step,CC)$(COMPILE) -include $(config) -c -o $@ $<

# libbacktrace is part of GCC. -z now: the fault handler must not enter the dynamic linker.
$(O)/lib/libbpu_mem_check.so.0: $(patsubst %.c,$(out)/%.o,$(wildcard check/*.c))
	$(call step,LD)$(CC) $(CFLAGS) $(filter-out -static,$(LDFLAGS)) -shared -shared-libgcc \
		-Wl,-soname,$(@F),-z,defs,-z,now,--exclude-libs,ALL -o $@ $^ \
		-lbacktrace $(CHECKER_LIBS) -Wl,--as-needed -ldl -pthread

$(out)/check/%.o: check/%.c
	$(call step,CC)$(COMPILE) -fPIC -fvisibility=hidden \
		-fasynchronous-unwind-tables -c -o $@ $<

# Rewritten only if a value has changed.
$(config): FORCE
	@mkdir -p $(@D)
	@printf '#define %s "%s"\n' VERSION $(VERSION) \
		BINDIR_TO_LIBDIR $(call relative_path,$(PREFIX)/bin,$(LIBDIR)) >$@.$$$$; \
		cmp -s $@.$$$$ $@ && rm $@.$$$$ || mv $@.$$$$ $@

install: all
	install -D -m 755 $(program) $(DESTDIR)$(PREFIX)/bin/bpu-mem-run
	$(if $(CHECKER),install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(CHECKER))
	install -D -m 644 bpu-mem-run.1 $(DESTDIR)$(PREFIX)/share/man/man1/bpu-mem-run.1

.PHONY: all install FORCE
-include $(wildcard $(out)/*.d $(out)/check/*.d)
