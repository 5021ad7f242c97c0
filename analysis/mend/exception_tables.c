#include "analysis/mend/exception_tables.h"

#include "analysis/code/slots.h"
#include "analysis/unwind/derive.h"
#include "analysis/unwind/exception_writer.h"

/* Where BOLT dropped an empty table, the entry needs the input's personality and a CIE of its own.
 */
static bool give_personality(const Pairing *pairing, const FrameTables *frames, uint64_t call,
			     FrameEntry *entry)
{
	FrameEntry original;
	if (!frame_tables_find(frames, FRAMES_AT_RUN_TIME, call - 1, &original))
		return false;
	const Entry *moved = pairing_entry(pairing, SIDE_INPUT, original.personality);
	entry->personality = moved ? moved->addresses[SIDE_OUTPUT] : original.personality;
	entry->personality_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4 |
				      (original.personality_encoding & DW_EH_PE_indirect);
	entry->lsda_encoding = entry->address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
	entry->place = 0;
	return original.personality;
}

static NewEntry with_old_rules(const FrameEntry *entry, GPtrArray *programs)
{
	GByteArray *program = g_byte_array_append(g_byte_array_new(), entry->program.at,
						  (guint)(entry->program.end - entry->program.at));
	g_ptr_array_add(programs, program);
	return (NewEntry){*entry, program};
}

unsigned exception_tables_mend(const Mender *mender, const Pairing *pairing, GArray *entries,
			       GPtrArray *programs)
{
	const Image *output = pairing->images[SIDE_OUTPUT];
	g_autoptr(GArray) calls = verification_corrections(mender->request->verification, false);
	g_autoptr(FrameTables) before = frame_tables_new(pairing->images[SIDE_INPUT]);
	g_autoptr(FrameTables) after = frame_tables_new(output);
	g_autoptr(GArray) more = g_array_new(FALSE, FALSE, sizeof(NewEntry));
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	uint64_t address = elf_edit_free_address(mender->edit, WHOLE);
	unsigned count = 0;
	for (guint i = 0; i < calls->len;) {
		Correction first = g_array_index(calls, Correction, i++);
		FrameEntry entry;
		if (!frame_tables_find(after, FRAMES_AT_RUN_TIME, first.address, &entry))
			continue;
		g_autoptr(GArray) own = g_array_append_vals(corrections_new(), &first, 1);
		for (; i < calls->len &&
		       g_array_index(calls, Correction, i).address - entry.address < entry.size;
		     i++)
			g_array_append_vals(own, &g_array_index(calls, Correction, i), 1);

		uint64_t table = address + bytes->len;
		if (!entry.personality)
			entry.lsda = 0;
		if (!exception_table_write(output, &entry, own, address, bytes) ||
		    (!entry.lsda && first.kind != CORRECTION_TERMINATE) ||
		    (!entry.lsda && !give_personality(pairing, before, first.value, &entry)))
			continue;
		entry.lsda = table;
		count++;
		NewEntry *derived = (NewEntry *)span_holding(entries, entry.address);
		if (derived)
			derived->entry = entry;
		else
			g_array_append_vals(more, (NewEntry[]){with_old_rules(&entry, programs)},
					    1);
	}
	if (!count)
		return 0;
	g_array_append_vals(entries, more->data, more->len);
	g_array_sort(entries, compare_leading_addresses);
	size_t section = elf_edit_add_section(
		mender->edit, ".gcc_except_table.mended",
		(GElf_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC, .sh_addralign = 1});
	elf_edit_move(mender->edit, section, elf_edit_load(mender->edit, bytes->len, WHOLE),
		      g_bytes_new(bytes->data, bytes->len));
	return count;
}
