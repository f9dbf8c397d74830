// SPDX-License-Identifier: MIT
/*
 * A mutex that detects re-entry from a signal handler. Programs call exit() in
 * a handler, and their exit handlers then free buffers.
 */
#include <errno.h>
#include <signal.h>

#include "lock.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* Set before locking and cleared after unlocking, unlike an error-checking mutex's owner. */
static _Thread_local volatile sig_atomic_t in_critical_section;

void bpu_relock(void)
{
	in_critical_section = 1;
	pthread_mutex_lock(&mutex);
}

int bpu_lock(void)
{
	if (in_critical_section)
		return -EDEADLK;
	bpu_relock();
	return 0;
}

void bpu_unlock(void)
{
	pthread_mutex_unlock(&mutex);
	in_critical_section = 0;
}
