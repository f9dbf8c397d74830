# SPDX-License-Identifier: MIT
include ../../scripts/user.mk

out := $(O)/overlay
objects := $(patsubst %.c,$(out)/%.o,$(wildcard *.c))

$(O)/bpu-mem-overlay: $(objects)
	$(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(out)/%.o: %.c $(top)/VERSION
	$(call step,CC)$(COMPILE) -DVERSION='"$(VERSION)"' -c -o $@ $<

test: $(O)/bpu-mem-overlay
	@tests/overlay_test.sh $<

install: $(O)/bpu-mem-overlay
	install -D -m 755 $< $(DESTDIR)$(PREFIX)/bin/bpu-mem-overlay
	install -D -m 644 bpu-mem-overlay.8 $(DESTDIR)$(PREFIX)/share/man/man8/bpu-mem-overlay.8

.PHONY: test install
-include $(wildcard $(out)/*.d)
