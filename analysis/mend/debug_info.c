/* BOLT's DWARF is wrong in too many ways to patch, so it is written anew from the input's. */
#include "analysis/debug/rewrite.h"
#include "analysis/mend/output.h"
#include "analysis/prove/mapping.h"

typedef struct {
	DwarfSections *input;
	NewSections sections;
	bool is_done;
} Prepared;

static gpointer prepare(gpointer data)
{
	const MendRequest *request = data;
	Prepared *prepared = g_new0(Prepared, 1);
	g_autoptr(ElfFile) output = elf_file_open(request->output, NULL);
	prepared->input = dwarf_sections_open(request->input, NULL);
	g_autoptr(Pairing) pairing =
		output && prepared->input ? pairing_new(prepared->input->file, output) : NULL;
	new_sections_init(&prepared->sections, prepared->input);
	if (!mapping_is_possible(pairing))
		return prepared;
	g_autoptr(AddressMap) map = address_map_new(
		pairing, mapping_find(pairing, request->saved_map, request->threads));
	g_autoptr(Moves) moves = moves_new(pairing);
	prepared->is_done = debug_info_translate(&(Translator){map, moves}, request->split_place,
						 &prepared->sections);
	return prepared;
}

static char *apply(Mender *mender)
{
	g_autofree Prepared *prepared = mender->prepared;
	if (prepared->is_done)
		debug_info_install(&prepared->sections, mender->edit);
	new_sections_clear(&prepared->sections);
	g_clear_pointer(&prepared->input, dwarf_sections_free);
	return prepared->is_done ? g_strdup("wrote the debug info anew, from the input's") : NULL;
}

const OutputMend debug_info_mend = {"debug-info", "debug info", PART_DEBUG_INFO, .apply = apply,
				    .prepare = prepare};
