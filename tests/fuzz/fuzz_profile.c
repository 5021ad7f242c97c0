#include "profiles/profile_copy.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(0, data, size), *copy = fuzz_file(1, "", 0);
	g_autoptr(Profile) before = profile_read(path, NULL);
	if (!before || !profile_write_copy(path, copy, NULL, NULL) ||
	    before->format != PROFILE_FDATA)
		return 0;
	g_autoptr(Profile) after = profile_read(copy, NULL);
	g_assert(after && after->records == before->records && !after->torn.count);
	return 0;
}
