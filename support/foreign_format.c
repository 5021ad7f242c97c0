#include "support/foreign_format.h"

#include <glib.h>
#include <string.h>

#include "support/reading.h"

static const struct {
	const char *start, *phrase;
} disguises[] = {
	{"version https://git-lfs",
	 "a Git LFS pointer and not the file itself; run `git lfs pull`"},
	{"\x1f\x8b", "compressed with gzip; unpack it with gunzip"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it with unzstd"},
	{"\xfd\x37zXZ", "compressed with xz; unpack it with unxz"},
	{"BZh", "compressed with bzip2; unpack it with bunzip2"},
	{"PK\3\4", "a zip archive; unpack it with unzip"},
	{"\xff\x6cprofi\x81", "a compiler's profile from llvm-profdata, which BOLT does not read"},
	{"\x81rforpl\xff", "a compiler's raw profile (.profraw), which BOLT does not read"},
};

const char *file_foreign_format(const char *path)
{
	char start[32] = "";
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? reading_open_stream(path) : NULL;
	if (!file)
		return NULL;
	size_t size = fread(start, 1, sizeof start - 1, file);
	fclose(file);

	for (size_t i = 0; size && i < G_N_ELEMENTS(disguises); i++)
		if (g_str_has_prefix(start, disguises[i].start))
			return disguises[i].phrase;
	return NULL;
}
