/* BOLT writes 0 for each value that GCC's DWARF 5 keeps in an abbreviation: files, sizes, offsets.
 */
#include "analysis/dwarf/constants.h"
#include "analysis/mend/output.h"

static char *apply(Mender *mender)
{
	g_autoptr(DwarfSections) before = dwarf_sections_open(mender->request->input, NULL);
	g_autoptr(DwarfSections) after = dwarf_sections_open(mender->request->output, NULL);
	unsigned restored =
		before && after ? dwarf_restore_constants(before, after, mender->edit) : 0;
	return restored ? g_strdup_printf("restored the constants of %u debug entries", restored)
			: NULL;
}

const OutputMend debug_constants_mend = {"debug-constants", "constants of the debug info",
					 PART_DEBUG_ENTRIES, apply};
