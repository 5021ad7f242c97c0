/* What every fuzzer includes. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of one of two files in memory, which now holds these bytes. */
static inline const char *fuzz_file(int which, const void *bytes, size_t size)
{
	static int fds[2];
	static char paths[2][32];
	if (!fds[which]) {
		fds[which] = memfd_create("fuzz", 0);
		g_snprintf(paths[which], sizeof paths[which], "/proc/self/fd/%d", fds[which]);
	}
	bool written = ftruncate(fds[which], 0) == 0 && lseek(fds[which], 0, SEEK_SET) == 0 &&
		       write_all(fds[which], bytes, size);
	g_assert(written);
	return paths[which];
}
