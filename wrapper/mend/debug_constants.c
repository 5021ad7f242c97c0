/* BOLT writes 0 for each value that GCC's DWARF 5 keeps in an abbreviation: files, sizes, offsets.
 */
#include "analysis/dwarf_constants.h"
#include "mend/output.h"

static char *apply(const MendedOutput *files, GError **error)
{
	unsigned restored = 0;
	g_autoptr(GError) problem = NULL;
	if (dwarf_restore_constants(files->input, files->output, &restored, &problem))
		return restored ? g_strdup_printf("restored the constants of %u debug entries",
						  restored)
				: NULL;
	if (problem->domain == G_FILE_ERROR)
		g_propagate_error(error, g_steal_pointer(&problem));
	return NULL;
}

const OutputMend debug_constants_mend = {"debug-constants",
					 "restore the constants of the debug info",
					 (const char *const[]){"debug-constants", NULL}, apply};
