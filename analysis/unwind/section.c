#include "analysis/unwind/section.h"

#include "analysis/unwind/program.h"
#include "support/hash.h"

enum { FIELD = 4, RECORD_HEAD = 2 * FIELD, LONGEST_SECTION = 1 << 30 };

typedef struct {
	uint64_t address, place;
} IndexRow;

typedef struct {
	const Image *image;
	uint64_t address; /* Of the bytes. */
	GByteArray *bytes;
	GHashTable *commons; /* From a CIE's old place to its offset. */
	GArray *index;
	bool has_failed;
} Writer;

static void put_field(Writer *writer, uint32_t value)
{
	g_byte_array_append(writer->bytes, (const uint8_t *)&value, FIELD);
}

static void set_field(const Writer *writer, guint offset, uint32_t value)
{
	memcpy(writer->bytes->data + offset, &value, FIELD);
}

static void put_distance(Writer *writer, uint64_t from, uint64_t to)
{
	int64_t distance = (int64_t)(to - from);
	writer->has_failed |= distance < INT32_MIN || distance > INT32_MAX;
	put_field(writer, (uint32_t)distance);
}

static void move_pointer(Writer *writer, uint64_t offset, uint8_t encoding, uint64_t pointer)
{
	if (pointer && !writer->has_failed)
		writer->has_failed = !pointer_store(writer->bytes->data + offset,
						    writer->address + offset, encoding, pointer);
}

static void put_cursor(Writer *writer, Cursor cursor)
{
	size_t size = (size_t)(cursor.end - cursor.at);
	writer->has_failed |= size + writer->bytes->len > LONGEST_SECTION;
	if (!writer->has_failed)
		g_byte_array_append(writer->bytes, cursor.at, (guint)size);
}

/* Copies a record up to its program. Unwinders do not read one with a 64-bit length. */
static void put_head(Writer *writer, uint64_t place, const Cursor *program)
{
	Cursor rest = cursor_at(writer->image, place);
	Cursor head = cursor_take(&rest, program->address - place), length = head;
	writer->has_failed |= head.has_failed || cursor_unsigned(&length, FIELD) == UINT32_MAX;
	put_cursor(writer, head);
}

static void end_record(Writer *writer, guint start)
{
	while (writer->bytes->len % FIELD)
		g_byte_array_append(writer->bytes, &(uint8_t){0}, 1);
	if (!writer->has_failed)
		set_field(writer, start, writer->bytes->len - start - FIELD);
}

/* Gives the offset of an entry's CIE, which is written when it is first needed. */
static guint put_common(Writer *writer, const FrameEntry *entry)
{
	gpointer key = GSIZE_TO_POINTER(
			 entry->place ? entry->common_place
				      : hash_pair(entry->common_place, entry->personality)),
		 known = NULL;
	if (g_hash_table_lookup_extended(writer->commons, key, NULL, &known))
		return GPOINTER_TO_UINT(known);

	guint start = writer->bytes->len;
	g_hash_table_insert(writer->commons, key, GUINT_TO_POINTER(start));
	if (entry->place) {
		put_head(writer, entry->common_place, &entry->initial_program);
		put_cursor(writer, entry->initial_program);
		move_pointer(writer, start + entry->personality_place - entry->common_place,
			     entry->personality_encoding, entry->personality);
	} else {
		put_field(writer, 0);
		put_field(writer, 0);
		guint personality = frame_program_common(entry, writer->bytes);
		move_pointer(writer, personality, entry->personality_encoding, entry->personality);
	}
	end_record(writer, start);
	return start;
}

static void put_entry(Writer *writer, const FrameEntry *entry, Cursor program)
{
	guint common = put_common(writer, entry), start = writer->bytes->len;
	uint64_t lsda = start + entry->lsda_place - entry->place;
	if (entry->place) {
		put_head(writer, entry->place, &entry->program);
	} else {
		static const uint8_t empty[RECORD_HEAD + FIELD];
		g_byte_array_append(writer->bytes, empty, sizeof empty);
		put_field(writer, (uint32_t)entry->size);
		uint8_t augmentation_size = entry->lsda ? FIELD : 0;
		g_byte_array_append(writer->bytes, &augmentation_size, 1);
		lsda = writer->bytes->len;
		g_byte_array_append(writer->bytes, empty, augmentation_size);
	}
	put_cursor(writer, program);
	end_record(writer, start);
	if (writer->has_failed)
		return;

	set_field(writer, start + FIELD, start + FIELD - common);
	move_pointer(writer, start + RECORD_HEAD, entry->address_encoding, entry->address);
	move_pointer(writer, lsda, entry->lsda_encoding, entry->lsda);
	g_array_append_vals(writer->index, &(IndexRow){entry->address, writer->address + start}, 1);
}

