#include "analysis/elf/loaded.h"

#include <string.h>

enum { MOST_DYNAMIC_ENTRIES = 8192, MOST_NOTE_BYTES = 65536 };

GArray *elf_loaded_dynamic(const ElfFile *file)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(Elf64_Dyn));
	const GElf_Phdr *segment = elf_segment_of_type(file, PT_DYNAMIC);
	const uint8_t *bytes =
		segment ? elf_bytes_at_address(file, segment->p_vaddr, segment->p_filesz) : NULL;
	uint64_t count =
		bytes ? MIN(segment->p_filesz / sizeof(Elf64_Dyn), MOST_DYNAMIC_ENTRIES) : 0;
	for (uint64_t i = 0; i < count; i++) {
		Elf64_Dyn entry;
		memcpy(&entry, bytes + i * sizeof entry, sizeof entry);
		if (entry.d_tag == DT_NULL)
			break;
		g_array_append_val(entries, entry);
	}
	return entries;
}

const Elf64_Dyn *elf_dynamic_entry(const GArray *entries, int64_t tag)
{
	for (guint i = 0; i < entries->len; i++)
		if (g_array_index(entries, Elf64_Dyn, i).d_tag == tag)
			return &g_array_index(entries, Elf64_Dyn, i);
	return NULL;
}

uint64_t elf_dynamic_value(const GArray *entries, int64_t tag)
{
	const Elf64_Dyn *entry = elf_dynamic_entry(entries, tag);
	return entry ? entry->d_un.d_val : 0;
}

GArray *elf_loaded_plt_relocations(const ElfFile *file, uint64_t *offset)
{
	g_autoptr(GArray) entries = elf_loaded_dynamic(file);
	uint64_t size = elf_dynamic_value(entries, DT_PLTRELSZ);
	const uint8_t *bytes =
		elf_dynamic_value(entries, DT_PLTREL) == DT_RELA && size <= G_MAXINT
			? elf_bytes_at_address(file, elf_dynamic_value(entries, DT_JMPREL), size)
			: NULL;
	if (bytes && offset)
		*offset = (uint64_t)(bytes - elf_bytes(file, 0, 1));
	return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Elf64_Rela)), bytes,
				   bytes ? (guint)(size / sizeof(Elf64_Rela)) : 0);
}

bool elf_binds_lazily(const ElfFile *file)
{
	g_autoptr(GArray) entries = elf_loaded_dynamic(file);
	return !elf_dynamic_entry(entries, DT_BIND_NOW) &&
	       !(elf_dynamic_value(entries, DT_FLAGS) & DF_BIND_NOW) &&
	       !(elf_dynamic_value(entries, DT_FLAGS_1) & DF_1_NOW);
}

bool elf_symbol_can_be_interposed(const ElfFile *file, const GElf_Sym *symbol)
{
	if (file->header.e_type == ET_EXEC || GELF_ST_BIND(symbol->st_info) == STB_LOCAL ||
	    GELF_ST_VISIBILITY(symbol->st_other) != STV_DEFAULT)
		return false;
	g_autoptr(GArray) entries = elf_loaded_dynamic(file);
	return !(elf_dynamic_value(entries, DT_FLAGS_1) & DF_1_PIE) &&
	       !(elf_dynamic_value(entries, DT_FLAGS) & DF_SYMBOLIC) &&
	       !elf_dynamic_entry(entries, DT_SYMBOLIC);
}

static uint64_t padded(uint64_t size)
{
	return (size + 7) & ~(uint64_t)7;
}

static uint32_t find_property(const uint8_t *properties, uint64_t size, uint32_t type)
{
	struct {
		uint32_t type, size, bits;
	} property;
	for (uint64_t at = 0; at + sizeof property <= size; at += 8 + padded(property.size)) {
		memcpy(&property, properties + at, sizeof property);
		if (property.type == type)
			return property.bits;
	}
	return 0;
}

static uint32_t features_in(const ElfFile *file, const GElf_Phdr *segment, uint32_t type)
{
	uint64_t size = MIN(segment->p_filesz, MOST_NOTE_BYTES);
	const uint8_t *notes = elf_bytes_at_address(file, segment->p_vaddr, size);
	Elf64_Nhdr note;
	for (uint64_t at = 0; notes && at + sizeof note <= size; at += padded(note.n_descsz)) {
		memcpy(&note, notes + at, sizeof note);
		at += padded(sizeof note + note.n_namesz);
		if (note.n_type == NT_GNU_PROPERTY_TYPE_0 && at + note.n_descsz <= size)
			return find_property(notes + at, note.n_descsz, type);
	}
	return 0;
}

uint32_t elf_protection_features(const ElfFile *file)
{
	bool is_x86 = file->header.e_machine == EM_X86_64;
	if (!is_x86 && file->header.e_machine != EM_AARCH64)
		return 0;
	uint32_t type =
		is_x86 ? GNU_PROPERTY_X86_FEATURE_1_AND : GNU_PROPERTY_AARCH64_FEATURE_1_AND;
	const GElf_Phdr *own = elf_segment_of_type(file, PT_GNU_PROPERTY);
	if (own)
		return features_in(file, own, type);

	/* Only x86's loader also looks among the notes. */
	uint32_t features = 0;
	for (size_t i = 0; is_x86 && i < file->segment_count; i++)
		if (file->segments[i].p_type == PT_NOTE && file->segments[i].p_align == 8)
			features |= features_in(file, &file->segments[i], type);
	return features;
}
