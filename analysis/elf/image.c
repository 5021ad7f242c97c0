#include "analysis/elf/image.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "analysis/elf/crel.h"

static GArray *read_entries(const ElfFile *file, const GElf_Shdr *header, guint size)
{
	const uint8_t *bytes = elf_bytes(file, header->sh_offset, header->sh_size);
	GArray *entries = g_array_new(FALSE, FALSE, size);
	return g_array_append_vals(
		entries, bytes, bytes ? (guint)MIN(header->sh_size / size, G_MAXUINT / size) : 0);
}

static void clear_region(gpointer region)
{
	g_clear_pointer(&((Region *)region)->relocations, g_array_unref);
	address_index_clear(&((Region *)region)->relocation_index);
}

/* BOLT can give .text.cold the size 0, though its functions are loaded. */
static uint64_t size_by_symbols(const Image *image, size_t index)
{
	const GElf_Shdr *header = &image->file->sections[index].header;
	uint64_t size = 0;
	for (guint i = 0; (header->sh_flags & SHF_EXECINSTR) && i < image->symbols->len; i++) {
		const GElf_Sym *symbol = &image_symbol(image, i)->symbol;
		if (symbol->st_shndx == index && symbol->st_value >= header->sh_addr &&
		    symbol->st_size)
			size = MAX(size, symbol->st_value + symbol->st_size - header->sh_addr);
	}
	return elf_bytes_at_address(image->file, header->sh_addr, size) ? size : 0;
}

static void read_regions(Image *image)
{
	const ElfFile *file = image->file;
	for (size_t i = 0; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		bool has_bytes = header->sh_type != SHT_NOBITS;
		uint64_t size = header->sh_size ? header->sh_size : size_by_symbols(image, i);
		if (!(header->sh_flags & SHF_ALLOC) || !size ||
		    header->sh_addr + size < header->sh_addr ||
		    (!has_bytes && (header->sh_flags & SHF_TLS)))
			continue;
		Region region = {header->sh_addr, size,
				 has_bytes ? elf_bytes(file, header->sh_offset, size) : NULL,
				 .section = &file->sections[i]};
		region.is_code = region.bytes && (header->sh_flags & SHF_EXECINSTR);
		g_array_append_val(image->regions, region);
		image->start = MIN(image->start, region.address);
		image->end = MAX(image->end, region.address + region.size);
	}
	sort_by_address(image->regions);
}

static void add_relative(Image *image, uint64_t place)
{
	DynamicRelocation relocation = {place, .is_relative = true};
	const uint8_t *word = image_bytes(image, place, sizeof relocation.addend);
	if (!word)
		return;
	memcpy(&relocation.addend, word, sizeof relocation.addend);
	g_array_append_val(image->dynamic_relocations, relocation);
}

/* An even word is a place; an odd one is a bit for each of the 63 words that follow. */
static void add_packed_relocations(Image *image, const GArray *words)
{
	uint64_t place = 0;
	for (guint i = 0; i < words->len && image->dynamic_relocations->len < image->file->size;
	     i++) {
		uint64_t word = g_array_index(words, uint64_t, i), bits = word & 1 ? word >> 1 : 1;
		place = word & 1 ? place : word;
		for (unsigned bit = 0; bit < 63; bit++)
			if (bits >> bit & 1)
				add_relative(image, place + bit * sizeof word);
		place += (word & 1 ? 63 : 1) * sizeof word;
	}
}

static void add_dynamic_relocations(Image *image, const GArray *entries)
{
	for (guint i = 0; i < entries->len; i++) {
		const Elf64_Rela *entry = &g_array_index(entries, Elf64_Rela, i);
		uint32_t type = ELF64_R_TYPE(entry->r_info);
		RelocationRole role = elf_relocation_kind(image->file, type).role;
		DynamicRelocation relocation = {
			entry->r_offset, entry->r_addend, type, ELF64_R_SYM(entry->r_info),
			role == RELOCATION_RELATIVE || role == RELOCATION_RESOLVER};
		if (type && relocation.symbol < MAX(image->dynamic_symbols->len, 1))
			g_array_append_val(image->dynamic_relocations, relocation);
	}
}

