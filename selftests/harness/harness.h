/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's test harness, with a timeout that suits a debug kernel under emulation.
 */
#ifndef BPU_TEST_HARNESS_H
#define BPU_TEST_HARNESS_H

#include <kselftest_harness.h>

/* Older harnesses run a test after its setup skips, and guest-only tests disrupt a board. */
#ifndef FIXTURE_TEARDOWN_PARENT
#error "this kselftest_harness.h is too old; set KSRC to the source tree of Linux 6.12"
#endif

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 900

#endif
