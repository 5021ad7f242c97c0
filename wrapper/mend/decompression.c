/* BOLT cannot update debug sections that are compressed. */
#include <fcntl.h>
#include <unistd.h>

#include "analysis/elf/decompress.h"
#include "mend/mend.h"

static bool find(const Inputs *inputs, Flaw *flaw)
{
	const char *compression = inputs->elf ? inputs->elf->compression : NULL;
	const char *input = inputs->command->input;
	if (!compression)
		return false;
	flaw->what = g_strdup_printf("debug sections of %s compressed with %s", input, compression);
	flaw->cure = g_strdup_printf("decompress the debug sections in a copy of %s", input);
	return true;
}

static bool write_copy(const char *source, const char *copy, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(source, error);
	if (!file)
		return false;
	int fd = open(copy, O_WRONLY | O_CREAT | O_CLOEXEC, 0700);
	if (fd < 0)
		return elf_fail_errno(error);
	bool written = elf_write_decompressed(file, fd, error);
	close(fd);
	return written;
}

static bool is_certain(const ElfFile *binary, const char *path G_GNUC_UNUSED)
{
	return elf_has_compressed_debug_info(binary);
}

const Mend decompression_mend = {"decompress",
				 "compressed debug sections",
				 TARGET_BINARY,
				 "update-debug-sections",
				 find,
				 write_copy,
				 .is_certain = is_certain,
				 .prevents_failure = true};