void image_read_relocations(Image *image)
{
	enum { PACKED = 19 }; /* SHT_RELR, which older headers lack. */
	const ElfFile *file = image->file;
	uint64_t bytes_left = file->size; /* Sections may overlap in a damaged file. */
	for (size_t i = 0; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		const GElf_Shdr *target =
			&file->sections[header->sh_info % file->section_count].header;
		Region *region = target->sh_flags & SHF_ALLOC
					 ? (Region *)image_region_at(image, target->sh_addr)
					 : NULL;
		bool is_loaded = header->sh_flags & SHF_ALLOC;
		bool is_kept = !is_loaded && region && &region->section->header == target &&
			       !region->relocations;
		if ((header->sh_type != SHT_RELA && header->sh_type != PACKED &&
		     header->sh_type != SHT_CREL) ||
		    !(is_loaded || is_kept) || header->sh_size > bytes_left)
			continue;

		bytes_left -= header->sh_size;
		g_autoptr(GArray) entries =
			header->sh_type == SHT_CREL
				? crel_read(file, header)
				: read_entries(file, header,
					       header->sh_type == PACKED ? sizeof(uint64_t)
									 : sizeof(Elf64_Rela));
		if (header->sh_type == PACKED) {
			add_packed_relocations(image, entries);
		} else if (is_loaded) {
			add_dynamic_relocations(image, entries);
		} else {
			sort_by_address(entries);
			region->relocation_index = address_index_new(entries);
			region->relocations = g_steal_pointer(&entries);
		}
	}
	sort_by_address(image->dynamic_relocations);
	image->dynamic_index = address_index_new(image->dynamic_relocations);
}

static bool is_local(const ElfSymbol *entry)
{
	return GELF_ST_BIND(entry->symbol.st_info) == STB_LOCAL;
}

static Routine routine_for(const ElfSymbol *entry, guint index)
{
	const char *part = strstr(entry->name, ".cold");
	if (!part)
		part = strstr(entry->name, ".warm");
	Routine routine = {entry->symbol.st_value, entry->symbol.st_size, index,
			   .is_fragment = part != NULL};
	routine.family = (guint)XXH3_64bits(entry->name, part ? (size_t)(part - entry->name)
							      : strlen(entry->name));
	return routine;
}

/* BOLT does not know a resolver by the name of its ifunc. */
static int rank_as_name(const ElfSymbol *entry)
{
	return GELF_ST_TYPE(entry->symbol.st_info) == STT_GNU_IFUNC ? -1 : !is_local(entry);
}

static void add_routine(Image *image, const Routine *routine)
{
	GArray *routines = image->routines;
	Routine *last = routines->len ? &g_array_index(routines, Routine, routines->len - 1) : NULL;
	if (last && last->address == routine->address) {
		uint64_t size = MAX(last->size, routine->size);
		if (rank_as_name(image_symbol(image, routine->symbol)) >
		    rank_as_name(image_symbol(image, last->symbol)))
			*last = *routine;
		last->size = size;
	} else if (!last || routine->address - last->address >= last->size) {
		g_array_append_vals(routines, routine, 1);
	}
}

bool image_symbol_is_label(const Image *image, const ElfSymbol *entry)
{
	return GELF_ST_TYPE(entry->symbol.st_info) == STT_NOTYPE && entry->name[0] &&
	       entry->name[0] != '$' && !g_str_has_prefix(entry->name, ".L") &&
	       entry->symbol.st_shndx != SHN_UNDEF && entry->symbol.st_shndx != SHN_ABS &&
	       image_is_code(image, entry->symbol.st_value);
}

