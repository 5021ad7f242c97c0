/*
 * The debug-info mend of an output needs nothing of BOLT's own DWARF. So where BOLT fails to update
 * that, it need not be asked to.
 */
#include "mend/mend.h"

static bool find(const Inputs *inputs, Flaw *flaw)
{
	const char *input = inputs->command->input;
	if (!inputs->dwarf || !inputs->dwarf->units)
		return false;
	flaw->what = g_strdup_printf("debug info of %s", input);
	flaw->cure = g_strdup_printf("keep the debug info of %s from BOLT", input);
	return true;
}

const Mend withheld_debug_info_mend = {"withheld-debug-info",	"debug info", TARGET_BINARY,
				       "update-debug-sections", find,	      .needs_hazard = true};
