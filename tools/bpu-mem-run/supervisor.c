// SPDX-License-Identifier: MIT
/*
 * The parent process of a checked program. It outlives the program, so the summary
 * and the exit status also cover crashes, _exit() and the program's own children.
 */
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "supervisor.h"
#include "totals.h"

static const struct check_totals *create_totals(void)
{
	int fd = memfd_create("bpu-mem-run", MFD_CLOEXEC);
	void *totals = MAP_FAILED;
	char path[64];

	/* By path, because programs close the fds that they inherit. */
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), fd);
	if (fd >= 0 && !ftruncate(fd, sizeof(struct check_totals)))
		totals = mmap(NULL, sizeof(struct check_totals), PROT_READ, MAP_SHARED, fd, 0);
	if (totals == MAP_FAILED || setenv(TOTALS_VARIABLE, path, 1))
		err(EXIT_INTERNAL_ERROR, "cannot create the checker's counters");
	return totals;
}

/* The terminal signals the whole process group. */
static bool is_from_terminal(const siginfo_t *info)
{
	return info->si_code == SI_KERNEL &&
	       (info->si_signo == SIGINT || info->si_signo == SIGQUIT || info->si_signo == SIGWINCH);
}

/* Forwards @signals to @child until it ends, and returns its wait status. */
static int wait_for_child(pid_t child, const sigset_t *signals)
{
	siginfo_t info;
	int status;

	while (waitpid(child, &status, WNOHANG) != child)
		if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_pid != child && !is_from_terminal(&info))
			kill(child, info.si_signo);
	return status;
}

static const char *get_plural_suffix(unsigned long count)
{
	return count == 1 ? "" : "s";
}

static void print_summary(const struct check_totals *totals)
{
	warnx("summary: %lu error%s and %lu warning%s in %lu checked buffer%s", totals->errors,
	      get_plural_suffix(totals->errors), totals->warnings,
	      get_plural_suffix(totals->warnings), totals->buffers,
	      get_plural_suffix(totals->buffers));
	if (totals->shared_buffers)
		warnx("flushes were not checked in %lu shared buffer%s", totals->shared_buffers,
		      get_plural_suffix(totals->shared_buffers));
	if (totals->vendor_buffers)
		warnx("nothing was checked in %lu buffer%s from the vendor's allocator",
		      totals->vendor_buffers, get_plural_suffix(totals->vendor_buffers));
	else if (!totals->buffers)
		warnx("PROGRAM allocated no buffer, or is statically linked or set-user-ID");
}

static bool is_exec_failure(int status)
{
	return status == W_EXITCODE(EXIT_NOT_FOUND, 0) ||
	       status == W_EXITCODE(EXIT_CANNOT_EXECUTE, 0);
}

static __attribute__((noreturn)) void terminate_by_signal(int signal_number)
{
	sigset_t unblocked;

	/* A core dump of this process would replace the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(signal_number, SIG_DFL);
	sigemptyset(&unblocked);
	sigaddset(&unblocked, signal_number);
	sigprocmask(SIG_UNBLOCK, &unblocked, NULL);
	raise(signal_number);
	exit(128 + signal_number);
}

void fork_supervised_child(void)
{
	const struct check_totals *totals = create_totals();
	sighandler_t sigchld_handler = signal(SIGCHLD, SIG_DFL);
	pid_t parent = getpid(), child;
	sigset_t signals, initial_mask;
	int status;

	/* Job control must stop this process too. */
	sigfillset(&signals);
	sigdelset(&signals, SIGTSTP);
	sigdelset(&signals, SIGTTIN);
	sigdelset(&signals, SIGTTOU);
	sigprocmask(SIG_BLOCK, &signals, &initial_mask);

	child = fork();
	if (child < 0)
		err(EXIT_INTERNAL_ERROR, "cannot fork");
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != parent)
			_exit(EXIT_INTERNAL_ERROR);
		signal(SIGCHLD, sigchld_handler);
		sigprocmask(SIG_SETMASK, &initial_mask, NULL);
		return;
	}

	status = wait_for_child(child, &signals);
	if (totals->buffers || !is_exec_failure(status))
		print_summary(totals);
	if (WIFSIGNALED(status))
		terminate_by_signal(WTERMSIG(status));
	exit(WEXITSTATUS(status) ?: totals->errors ? EXIT_CHECK_FAILED : EXIT_SUCCESS);
}