static bool overlaps_any(const GArray *entries, const FrameEntry *old)
{
	guint low = 0, high = entries->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		const FrameEntry *entry = &g_array_index(entries, NewEntry, middle).entry;
		if (entry->address + entry->size <= old->address)
			low = middle + 1;
		else if (entry->address >= old->address + old->size)
			high = middle;
		else
			return true;
	}
	return false;
}

/* Where BOLT rewrites in place it leaves the old entry too, and only the index tells them apart. */
static bool is_stale(const FrameTables *frames, const FrameEntry *old)
{
	FrameEntry found;
	return !old->address || !old->size ||
	       (frame_tables_find(frames, FRAMES_AT_RUN_TIME, old->address, &found) &&
		found.place != old->place);
}

static void put_entries(Writer *writer, const GArray *entries)
{
	g_autoptr(FrameTables) frames = frame_tables_new(writer->image);
	g_autoptr(GArray) olds = frame_tables_list(frames);
	writer->has_failed |= !olds;
	for (guint i = 0; i < entries->len && !writer->has_failed; i++) {
		const NewEntry *new = &g_array_index(entries, NewEntry, i);
		const uint8_t *bytes = new->program->data;
		put_entry(writer, &new->entry,
			  (Cursor){bytes, .end = bytes ? bytes + new->program->len : NULL});
	}
	for (guint i = 0; olds && i < olds->len && !writer->has_failed; i++) {
		const FrameEntry *old = &g_array_index(olds, FrameEntry, i);
		if (!overlaps_any(entries, old) && !is_stale(frames, old))
			put_entry(writer, old, old->program);
	}
	put_field(writer, 0);
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
	const IndexRow *a = left, *b = right;
	return (a->address > b->address) - (a->address < b->address);
}

static void put_index(Writer *writer, uint64_t base)
{
	static const uint8_t head[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				       DW_EH_PE_datarel | DW_EH_PE_sdata4};
	g_byte_array_append(writer->bytes, head, sizeof head);
	put_distance(writer, base + sizeof head, writer->address);
	put_field(writer, writer->index->len);

	g_array_sort(writer->index, compare_rows);
	for (guint i = 0; i < writer->index->len; i++) {
		const IndexRow *row = &g_array_index(writer->index, IndexRow, i);
		put_distance(writer, base, row->address);
		put_distance(writer, base, row->place);
	}
}

static bool is_relocated(const Image *image, const GElf_Shdr *header)
{
	const GArray *relocations = image->dynamic_relocations;
	for (guint i = 0; i < relocations->len; i++)
		if (g_array_index(relocations, DynamicRelocation, i).place - header->sh_addr <
		    header->sh_size)
			return true;
	return false;
}

/* gdb prefers .debug_frame. An entry there whose size, its last field, is 0 covers nothing. */
static void empty_debug_entries(ElfEdit *edit, const Image *image, const GArray *entries)
{
	static const uint64_t zero;
	const ElfSection *section = elf_section_named(image->file, ".debug_frame");
	g_autoptr(FrameTables) frames = frame_tables_new(image);
	for (guint i = 0; section && i < entries->len; i++) {
		FrameEntry old;
		uint64_t address = g_array_index(entries, NewEntry, i).entry.address;
		if (frame_tables_find(frames, FRAMES_FOR_DEBUGGER, address, &old) &&
		    old.program.address - old.place == RECORD_HEAD + 2 * WHOLE)
			elf_edit_patch(edit,
				       section->header.sh_offset + old.program.address - WHOLE,
				       &zero, sizeof zero);
	}
}

