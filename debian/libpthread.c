// SPDX-License-Identifier: MIT
/*
 * Stands in for the board's libpthread.so.0 at link time, as libdl.c does for libdl.so.2.
 */
#define DEFINE_STUB(name) int name(void) { return 0; }

DEFINE_STUB(pthread_mutex_consistent)
DEFINE_STUB(pthread_mutexattr_init)
DEFINE_STUB(pthread_mutexattr_setpshared)
DEFINE_STUB(pthread_mutexattr_setrobust)
DEFINE_STUB(pthread_once)
