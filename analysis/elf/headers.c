/*
 * The table has grown, and sections follow it closely. Room comes from moving those that only the
 * loader looks for into BOLT's segment. Notes just slide up, since a core dump finds the build ID
 * in the first page. A program with a fixed address can also start a page lower.
 */
#include "analysis/elf/headers.h"

#include <string.h>

#include "analysis/elf/check.h"
#include "analysis/elf/loaded.h"

enum { MOST_MOVES = 16, LARGEST_ALIGNMENT = 64, SMALLEST_PAGE = 4096 };

typedef struct {
	const ElfSection *section;
	uint64_t address; /* Of a note; the others get theirs later. */
} Move;

typedef struct {
	ElfEdit *edit;
	uint64_t base; /* The address of the file's header. */
	Move moves[MOST_MOVES];
	size_t move_count;
	uint64_t front_end; /* All from the file's header to this offset is written anew. */
} Layout;

/* The dynamic tag that is a loader's only way to a section, or DT_NULL. */
static int64_t tag_of_movable(const ElfSection *section)
{
	static const struct {
		const char *name;
		int64_t tag;
	} tables[] = {
		{".hash", DT_HASH},
		{".gnu.hash", DT_GNU_HASH},
		{".dynsym", DT_SYMTAB},
		{".dynstr", DT_STRTAB},
		{".gnu.version", DT_VERSYM},
		{".gnu.version_d", DT_VERDEF},
		{".gnu.version_r", DT_VERNEED},
		{".rela.dyn", DT_RELA},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (g_str_equal(section->name, tables[i].name))
			return tables[i].tag;
	return DT_NULL;
}

Elf64_Dyn elf_entry_following_table(const ElfFile *input, const ElfFile *output, Elf64_Dyn entry)
{
	for (size_t i = 1; i < input->section_count; i++) {
		const ElfSection *before = &input->sections[i];
		if (before->header.sh_addr != entry.d_un.d_ptr ||
		    tag_of_movable(before) != entry.d_tag)
			continue;
		const ElfSection *after = elf_section_named(output, before->name);
		if (after)
			entry.d_un.d_ptr = after->header.sh_addr;
		break;
	}
	return entry;
}

bool elf_section_can_move(const ElfFile *file, const ElfSection *section)
{
	const GElf_Shdr *header = &section->header;
	const GElf_Phdr *interpreter = elf_segment_of_type(file, PT_INTERP);
	int64_t tag = tag_of_movable(section);
	if (header->sh_addralign > LARGEST_ALIGNMENT ||
	    !elf_bytes(file, header->sh_offset, header->sh_size))
		return false;
	if (tag == DT_NULL)
		return header->sh_type == SHT_NOTE ||
		       (interpreter && interpreter->p_offset == header->sh_offset &&
			interpreter->p_filesz == header->sh_size);
	g_autoptr(GArray) entries = elf_loaded_dynamic(file);
	return elf_dynamic_value(entries, tag) == header->sh_addr &&
	       (tag != DT_RELA || elf_dynamic_value(entries, DT_RELASZ) == header->sh_size);
}

static uint64_t table_size(const ElfEdit *edit)
{
	return edit->segments->len * sizeof(Elf64_Phdr);
}

/* The loaded section that comes first of those that end after an offset, or NULL. */
static const ElfSection *section_after(const ElfFile *file, uint64_t offset)
{
	const ElfSection *first = NULL;
	for (size_t i = 1; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		if ((header->sh_flags & SHF_ALLOC) && header->sh_type != SHT_NOBITS &&
		    header->sh_size && header->sh_offset + header->sh_size > offset &&
		    (!first || header->sh_offset < first->header.sh_offset))
			first = &file->sections[i];
	}
	return first;
}

/* Takes sections from the front until the table and the notes end before the next one. */
static bool clear_front(Layout *layout)
{
	const ElfFile *file = layout->edit->file;
	uint64_t used = sizeof(Elf64_Ehdr) + table_size(layout->edit), taken = 0;
	for (const ElfSection *next; (next = section_after(file, taken));) {
		const GElf_Shdr *header = &next->header;
		bool is_note = header->sh_type == SHT_NOTE;
		/* Notes that share a segment stay together. */
		if (header->sh_offset >= used && !(is_note && header->sh_offset == taken))
			break;
		if (layout->move_count == MOST_MOVES || !elf_section_can_move(file, next) ||
		    header->sh_addr - header->sh_offset != layout->base)
			return false;
		used = is_note ? round_up(used, header->sh_addralign) : used;
		layout->moves[layout->move_count++] =
			(Move){next, is_note ? layout->base + used : 0};
		used += is_note ? header->sh_size : 0;
		taken = header->sh_offset + header->sh_size;
	}
	layout->front_end = MAX(used, taken);
	return layout->front_end <= elf_segment_of_type(file, PT_LOAD)->p_filesz;
}

static const Move *move_at(const Layout *layout, uint64_t address)
{
	for (const Move *move = layout->moves; move < layout->moves + layout->move_count; move++)
		if (address - move->section->header.sh_addr < move->section->header.sh_size)
			return move;
	return NULL;
}

static uint64_t shift_of(const Move *move)
{
	return move->address - move->section->header.sh_addr;
}

/* The move of a segment that only names sections, or NULL. */
static const Move *move_of_segment(const Layout *layout, const GElf_Phdr *segment)
{
	return segment->p_type != PT_LOAD && segment->p_type != PT_PHDR && segment->p_filesz
		       ? move_at(layout, segment->p_vaddr)
		       : NULL;
}

static bool tears_a_segment(const Layout *layout)
{
	for (guint i = 0; i < layout->edit->segments->len; i++) {
		const GElf_Phdr *segment = elf_edit_segment(layout->edit, i);
		const Move *first = move_of_segment(layout, segment);
		const Move *last = move_at(layout, segment->p_vaddr + segment->p_filesz - 1);
		if (first && (!last || shift_of(first) != shift_of(last)))
			return true;
	}
	return false;
}

/* Code may know the address of what has a name, other than the C runtime's label of its note. */
static bool moves_named_data(const Layout *layout, uint32_t table)
{
	const ElfFile *file = layout->edit->file;
	g_autoptr(GArray) symbols = elf_symbols(file, table);
	for (guint i = 1; i < symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(symbols, ElfSymbol, i);
		const Move *move = move_at(layout, entry->symbol.st_value);
		if (move && move->section - file->sections == entry->symbol.st_shndx &&
		    GELF_ST_TYPE(entry->symbol.st_info) != STT_SECTION && *entry->name != '$' &&
		    *entry->name && !g_str_equal(entry->name, "__abi_tag"))
			return true;
	}
	return false;
}

/* Lays the sections that leave the front out from an address. Returns their end. */
static uint64_t place_from(Layout *layout, uint64_t address)
{
	for (Move *move = layout->moves; move < layout->moves + layout->move_count; move++) {
		const GElf_Shdr *header = &move->section->header;
		if (header->sh_type == SHT_NOTE)
			continue;
		move->address = round_up(address, header->sh_addralign);
		address = move->address + header->sh_size;
	}
	return address;
}

/* Not at its very start: llvm-strip 14 would then align the segment as it does PT_INTERP. */
static bool place_where_table_was(Layout *layout)
{
	const ElfFile *file = layout->edit->file;
	uint64_t table = file->header.e_phoff;
	const ElfSection *next = section_after(file, table);
	for (size_t i = 0; next && table > layout->front_end && i < file->segment_count; i++) {
		const GElf_Phdr *load = &file->segments[i];
		if (load->p_type == PT_LOAD && load->p_offset == table)
			return place_from(layout, load->p_vaddr + 1) - load->p_vaddr <=
			       MIN(next->header.sh_offset - table, load->p_filesz);
	}
	return false;
}

/* False when that took one more segment, for which the front has to be cleared too. */
static bool place_at_end(Layout *layout)
{
	guint count = layout->edit->segments->len;
	uint64_t start = elf_edit_free_address(layout->edit, LARGEST_ALIGNMENT);
	uint64_t size = place_from(layout, start) - start;
	if (size)
		elf_edit_load(layout->edit, size, LARGEST_ALIGNMENT);
	return layout->edit->segments->len == count;
}

static bool plan_moves(Layout *layout)
{
	layout->move_count = 0;
	return clear_front(layout) && !tears_a_segment(layout) &&
	       !(layout->move_count &&
		 (moves_named_data(layout, SHT_SYMTAB) || moves_named_data(layout, SHT_DYNSYM)));
}

static void follow_with_dynamic_entries(const Layout *layout)
{
	const ElfFile *file = layout->edit->file;
	g_autoptr(GArray) entries = elf_loaded_dynamic(file);
	for (guint i = 0; i < entries->len; i++) {
		Elf64_Dyn entry = g_array_index(entries, Elf64_Dyn, i);
		const Move *move = move_at(layout, entry.d_un.d_ptr);
		if (!move || entry.d_tag != tag_of_movable(move->section))
			continue;
		entry.d_un.d_ptr += shift_of(move);
		elf_edit_patch(layout->edit,
			       elf_segment_of_type(file, PT_DYNAMIC)->p_offset + i * sizeof entry,
			       &entry, sizeof entry);
	}
}

static void make_moves(const Layout *layout)
{
	ElfEdit *edit = layout->edit;
	follow_with_dynamic_entries(layout);
	for (guint i = 0; i < edit->segments->len; i++) {
		GElf_Phdr *segment = elf_edit_segment(edit, i);
		const Move *move = move_of_segment(layout, segment);
		if (move)
			segment->p_paddr = segment->p_vaddr += shift_of(move);
	}
	for (const Move *move = layout->moves; move < layout->moves + layout->move_count; move++) {
		const GElf_Shdr *header = &move->section->header;
		elf_edit_move(edit, (size_t)(move->section - edit->file->sections), move->address,
			      g_bytes_new(edit->bytes + header->sh_offset, header->sh_size));
	}
	memset(edit->bytes, 0, layout->front_end);
}

static bool move_sections(Layout *layout)
{
	if (!plan_moves(layout))
		return false;
	if (!place_where_table_was(layout) && !place_at_end(layout) &&
	    !(plan_moves(layout) && place_at_end(layout)))
		return false;
	make_moves(layout);
	return true;
}

/*
 * Code finds the old header as __ehdr_start, so that leads to the new table and gets a section. It
 * is a note, since objcopy cannot drop the bytes before a note from a debug file.
 */
static bool lower_base(Layout *layout)
{
	enum { LOWEST_MAPPING = 1 << 16 };
	ElfEdit *edit = layout->edit;
	GElf_Phdr *first = elf_edit_find_segment(edit, PT_LOAD);
	struct {
		Elf64_Nhdr note;
		char name[4];
		Elf64_Ehdr header;
	} old = {{sizeof old.name, sizeof old.header, 0}, "old", edit->file->header};
	uint64_t drop = round_up(sizeof old + table_size(edit), MAX(first->p_align, SMALLEST_PAGE));
	if (old.header.e_type != ET_EXEC || layout->base < drop + LOWEST_MAPPING)
		return false;

	old.header.e_phoff = sizeof old.header - drop;
	old.header.e_phnum = (Elf64_Half)edit->segments->len;
	size_t section = elf_edit_add_section(
		edit, ".bolt.org.ehdr",
		(GElf_Shdr){.sh_type = SHT_NOTE,
			    .sh_flags = SHF_ALLOC,
			    .sh_addr = layout->base + sizeof old.header - sizeof old,
			    .sh_addralign = 4});
	elf_edit_set_contents(edit, section, g_bytes_new(&old, sizeof old));
	first->p_paddr = first->p_vaddr = layout->base -= drop;
	first->p_filesz += drop;
	first->p_memsz += drop;
	return true;
}

bool elf_headers_put_first(ElfEdit *edit)
{
	Layout layout = {edit, .base = elf_edit_find_segment(edit, PT_LOAD)->p_vaddr};
	if (edit->segments->len >= ELF_MOST_SEGMENTS ||
	    !(move_sections(&layout) || lower_base(&layout)))
		return false;

	GElf_Phdr *own = elf_edit_find_segment(edit, PT_PHDR);
	if (own) {
		own->p_paddr = own->p_vaddr = layout.base + sizeof(Elf64_Ehdr);
		own->p_memsz = own->p_filesz = table_size(edit);
	}
	edit->has_headers_first = true;
	return true;
}
