// SPDX-License-Identifier: MIT
/*
 * Parses the driver's files in debugfs. See Documentation/ABI/debugfs-bpu_mem.
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "memstat.h"

enum buffer_field {
	BUFFER_ADDRESS,
	BUFFER_SIZE,
	BUFFER_TIER,
	BUFFER_CACHE,
	BUFFER_ATTACHED,
	BUFFER_PID,
	BUFFER_CREATOR,
	BUFFER_PROCESS,
	BUFFER_NAME,
	BUFFER_FIELD_COUNT
};

enum holder_field {
	HOLDER_ADDRESS,
	HOLDER_SIZE,
	HOLDER_CREATOR_PID,
	HOLDER_PID,
	HOLDER_TYPE,
	HOLDER_LOCATION,
	HOLDER_PROCESS,
	HOLDER_FIELD_COUNT
};

struct line_buffer {
	const char *path;
	size_t line_number;
	char line[512];
};

static _Noreturn void exit_with_parse_error(const struct line_buffer *input)
{
	errx(EXIT_FAILURE, "cannot parse line %zu of /%s", input->line_number, input->path);
}

/*
 * Splits the next line of @file after the heading into @field_count @fields, and returns
 * false at the end of the file. The driver escapes the spaces in names, so
 * spaces occur only between fields.
 */
static bool read_fields(FILE *file, struct line_buffer *input, char **fields, int field_count)
{
	char *save_pointer;

	do {
		if (!fgets(input->line, sizeof(input->line), file)) {
			if (ferror(file))
				err(EXIT_FAILURE, "cannot read /%s", input->path);
			return false;
		}
	} while (++input->line_number == 1);

	for (int i = 0; i < field_count; i++) {
		fields[i] = strtok_r(i ? NULL : input->line, "\n ", &save_pointer);
		if (!fields[i])
			exit_with_parse_error(input);
	}
	return true;
}

static bool parse_name(char *field, char name[NAME_SIZE])
{
	size_t len = strlen(field);

	if (len < 2 || field[0] != '"' || field[len - 1] != '"')
		return false;
	field[len - 1] = '\0';
	decode_name(name, field + 1);
	return true;
}

/* Calls @add for each line. Returns 0, or the errno from opening the file. */
int parse_buffers_file(void (*add)(const struct buffer *buffer, void *data), void *data)
{
	struct line_buffer input = { .path = BUFFERS_FILE };
	FILE *file = fopen(BUFFERS_FILE, "re");
	char *fields[BUFFER_FIELD_COUNT];

	if (!file)
		return errno;
	while (read_fields(file, &input, fields, BUFFER_FIELD_COUNT)) {
		struct buffer buffer = {
			.shared = !strcmp(fields[BUFFER_TIER], "shared"),
			.cacheable = !strcmp(fields[BUFFER_CACHE], "cacheable"),
			.exited = !strcmp(fields[BUFFER_CREATOR], "exited"),
		};

		if (!parse_number(fields[BUFFER_ADDRESS], 16, &buffer.address) ||
		    !parse_number(fields[BUFFER_SIZE], 10, &buffer.size) ||
		    !parse_number(fields[BUFFER_ATTACHED], 10, &buffer.attached) ||
		    !parse_number(fields[BUFFER_PID], 10, &buffer.pid) ||
		    !parse_name(fields[BUFFER_PROCESS], buffer.process) ||
		    !parse_name(fields[BUFFER_NAME], buffer.name))
			exit_with_parse_error(&input);
		add(&buffer, data);
	}
	fclose(file);
	return 0;
}

/*
 * Calls @add for each line; @key has only the buffer's address, size and pid.
 * Returns 0, or the errno from opening the file.
 */
int parse_holders_file(void (*add)(const struct buffer *key, const struct holder *holder,
				   void *data), void *data)
{
	struct line_buffer input = { .path = HOLDERS_FILE };
	FILE *file = fopen(HOLDERS_FILE, "re");
	char *fields[HOLDER_FIELD_COUNT];

	if (!file)
		return errno;
	while (read_fields(file, &input, fields, HOLDER_FIELD_COUNT)) {
		struct holder holder = {
			.has_fd = !strcmp(fields[HOLDER_TYPE], "fd"),
			.has_mapping = !strcmp(fields[HOLDER_TYPE], "mapping"),
		};
		struct buffer key = { 0 };

		if (!parse_number(fields[HOLDER_ADDRESS], 16, &key.address) ||
		    !parse_number(fields[HOLDER_SIZE], 10, &key.size) ||
		    !parse_number(fields[HOLDER_CREATOR_PID], 10, &key.pid) ||
		    !parse_number(fields[HOLDER_PID], 10, &holder.pid) ||
		    !parse_name(fields[HOLDER_PROCESS], holder.process))
			exit_with_parse_error(&input);
		add(&key, &holder, data);
	}
	fclose(file);
	return 0;
}
