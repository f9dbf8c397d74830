// SPDX-License-Identifier: MIT
/*
 * The builder's libbacktrace calls these two, which the board's libc.so.6 does not export.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("hidden"))) int stat_fd(int fd, struct stat *status) __asm__("fstat");
__attribute__((visibility("hidden"))) int stat_link(const char *path, struct stat *status)
	__asm__("lstat");

int stat_fd(int fd, struct stat *status)
{
	return syscall(SYS_fstat, fd, status);
}

int stat_link(const char *path, struct stat *status)
{
	return syscall(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
