#include "analysis/dwarf/frames.h"

#include "support/hash.h"
#include "support/memory.h"

typedef struct {
	uint64_t address, size, place;
} Listed;

typedef struct {
	Cursor bytes;
	bool is_debug;
	GArray *listed; /* By address. Made on first use. */
} Section;

struct FrameTables {
	const Image *image;
	Section loaded, debug;

	const uint8_t *index; /* Pairs of a function and its entry, counted from `index_base`. */
	uint64_t index_base, index_count;
	gint *lacks_handlers; /* For each row, once its entry has been read. Atomic. */
};

enum { INDEX_FIELD = 4, INDEX_ROW = 2 * INDEX_FIELD };

static Cursor section_bytes(const ElfFile *file, const char *name)
{
	const ElfSection *section = elf_section_named(file, name);
	const GElf_Shdr *header = section ? &section->header : NULL;
	bool is_plain =
		header && header->sh_type != SHT_NOBITS && !(header->sh_flags & SHF_COMPRESSED);
	const uint8_t *bytes =
		is_plain ? elf_bytes(file, header->sh_offset, header->sh_size) : NULL;
	return bytes ? (Cursor){bytes, bytes + header->sh_size, header->sh_addr, false}
		     : (Cursor){.has_failed = true};
}

/* Unwinders search only a table of this one encoding. */
static void read_index(FrameTables *tables)
{
	enum { VERSION = 1, SEARCHABLE = DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const GElf_Phdr *segment = elf_segment_of_type(tables->image->file, PT_GNU_EH_FRAME);
	if (!segment)
		return;

	Cursor cursor = cursor_at(tables->image, segment->p_vaddr);
	uint8_t version = cursor_byte(&cursor), section_encoding = cursor_byte(&cursor);
	uint8_t count_encoding = cursor_byte(&cursor), row_encoding = cursor_byte(&cursor);
	cursor_pointer(&cursor, section_encoding);
	uint64_t count = cursor_pointer(&cursor, count_encoding);
	if (version != VERSION || row_encoding != SEARCHABLE || count > UINT32_MAX)
		return;

	tables->index = cursor_take(&cursor, count * INDEX_ROW).at;
	tables->index_count = tables->index ? count : 0;
	tables->index_base = segment->p_vaddr;
}

FrameTables *frame_tables_new(const Image *image)
{
	FrameTables *tables = g_new(FrameTables, 1);
	*tables = (FrameTables){image,
				{section_bytes(image->file, ".eh_frame"), false, NULL},
				.debug = {section_bytes(image->file, ".debug_frame"), true, NULL}};
	tables->debug.bytes.address = 0;
	read_index(tables);
	tables->lacks_handlers = written_zeros(tables->index_count * sizeof(gint));
	return tables;
}

void frame_tables_free(FrameTables *tables)
{
	g_clear_pointer(&tables->loaded.listed, g_array_unref);
	g_clear_pointer(&tables->debug.listed, g_array_unref);
	g_free(tables->lacks_handlers);
	g_free(tables);
}

typedef struct {
	Cursor body;
	bool is_common;	       /* A CIE. */
	uint64_t common_place; /* Of an FDE's CIE. */
} Record;

static inline Record take_record(Cursor *cursor, bool is_debug)
{
	uint64_t length = cursor_unsigned(cursor, 4);
	bool is_long = length == UINT32_MAX;
	Record record = {
		.body = cursor_take(cursor, is_long ? cursor_unsigned(cursor, 8) : length)};

	uint64_t place = record.body.address;
	uint64_t id = is_long && is_debug ? cursor_unsigned(&record.body, 8)
					  : cursor_unsigned(&record.body, 4);
	record.is_common = is_debug ? id == (is_long ? UINT64_MAX : UINT32_MAX) : id == 0;
	record.common_place = is_debug ? id : place - id;
	return record;
}

static Record record_at(const FrameTables *tables, const Section *section, uint64_t place)
{
	Cursor cursor = section->is_debug ? section->bytes : cursor_at(tables->image, place);
	cursor_take(&cursor, section->is_debug ? place : 0);
	return take_record(&cursor, section->is_debug);
}

/* How the FDEs of one CIE go on after their range. */
typedef struct {
	bool has_data;
	uint8_t lsda_encoding;
} Augmentation;

static bool read_common(Cursor body, FrameEntry *entry, Augmentation *augmentation)
{
	enum { FIRST_WITH_SIZES = 4, LAST_VERSION = 5, MOST_LETTERS = 8 };
	char letters[MOST_LETTERS + 1] = "";
	uint8_t version = cursor_byte(&body);
	for (unsigned i = 0; (letters[i] = (char)cursor_byte(&body)); i++)
		if (i == MOST_LETTERS)
			return false;
	if (!version || version > LAST_VERSION || (letters[0] && letters[0] != 'z'))
		return false;

	cursor_take(&body, version >= FIRST_WITH_SIZES ? 2 : 0);
	entry->code_factor = cursor_uleb(&body);
	entry->data_factor = cursor_leb(&body, true);
	entry->return_column = version == 1 ? cursor_byte(&body) : cursor_uleb(&body);

	*augmentation = (Augmentation){letters[0] == 'z', DW_EH_PE_omit};
	Cursor data = cursor_take(&body, augmentation->has_data ? cursor_uleb(&body) : 0);
	for (const char *letter = letters; *letter; letter++) {
		if (*letter == 'R') {
			entry->address_encoding = cursor_byte(&data);
		} else if (*letter == 'L') {
			augmentation->lsda_encoding = cursor_byte(&data);
		} else if (*letter == 'P') {
			entry->personality_encoding = cursor_byte(&data);
			entry->personality_place = data.address;
			entry->personality = cursor_pointer(&data, entry->personality_encoding);
		}
	}
	memset(entry->traits, 0, sizeof entry->traits);
	for (size_t i = 0, count = 0; i < strlen("SBG"); i++)
		if (strchr(letters, "SBG"[i]))
			entry->traits[count++] = "SBG"[i];
	entry->initial_program = body;
	return !data.has_failed;
}

static bool read_entry(const FrameTables *tables, const Section *section, uint64_t place,
		       FrameEntry *entry)
{
	Record own = record_at(tables, section, place);
	if (own.body.has_failed || own.is_common)
		return false;
	Record common = record_at(tables, section, own.common_place);
	Augmentation augmentation;
	*entry = (FrameEntry){.place = place, .common_place = own.common_place};
	if (!common.is_common || !read_common(common.body, entry, &augmentation))
		return false;

	entry->address = cursor_pointer(&own.body, entry->address_encoding);
	entry->size = cursor_pointer(&own.body, entry->address_encoding & EH_PE_FORMAT_MASK);
	Cursor data = cursor_take(&own.body, augmentation.has_data ? cursor_uleb(&own.body) : 0);
	if (augmentation.lsda_encoding != DW_EH_PE_omit) {
		entry->lsda_place = data.address;
		entry->lsda_encoding = augmentation.lsda_encoding;
		entry->lsda = cursor_pointer(&data, augmentation.lsda_encoding);
	}
	entry->program = own.body;
	return !data.has_failed;
}

/* BOLT puts its entries before the old ones, so of two for one address the earlier must win. */
static int compare_listed(gconstpointer left, gconstpointer right)
{
	const Listed *a = left, *b = right;
	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->place < b->place) - (a->place > b->place);
}

