#include "analysis/code/slots.h"

#include <string.h>

static const ElfSymbol *symbol_of(const Image *image, const Elf64_Rela *kept)
{
	uint64_t index = ELF64_R_SYM(kept->r_info);
	return index < image->symbols->len ? image_symbol(image, (guint)index) : NULL;
}

uint64_t relocation_anchor(const Image *image, const Elf64_Rela *kept)
{
	const ElfSymbol *entry = symbol_of(image, kept);
	return entry && elf_symbol_is_function(entry) ? entry->symbol.st_value : 0;
}

uint64_t relocation_target(const Image *image, const Elf64_Rela *kept)
{
	const ElfSymbol *entry = symbol_of(image, kept);
	return (entry ? entry->symbol.st_value : 0) + (uint64_t)kept->r_addend;
}

bool dynamic_relocation_target(const Image *image, const DynamicRelocation *relocation,
			       uint64_t *target)
{
	*target = (uint64_t)relocation->addend;
	if (relocation->is_relative || !relocation->symbol)
		return relocation->is_relative;
	const GElf_Sym *symbol =
		&g_array_index(image->dynamic_symbols, ElfSymbol, relocation->symbol).symbol;
	*target += symbol->st_value;
	return symbol->st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol->st_info) != STT_TLS;
}

uint64_t field_value(const uint8_t *bytes, uint64_t size, bool is_signed)
{
	uint64_t wide = 0;
	uint32_t narrow = 0;
	if (size == sizeof wide) {
		memcpy(&wide, bytes, sizeof wide);
		return wide;
	}
	memcpy(&narrow, bytes, sizeof narrow);
	return is_signed ? (uint64_t)(int64_t)(int32_t)narrow : narrow;
}

/* An entry of a jump table, read as a distance from itself, can hit a function's start by chance.
 * Its neighbours then do not. */
static bool has_vague_neighbour(const Image *image, const GArray *kept, guint index)
{
	const Elf64_Rela *own = &g_array_index(kept, Elf64_Rela, index);
	for (guint i = index ? index - 1 : 0; i <= index + 1 && i < kept->len; i++) {
		const Elf64_Rela *other = &g_array_index(kept, Elf64_Rela, i);
		RelocationKind kind = elf_relocation_kind(image->file, ELF64_R_TYPE(other->r_info));
		uint64_t target = relocation_target(image, other);
		if (kind.role == RELOCATION_DISTANCE &&
		    other->r_offset + kind.size - own->r_offset <= 2U * kind.size &&
		    ELF64_R_SYM(other->r_info) == ELF64_R_SYM(own->r_info) &&
		    !image_starts_routine(image, target))
			return true;
	}
	return false;
}

/* The end of a section of data is often the start of the code. */
static bool is_marker(const Image *image, const ElfSymbol *entry)
{
	const ElfFile *file = image->file;
	uint16_t index = entry->symbol.st_shndx;
	return index && index < file->section_count &&
	       !(file->sections[index].header.sh_flags & SHF_EXECINSTR) &&
	       (file->sections[index].header.sh_flags & SHF_ALLOC) &&
	       GELF_ST_TYPE(entry->symbol.st_info) != STT_TLS &&
	       image_starts_routine(image, entry->symbol.st_value);
}

/* A linker gives each symbol its own slot, so with two at one address none is known to be the
 * marker's. */
static bool got_holds_marker(const Image *image, uint64_t address)
{
	bool has_marker = false;
	for (guint i = 0; i < image->regions->len; i++) {
		const Region *region = &g_array_index(image->regions, Region, i);
		for (guint j = 0;
		     region->is_code && region->relocations && j < region->relocations->len; j++) {
			const Elf64_Rela *kept = &g_array_index(region->relocations, Elf64_Rela, j);
			const ElfSymbol *entry = symbol_of(image, kept);
			if (!entry || entry->symbol.st_value != address ||
			    elf_relocation_kind(image->file, ELF64_R_TYPE(kept->r_info)).role !=
				    RELOCATION_GOT_SLOT)
				continue;
			if (!is_marker(image, entry))
				return false;
			has_marker = true;
		}
	}
	return has_marker;
}

static void add_difference(const Image *image, const Elf64_Rela *kept, RelocationKind kind,
			   GArray *slots)
{
	const Elf64_Rela *second =
		image_relocation_of_role(image, kept->r_offset, RELOCATION_SUBTRAHEND);
	const uint8_t *bytes = kind.size ? image_bytes(image, kept->r_offset, kind.size) : NULL;
	PointerSlot slot = {kept->r_offset, kind.size, relocation_target(image, kept),
			    .kind = SLOT_DISTANCE};
	if (!bytes || (!second && kind.role == RELOCATION_MINUEND))
		return;
	slot.origin = second ? relocation_target(image, second)
			     : slot.target - field_value(bytes, kind.size, true);
	slot.is_between_labels =
		image_is_code(image, slot.origin) &&
		image_routine_at(image, slot.origin) == image_routine_at(image, slot.target - 1);
	g_array_append_val(slots, slot);
}

