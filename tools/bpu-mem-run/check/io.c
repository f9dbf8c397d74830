// SPDX-License-Identifier: MIT
/*
 * The libc functions that pass a program's memory to the kernel, which would fail with
 * EFAULT on a protected page. They get the shadow's unprotected mapping instead.
 */
#include <alloca.h>
#include <limits.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "access.h"
#include "arena.h"
#include "interpose.h"
#include "lock.h"

static void *redirect_pointer(const void *addr, size_t size, bool is_write)
{
	void *result = (void *)addr;
	struct buffer *buffer;

	if (!size || !is_in_arena(addr))
		return result;
	lock_checker();
	buffer = find_arena_buffer(addr);
	if (buffer)
		result = check_kernel_access(buffer, addr, size, is_write);
	unlock_checker();
	return result;
}

static bool has_checked_pointer(const struct iovec *vector, size_t count)
{
	for (size_t i = 0; vector && i < count && count <= IOV_MAX; i++)
		if (is_in_arena(vector[i].iov_base))
			return true;
	return false;
}

static struct iovec *copy_vector(struct iovec *copy, const struct iovec *vector, size_t count,
				 bool is_write)
{
	for (size_t i = 0; i < count; i++) {
		copy[i].iov_base = redirect_pointer(vector[i].iov_base, vector[i].iov_len, is_write);
		copy[i].iov_len = vector[i].iov_len;
	}
	return copy;
}

#define REDIRECT_VECTOR(vector, count, is_write)					\
	(has_checked_pointer(vector, count) ?						\
	 copy_vector(alloca((count) * sizeof(struct iovec)), vector, count, is_write) :	\
	 (struct iovec *)(vector))

#define UNPARENTHESIZE(...) __VA_ARGS__

/* @parameters and @arguments are the lists that follow the fd, the memory and its size. */
#define WRAP_FD_CALL(name, is_write, parameters, arguments)				\
	INTERPOSE(ssize_t, name, (int fd, void *data, size_t size UNPARENTHESIZE parameters)) \
	{										\
		data = redirect_pointer(data, size, is_write);				\
		return get_next_##name()(fd, data, size UNPARENTHESIZE arguments);	\
	}

#define WRAP_VECTOR_CALL(name, is_write, parameters, arguments)				\
	INTERPOSE(ssize_t, name,							\
		  (int fd, const struct iovec *vector, int count UNPARENTHESIZE parameters)) \
	{										\
		vector = REDIRECT_VECTOR(vector, count, is_write);			\
		return get_next_##name()(fd, vector, count UNPARENTHESIZE arguments);	\
	}

#define WRAP_STREAM_CALL(name, is_write)						\
	INTERPOSE(size_t, name, (void *data, size_t size, size_t count, FILE *stream))	\
	{										\
		data = redirect_pointer(data, size * count, is_write);			\
		return get_next_##name()(data, size, count, stream);			\
	}

WRAP_FD_CALL(read, true, (), ())
WRAP_FD_CALL(write, false, (), ())
WRAP_FD_CALL(pread, true, (, off_t offset), (, offset))
WRAP_FD_CALL(pread64, true, (, off_t offset), (, offset))
WRAP_FD_CALL(pwrite, false, (, off_t offset), (, offset))
WRAP_FD_CALL(pwrite64, false, (, off_t offset), (, offset))
WRAP_FD_CALL(recv, true, (, int flags), (, flags))
WRAP_FD_CALL(send, false, (, int flags), (, flags))
WRAP_FD_CALL(recvfrom, true, (, int flags, void *peer, socklen_t *length), (, flags, peer, length))
WRAP_FD_CALL(sendto, false, (, int flags, void *peer, socklen_t length), (, flags, peer, length))

WRAP_VECTOR_CALL(readv, true, (), ())
WRAP_VECTOR_CALL(writev, false, (), ())
WRAP_VECTOR_CALL(preadv, true, (, off_t offset), (, offset))
WRAP_VECTOR_CALL(preadv64, true, (, off_t offset), (, offset))
WRAP_VECTOR_CALL(preadv2, true, (, off_t offset, int flags), (, offset, flags))
WRAP_VECTOR_CALL(preadv64v2, true, (, off_t offset, int flags), (, offset, flags))
WRAP_VECTOR_CALL(pwritev, false, (, off_t offset), (, offset))
WRAP_VECTOR_CALL(pwritev64, false, (, off_t offset), (, offset))
WRAP_VECTOR_CALL(pwritev2, false, (, off_t offset, int flags), (, offset, flags))
WRAP_VECTOR_CALL(pwritev64v2, false, (, off_t offset, int flags), (, offset, flags))

WRAP_STREAM_CALL(fread, true)
WRAP_STREAM_CALL(fread_unlocked, true)
WRAP_STREAM_CALL(fwrite, false)
WRAP_STREAM_CALL(fwrite_unlocked, false)

INTERPOSE(ssize_t, getrandom, (void *data, size_t size, unsigned int flags))
{
	return get_next_getrandom()(redirect_pointer(data, size, true), size, flags);
}

INTERPOSE(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags))
{
	struct msghdr copy;

	if (message) {
		copy = *message;
		copy.msg_iov = REDIRECT_VECTOR(copy.msg_iov, copy.msg_iovlen, false);
	}
	return get_next_sendmsg()(fd, message ? &copy : NULL, flags);
}

INTERPOSE(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags))
{
	struct iovec *vector;
	ssize_t ret;

	if (!message)
		return get_next_recvmsg()(fd, message, flags);
	vector = message->msg_iov;
	message->msg_iov = REDIRECT_VECTOR(vector, message->msg_iovlen, true);
	ret = get_next_recvmsg()(fd, message, flags);
	message->msg_iov = vector;
	return ret;
}

/* On AArch64, variadic arguments are passed like named ones. */
INTERPOSE(long, syscall, (long number, long fd, void *data, size_t size, long a3, long a4, long a5))
{
	if (number == SYS_read || number == SYS_pread64 || number == SYS_recvfrom)
		data = redirect_pointer(data, size, true);
	else if (number == SYS_write || number == SYS_pwrite64 || number == SYS_sendto)
		data = redirect_pointer(data, size, false);
	return get_next_syscall()(number, fd, data, size, a3, a4, a5);
}
