/* SPDX-License-Identifier: MIT */
#ifndef BPU_LOCK_H
#define BPU_LOCK_H

#include <pthread.h>

/*
 * The library's one mutex. It is never held across a call to the driver or to a
 * vendor library. bpu_lock() returns 0, or -EDEADLK in a signal handler that
 * interrupted the same thread between bpu_lock() and bpu_unlock().
 */
__attribute__((warn_unused_result)) int bpu_lock(void);
void bpu_unlock(void);
/* For a call that has already held the lock, and so cannot be inside a critical section. */
void bpu_relock(void);

static inline int bpu_disable_cancellation(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return state;
}

static inline void bpu_restore_cancellation(const int *state)
{
	pthread_setcancelstate(*state, NULL);
}

/*
 * Defers pthread_cancel() until the enclosing block ends. open(), close() and
 * fprintf() are cancellation points, at which a buffer would leak.
 */
#define DEFER_CANCELLATION()							\
	__attribute__((cleanup(bpu_restore_cancellation), unused)) int cancel_state_ =	\
		bpu_disable_cancellation()

#endif
