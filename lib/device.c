// SPDX-License-Identifier: MIT
/*
 * The process's one fd for /dev/bpu_mem, opened on first use.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "fd.h"
#include "lock.h"

static atomic_int device_fd = -1;

/* Retries on EINTR: a sync can wait for a fence, and the vendor's API has no such error. */
int bpu_call_ioctl(int fd, unsigned long request, void *arg)
{
	return TEMP_FAILURE_RETRY(ioctl(fd, request, arg)) ? -errno : 0;
}

/* Only the driver answers a query of fd -1 with EBADF while @fd itself is open. */
static bool is_device_fd(int fd)
{
	struct bpu_mem_query query = { .fd = -1 };

	return bpu_call_ioctl(fd, BPU_MEM_IOCTL_QUERY, &query) == -EBADF &&
	       (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR;
}

/* Replaces @old_fd, which is not closed: that number is free or belongs to the program. */
static int open_device(int old_fd)
{
	DEFER_CANCELLATION();
	struct bpu_fd fd;
	int ret = open(BPU_DEVICE_PATH, O_RDWR | O_CLOEXEC);

	ret = ret < 0 ? -errno : bpu_fd_register(ret, &fd);
	if (ret)
		return ret;
	if (atomic_compare_exchange_strong(&device_fd, &old_fd, fd.number))
		return fd.number;
	close(fd.number);
	return old_fd;
}

int bpu_device_ioctl(unsigned long request, void *arg)
{
	int fd = device_fd, ret;

	if (fd >= 0) {
		ret = bpu_call_ioctl(fd, request, arg);
		/* The program may have closed @fd, and reused the number for any kind of file. */
		if (!ret || is_device_fd(fd))
			return ret;
	}
	fd = open_device(fd);
	return fd < 0 ? fd : bpu_call_ioctl(fd, request, arg);
}
