// SPDX-License-Identifier: MIT
/*
 * Stands in for the board's libdl.so.2 at link time, and is not installed.
 * glibc 2.34 moved these calls into libc under a version that the board lacks. A
 * reference to the old version works with every glibc.
 */
int dladdr1(void)
{
	return 0;
}

char *dlerror(void)
{
	return 0;
}

void *dlsym(void *handle, const char *symbol)
{
	(void)handle;
	(void)symbol;
	return 0;
}
