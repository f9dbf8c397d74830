/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BPU_TEST_HELPERS_H
#define BPU_TEST_HELPERS_H

#include <errno.h>
#include <fcntl.h>
#include <linux/bpu_mem.h>
#include <linux/dma-buf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/types.h>

#define DEVICE_PATH	"/dev/bpu_mem"
#define SYSFS		"/sys/class/misc/bpu_mem/"
#define DEBUGFS		"/sys/kernel/debug/"
#define DRIVER		"/sys/bus/platform/drivers/bpu_mem/"
#define DISK		"/dev/vda"
#define MODULE_FILE	"/lib/modules/bpu_mem.ko"

#define PAGE		((size_t)4096)
#define MIB		((size_t)1 << 20)
#define FRAME_SIZE	((size_t)921600)
/* For an event that must happen eventually. A debug kernel under emulation is very slow. */
#define WAIT_TIMEOUT_MS	120000
#define PROT_RW		(PROT_READ | PROT_WRITE)
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

#define CLEAN		(DMA_BUF_SYNC_END | DMA_BUF_SYNC_WRITE)
#define INVALIDATE	(DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ)

/* Aborts on failure. For helpers, child processes and threads, which cannot use ASSERT_*(). */
#define TEST_ASSERT(condition) \
	((condition) ? (void)0 : report_assertion_failure(__FILE__, __LINE__, #condition))
__attribute__((noreturn)) void report_assertion_failure(const char *file, int line,
							const char *condition);

/* The errno of a failed call, or 0. */
#define ERRNO(call) ((long)(call) == -1 ? errno : 0)

/* For tests that need the model, or that would disrupt other programs on a board. */
#define REQUIRE_GUEST() do {					\
	if (!is_guest())					\
		SKIP(return, "needs the QEMU guest");		\
} while (0)

/* Runs each test of a fixture with cacheable and with uncached buffers. */
#define BOTH_CACHE_MODES(fixture)					\
	FIXTURE_VARIANT(fixture) { unsigned int flags; };		\
	FIXTURE_VARIANT_ADD(fixture, cacheable) { BPU_MEM_CACHEABLE };	\
	FIXTURE_VARIANT_ADD(fixture, uncached) { 0 }

static inline uint64_t align_to_page(uint64_t size)
{
	return (size + PAGE - 1) & -(uint64_t)PAGE;
}

/* A buffer from BPU_MEM_IOCTL_ALLOC. @map is NULL unless it is mapped. */
struct buf {
	int fd;
	uint64_t phys;
	size_t size;
	uint8_t *map;
};

/* device.c; an int result is 0 or an errno, unless the name ends in _fd */
int get_device_fd(void);
void close_device_fd(void);
int try_alloc(struct buf *buf, uint64_t size, unsigned int flags, const char *name);
struct buf alloc_mapped(size_t size, unsigned int flags);
void free_buf(struct buf *buf);
int alloc_heap_fd(size_t size, int fd_flags);
bool is_shared(int fd);
int sync_whole(int fd, unsigned int flags);
int sync_range(int fd, unsigned int flags, uint64_t offset, uint64_t size);
uint64_t read_counter(const char *name);
uint64_t get_used_bytes(void);
int set_carveout(size_t size_mib);
bool wait_for_counter(const char *name, uint64_t value, int timeout_ms);
size_t measure_capacity(size_t size);

/* system.c */
bool is_guest(void);
bool is_kernel_4_14(void);
int write_file(const char *path, const char *text);
const char *read_file(const char *path);
int count_substring(const char *text, const char *substring);
long read_meminfo_kib(const char *key);
long read_status_kib(const char *key);
long get_non_cma_kib(void);
long get_env_number(const char *name, long default_value);
long get_minor_fault_count(void);
int count_open_fds(void);
int count_buffer_mappings(void);
void set_fd_limit(int limit);
void drop_privileges(void);
int open_kernel_log(void);
int count_log_lines(int log_fd);
int load_module(const char *parameters);
int unload_module(void);
bool wait_for_success(pid_t child);
void send_fd(int sock, int fd, uint8_t tag);
int receive_fd(int sock, uint8_t *tag);
bool is_filled_with(const void *data, size_t size, uint8_t value);
uint64_t get_random(uint64_t *state);
uint64_t get_random_below(uint64_t *state, uint64_t limit);
double get_monotonic_seconds(void);

#endif
