/* BOLT needs one more program header. It either moves the table, and then strip breaks the file, or
 * takes the entry of PT_GNU_STACK. */
#include "analysis/elf_headers.h"
#include "mend/output.h"

static char *apply(const MendedOutput *files, GError **error)
{
	g_autoptr(ElfFile) input = elf_file_open(files->input, NULL);
	g_autoptr(ElfFile) output = elf_file_open(files->output, NULL);
	if (!input || !output)
		return NULL;
	const GElf_Phdr *lost = elf_segment_of_type(output, PT_GNU_STACK)
					? NULL
					: elf_segment_of_type(input, PT_GNU_STACK);
	return elf_headers_restore(output, files->output, lost, error);
}

const OutputMend program_headers_mend = {
	"program-headers", "lay out the program headers anew",
	(const char *const[]){"strip-breaks-output", "gnu-stack-consumed", NULL}, apply};