/* 0 when it has no header. */
static size_t section_of_index(const Image *image, const GElf_Phdr *segment)
{
	const ElfSection *unmapped =
		segment ? NULL : elf_section_named(image->file, ".eh_frame_hdr");
	if (unmapped)
		return (size_t)(unmapped - image->file->sections);
	const Region *region = segment ? image_region_at(image, segment->p_vaddr) : NULL;
	return region && region->address == segment->p_vaddr
		       ? (size_t)(region->section - image->file->sections)
		       : 0;
}

/* Takes the contents. */
static void place_index(ElfEdit *edit, size_t section, uint64_t address, GBytes *contents)
{
	if (!elf_edit_find_segment(edit, PT_GNU_EH_FRAME))
		g_array_append_val(edit->segments,
				   ((GElf_Phdr){PT_GNU_EH_FRAME, PF_R, .p_align = FIELD}));
	GElf_Phdr *segment = elf_edit_find_segment(edit, PT_GNU_EH_FRAME);
	segment->p_vaddr = segment->p_paddr = address;
	segment->p_filesz = segment->p_memsz = g_bytes_get_size(contents);

	if (!section)
		section = elf_edit_add_section(
			edit, ".eh_frame_hdr",
			(GElf_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC});
	elf_edit_section(edit, section)->header.sh_addralign = FIELD;
	elf_edit_move(edit, section, address, contents);
}

bool frame_section_rewrite(ElfEdit *edit, const Image *image, const GArray *entries,
			   bool adds_index)
{
	const ElfSection *section = elf_section_named(image->file, ".eh_frame");
	const GElf_Phdr *segment = elf_segment_of_type(image->file, PT_GNU_EH_FRAME);
	size_t own = section ? (size_t)(section - image->file->sections) : 0;
	size_t index_section = section_of_index(image, segment);
	if (!own || (segment && !index_section) || index_section == own ||
	    is_relocated(image, &section->header))
		return false;

	g_autoptr(GByteArray) bytes = g_byte_array_new();
	g_autoptr(GHashTable) commons = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) index = g_array_new(FALSE, FALSE, sizeof(IndexRow));
	Writer writer = {image, elf_edit_free_address(edit, WHOLE), bytes, commons, index, false};
	put_entries(&writer, entries);
	guint size = bytes->len;
	if (segment || adds_index)
		put_index(&writer, writer.address + size);
	if (writer.has_failed)
		return false;

	elf_edit_load(edit, bytes->len, WHOLE);
	elf_edit_section(edit, own)->header.sh_addralign = MIN(section->header.sh_addralign, WHOLE);
	elf_edit_move(edit, own, writer.address, g_bytes_new(bytes->data, size));
	if (bytes->len > size)
		place_index(edit, index_section, writer.address + size,
			    g_bytes_new(bytes->data + size, bytes->len - size));
	empty_debug_entries(edit, image, entries);
	return true;
}

bool frame_section_shrink(ElfEdit *edit, const Image *image, const GArray *entries)
{
	const ElfSection *section = elf_section_named(image->file, ".eh_frame");
	size_t index_section =
		section_of_index(image, elf_segment_of_type(image->file, PT_GNU_EH_FRAME));
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	g_autoptr(GHashTable) commons = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) index = g_array_new(FALSE, FALSE, sizeof(IndexRow));
	Writer writer = {image, section->header.sh_addr, bytes, commons, index, false};
	for (guint i = 0; i < entries->len; i++)
		put_entry(&writer, &g_array_index(entries, FrameEntry, i),
			  g_array_index(entries, FrameEntry, i).program);
	if (bytes->len < section->header.sh_size)
		put_field(&writer, 0);
	guint size = bytes->len;
	if (index_section)
		put_index(&writer, image->file->sections[index_section].header.sh_addr);
	GElf_Phdr *segment = elf_edit_find_segment(edit, PT_GNU_EH_FRAME);
	if (segment && index_section)
		segment->p_filesz = segment->p_memsz = bytes->len - size;
	return !writer.has_failed &&
	       elf_edit_shrink(edit, (size_t)(section - image->file->sections), bytes->data,
			       size) &&
	       (!index_section ||
		elf_edit_shrink(edit, index_section, bytes->data + size, bytes->len - size));
}
