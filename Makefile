# SPDX-License-Identifier: GPL-2.0
MAKEFLAGS += --no-print-directory

all: module lib tools

define help_text
On an X3:
  make                   build the module, the libraries, the tools and the overlay
  make install           install them (as root); make uninstall removes them
  make install-lib       install only the libraries and headers
  make install-tests     install the kselftests and the benchmark
On a Debian 12 PC, in QEMU:
  make demo              run the example
  make guest [RUN=COMMAND] [ARGS=ARGUMENTS]
                         run a program, a script or a shell in the guest
  make test              test the driver, the libraries and the tools
  make test TEST='pool_test -t NAME'
                         run one test program, or one of its tests
  make test-all          make test, then make test-extended: other kernels, subword, installs
  make lint              run the linters
  make bench             run the benchmark
On a PC:
  make deb               build the Debian packages
  make subword           build the loop vectoriser
  make compile_commands.json
  make clean
Documentation/install.md and Documentation/testing.md list the variables.
endef

help:
	@:$(info $(help_text))

# For the running kernel, or for KDIR, ARCH and CROSS_COMPILE.
module:
	@$(MAKE) -f scripts/module.mk

lib:
	@$(MAKE) -C lib

tools:
	@$(MAKE) -C tools/bpu-memstat
	@$(MAKE) -C tools/bpu-mem-run
	@$(MAKE) -C tools/bpu-mem-overlay

install-lib:
	@$(MAKE) -C lib install

include scripts/install.mk

# In a QEMU guest. These install the Debian packages that they lack. The kernel is
# KDIR, a built tree, or is built from KERNEL: a linux-source version, "latest" or a source tree.
KERNEL ?= 6.12
export KERNEL
# The tests use the kselftest harness of 6.12 with every kernel.
install_packages = @scripts/install-packages $(1) linux-source-6.12 \
	$(if $(wildcard $(KERNEL)/Makefile)$(filter latest,$(KERNEL)),,linux-source-$(KERNEL))

demo:
	$(call install_packages,@selftests/guest/packages)
	@selftests/guest/demo.sh

guest:
	$(call install_packages,@selftests/guest/packages)
	@selftests/guest/run.sh "$$RUN" "$$ARGS"

test:
	$(call install_packages,@selftests/guest/packages @selftests/packages)
	@selftests/suite.sh $(if $(TEST),one "$$TEST",quick)

test-all: test
	@$(MAKE) test-extended

test-extended:
	$(call install_packages,@selftests/guest/packages @selftests/packages @tools/subword/packages \
		@debian/packages)
	@selftests/suite.sh extended

bench:
	$(call install_packages,@selftests/guest/packages gnuplot-nox)
	@selftests/bench/run.sh

lint:
	$(call install_packages,@selftests/guest/packages @scripts/lint-packages @tools/subword/packages)
	@scripts/lint

# The kselftests and the benchmark, to run on a board.
install-tests:
	@$(MAKE) -C selftests install

subword:
	@scripts/install-packages libclang-22-dev gcc
	@$(MAKE) -C tools/subword O=$(CURDIR)/build all

compile_commands.json:
	$(call install_packages,@selftests/guest/packages @selftests/packages bear libclang-22-dev)
	@scripts/gen-compile-commands

clean:
	rm -rf build compile_commands.json

.PHONY: compile_commands.json help
.PHONY: all module lib tools install-lib demo guest test test-all test-extended bench lint \
	install-tests subword clean
