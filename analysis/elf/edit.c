#include "analysis/elf/edit.h"

#include <string.h>
#include <sys/mman.h>

#include "support/reading.h"

enum { LARGEST_PAGE = 1 << 16, LARGEST_ALIGNMENT = 1 << 30 };

static bool is_whole(const ElfFile *file)
{
	const GElf_Phdr *first = elf_segment_of_type(file, PT_LOAD);
	bool whole = first && !first->p_offset && first->p_filesz >= sizeof(Elf64_Ehdr) &&
		     file->section_count < SHN_LORESERVE / 2 &&
		     file->header.e_shstrndx < file->section_count && file->header.e_shstrndx &&
		     file->header.e_phentsize == sizeof(Elf64_Phdr);
	for (size_t i = 0; i < file->segment_count; i++) {
		const GElf_Phdr *each = &file->segments[i];
		whole &= each->p_type != PT_LOAD ||
			 (elf_bytes(file, each->p_offset, each->p_filesz) &&
			  each->p_filesz <= each->p_memsz && each->p_align <= LARGEST_ALIGNMENT);
	}
	for (size_t i = 1; i < file->section_count; i++) {
		const GElf_Shdr *each = &file->sections[i].header;
		whole &= each->sh_addralign <= LARGEST_ALIGNMENT &&
			 (each->sh_type == SHT_NOBITS || !each->sh_size ||
			  elf_bytes(file, each->sh_offset, each->sh_size));
	}
	return whole && file->sections[file->header.e_shstrndx].header.sh_type == SHT_STRTAB;
}

static void clear_section(gpointer section)
{
	g_clear_pointer(&((EditedSection *)section)->contents, g_bytes_unref);
}

ElfEdit *elf_edit_new(const ElfFile *file)
{
	if (!elf_is_native64(file) || !is_whole(file))
		return NULL;
	void *bytes = mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file->fd, 0);
	if (bytes == MAP_FAILED) {
		reading_note_failure();
		return NULL;
	}

	ElfEdit edit = {file, bytes, g_array_new(FALSE, FALSE, sizeof(EditedSection)),
			g_array_new(FALSE, FALSE, sizeof(GElf_Phdr)), .table_alignment = 0};
	g_array_set_clear_func(edit.sections, clear_section);
	for (size_t i = 0; i < file->section_count; i++)
		g_array_append_val(edit.sections,
				   ((EditedSection){.header = file->sections[i].header}));
	g_array_append_vals(edit.segments, file->segments, (guint)file->segment_count);
	return g_memdup2(&edit, sizeof edit);
}

void elf_edit_free(ElfEdit *edit)
{
	g_array_unref(edit->sections);
	g_array_unref(edit->segments);
	munmap(edit->bytes, edit->file->size);
	g_free(edit);
}

GElf_Phdr *elf_edit_find_segment(const ElfEdit *edit, uint32_t type)
{
	for (guint i = 0; i < edit->segments->len; i++)
		if (elf_edit_segment(edit, i)->p_type == type)
			return elf_edit_segment(edit, i);
	return NULL;
}

void elf_edit_patch(ElfEdit *edit, uint64_t offset, const void *bytes, size_t size)
{
	g_assert(elf_bytes(edit->file, offset, size));
	memcpy(edit->bytes + offset, bytes, size);
}

bool elf_edit_patch_loaded(ElfEdit *edit, uint64_t address, const void *bytes, size_t size)
{
	const uint8_t *stored = elf_bytes_at_address(edit->file, address, size);
	if (stored)
		elf_edit_patch(edit, (uint64_t)(stored - elf_bytes(edit->file, 0, 0)), bytes, size);
	return stored;
}

void elf_edit_symbols(ElfEdit *edit, uint32_t table_type, SymbolChange *change, const void *data)
{
	const ElfSection *table = elf_section_of_type(edit->file, table_type);
	for (uint64_t i = 1; table && i < table->header.sh_size / sizeof(Elf64_Sym); i++) {
		uint8_t *stored = edit->bytes + table->header.sh_offset + i * sizeof(Elf64_Sym);
		Elf64_Sym symbol;
		memcpy(&symbol, stored, sizeof symbol);
		change(&symbol, data);
		if (memcmp(stored, &symbol, sizeof symbol) != 0) /* A write would copy the page. */
			memcpy(stored, &symbol, sizeof symbol);
	}
}

