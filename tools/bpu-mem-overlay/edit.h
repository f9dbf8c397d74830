/* SPDX-License-Identifier: MIT */
#ifndef EDIT_H
#define EDIT_H

#include <stdio.h>

void write_enabled_config(FILE *out, const char *text);
void write_disabled_config(FILE *out, const char *text);

#endif
