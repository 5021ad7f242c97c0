#include "analysis/debug/rewrite.h"

#include "analysis/debug/abbreviations.h"
#include "analysis/debug/indexes.h"
#include "analysis/debug/line_writer.h"
#include "analysis/debug/unit_writer.h"
#include "analysis/elf/decompress.h"
#include "support/threads.h"

enum { LARGEST_SECTION = 1 << 30 }; /* A GByteArray holds 4 GiB, and lists grow. */

typedef struct {
	const Translator *translator;
	const DwarfUnits *units;
	NewSections *sections;
	SplitFiles *split_files;
	GArray *address_bases; /* Of all units, in order. */
	GHashTable *line_tables;
} Rewrite;

/* Before DWARF 5 a unit's addresses have no header, and reach to those of the next. */
static uint64_t count_addresses(const Rewrite *rewrite, const UnitView *view)
{
	const DwarfUnit *unit = view->unit;
	DwarfCursor table = view->addresses;
	uint64_t size = dwarf_left(&table);
	for (guint i = 0; size && unit->format.version < 5 && i < rewrite->address_bases->len;
	     i++) {
		uint64_t other = g_array_index(rewrite->address_bases, uint64_t, i);
		size = other > unit->address_base ? MIN(size, other - unit->address_base) : size;
	}
	if (size && unit->format.version >= 5) {
		uint8_t offset_size = 0;
		table = dwarf_from(view->sections->of[DEBUG_ADDR],
				   unit->address_base - 2ULL * unit->format.offset_size);
		table = dwarf_from(dwarf_contribution(&table, &offset_size), 4);
		size = dwarf_left(&table);
	}
	return size / unit->format.address_size;
}

static bool translate_unit(Rewrite *rewrite, const DwarfUnit *unit)
{
	NewSections *sections = rewrite->sections;
	UnitView view = unit_view(sections->old, unit);
	g_auto(AddressTable) addresses =
		address_table_read(rewrite->translator, &view, count_addresses(rewrite, &view));
	ListWriter writer = {rewrite->translator, &view, sections, sections,
			     .addresses = &addresses};
	if (unit->split_name && !(split_files_translate(rewrite->split_files, &writer) &&
				  root_store(sections, unit, DW_AT_GNU_ranges_base, 0)))
		return false;

	bool has_addresses = unit->address_base != DWARF_NO_OFFSET;
	GByteArray *table = has_addresses ? new_section(sections, DEBUG_ADDR) : NULL;
	uint64_t base =
		table ? table->len +
				(unit->format.version >= 5 ? 2ULL * unit->format.offset_size : 0)
		      : 0;
	if (!root_store(sections, unit, DW_AT_addr_base, base) ||
	    !root_store(sections, unit, DW_AT_GNU_addr_base, base) || !unit_translate(&writer))
		return false;
	if (table)
		address_table_write(&addresses, unit->format, table);
	return true;
}

static gpointer translate_lines(gpointer data)
{
	Rewrite *rewrite = data;
	rewrite->line_tables =
		line_tables_translate(rewrite->translator, rewrite->units, rewrite->sections);
	return NULL;
}

/* The root has been written by now, and is read again: its values may have shifted. */
static bool lead_to_line_table(const Rewrite *rewrite, const DwarfUnit *unit,
			       const DwarfUnit *written)
{
	enum { HAS_LONG_OFFSETS = 1, HAS_LINE_TABLE = 2 };
	uint64_t offset = GPOINTER_TO_SIZE(
		g_hash_table_lookup(rewrite->line_tables, GSIZE_TO_POINTER(unit->line_table + 1)));
	if (!offset--)
		return true;
	if (!written->table || !written->line_table_at)
		return false;
	memcpy((uint8_t *)written->line_table_at, &offset, unit->format.offset_size);

	DwarfCursor cursor = unit->entries;
	DwarfEntry root;
	dwarf_next_entry(unit, &cursor, &root);
	const StoredValue *macros = dwarf_value_named(&root, DW_AT_macros);
	macros = macros ? macros : dwarf_value_named(&root, DW_AT_GNU_macros);
	DwarfCursor header = dwarf_from(rewrite->sections->old->of[DEBUG_MACRO],
					macros ? macros->value.number + 2 : UINT64_MAX);
	uint64_t flags = dwarf_fixed(&header, 1);
	unsigned size = flags & HAS_LONG_OFFSETS ? 8 : 4;
	if ((flags & HAS_LINE_TABLE) && dwarf_left(&header) >= size)
		memcpy(new_place(rewrite->sections, DEBUG_MACRO, header.at), &offset, size);
	return true;
}

