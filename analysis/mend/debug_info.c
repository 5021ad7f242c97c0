/* BOLT's DWARF is wrong in too many ways to patch, so it is written anew from the input's. */
#include "analysis/debug/rewrite.h"
#include "analysis/mend/output.h"
#include "analysis/prove/mapping.h"

static char *apply(Mender *mender)
{
	const MendRequest *request = mender->request;
	g_autoptr(Pairing) pairing = pairing_new(mender->input, mender->output);
	g_autoptr(DwarfSections) before = dwarf_sections_open(request->input, NULL);
	if (!before || !mapping_is_possible(pairing))
		return NULL;
	g_autoptr(AddressMap) map = address_map_new(
		pairing, mapping_find(pairing, request->saved_map, request->threads));
	g_autoptr(Moves) moves = moves_new(pairing);
	return debug_info_rewrite(&(Translator){map, moves}, before, request->split_place,
				  mender->edit)
		       ? g_strdup("wrote the debug info anew, from the input's")
		       : NULL;
}

const OutputMend debug_info_mend = {"debug-info", "debug info", PART_DEBUG_INFO, apply};
