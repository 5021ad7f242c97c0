/* BOLT needs one more program header. It either moves the table, and then strip breaks the file, or
 * takes the entry of PT_GNU_STACK. */
#include "analysis/mend/output.h"

static char *apply(Mender *mender)
{
	const GElf_Phdr *stack = elf_segment_of_type(mender->input, PT_GNU_STACK);
	if (stack && !elf_segment_of_type(mender->output, PT_GNU_STACK)) {
		g_array_append_vals(mender->edit->segments, stack, 1);
		return g_strdup("restored PT_GNU_STACK");
	}
	if (mender->output->header.e_phoff == sizeof(Elf64_Ehdr))
		return NULL;
	mender->wants_headers_first = true;
	return g_strdup("put the program headers back at the start, where strip needs them");
}

const OutputMend program_headers_mend = {"program-headers", "program headers", PART_HEADERS,
					 .apply = apply};
