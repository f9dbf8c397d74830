// SPDX-License-Identifier: MIT
/*
 * Converts user-supplied names to UTF-8 text that is safe on a terminal and in JSON.
 */
#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "memstat.h"

#define ESCAPE_LEN	((int)strlen("\\xff"))
#define ELLIPSIS	"..."
#define SOFT_HYPHEN	0xad

/*
 * Selects UTF-8 whatever the user's locale is, because the names are UTF-8. If
 * C.UTF-8 is not installed, the C locale remains, and only ASCII is printable.
 */
void init_name_locale(void)
{
	setlocale(LC_CTYPE, "C.UTF-8");
}

/* Directional formatting characters and right-to-left scripts can reorder a line's columns. */
static bool affects_direction(uint32_t code_point)
{
	static const struct {
		uint32_t first, last;
	} ranges[] = {
		{ 0x0590, 0x08ff }, { 0x200e, 0x200f }, { 0x202a, 0x202e }, { 0x2066, 0x2069 },
		{ 0xfb1d, 0xfdff }, { 0xfe70, 0xfeff }, { 0x10800, 0x10fff }, { 0x1e800, 0x1efff },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		if (code_point >= ranges[i].first && code_point <= ranges[i].last)
			return true;
	return false;
}

/*
 * Returns the length in bytes of the character at @text and sets @width to its
 * column count, or returns 0 if its first byte must be escaped.
 */
static int measure_character(const char *text, int *width)
{
	size_t size = strlen(text), len;
	mbstate_t state = { 0 };
	wchar_t c;

	len = mbrtowc(&c, text, size, &state);
	if (len > size || !iswprint(c) || wcwidth(c) < 1)
		return 0;
	if (c == L'"' || c == L'\\' || c == SOFT_HYPHEN || affects_direction(c))
		return 0;
	*width = wcwidth(c);
	return len;
}

static void unescape_bytes(char *dst, size_t size, const char *src)
{
	while (*src && --size) {
		if (src[0] == '\\' && src[1] == 'x' && isxdigit((unsigned char)src[2]) &&
		    isxdigit((unsigned char)src[3])) {
			*dst++ = strtol((char []){ src[2], src[3], '\0' }, NULL, 16);
			src += 4;
		} else {
			*dst++ = *src++;
		}
	}
	*dst = '\0';
}

/* Replaces the driver's \xHH with the safe characters that they encode, and escapes all others. */
void decode_name(char dst[NAME_SIZE], const char *escaped)
{
	char raw[BPU_MEM_NAME_LEN + 1] = "";
	int width;

	unescape_bytes(raw, sizeof(raw), escaped);
	for (const char *src = raw; *src;) {
		int len = measure_character(src, &width);

		if (len)
			dst = mempcpy(dst, src, len);
		else
			dst += snprintf(dst, ESCAPE_LEN + 1, "\\x%02x", (unsigned char)*src);
		src += len ?: 1;
	}
	*dst = '\0';
}

/* Returns the length in bytes of the longest prefix of @name within @max_width columns. */
static int measure_prefix(const char *name, int max_width, int *prefix_width)
{
	int prefix_len = 0;

	for (*prefix_width = 0; name[prefix_len];) {
		int width = ESCAPE_LEN;
		int len = measure_character(name + prefix_len, &width) ?:
			  (int)strnlen(name + prefix_len, ESCAPE_LEN);

		if (*prefix_width + width > max_width)
			break;
		*prefix_width += width;
		prefix_len += len;
	}
	return prefix_len;
}

/* Prints a decoded @name, truncated to @max_width columns. Returns the columns printed. */
int print_name(FILE *out, const char *name, int max_width)
{
	int width, len = measure_prefix(name, max_width, &width);
	const char *suffix = "";

	if (name[len]) {
		suffix = ELLIPSIS;
		len = measure_prefix(name, max_width - strlen(suffix), &width);
	}
	fprintf(out, "%.*s%s", len, name, suffix);
	return width + strlen(suffix);
}

void print_padded_name(FILE *out, const char *name, int width)
{
	fprintf(out, "%*s", width - print_name(out, name, width), "");
}
