# SPDX-License-Identifier: GPL-2.0
# The programs that run in the guest or on a board.
include ../scripts/user.mk

out := $(O)/selftests
libs := $(O)/lib/libbpu_mem.a $(O)/lib/libbpu_mem_dnn.a
shared_libs := $(libs:.a=.so)
helpers := $(patsubst harness/%.c,$(out)/%.o,$(wildcard harness/*.c))
CC32 ?= arm-linux-gnueabihf-

# The source of Linux 6.12, for its kselftests, whichever kernel runs them.
KSRC ?= $(shell bash -c '. guest/common.sh && get_kernel_source 6.12')
kselftests = $(eval kselftests := $(KSRC)/tools/testing/selftests)$(kselftests)

vpath %.c check driver harness lib tools
tests := $(patsubst %.c,$(out)/%,$(filter-out subword_test.c,$(notdir $(wildcard */*_test.c))))
dynamic_tests := $(addprefix $(out)/,dlopen_test hbmem_test interposition_test)
# These need the guest's device trees, debug kernel or stand-in libraries.
guest_only_tests := $(addprefix $(out)/,$(addsuffix _test,check devicetree dlopen fault_injection \
	fuzz hbmem link reclaim stress))
strip_flag := -s
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(strip_flag) -o $@ $(filter %.o,$^) $(filter-out %.o,$^) -ldl -pthread

all: $(tests) bench

include lib/vendor/rules.mk
include check/rules.mk

example: $(out)/example
bench: $(out)/bench $(out)/bench-runtime
subword: $(out)/subword_test
stub: $(stub_files)
guest: all stub $(out)/dmabuf-heap tests32

$(libs) $(shared_libs) &: FORCE
	@$(MAKE) -C ../lib O=$(O)

$(out)/%_test.o: %_test.c
	$(call step,CC)$(COMPILE) -I. -isystem $(kselftests) -c -o $@ $<

$(out)/%.o: %.c
	$(call step,CC)$(COMPILE) -I. -c -o $@ $<

$(out)/example.o: ../Documentation/example.c
	$(call step,CC)$(COMPILE) -c -o $@ $<

$(filter-out $(dynamic_tests),$(tests)): %: %.o $(helpers) $(libs)
	$(call step,LD)$(LINK) -static

$(dynamic_tests) $(out)/example: private LDFLAGS += $(stub_flags) -Wl,-rpath,$(LIBDIR)
$(dynamic_tests) $(out)/example: %: %.o $(helpers)
	$(call step,LD)$(LINK)

# The checker's backtraces need the symbols.
$(out)/example: private strip_flag :=
$(out)/hbmem_test: private LDFLAGS += -Wl,--export-dynamic-symbol=alloc_in_export
$(out)/hbmem_test: $(shared_libs) $(stub)/libdnn.so $(stub)/libhbmem.so.0
$(out)/interposition_test: $(shared_libs) $(out)/librecorder.so
$(out)/example: $(stub)/row_sum.o $(O)/lib/libbpu_mem.so $(stub)/libcnn_intf.so.1

$(out)/stress_test: $(out)/stress_worker.o

$(out)/error_path_test: private LDFLAGS += \
	$(foreach fn,open64 ioctl fcntl64 mmap64 malloc reallocarray free,-Wl,--wrap=$(fn))
$(out)/process_test: private LDFLAGS += -Wl,--wrap=mmap64,--wrap=tfind

$(out)/sanitizer_workload: %: %.o $(out)/system.o $(O)/lib/libbpu_mem.a
	$(call step,LD)$(CC) $(CFLAGS) -o $@ $^ -Wl,--wrap=open64,--wrap=ioctl -ldl -pthread

$(out)/bench: $(addprefix $(out)/bench-,backends.o checker.o driver_cases.o latency.o) \
	      $(shared_libs)
$(out)/bench-runtime: $(out)/bench-runtime.o
$(out)/bench $(out)/bench-runtime: $(addprefix $(out)/bench-,common_cases.o main.o measure.o) $(helpers)
	$(call step,LD)$(LINK) -Wl,-rpath,$(LIBDIR)

$(out)/bench-%.o: bench/%.c
	$(call step,CC)$(COMPILE) -I. -c -o $@ $<

# Mainline's own test of a dma-buf heap, unchanged.
$(out)/dmabuf-heap:
	$(call step,CC)$(CC) -O2 -static -s -o $@ $(kselftests)/dmabuf-heaps/dmabuf-heap.c

# The same loops twice: as written, and as packed by subword.
$(out)/loops-packed.c: tools/loops.c $(top)/build/subword
	$(call step,SUBWORD)$(top)/build/subword $< -o $@ -- -Itools

$(out)/loops-packed.o: $(out)/loops-packed.c
	$(call step,CC)$(COMPILE) -Itools -DPACKED -c -o $@ $<

$(out)/subword_test: $(addprefix $(out)/,subword_test.o loops.o loops-packed.o) $(libs)
	$(call step,LD)$(LINK) -static

out32 := $(top)/build/$(CC32:-=)
tests32:
	@$(MAKE) CROSS_COMPILE=$(CC32) O=$(out32) CFLAGS=-O2 LDFLAGS= \
		$(addprefix $(out32)/selftests/,ioctl_test predict_test)
	@mkdir -p $(out)
	@for test in ioctl_test predict_test; do cp $(out32)/selftests/$$test $(out)/$${test}32; done

runner = run_tests.sh $(kselftests)/kselftest/ktap_helpers.sh
TESTDIR ?= $(PREFIX)/libexec/bpu_mem
install: all
	install -D -t $(DESTDIR)$(TESTDIR) $(runner) $(out)/bench $(out)/bench-runtime $(out)/librecorder.so \
		$(filter-out $(guest_only_tests),$(tests))

install-guest: guest
	install -D -t $(TESTDIR) $(runner) driver/*_test.sh guest/check_kmemleak.sh $(tests) \
		$(out)/*_test32 $(out)/dmabuf-heap $(out)/librecorder.so
	install -D -t $(TESTDIR)/vendor $(stub_files)

.PHONY: all example bench guest install-guest stub subword tests32 install FORCE
-include $(wildcard $(out)/*.d $(out)/*/*.d)