void elf_edit_set_contents(ElfEdit *edit, size_t section, GBytes *contents)
{
	EditedSection *edited = elf_edit_section(edit, section);
	clear_section(edited);
	edited->contents = contents;
	edited->header.sh_size = g_bytes_get_size(contents);
}

bool elf_edit_shrink(ElfEdit *edit, size_t section, const void *bytes, size_t size)
{
	GElf_Shdr *header = &elf_edit_section(edit, section)->header;
	if (size > header->sh_size || header->sh_type == SHT_NOBITS)
		return false;
	if (header->sh_size)
		memset(edit->bytes + header->sh_offset, 0, header->sh_size);
	if (size)
		elf_edit_patch(edit, header->sh_offset, bytes, size);
	header->sh_size = size;
	return true;
}

size_t elf_edit_add_section(ElfEdit *edit, const char *name, GElf_Shdr header)
{
	size_t index = edit->file->header.e_shstrndx;
	const EditedSection *names = elf_edit_section(edit, index);
	GByteArray *longer = g_byte_array_new();
	g_byte_array_append(longer,
			    names->contents ? g_bytes_get_data(names->contents, NULL)
					    : edit->bytes + names->header.sh_offset,
			    (guint)names->header.sh_size);
	header.sh_name = longer->len;
	g_byte_array_append(longer, (const uint8_t *)name, (guint)strlen(name) + 1);
	elf_edit_set_contents(edit, index, g_byte_array_free_to_bytes(longer));
	g_array_append_val(edit->sections, ((EditedSection){.header = header}));
	return edit->sections->len - 1;
}

static guint last_load(const ElfEdit *edit)
{
	guint last = edit->segments->len - 1;
	while (elf_edit_segment(edit, last)->p_type != PT_LOAD)
		last--;
	return last;
}

static bool can_grow(const GElf_Phdr *load)
{
	return (load->p_flags & (PF_R | PF_W)) == PF_R && load->p_filesz == load->p_memsz;
}

uint64_t elf_edit_free_address(const ElfEdit *edit, uint64_t alignment)
{
	const GElf_Phdr *last = elf_edit_segment(edit, last_load(edit));
	return round_up(last->p_vaddr + last->p_memsz, can_grow(last) ? alignment : LARGEST_PAGE);
}

uint64_t elf_edit_load(ElfEdit *edit, uint64_t size, uint64_t alignment)
{
	uint64_t address = elf_edit_free_address(edit, alignment);
	guint index = last_load(edit);
	if (!can_grow(elf_edit_segment(edit, index))) {
		GElf_Phdr load = {PT_LOAD, PF_R, 0, address, address, .p_align = LARGEST_PAGE};
		g_array_insert_val(edit->segments, ++index, load);
	}
	GElf_Phdr *last = elf_edit_segment(edit, index);
	last->p_filesz = last->p_memsz = address + size - last->p_vaddr;
	return address;
}

typedef struct {
	size_t section;
	uint64_t address, size, shift;
} SymbolShift;

static void shift_symbol(Elf64_Sym *symbol, const void *data)
{
	const SymbolShift *moved = data;
	if (symbol->st_shndx == moved->section && symbol->st_value - moved->address < moved->size)
		symbol->st_value += moved->shift;
}

void elf_edit_move(ElfEdit *edit, size_t section, uint64_t address, GBytes *contents)
{
	GElf_Shdr *header = &elf_edit_section(edit, section)->header;
	/* In contents of another size, only the start keeps its meaning. */
	SymbolShift moved = {section, header->sh_addr,
			     g_bytes_get_size(contents) == header->sh_size ? header->sh_size : 1,
			     address - header->sh_addr};
	elf_edit_symbols(edit, SHT_SYMTAB, shift_symbol, &moved);
	header->sh_addr = address;
	elf_edit_set_contents(edit, section, contents);
}
