/* The output is a whole ELF file that can stand in for the input. */
#include <string.h>

#include "analysis/elf/check.h"
#include "analysis/elf/mach_o.h"
#include "analysis/verify/check.h"
#include "support/error.h"

static void report_broken(Comparison *comparison, const char *reason)
{
	comparison_report(comparison, DEFECT_ELF, LEVEL_ERROR, "the output is broken: %s", reason);
	comparison->is_over = true;
}

/* False when the system refused, which says nothing about the file. */
static bool open_side(const char *path, bool is_mach_o, const char *side, ElfFile **file,
		      GError **refusal, GError **error)
{
	*file = is_mach_o ? mach_o_open(path, refusal) : elf_file_open(path, refusal);
	return *file || (*refusal)->domain != G_FILE_ERROR ||
	       fail(error, "cannot read the %s to verify it: %s", side, (*refusal)->message);
}

static bool has_mark_of_bolt(const ElfFile *file)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (g_str_has_prefix(file->sections[i].name, ".bolt.") ||
		    g_str_equal(file->sections[i].name, ".note.bolt_info"))
			return true;
	return false;
}

static bool is_linked(const ElfFile *file)
{
	return file->header.e_type == ET_EXEC || file->header.e_type == ET_DYN;
}

/* BOLT flips the last bit of a build ID, and a repair may give it a new last half. */
static bool have_one_build_id(const ElfFile *input, const ElfFile *output)
{
	enum { COMPARED = 16 + 4 };
	const ElfSection *a = elf_section_named(input, ".note.gnu.build-id");
	const ElfSection *b = elf_section_named(output, ".note.gnu.build-id");
	const uint8_t *before = a && a->header.sh_size > COMPARED
					? elf_bytes(input, a->header.sh_offset, COMPARED)
					: NULL;
	const uint8_t *after = b ? elf_bytes(output, b->header.sh_offset, COMPARED) : NULL;
	return !before || !after || memcmp(before, after, COMPARED) == 0;
}

/* Why two files that the user names are no input and its output, or NULL. */
static const char *mismatch_of(const ElfFile *input, const ElfFile *output)
{
	if (!is_linked(input))
		return "the first is not a linked program or library";
	if (has_mark_of_bolt(input))
		return "BOLT has processed the first, so give the input first";
	if (input->header.e_machine != output->header.e_machine)
		return "they are for different machines";
	if (!has_mark_of_bolt(output) && input->size != output->size)
		return "BOLT has not processed the second";
	if (!have_one_build_id(input, output))
		return "their build IDs differ, so BOLT made the second of another build";
	if (elf_section_of_type(input, SHT_SYMTAB) && !elf_section_of_type(output, SHT_SYMTAB))
		return "the second has no symbol table; verify it before it is stripped";
	return NULL;
}

static bool open_named_files(Comparison *comparison, GError **error)
{
	const VerifyRequest *request = comparison->request;
	g_autoptr(GError) refusal = NULL;
	comparison_reads(comparison, SIDE_INPUT);
	comparison->input = elf_file_open(request->input, &refusal);
	if (refusal)
		return fail(error, "cannot read %s: %s", request->input, refusal->message);

	comparison_reads(comparison, SIDE_OUTPUT);
	comparison->output = elf_file_open(request->output, &refusal);
	if (refusal && (refusal->domain == G_FILE_ERROR || !elf_is_elf(request->output)))
		return fail(error, "cannot read %s: %s", request->output, refusal->message);
	if (refusal)
		report_broken(comparison, refusal->message);
	const char *mismatch = refusal ? NULL : mismatch_of(comparison->input, comparison->output);
	return !mismatch || fail(error, "%s and %s cannot be compared: %s", request->input,
				 request->output, mismatch);
}

bool check_files(Comparison *comparison, GError **error)
{
	const VerifyRequest *request = comparison->request;
	if (request->stands_alone)
		return open_named_files(comparison, error);
	bool exists = g_file_test(request->output, G_FILE_TEST_IS_REGULAR);
	if (!exists)
		comparison_report(comparison, DEFECT_MISSING, LEVEL_ERROR,
				  "BOLT exited 0 and wrote no output");
	bool is_mach_o = request->input && elf_is_mach_o(request->input);
	comparison->is_over =
		!exists || !request->input || (is_mach_o && request->level == VERIFY_BASIC);
	if (comparison->is_over)
		return true;

	g_autoptr(GError) input_refusal = NULL;
	comparison_reads(comparison, SIDE_INPUT);
	if (!open_side(request->input, is_mach_o, "input", &comparison->input, &input_refusal,
		       error))
		return false;
	if (is_mach_o && input_refusal) {
		verification_add_unproved(comparison->verification, EVERY_FUNCTION,
					  input_refusal->message);
		comparison->is_over = true;
		return true;
	}

	g_autoptr(GError) refusal = NULL;
	comparison_reads(comparison, SIDE_OUTPUT);
	if (!open_side(request->output, is_mach_o, "output", &comparison->output, &refusal, error))
		return false;
	if (refusal)
		report_broken(comparison, refusal->message);
	else if (is_mach_o && mach_o_differs_outside_code(comparison->input, comparison->output))
		report_broken(comparison, "more than its code has changed");
	return true;
}

bool check_structure(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	g_autofree char *defect = elf_check_rewrite(comparison->input, comparison->output);
	if (defect)
		report_broken(comparison, defect);
	return true;
}
