# SPDX-License-Identifier: MIT
include ../scripts/user.mk

out := $(O)/lib
api_names := bpu_mem bpu_mem_dnn
common := $(patsubst %.c,$(out)/%.o,$(filter-out dnn.c label.c predict.c,$(wildcard *.c)))
headers := bpu_mem.h bpu_mem_dnn.h bpu_predict/bpu_predict_extension.h dnn/hb_sys.h
soversion := 0

archives := $(api_names:%=$(out)/lib%.a)
shared := $(patsubst %,$(out)/lib%.so.$(soversion),$(api_names) bpu_mem_hbmem)

all: $(archives) $(shared) $(api_names:%=$(out)/lib%.so)

$(archives) $(shared): $(out)/common.o
$(out)/libbpu_mem.a $(out)/libbpu_mem.so.$(soversion): $(out)/predict.o
$(out)/libbpu_mem_dnn.a $(out)/libbpu_mem_dnn.so.$(soversion): $(out)/dnn.o $(out)/label.o

$(out)/%.o: %.c
	$(call step,CC)$(COMPILE) -fPIC -fno-plt -fvisibility=hidden $(lto) -c -o $@ $<

# The hot paths cross many small files.
$(common): lto := -flto

# One archive member, so that a program gets the hbmem_* calls without referring to them.
$(out)/common.o: $(common)
	$(call step,LD)$(CC) $(CFLAGS) -flto -flinker-output=nolto-rel -r -nostdlib -o $@ $^

$(out)/%.a:
	$(call step,AR)rm -f $@ && $(AR) rcs $@ $^

# nodelete: the buffer table must survive a dlclose(). $ORIGIN: loader.c opens a sibling.
$(out)/%.so.$(soversion):
	$(call step,LD)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),-z,defs,-z,nodelete \
		-Wl,--enable-new-dtags,-rpath,'$$ORIGIN' -o $@ $^ -Wl,--as-needed -ldl -pthread

$(out)/%.so: $(out)/%.so.$(soversion)
	@ln -sf $(<F) $@

# install_template TEMPLATE, PATH-BELOW-LIBDIR, NAME
define install_template
sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|; s|@NAME@|$(3)|' \
	-e 's|@LIBDIR_TO_PREFIX@|$(call relative_path,$(LIBDIR),$(PREFIX))|' $(1) | \
	install -D -m 644 /dev/stdin $(DESTDIR)$(LIBDIR)/$(2)
endef

# The headers with the vendor's names go below bpu_mem/, so that they do not replace its files.
install: all
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(archives) $(shared)
	cp -df $(api_names:%=$(out)/lib%.so) $(DESTDIR)$(LIBDIR)
	$(call install_template,library.pc.in,pkgconfig/bpu_mem.pc,bpu_mem)
	$(call install_template,library.pc.in,pkgconfig/bpu_mem_dnn.pc,bpu_mem_dnn)
	$(call install_template,config.cmake.in,cmake/bpu_mem/bpu_mem-config.cmake)
	$(call install_template,config-version.cmake.in,cmake/bpu_mem/bpu_mem-config-version.cmake)
	set -e; for header in $(headers); do \
		install -D -m 644 include/$$header $(DESTDIR)$(PREFIX)/include/bpu_mem/$$header; \
	done
	install -D -m 644 ../uapi/linux/bpu_mem.h $(DESTDIR)$(PREFIX)/include/linux/bpu_mem.h

.PHONY: all install
-include $(wildcard $(out)/*.d)
