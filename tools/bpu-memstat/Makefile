# SPDX-License-Identifier: MIT
include ../../scripts/user.mk

out := $(O)/memstat
objects := $(patsubst %.c,$(out)/%.o,$(wildcard *.c) boot_config.c)
vpath boot_config.c ../bpu-mem-overlay

$(O)/bpu-memstat: $(objects)
	$(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(out)/%.o: %.c $(top)/VERSION
	$(call step,CC)$(COMPILE) -DVERSION='"$(VERSION)"' -c -o $@ $<

test: $(O)/bpu-memstat
	@tests/memstat_test.sh $<

install: $(O)/bpu-memstat
	install -D -m 755 $< $(DESTDIR)$(PREFIX)/bin/bpu-memstat
	install -D -m 644 bpu-memstat.1 $(DESTDIR)$(PREFIX)/share/man/man1/bpu-memstat.1

.PHONY: test install
-include $(wildcard $(out)/*.d)
