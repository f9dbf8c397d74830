/* SPDX-License-Identifier: MIT */
#ifndef MEMSTAT_H
#define MEMSTAT_H

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include <linux/bpu_mem.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define MIB		(UINT64_C(1) << 20)

/* Paths are relative to the working directory, which is / or the argument of --root. */
#define SYSFS_DIR	"sys/class/misc/bpu_mem"
#define MODULE_DIR	"sys/module/bpu_mem"
#define BUFFERS_FILE	"sys/kernel/debug/bpu_mem/buffers"
#define HOLDERS_FILE	"sys/kernel/debug/bpu_mem/holders"
#define DEVICETREE_DIR	"sys/firmware/devicetree/base"

/* The maximum size of a decoded name, in which every byte can be \xHH. */
#define NAME_SIZE	(4 * BPU_MEM_NAME_LEN + 1)

static inline int compare_uint(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

enum ram_part_id {
	PART_RESERVED,
	PART_CARVEOUT,
	PART_ION,
	PART_SHARED,
	PART_OTHER_CMA,
	PART_NON_CMA,
	PART_COUNT
};

/* A part of RAM, in bytes. @size is the sum of @buffers, @other (used otherwise) and @free. */
struct ram_part {
	uint64_t size, buffers, other, free;
};

/* The values of a tier's sysfs files. */
struct tier {
	uint64_t size, held, used, quarantined, free, largest_free, peak, buffers;
};

/* The statistics that need no privileges, in bytes and counts. */
struct totals {
	uint64_t ram;
	struct ram_part parts[PART_COUNT];
	struct tier carveout, shared;
	uint64_t region_base, region_size, spills, failures;
	uint64_t process_limit;		/* 0 if there is no limit */
};

/* A process that holds a buffer. @process is a result of decode_name(). */
struct holder {
	uint64_t pid;
	bool has_fd, has_mapping;
	char process[NAME_SIZE];
};

/*
 * A line of BUFFERS_FILE, with its holders. @pid, @exited and @process describe
 * the creator. @process and @name are results of decode_name().
 */
struct buffer {
	uint64_t address, size, attached, pid;
	bool shared, cacheable, exited;
	char process[NAME_SIZE], name[NAME_SIZE];
	struct holder *holders;
	size_t holder_count;
};

/* @error is the errno from opening BUFFERS_FILE, or 0. */
struct buffer_list {
	struct buffer *items;
	size_t count;
	int error;
	bool has_holders;	/* false if the loaded module predates HOLDERS_FILE */
};

/* file.c */
long read_file(const char *dir, const char *name, char *data, size_t size);
void read_line_file(const char *dir, const char *name, char *line, size_t size);
bool read_number_file(const char *dir, const char *name, uint64_t *number);
bool file_exists(const char *path);
bool parse_number(const char *text, int base, uint64_t *number);

/* name.c */
void init_name_locale(void);
void decode_name(char dst[NAME_SIZE], const char *escaped);
int print_name(FILE *out, const char *name, int max_width);
void print_padded_name(FILE *out, const char *name, int width);

/* totals.c */
void read_totals(struct totals *totals);

/* debugfs.c */
int parse_buffers_file(void (*add)(const struct buffer *buffer, void *data), void *data);
int parse_holders_file(void (*add)(const struct buffer *key, const struct holder *holder,
				   void *data), void *data);

/* buffers.c */
void read_buffers(struct buffer_list *buffers);
void free_buffers(struct buffer_list *buffers);

/* style.c */
enum cell_style {
	CELL_FULL = '#',
	CELL_PARTIAL = ':',
	CELL_OTHER = '+',
	CELL_FREE = '.',
};

struct size_text {
	char text[32];
};

extern bool use_colour;

void print_cells(FILE *out, enum cell_style style, int count);
void print_heading(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
struct size_text format_size(uint64_t bytes);

/* screen.c, carveout_map.c, processes.c, json.c */
void print_screen(FILE *out, const struct totals *totals, const struct buffer_list *buffers);
void print_carveout_map(FILE *out, const struct tier *carveout, const struct buffer_list *buffers);
void print_processes(FILE *out, const struct buffer_list *buffers);
void print_json(FILE *out, const struct totals *totals, const struct buffer_list *buffers);

/* devicetree.c */
struct devicetree {
	bool is_x3, has_node, enabled;
	char region[NAME_SIZE];		/* the name of the memory-region's node, or empty */
};

void read_devicetree(struct devicetree *tree);

/* module.c; a field is empty if it is unknown */
struct module_info {
	char version[NAME_SIZE], source_hash[NAME_SIZE];
	char kernel_build[NAME_SIZE];	/* as printed by "uname -v" */
};

bool find_module(char path[PATH_MAX]);
bool is_signed(const char *path);
bool needs_signature(void);
bool read_installed_module_info(const char *path, struct module_info *info);
void read_loaded_module_info(struct module_info *info);

/* check.c */
bool check_installation(void);

#endif
