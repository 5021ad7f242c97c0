/* The output is a whole ELF file that can stand in for the input. */
#include "analysis/elf_check.h"
#include "support/error.h"
#include "verify/check.h"

static void report_broken(Comparison *comparison, const char *reason)
{
	comparison_report(comparison, "elf", LEVEL_ERROR, "the output is broken: %s", reason);
	comparison->is_over = true;
}

/* False when the system refused, which says nothing about the file. */
static bool open_side(const char *path, const char *side, ElfFile **file, GError **refusal,
		      GError **error)
{
	*file = elf_file_open(path, refusal);
	return *file || (*refusal)->domain != G_FILE_ERROR ||
	       fail(error, "cannot read the %s to verify it: %s", side, (*refusal)->message);
}

bool check_files(Comparison *comparison, GError **error)
{
	const VerifyRequest *request = comparison->request;
	bool exists = g_file_test(request->output, G_FILE_TEST_IS_REGULAR);
	if (!exists)
		comparison_report(comparison, "missing", LEVEL_ERROR,
				  "BOLT exited 0 and wrote no output");
	comparison->is_over = !exists || !request->input;
	if (comparison->is_over)
		return true;

	g_autoptr(GError) input_refusal = NULL;
	comparison_reads(comparison, SIDE_INPUT);
	if (!open_side(request->input, "input", &comparison->input, &input_refusal, error))
		return false;

	g_autoptr(GError) refusal = NULL;
	comparison_reads(comparison, SIDE_OUTPUT);
	if (!open_side(request->output, "output", &comparison->output, &refusal, error))
		return false;
	if (refusal)
		report_broken(comparison, refusal->message);
	return true;
}

bool check_structure(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	g_autofree char *defect = elf_check_rewrite(comparison->input, comparison->output);
	if (defect)
		report_broken(comparison, defect);
	return true;
}
