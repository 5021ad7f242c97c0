/* The output is no easier to attack than the input. */
#include "verify/check.h"

bool check_hardening(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	if (comparison->input && elf_segment_of_type(comparison->input, PT_GNU_STACK) &&
	    !elf_segment_of_type(comparison->output, PT_GNU_STACK))
		comparison_report(comparison, "gnu-stack-consumed", LEVEL_WARNING,
				  "PT_GNU_STACK is gone, so the stack counts as executable");
	return true;
}