/* A label after a function of no size belongs to that, unless it has a size of its own. */
static bool starts_function(const Image *image, const Routine *label)
{
	const GArray *routines = image->routines;
	const Routine *last =
		routines->len ? &g_array_index(routines, Routine, routines->len - 1) : NULL;
	if (!last ||
	    image_region_at(image, last->address) != image_region_at(image, label->address))
		return true;
	return last->address != label->address &&
	       (last->size || label->size || !is_local(image_symbol(image, label->symbol)));
}

void image_add_function(Image *image, const char *name, Span code)
{
	uint16_t section =
		(uint16_t)(image_region_at(image, code.address)->section - image->file->sections);
	ElfSymbol entry = {.name = name,
			   .symbol = {0, GELF_ST_INFO(STB_LOCAL, STT_FUNC), 0, section,
				      code.address, code.size}};
	g_array_append_val(image->symbols, entry);
}

/* A fragment may be named after an alias of its parent, as those of C++'s constructors are. */
static void unite_families(GArray *routines, const GArray *symbols)
{
	g_autoptr(GHashTable) orphans = g_hash_table_new(NULL, NULL);
	Routine *all = (Routine *)routines->data;
	for (guint i = 0; i < routines->len; i++)
		if (all[i].is_fragment)
			g_hash_table_insert(orphans, GUINT_TO_POINTER(all[i].family), NULL);
	for (guint i = 0; g_hash_table_size(orphans) && i < routines->len; i++)
		if (!all[i].is_fragment)
			g_hash_table_remove(orphans, GUINT_TO_POINTER(all[i].family));
	if (!g_hash_table_size(orphans))
		return;

	for (guint i = 0; i < symbols->len; i++) {
		const Routine *alias = &g_array_index(symbols, Routine, i);
		gpointer family = GUINT_TO_POINTER(alias->family);
		if (!alias->is_fragment && g_hash_table_contains(orphans, family))
			g_hash_table_insert(orphans, family,
					    (gpointer)sized_span_holding(routines, sizeof(Routine),
									 alias->address));
	}
	for (guint i = 0; i < routines->len; i++) {
		const Routine *parent =
			g_hash_table_lookup(orphans, GUINT_TO_POINTER(all[i].family));
		if (parent)
			all[i].family = parent->family;
	}
}

void image_read_routines(Image *image)
{
	address_index_clear(&image->routine_index);
	g_array_set_size(image->routines, 0);
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Routine));
	for (guint i = 0; i < image->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(image, i);
		/* BOLT splits a mapping symbol like a function, into `$x.cold.0`. */
		if (!elf_symbol_is_function(entry) || g_str_has_prefix(entry->name, "$x") ||
		    !image_is_code(image, entry->symbol.st_value))
			continue;
		Routine routine = routine_for(entry, i);
		g_array_append_val(found, routine);
	}
	/* The sort is stable, so at one address the functions come first. */
	for (guint i = 0; i < image->symbols->len; i++) {
		if (!image_symbol_is_label(image, image_symbol(image, i)))
			continue;
		Routine routine = routine_for(image_symbol(image, i), i);
		g_array_append_val(found, routine);
	}
	sort_by_address(found);
	for (guint i = 0; i < found->len; i++) {
		const Routine *routine = &g_array_index(found, Routine, i);
		if (elf_symbol_is_function(image_symbol(image, routine->symbol)) ||
		    starts_function(image, routine))
			add_routine(image, routine);
	}

	for (guint i = 0; i < image->routines->len; i++) {
		Routine *routine = &g_array_index(image->routines, Routine, i);
		const Region *region = image_region_at(image, routine->address);
		uint64_t room = region->address + region->size - routine->address;
		if (i + 1 < image->routines->len)
			room = MIN(room, routine[1].address - routine->address);
		routine->size = routine->size ? MIN(routine->size, room) : room;
	}
	unite_families(image->routines, found);
	image->routine_index = address_index_new(image->routines);
}

