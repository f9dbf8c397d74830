# SPDX-License-Identifier: MIT
# How user-space code is built and where it is installed.

top := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))..)
VERSION := $(file <$(top)/VERSION)

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif

# One directory for each target, so that builds for several never mix.
O ?= $(top)/build/$(shell $(CC) -dumpmachine)
O := $(O)

CFLAGS ?= -O2 -g
WERROR ?= -Werror
# Not C23: people build this on the board, whose compiler is GCC 9 or 11.
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(top)/uapi -I$(top)/lib/include
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) -Wall -Wextra $(WERROR) $(CFLAGS) -MMD -MP

# Starts a recipe line. V=1 shows the command, and -s nothing.
silent := $(findstring s,$(firstword -$(MAKEFLAGS)))
step = @mkdir -p $(@D); $(if $(V),set -x;,$(if $(silent),,echo "  $(1)	$(@:$(top)/%=%)";))

# relative_path FROM-DIRECTORY, TO
relative_path = $(shell realpath -ms --relative-to=$(1) $(2))

.DELETE_ON_ERROR:
.SECONDARY:
