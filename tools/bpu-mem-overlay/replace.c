// SPDX-License-Identifier: MIT
/*
 * Replaces a file atomically, so that a power failure leaves its old or its new contents.
 */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "replace.h"

/* Closes @fd. Returns 0 or an errno. */
static int write_contents(int fd, const char *text, const struct stat *attributes)
{
	int error = 0;

	if (dprintf(fd, "%s", text) < 0 || fchown(fd, attributes->st_uid, attributes->st_gid) ||
	    fchmod(fd, attributes->st_mode & 07777) || fsync(fd))
		error = errno;
	close(fd);
	return error;
}

static int sync_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), error;

	if (fd < 0)
		return errno;
	error = fsync(fd) ? errno : 0;
	close(fd);
	return error;
}

/* The new file has the owner and the mode of @attributes. Returns 0 or an errno. */
int replace_file(const char *path, const char *text, const struct stat *attributes)
{
	char temporary_path[PATH_MAX];
	int fd, error;

	if (snprintf(temporary_path, sizeof(temporary_path), "%s.XXXXXX", path) >= PATH_MAX)
		return ENAMETOOLONG;
	fd = mkstemp(temporary_path);
	if (fd < 0)
		return errno;
	error = write_contents(fd, text, attributes);
	if (!error && rename(temporary_path, path))
		error = errno;
	if (error) {
		unlink(temporary_path);
		return error;
	}
	return sync_directory(dirname(temporary_path));
}
