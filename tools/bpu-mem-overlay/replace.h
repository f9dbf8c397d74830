/* SPDX-License-Identifier: MIT */
#ifndef REPLACE_H
#define REPLACE_H

#include <sys/stat.h>

int replace_file(const char *path, const char *text, const struct stat *attributes);

#endif