static void add_kept(const Image *image, const GArray *all, guint index, GArray *slots)
{
	const Elf64_Rela *kept = &g_array_index(all, Elf64_Rela, index);
	RelocationKind kind = elf_relocation_kind(image->file, ELF64_R_TYPE(kept->r_info));
	bool is_distance = kind.role == RELOCATION_DISTANCE;
	if (kind.role == RELOCATION_MINUEND || kind.role == RELOCATION_FROM_GOT)
		add_difference(image, kept, kind, slots);
	if (!is_distance && (kind.role != RELOCATION_ABSOLUTE || !image->is_fixed))
		return;
	const uint8_t *bytes = image_bytes(image, kept->r_offset, kind.size);
	if (!bytes || image_dynamic_relocation(image, kept->r_offset))
		return;

	PointerSlot slot = {kept->r_offset, kind.size, field_value(bytes, kind.size, is_distance),
			    .kind = is_distance ? SLOT_DISTANCE : SLOT_ABSOLUTE};
	const ElfSymbol *entry = symbol_of(image, kept);
	slot.anchor = relocation_anchor(image, kept);
	slot.is_marker = entry && is_marker(image, entry) && !kept->r_addend;
	if (is_distance && entry && elf_symbol_is_function(entry)) {
		/* The addend is the slot's offset in its table. The linker may have chosen a stub.
		 */
		slot.target += slot.place - (uint64_t)kept->r_addend;
	} else if (is_distance) {
		slot.target += slot.place;
		slot.is_vague = has_vague_neighbour(image, all, index);
	}
	g_array_append_val(slots, slot);
}

static void add_got(const Image *image, const Region *region, GArray *slots)
{
	for (uint64_t at = 0; at + WHOLE <= region->size; at += WHOLE) {
		PointerSlot slot = {region->address + at, WHOLE,
				    field_value(region->bytes + at, WHOLE, false),
				    .kind = SLOT_ABSOLUTE};
		const Region *code = image_region_at(image, slot.target);
		if (!code || !code->is_code || image_dynamic_relocation(image, slot.place))
			continue;
		slot.is_marker =
			slot.target == code->address && got_holds_marker(image, slot.target);
		g_array_append_val(slots, slot);
	}
}

GArray *slots_read(const Image *image)
{
	GArray *slots = g_array_sized_new(FALSE, FALSE, sizeof(PointerSlot), 1);
	for (guint i = 0; i < image->dynamic_relocations->len; i++) {
		const DynamicRelocation *relocation =
			&g_array_index(image->dynamic_relocations, DynamicRelocation, i);
		PointerSlot slot = {relocation->place, WHOLE, .kind = SLOT_RELOCATED};
		if (dynamic_relocation_target(image, relocation, &slot.target))
			g_array_append_val(slots, slot);
	}

	uint64_t reached = 0; /* Sections may overlap in a damaged file. */
	for (guint i = 0; i < image->regions->len; i++) {
		const Region *region = &g_array_index(image->regions, Region, i);
		if (region->is_code || !region->bytes || region->address < reached ||
		    region_is_unwind_table(region))
			continue;
		reached = region->address + region->size;
		if (image->is_fixed && region_is_got(region))
			add_got(image, region, slots);
		else
			for (guint j = 0; region->relocations && j < region->relocations->len; j++)
				add_kept(image, region->relocations, j, slots);
	}
	sort_by_address(slots);
	return slots;
}

GArray *data_objects_read(const Image *image)
{
	GArray *objects = g_array_new(FALSE, FALSE, sizeof(DataObject));
	for (guint i = 0; i < image->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(image, i);
		DataObject object = {entry->symbol.st_value, entry->symbol.st_size, entry->name};
		if (GELF_ST_TYPE(entry->symbol.st_info) == STT_OBJECT && object.size &&
		    entry->symbol.st_shndx != SHN_UNDEF)
			g_array_append_val(objects, object);
	}
	sort_by_address(objects);
	return objects;
}

bool data_object_is_vtable(const DataObject *object)
{
	return object && (g_str_has_prefix(object->name, "_ZTV") ||
			  g_str_has_prefix(object->name, "_ZTC") || strstr(object->name, "vtable"));
}
