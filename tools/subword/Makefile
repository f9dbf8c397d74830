# SPDX-License-Identifier: MIT
# make [O=DIR] [PYTEST_FLAGS=...] all | test | test-all | fuzz | lint | bench

O	?= $(abspath ../../build)
include ../../scripts/user.mk

OBJ	:= $(O)/subword-obj
LLVM	?= /usr/lib/llvm-22

# The tool runs on the host, even if the rest of the tree is cross-compiled.
HOSTCC		?= cc
HOSTCFLAGS	?= -O2 -g
FLAGS	:= -std=gnu23 -D_GNU_SOURCE -I. -isystem $(LLVM)/include -Wall -Wextra -Werror \
	   -Wshadow -Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers
# Debian's interpreter, which has Debian's pytest.
PYTHON		?= /usr/bin/python3
PYTEST_FLAGS	?= -n auto
PYTEST	= O=$(abspath $(O)) $(PYTHON) -B -m pytest -q $(PYTEST_FLAGS)
SEEDS	?= 0 10000

objects	= $(patsubst %.c,$(OBJ)/%.o,$(1))
SOURCES	:= $(filter-out tests/%,$(wildcard *.c */*.c))
LIB_OBJECTS	:= $(call objects,$(filter-out main.c,$(SOURCES)))
UNIT_SOURCES	:= $(wildcard tests/unit/*_test.c)
TEST_PROGRAMS	:= $(O)/subword $(addprefix $(OBJ)/,$(UNIT_SOURCES:.c=) harness.o)

link = $(call step,HOSTLD)$(HOSTCC) $(HOSTCFLAGS) -o $@ $^ -L$(LLVM)/lib -lclang -lm

all: $(O)/subword

$(O)/subword: $(OBJ)/main.o $(LIB_OBJECTS)
	$(link)

$(OBJ)/tests/unit/%_test: $(OBJ)/tests/unit/%_test.o $(OBJ)/tests/unit/helpers.o $(LIB_OBJECTS)
	$(link)

$(OBJ)/%.o: %.c | check-compiler
	$(call step,HOSTCC)$(HOSTCC) $(FLAGS) $(HOSTCFLAGS) -MMD -MP -c -o $@ $<

check-compiler:
	@version=$$($(HOSTCC) -dumpversion) && [ "$${version%%.*}" -ge 16 ] || { \
		echo "subword needs GCC 16 or later, and $(HOSTCC) is $$version; set HOSTCC" >&2; exit 1; }

# Debian's cross compiler accepts C23 only as gnu2x.
$(OBJ)/harness.o: tests/harness/harness.c
	$(call step,CC)aarch64-linux-gnu-gcc $(subst gnu23,gnu2x,$(FLAGS)) -O2 -MMD -MP -c -o $@ $<

test: $(TEST_PROGRAMS)
	@$(PYTEST) tests

test-all: $(TEST_PROGRAMS)
	@$(PYTEST) tests --full --seeds 0 450

fuzz: $(TEST_PROGRAMS)
	@$(PYTEST) tests/test_generated.py --seeds $(SEEDS)

bench: $(O)/subword
	@O=$(abspath $(O)) $(PYTHON) -B tests/bench.py \
		$(addprefix tests/loops/,tuning.c common.c arithmetic.c held_out.c)

# clang-tidy skips the test inputs in tests/loops and tests/passes. bugprone-macro-parentheses is
# disabled because the iterator macros declare their argument. Most functions recurse, so the
# analyser always explores max-nodes states, which thus determines the run time.
lint:
	printf '%s\n' $(SOURCES) $(wildcard tests/unit/*.c tests/harness/*.c) | \
		xargs -P "$$(nproc)" -I{} clang-tidy-22 --quiet --header-filter='.*' \
		--checks=-bugprone-macro-parentheses {} -- $(FLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=50000
	mypy --strict --cache-dir=$(OBJ)/mypy tests
	pycodestyle --max-line-length=100 --ignore=E101,W191,W504 tests
	@for file in *.[ch] */*.[ch] tests/*/*.[ch]; do \
		! expand $$file | grep -nH --label=$$file '.\{101\}' || exit; done

.PHONY: all check-compiler test test-all fuzz bench lint
.SECONDARY:
.DELETE_ON_ERROR:
-include $(wildcard $(OBJ)/*.d $(OBJ)/*/*.d $(OBJ)/tests/unit/*.d)
