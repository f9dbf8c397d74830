// SPDX-License-Identifier: MIT
/*
 * Finds the installed module, and reads its signature marker and its .modinfo section.
 */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "memstat.h"

#define SIGNATURE_MARKER	"~Module signature appended~\n"
#define MODINFO_SECTION		".modinfo"

/* Sets @path to that of @name in the running kernel's module directory. */
static void get_module_dir_path(char path[PATH_MAX], const char *name)
{
	char release[128];

	read_line_file("proc/sys/kernel", "osrelease", release, sizeof(release));
	snprintf(path, PATH_MAX, "lib/modules/%s/%s", release, name);
}

/* Finds the file that modprobe would load. */
bool find_module(char path[PATH_MAX])
{
	bool found = false;
	char *line = NULL;
	size_t capacity = 0;
	FILE *dep_file;

	get_module_dir_path(path, "modules.dep");
	dep_file = fopen(path, "re");
	if (!dep_file)
		return false;

	while (!found && getline(&line, &capacity, dep_file) > 0) {
		*strchrnul(line, ':') = '\0';
		found = !strncmp(basename(line), "bpu_mem.ko", strlen("bpu_mem.ko"));
	}
	if (found)
		get_module_dir_path(path, line);
	free(line);
	fclose(dep_file);
	return found;
}

bool is_signed(const char *path)
{
	char trailer[sizeof(SIGNATURE_MARKER) - 1];
	FILE *file = fopen(path, "re");
	bool found;

	if (!file)
		return false;
	found = !fseek(file, -(long)sizeof(trailer), SEEK_END) &&
		fread(trailer, sizeof(trailer), 1, file) &&
		!memcmp(trailer, SIGNATURE_MARKER, sizeof(trailer));
	fclose(file);
	return found;
}

/* With CONFIG_MODULE_SIG_FORCE, 4.14 has no sig_enforce parameter, so read auto.conf too. */
bool needs_signature(void)
{
	char text[PATH_MAX];
	bool found = false;
	FILE *config;

	read_file("sys/module/module/parameters", "sig_enforce", text, sizeof(text));
	if (text[0] == 'Y')
		return true;

	get_module_dir_path(text, "build/include/config/auto.conf");
	config = fopen(text, "re");
	if (!config)
		return false;
	while (!found && fgets(text, sizeof(text), config))
		found = !strcmp(text, "CONFIG_MODULE_SIG_FORCE=y\n");
	fclose(config);
	return found;
}

static bool read_at(FILE *file, uint64_t offset, void *data, size_t size)
{
	return !fseeko(file, offset, SEEK_SET) && fread(data, size, 1, file);
}

static bool find_modinfo_section(FILE *file, Elf64_Shdr *section)
{
	char name[sizeof(MODINFO_SECTION)];
	Elf64_Shdr names;
	Elf64_Ehdr header;

	if (!read_at(file, 0, &header, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    !read_at(file, header.e_shoff + header.e_shstrndx * sizeof(names), &names,
		     sizeof(names)))
		return false;

	for (size_t i = 0; i < header.e_shnum; i++)
		if (read_at(file, header.e_shoff + i * sizeof(*section), section, sizeof(*section)) &&
		    read_at(file, names.sh_offset + section->sh_name, name, sizeof(name)) &&
		    !memcmp(name, MODINFO_SECTION, sizeof(name)))
			return true;
	return false;
}

/* Copies the value of @entry to @value if @entry starts with @key. */
static void copy_field(char value[NAME_SIZE], const char *entry, const char *key)
{
	if (!strncmp(entry, key, strlen(key)))
		snprintf(value, NAME_SIZE, "%.*s", NAME_SIZE - 1, entry + strlen(key));
}

/* Returns false if @path is not a readable, uncompressed module. */
bool read_installed_module_info(const char *path, struct module_info *info)
{
	FILE *file = fopen(path, "re");
	char entries[4096] = "";
	Elf64_Shdr section;
	bool found;

	*info = (struct module_info){};
	if (!file)
		return false;
	found = find_modinfo_section(file, &section) && section.sh_size < sizeof(entries) &&
		read_at(file, section.sh_offset, entries, section.sh_size);
	fclose(file);

	for (size_t i = 0; found && i < section.sh_size; i += strlen(entries + i) + 1) {
		copy_field(info->version, entries + i, "version=");
		copy_field(info->source_hash, entries + i, "srcversion=");
		copy_field(info->kernel_build, entries + i, "kernel_build=");
	}
	return found;
}

/* @info->kernel_build describes the running kernel. */
void read_loaded_module_info(struct module_info *info)
{
	read_line_file(MODULE_DIR, "version", info->version, NAME_SIZE);
	read_line_file(MODULE_DIR, "srcversion", info->source_hash, NAME_SIZE);
	read_line_file("proc/sys/kernel", "version", info->kernel_build, NAME_SIZE);
}