static GArray *list_entries(const FrameTables *tables, const Section *section)
{
	GArray *listed = g_array_new(FALSE, FALSE, sizeof(Listed));
	for (Cursor cursor = section->bytes; cursor_has_more(&cursor);) {
		uint64_t place = cursor.address;
		Record record = take_record(&cursor, section->is_debug);
		FrameEntry entry;
		if (!record.is_common && read_entry(tables, section, place, &entry) &&
		    entry.address && entry.size)
			g_array_append_vals(listed, &(Listed){entry.address, entry.size, place}, 1);
	}
	g_array_sort(listed, compare_listed);
	return listed;
}

static const GArray *listed_in(const FrameTables *tables, const Section *section)
{
	GArray **once = (GArray **)&section->listed;
	if (g_once_init_enter(once))
		g_once_init_leave(once, list_entries(tables, section));
	return *once;
}

static bool find_by_reading(const FrameTables *tables, const Section *section, uint64_t address,
			    FrameEntry *entry)
{
	const Listed *listed = span_holding(listed_in(tables, section), address);
	return listed && read_entry(tables, section, listed->place, entry);
}

static uint64_t index_field(const FrameTables *tables, uint64_t row, unsigned column)
{
	int32_t offset = 0;
	memcpy(&offset, tables->index + row * INDEX_ROW + column * INDEX_FIELD, sizeof offset);
	return tables->index_base + (uint64_t)(int64_t)offset;
}

