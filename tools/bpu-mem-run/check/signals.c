// SPDX-License-Identifier: MIT
/*
 * Shares SIGSEGV with the program. Crash reporters install their own handler, and
 * threads block all signals; either would make the checker's page protection fatal.
 */
#include <pthread.h>
#include <unistd.h>

#include "interpose.h"
#include "lock.h"
#include "output.h"
#include "signals.h"

static void (*fault_handler)(int, siginfo_t *, void *);
/* The process that has installed it, which a vfork() child is not. */
static _Atomic pid_t installed_pid;
/* Guarded by lock_checker(). */
static struct sigaction program_action;

static const sigset_t *remove_sigsegv(int how, const sigset_t *set, sigset_t *copy)
{
	if (!set || how == SIG_UNBLOCK)
		return set;
	*copy = *set;
	sigdelset(copy, SIGSEGV);
	return copy;
}

INTERPOSE(int, sigprocmask, (int how, const sigset_t *set, sigset_t *old_set))
{
	sigset_t copy;

	return get_next_sigprocmask()(how, remove_sigsegv(how, set, &copy), old_set);
}

INTERPOSE(int, pthread_sigmask, (int how, const sigset_t *set, sigset_t *old_set))
{
	sigset_t copy;

	return get_next_pthread_sigmask()(how, remove_sigsegv(how, set, &copy), old_set);
}

static int replace_program_action(const struct sigaction *action, struct sigaction *old_action);

INTERPOSE(int, sigaction, (int number, const struct sigaction *action, struct sigaction *old_action))
{
	struct sigaction copy;

	if (action) {
		copy = *action;
		sigdelset(&copy.sa_mask, SIGSEGV);
		action = &copy;
	}
	if (number == SIGSEGV && installed_pid == getpid())
		return replace_program_action(action, old_action);
	return get_next_sigaction()(number, action, old_action);
}

static sighandler_t replace_program_handler(sighandler_t handler, int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags }, old_action;

	return wrap_sigaction(SIGSEGV, &action, &old_action) ? SIG_ERR : old_action.sa_handler;
}

INTERPOSE(sighandler_t, signal, (int number, sighandler_t handler))
{
	return number == SIGSEGV ? replace_program_handler(handler, SA_RESTART) :
				   get_next_signal()(number, handler);
}

/* What signal() is in strict ISO C. */
INTERPOSE(sighandler_t, __sysv_signal, (int number, sighandler_t handler))
{
	return number == SIGSEGV ? replace_program_handler(handler, SA_RESETHAND | SA_NODEFER) :
				   get_next___sysv_signal()(number, handler);
}

static int set_kernel_action(int program_flags, struct sigaction *old_action)
{
	struct sigaction action = {
		.sa_sigaction = fault_handler,
		.sa_flags = SA_SIGINFO | (program_flags & (SA_ONSTACK | SA_RESTART)),
	};

	sigfillset(&action.sa_mask);
	return get_next_sigaction()(SIGSEGV, &action, old_action);
}

static int replace_program_action(const struct sigaction *action, struct sigaction *old_action)
{
	struct sigaction previous;

	lock_checker();
	previous = program_action;
	if (action) {
		program_action = *action;
		set_kernel_action(action->sa_flags, NULL);
	}
	unlock_checker();
	if (old_action)
		*old_action = previous;
	return 0;
}

static void update_installed_pid(void)
{
	installed_pid = getpid();
}

void install_fault_handler(void (*handler)(int, siginfo_t *, void *))
{
	fault_handler = handler;
	require_success(!set_kernel_action(0, &program_action) &&
			!set_kernel_action(program_action.sa_flags, NULL) &&
			!pthread_atfork(NULL, NULL, update_installed_pid),
			"install its SIGSEGV handler");
	update_installed_pid();
}

void chain_fault(siginfo_t *info, ucontext_t *context)
{
	struct sigaction action;

	lock_checker();
	action = program_action;
	if (action.sa_flags & SA_RESETHAND)
		program_action = (struct sigaction){ .sa_handler = SIG_DFL };
	unlock_checker();

	if (action.sa_handler == SIG_IGN && info->si_code <= 0)
		return;
	if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
		/* A faulting instruction raises the signal again by itself. */
		get_next_signal()(SIGSEGV, SIG_DFL);
		if (info->si_code <= 0)
			raise(SIGSEGV);
		return;
	}

	for (int number = 1; number < NSIG; number++)
		if (sigismember(&context->uc_sigmask, number) > 0)
			sigaddset(&action.sa_mask, number);
	if (!(action.sa_flags & SA_NODEFER))
		sigaddset(&action.sa_mask, SIGSEGV);
	get_next_sigprocmask()(SIG_SETMASK, &action.sa_mask, NULL);
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(SIGSEGV, info, context);
	else
		action.sa_handler(SIGSEGV);
}

/* A signal mask survives execve(). */
static __attribute__((constructor)) void unblock_sigsegv(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGSEGV);
	get_next_sigprocmask()(SIG_UNBLOCK, &set, NULL);
}