/* `$d` starts data, which reaches to the next `$x`. */
static void read_islands(Image *image)
{
	g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(Span));
	for (guint i = 0; i < image->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(image, i);
		if (entry->name[0] == '$' && (entry->name[1] == 'd' || entry->name[1] == 'x') &&
		    image_is_code(image, entry->symbol.st_value))
			g_array_append_vals(
				marks, &(Span){entry->symbol.st_value, entry->name[1] == 'd'}, 1);
	}
	sort_by_address(marks);

	for (guint i = 0; i < marks->len; i++) {
		Span island = g_array_index(marks, Span, i);
		const Region *region = image_region_at(image, island.address);
		uint64_t end = region->address + region->size;
		if (i + 1 < marks->len)
			end = MIN(end, g_array_index(marks, Span, i + 1).address);
		if (island.size && end > island.address)
			g_array_append_vals(image->islands,
					    &(Span){island.address, end - island.address}, 1);
	}
}

Image *image_open(const ElfFile *file)
{
	if (!elf_is_native64(file))
		return NULL;
	Image *image = g_new(Image, 1);
	*image = (Image){
		.file = file,
		.machine = machine_for(file->header.e_machine),
		.is_fixed = file->header.e_type == ET_EXEC,
		.start = UINT64_MAX,
		.symbols = elf_symbols(file, elf_section_of_type(file, SHT_SYMTAB) ? SHT_SYMTAB
										   : SHT_DYNSYM),
		.dynamic_symbols = elf_symbols(file, SHT_DYNSYM),
		.regions = g_array_new(FALSE, FALSE, sizeof(Region)),
		.routines = g_array_new(FALSE, FALSE, sizeof(Routine)),
		.dynamic_relocations = g_array_new(FALSE, FALSE, sizeof(DynamicRelocation)),
		.islands = g_array_new(FALSE, FALSE, sizeof(Span)),
	};
	g_array_set_clear_func(image->regions, clear_region);
	read_regions(image);
	return image;
}

void image_read_code(Image *image)
{
	image_read_routines(image);
	read_islands(image);
}

Image *image_read(const ElfFile *file)
{
	Image *image = image_open(file);
	if (image) {
		image_read_relocations(image);
		image_read_code(image);
	}
	return image;
}

void image_free(Image *image)
{
	address_index_clear(&image->routine_index);
	address_index_clear(&image->dynamic_index);
	g_array_unref(image->symbols);
	g_array_unref(image->dynamic_symbols);
	g_array_unref(image->regions);
	g_array_unref(image->routines);
	g_array_unref(image->dynamic_relocations);
	g_array_unref(image->islands);
	g_free(image);
}

const uint8_t *image_bytes(const Image *image, uint64_t address, uint64_t size)
{
	const Region *region = image_region_at(image, address);
	if (!region || !region->bytes || size > region->size - (address - region->address))
		return NULL;
	return region->bytes + (address - region->address);
}

const uint8_t *image_loaded_bytes(const Image *image, uint64_t address, uint64_t size)
{
	return image->goes_by_sections ? image_bytes(image, address, size)
				       : elf_bytes_at_address(image->file, address, size);
}

bool image_loads_its_sections(const Image *image)
{
	for (guint i = 0; i < image->regions->len; i++) {
		const Region *region = &g_array_index(image->regions, Region, i);
		if (region->is_code && elf_bytes_at_address(image->file, region->address,
							    region->size) != region->bytes)
			return false;
	}
	return true;
}

bool image_decode(const Image *image, uint64_t address, Instruction *instruction)
{
	const Region *region = image_region_at(image, address);
	uint64_t at = region ? address - region->address : 0;
	return region && region->is_code && image->machine &&
	       image->machine->decode(region->bytes + at, region->size - at, address, instruction);
}

unsigned image_no_op_length(const Image *image, uint64_t address)
{
	Instruction found;
	return image_decode(image, address, &found) && found.kind == INSTRUCTION_NOTHING &&
			       !found.landing
		       ? found.length
		       : 0;
}

