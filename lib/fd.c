// SPDX-License-Identifier: MIT
/*
 * Ownership of fd numbers. A daemon closes all of its fds, the library's among
 * them. When the kernel returns a number again, every earlier fd with that
 * number must have been closed, so the number's generation is incremented.
 *
 * Functions return 0 or a negative errno.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fd.h"
#include "lock.h"

/* A program that starts with 0, 1 or 2 closed still writes to, or reopens, those numbers. */
#define MIN_FD (STDERR_FILENO + 1)

/* Indexed by fd number, and guarded by bpu_lock(). */
static unsigned int *generations;
static size_t generation_count;

static int reserve_generation(size_t number)
{
	size_t count = 2 * number + 64;
	unsigned int *array;

	if (number < generation_count)
		return 0;
	array = reallocarray(generations, count, sizeof(*array));
	if (!array)
		return -ENOMEM;
	memset(array + generation_count, 0, (count - generation_count) * sizeof(*array));
	generations = array;
	generation_count = count;
	return 0;
}

static int increment_generation(int number, struct bpu_fd *fd)
{
	int ret = bpu_lock();

	if (ret)
		return ret;
	ret = reserve_generation(number);
	if (!ret)
		*fd = (struct bpu_fd){ number, ++generations[number] };
	bpu_unlock();
	return ret;
}

static int register_or_close(int number, struct bpu_fd *fd)
{
	int ret = increment_generation(number, fd);

	if (ret)
		close(number);
	return ret;
}

/* Sets @fd to a close-on-exec duplicate of @number. */
int bpu_fd_duplicate(int number, struct bpu_fd *fd)
{
	number = fcntl(number, F_DUPFD_CLOEXEC, MIN_FD);
	if (number < 0)
		return errno == EINVAL ? -EMFILE : -errno; /* EINVAL: RLIMIT_NOFILE <= MIN_FD */
	return register_or_close(number, fd);
}

/* Takes ownership of the new fd @number, also on failure. @fd can get another number. */
int bpu_fd_register(int number, struct bpu_fd *fd)
{
	int ret;

	if (number >= MIN_FD)
		return register_or_close(number, fd);
	ret = bpu_fd_duplicate(number, fd);
	close(number);
	return ret;
}

/* Records that the open fd @number belongs to the program. */
int bpu_fd_invalidate_number(int number)
{
	struct bpu_fd unused;

	return increment_generation(number, &unused);
}

/* Requires bpu_lock(). */
bool bpu_fd_is_current(const struct bpu_fd *fd)
{
	return generations[fd->number] == fd->generation;
}