static bool lead_to_line_tables(const Rewrite *rewrite)
{
	DwarfSections written = *rewrite->sections->old;
	const DebugSection changed[] = {DEBUG_INFO, DEBUG_TYPES, DEBUG_ABBREV};
	for (size_t i = 0; i < G_N_ELEMENTS(changed); i++) {
		const GByteArray *contents =
			dwarf_left(&written.of[changed[i]])
				? new_section_from_old(rewrite->sections, changed[i])
				: NULL;
		if (contents)
			written.of[changed[i]] = (DwarfCursor){
				contents->data, contents->data + contents->len, false};
	}
	g_autoptr(DwarfUnits) units = dwarf_units_read(&written);
	bool is_done = rewrite->line_tables && units->units->len == rewrite->units->units->len;
	for (guint i = 0; is_done && i < units->units->len; i++)
		is_done = lead_to_line_table(rewrite, dwarf_unit(rewrite->units, i),
					     dwarf_unit(units, i));
	return is_done;
}

static bool translate_all(Rewrite *rewrite)
{
	const GArray *all = rewrite->units->units;
	bool is_done = true;
	for (guint i = 0; i < all->len; i++) {
		const DwarfUnit *unit = dwarf_unit(rewrite->units, i);
		is_done &= unit->table && unit->format.address_size == sizeof(uint64_t);
		if (unit->address_base != DWARF_NO_OFFSET)
			g_array_append_val(rewrite->address_bases, unit->address_base);
	}
	if (!is_done)
		return false;

	Future lines = future_start(translate_lines, rewrite);
	for (guint i = 0; is_done && i < all->len; i++)
		is_done = dwarf_unit(rewrite->units, i)->is_type_unit ||
			  translate_unit(rewrite, dwarf_unit(rewrite->units, i));
	future_wait(&lines);
	abbreviations_finish(rewrite->sections, rewrite->units);
	return is_done && lead_to_line_tables(rewrite) &&
	       indexes_translate(rewrite->translator, rewrite->sections);
}

static char *plain_name_of(const ElfSection *section)
{
	return g_str_has_prefix(section->name, ".zdebug_")
		       ? g_strconcat(".", section->name + 2, NULL)
		       : g_strdup(section->name);
}

/* The unwind mend sees to .debug_frame. */
static bool is_ours(const ElfSection *section)
{
	g_autofree char *name = plain_name_of(section);
	return !(section->header.sh_flags & SHF_ALLOC) && !g_str_equal(name, ".debug_frame") &&
	       (g_str_has_prefix(name, ".debug_") || g_str_equal(name, ".gdb_index"));
}

static void install_section(ElfEdit *edit, const char *name, const ElfSection *old,
			    GBytes *contents)
{
	const ElfSection *bolts = elf_section_named(edit->file, name);
	size_t index =
		bolts ? (size_t)(bolts - edit->file->sections)
		      : elf_edit_add_section(edit, name, (GElf_Shdr){.sh_type = SHT_PROGBITS});
	EditedSection *section = elf_edit_section(edit, index);
	section->is_removed = false;
	section->header.sh_flags = old ? old->header.sh_flags & (SHF_MERGE | SHF_STRINGS) : 0;
	section->header.sh_entsize = old ? old->header.sh_entsize : 0;
	section->header.sh_addralign = 1;
	elf_edit_set_contents(edit, index, contents);
}

void debug_info_install(NewSections *sections, ElfEdit *edit)
{
	const ElfFile *input = sections->old->file;
	for (size_t i = 0; i < edit->file->section_count; i++)
		elf_edit_section(edit, i)->is_removed |= is_ours(&edit->file->sections[i]);
	g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
	for (DebugSection i = 0; i < DEBUG_SECTION_COUNT; i++) {
		const char *name = dwarf_section_name(i);
		if (sections->of[i] && g_hash_table_add(written, (char *)name))
			install_section(
				edit, name, sections->old->headers[i],
				g_byte_array_free_to_bytes(g_steal_pointer(&sections->of[i])));
	}
	for (const ElfSection *old = input->sections; old < input->sections + input->section_count;
	     old++) {
		g_autofree char *name = plain_name_of(old);
		g_autoptr(GBytes) contents = is_ours(old) && !g_hash_table_contains(written, name)
						     ? elf_debug_contents(input, old)
						     : NULL;
		if (contents)
			install_section(edit, name, old,
					g_bytes_new(g_bytes_get_data(contents, NULL),
						    g_bytes_get_size(contents)));
	}
}

bool debug_info_translate(const Translator *translator, SplitPlace place, NewSections *sections)
{
	const DwarfSections *input = sections->old;
	for (DebugSection i = 0; i < DEBUG_SECTION_COUNT; i++)
		if (dwarf_left(&input->of[i]) > LARGEST_SECTION)
			return false;
	g_autoptr(DwarfUnits) units = dwarf_units_read(input);
	g_autoptr(SplitFiles) split_files = split_files_new(place);
	g_autoptr(GArray) address_bases = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	Rewrite rewrite = {translator, units, sections, split_files, address_bases, NULL};
	bool is_done = units->units->len && input->headers[DEBUG_INFO] && translate_all(&rewrite) &&
		       split_files_publish(split_files);
	g_clear_pointer(&rewrite.line_tables, g_hash_table_unref);
	return is_done;
}