bool image_has_nameless_code(const Image *image, uint64_t address)
{
	const Region *region = image_region_at(image, address);
	Instruction next;
	for (uint64_t at = address;
	     image_region_at(image, at) == region && !image_routine_at(image, at) &&
	     !span_holding(image->islands, at) && image_decode(image, at, &next);
	     at += next.length) {
		/* Padding is no-ops, a jump over many, zeros or breakpoints. */
		const Routine *skipped_to =
			next.kind == INSTRUCTION_JUMP ? image_routine_at(image, next.target) : NULL;
		bool is_filler = next.kind == INSTRUCTION_TRAP ||
				 (next.implicit && next.length == 1) ||
				 (next.length < 4 && !*image_bytes(image, at, 1));
		if (is_filler ||
		    (skipped_to && skipped_to - 1 == image_routine_at(image, address - 1) &&
		     at == address))
			return false;
		if (next.kind != INSTRUCTION_NOTHING)
			return true;
	}
	return false;
}

const DynamicRelocation *image_dynamic_relocation(const Image *image, uint64_t place)
{
	const DynamicRelocation *last = address_index_last_until(&image->dynamic_index, place);
	return last && last->place == place ? last : NULL;
}

const Elf64_Rela *image_relocation_in(const Image *image, uint64_t address, uint64_t size)
{
	const Region *region = image_region_at(image, address);
	const GArray *all = region ? region->relocations : NULL;
	guint before = all && address
			       ? address_index_count_until(&region->relocation_index, address - 1)
			       : 0;
	const Elf64_Rela *next =
		all && before < all->len ? &g_array_index(all, Elf64_Rela, before) : NULL;
	return next && next->r_offset - address < size ? next : NULL;
}

const Elf64_Rela *image_relocation_of_role(const Image *image, uint64_t place, RelocationRole role)
{
	const Elf64_Rela *kept = image_relocation_in(image, place, 1);
	const GArray *all = kept ? image_region_at(image, place)->relocations : NULL;
	for (; kept && kept < &g_array_index(all, Elf64_Rela, all->len) && kept->r_offset == place;
	     kept++)
		if (elf_relocation_kind(image->file, ELF64_R_TYPE(kept->r_info)).role == role)
			return kept;
	return NULL;
}

bool image_pointer_at(const Image *image, uint64_t place, uint64_t *pointer)
{
	const DynamicRelocation *relocation = image_dynamic_relocation(image, place);
	const uint8_t *word = image_bytes(image, place, sizeof *pointer);
	if (relocation)
		*pointer = (uint64_t)relocation->addend;
	else if (word)
		memcpy(pointer, word, sizeof *pointer);
	return relocation ? relocation->is_relative : word && image->is_fixed;
}

/* Locals of one name, data too, are numbered in the order of their addresses. */
char *image_routine_name(const Image *image, const Routine *routine)
{
	const ElfSymbol *own = image_symbol(image, routine->symbol);
	if (!is_local(own))
		return g_strdup(own->name);
	unsigned number = 1;
	for (guint i = 0; i < image->symbols->len; i++) {
		const ElfSymbol *other = image_symbol(image, i);
		if (other->symbol.st_value < routine->address && is_local(other) &&
		    other->name[0] == own->name[0] && g_str_equal(other->name, own->name) &&
		    image_region_at(image, other->symbol.st_value))
			number++;
	}
	return g_strdup_printf("%s/%u", own->name, number);
}

char *image_describe(const Image *image, uint64_t address)
{
	const Routine *routine = image_routine_at(image, address);
	if (!routine)
		return g_strdup_printf("0x%" PRIx64, address);
	const char *name = image_symbol(image, routine->symbol)->name;
	return address == routine->address
		       ? g_strdup(name)
		       : g_strdup_printf("%s+0x%" PRIx64, name, address - routine->address);
}

char *image_describe_instruction(const Image *image, uint64_t address)
{
	const Region *region = image_region_at(image, address);
	uint64_t offset = region ? address - region->address : 0;
	g_autofree char *text = region && region->bytes && image->machine
					? image->machine->format(region->bytes + offset,
								 region->size - offset, address)
					: NULL;
	return g_strdup_printf("0x%" PRIx64 ": %s", address, text ? text : "(no instruction)");
}
