// SPDX-License-Identifier: MIT
/*
 * The checker's lock. fork() shares it, because the two processes share the shadows.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "lock.h"

static pthread_mutex_t *mutex;
static unsigned int fork_count;

/* The holder's state, for unlock_checker() to restore. */
static sigset_t saved_mask;
static int saved_cancel_state, saved_errno;

void lock_checker(void)
{
	int cancel_state, error = errno;
	sigset_t all_signals, mask;

	sigfillset(&all_signals);
	pthread_sigmask(SIG_BLOCK, &all_signals, &mask);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (pthread_mutex_lock(mutex) == EOWNERDEAD)
		pthread_mutex_consistent(mutex);
	saved_mask = mask;
	saved_cancel_state = cancel_state;
	saved_errno = error;
}

static void restore_thread_state(pthread_mutex_t *held_mutex)
{
	int cancel_state = saved_cancel_state, error = saved_errno;
	sigset_t mask = saved_mask;

	if (held_mutex)
		pthread_mutex_unlock(held_mutex);
	pthread_setcancelstate(cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	errno = error;
}

void unlock_checker(void)
{
	restore_thread_state(mutex);
}

unsigned int get_fork_count(void)
{
	return fork_count;
}

static void lock_for_fork(void)
{
	lock_checker();
	fork_count++;
}

/* Keeps the errno of a failed fork(). */
static void unlock_in_parent(void)
{
	saved_errno = errno;
	unlock_checker();
}

/* The parent holds the mutex. */
static void restore_in_child(void)
{
	restore_thread_state(NULL);
}

/* Called after the core has registered its fork handlers, so fork() takes this lock first. */
int create_lock(void)
{
	pthread_mutexattr_t attributes;

	mutex = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (mutex == MAP_FAILED)
		return errno;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	return pthread_mutex_init(mutex, &attributes) ?:
	       pthread_atfork(lock_for_fork, unlock_in_parent, restore_in_child);
}
