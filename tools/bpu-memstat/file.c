// SPDX-License-Identifier: MIT
/*
 * Reading the small files of sysfs and procfs.
 */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memstat.h"

/* Reads @dir/@name into @data and appends a NUL. Returns the length, or -1 with errno set. */
long read_file(const char *dir, const char *name, char *data, size_t size)
{
	char path[PATH_MAX];
	FILE *file;
	size_t len;

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	data[0] = '\0';
	file = fopen(path, "re");
	if (!file)
		return -1;
	len = fread(data, 1, size - 1, file);
	/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): len is below size */
	data[len] = '\0';
	fclose(file);
	return len;
}

/* Reads the first line of @dir/@name without its newline. @line is empty on failure. */
void read_line_file(const char *dir, const char *name, char *line, size_t size)
{
	read_file(dir, name, line, size);
	*strchrnul(line, '\n') = '\0';
}

/* Parses an unsigned number that ends at whitespace or NUL. Sets errno on failure. */
bool parse_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): ctype takes any unsigned char */
	if (!isdigit((unsigned char)*text) || (*end && !isspace((unsigned char)*end)))
		errno = EINVAL;
	return !errno;
}

bool read_number_file(const char *dir, const char *name, uint64_t *number)
{
	char text[32];

	return read_file(dir, name, text, sizeof(text)) >= 0 && parse_number(text, 0, number);
}

bool file_exists(const char *path)
{
	return !access(path, F_OK);
}