static uint64_t rows_until(const FrameTables *tables, uint64_t address)
{
	uint64_t low = 0, high = tables->index_count;
	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		if (index_field(tables, middle, 0) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Unwinders differ on whether the index or the entry gives the start, so both must agree. */
static bool find_by_index(const FrameTables *tables, uint64_t address, FrameEntry *entry)
{
	uint64_t low = rows_until(tables, address);
	return low && read_entry(tables, &tables->loaded, index_field(tables, low - 1, 1), entry) &&
	       entry->address == index_field(tables, low - 1, 0) &&
	       address - entry->address < entry->size;
}

bool frame_tables_find(const FrameTables *tables, FrameSource source, uint64_t address,
		       FrameEntry *entry)
{
	if (source == FRAMES_AT_RUN_TIME && tables->index)
		return find_by_index(tables, address, entry);
	return find_by_reading(tables,
			       source == FRAMES_FOR_DEBUGGER ? &tables->debug : &tables->loaded,
			       address, entry);
}

/* Of the next entry that starts past an address; 0 when there is none. */
static uint64_t next_start(const FrameTables *tables, FrameSource source, uint64_t address)
{
	if (source == FRAMES_AT_RUN_TIME && tables->index) {
		uint64_t row = rows_until(tables, address);
		return row < tables->index_count ? index_field(tables, row, 0) : 0;
	}
	const GArray *listed =
		listed_in(tables, source == FRAMES_FOR_DEBUGGER ? &tables->debug : &tables->loaded);
	guint next = spans_starting_until(listed, address);
	return next < listed->len ? g_array_index(listed, Listed, next).address : 0;
}

bool frame_tables_find_first(const FrameTables *tables, FrameSource source, Span code,
			     FrameEntry *entry)
{
	if (frame_tables_find(tables, source, code.address, entry))
		return true;
	uint64_t next = next_start(tables, source, code.address);
	return next - code.address < code.size && frame_tables_find(tables, source, next, entry);
}

bool frame_tables_find_whole(const FrameTables *tables, uint64_t address, FrameEntry *entry)
{
	if (!frame_tables_find(tables, FRAMES_AT_RUN_TIME, address, entry))
		return false;
	uint64_t end = entry->address + entry->size - 1;
	FrameEntry last;
	return (tables->index && rows_until(tables, end) == rows_until(tables, address)) ||
	       (frame_tables_find(tables, FRAMES_AT_RUN_TIME, end, &last) &&
		last.place == entry->place);
}

bool frame_tables_find_handlers(const FrameTables *tables, uint64_t address, FrameEntry *entry)
{
	uint64_t rows = rows_until(tables, address);
	if (rows && g_atomic_int_get(&tables->lacks_handlers[rows - 1]))
		return false;
	if (!frame_tables_find(tables, FRAMES_AT_RUN_TIME, address, entry))
		return false;
	bool has_handlers = entry->lsda && entry->personality;
	if (rows && !has_handlers)
		g_atomic_int_set(&tables->lacks_handlers[rows - 1], true);
	return has_handlers;
}

GArray *frame_tables_list(const FrameTables *tables)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(FrameEntry));
	Cursor cursor = tables->loaded.bytes;
	while (cursor_has_more(&cursor)) {
		uint64_t place = cursor.address;
		FrameEntry entry;
		/* An end mark counts as a CIE. BOLT leaves one between the new and the old. */
		if (take_record(&cursor, false).is_common)
			continue;
		if (!read_entry(tables, &tables->loaded, place, &entry))
			return NULL;
		g_array_append_val(entries, entry);
	}
	return cursor.has_failed ? NULL : g_steal_pointer(&entries);
}

GArray *frame_tables_starts(const FrameTables *tables)
{
	GArray *starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GArray) entries = tables->index ? NULL : frame_tables_list(tables);
	for (guint i = 0; entries && i < entries->len; i++)
		g_array_append_val(starts, g_array_index(entries, FrameEntry, i).address);
	for (uint64_t row = 0; tables->index && row < tables->index_count; row++)
		g_array_append_val(starts, (uint64_t){index_field(tables, row, 0)});
	return starts;
}

bool frame_tables_have_index(const FrameTables *tables)
{
	return tables->index != NULL;
}

uint64_t frame_tables_misplaced(const FrameTables *tables)
{
	for (uint64_t row = 1; row < tables->index_count; row++)
		if (index_field(tables, row, 0) < index_field(tables, row - 1, 0))
			return index_field(tables, row, 0);
	return 0;
}

uint64_t frame_pointee(const Image *image, uint64_t pointer, uint8_t encoding)
{
	enum { LONGEST_NAME = 4096 };
	if (!pointer || !(encoding & DW_EH_PE_indirect))
		return pointer;
	const DynamicRelocation *relocation = image_dynamic_relocation(image, pointer);
	if (!relocation) {
		Cursor word = cursor_at(image, pointer);
		uint64_t value = cursor_unsigned(&word, sizeof value);
		return word.has_failed ? hash_pair(pointer, 0) : value;
	}
	uint64_t digest = (uint64_t)relocation->addend;
	if (!relocation->symbol)
		return digest;

	const ElfSymbol *entry =
		&g_array_index(image->dynamic_symbols, ElfSymbol, relocation->symbol);
	if (entry->symbol.st_value)
		return entry->symbol.st_value + digest;
	for (size_t i = 0; i < LONGEST_NAME && entry->name[i]; i++)
		digest = hash_pair(digest, (uint8_t)entry->name[i]);
	return digest;
}
