#include "analysis/dwarf/lines.h"

#include <xxhash.h>

#include "analysis/dwarf/put.h"
#include "support/memory.h"

enum { LONGEST_PATH = 4096, HASHED_BYTES = 64, LONGEST_NAME = 255, BYTES_OF_A_ROW = 4 };

/* The registers of a line program that matter here. */
typedef struct {
	DwarfLines *lines;
	LineTable *table;
	LineRow row;
	guint first, count; /* The open sequence's first row, and the rows of `lines` in use. */
} LineMachine;

uint32_t dwarf_text_hash(const char *text)
{
	return (uint32_t)XXH3_64bits(text, strnlen(text, HASHED_BYTES));
}

static void add_file(LineTable *table, const char *path, uint64_t folder, const uint8_t *checksum)
{
	const char *slash = memrchr(path, '/', strnlen(path, LONGEST_PATH));
	const char *name = slash ? slash + 1 : path;
	SourceFile file = {name, dwarf_text_hash(name), path, folder, checksum};
	const SourceFile *first = line_table_file(table, 0);
	table->repeats_first_file |= first && first->hash == file.hash;
	g_array_append_val(table->files, file);
}

static void read_old_files(DwarfCursor *header, const DwarfUnit *unit, LineTable *table)
{
	g_ptr_array_add(table->folders, (char *)unit->folder);
	for (const char *path; *(path = dwarf_read_text(header));)
		g_ptr_array_add(table->folders, (char *)path);
	table->file_entries = *header;
	add_file(table, "", 0, NULL);
	for (const char *path; *(path = dwarf_read_text(header));) {
		add_file(table, path, dwarf_uleb(header), NULL);
		dwarf_uleb(header); /* Its time and its size. */
		dwarf_uleb(header);
	}
}

/* DWARF 5 describes folders and files alike. */
static void read_paths(DwarfCursor *header, const DwarfSections *sections, const DwarfUnit *unit,
		       LineTable *table, bool are_files)
{
	enum { MOST_FIELDS = 16 };
	uint64_t contents[MOST_FIELDS], forms[MOST_FIELDS];
	uint64_t field_count = dwarf_fixed(header, 1);
	if (field_count > MOST_FIELDS) {
		dwarf_fail(header);
		return;
	}
	for (uint64_t i = 0; i < field_count; i++) {
		contents[i] = dwarf_uleb(header);
		forms[i] = dwarf_uleb(header);
	}

	for (uint64_t count = dwarf_uleb(header); count && !header->has_failed; count--) {
		const char *path = NULL;
		uint64_t folder = 0;
		const uint8_t *checksum = NULL;
		for (uint64_t i = 0; i < field_count; i++) {
			const uint8_t *start = header->at;
			DwarfValue value = dwarf_read_value(header, forms[i], table->format);
			if (contents[i] == DW_LNCT_path)
				path = dwarf_string(sections, unit, value);
			else if (contents[i] == DW_LNCT_directory_index)
				folder = value.number;
			else if (forms[i] == DW_FORM_data16 && !header->has_failed)
				checksum = start;
		}
		if (!path)
			dwarf_fail(header);
		else if (are_files)
			add_file(table, path, folder, checksum);
		else
			g_ptr_array_add(table->folders, (char *)path);
	}
}

static bool read_header(DwarfCursor cursor, const DwarfSections *sections, const DwarfUnit *unit,
			LineTable *table)
{
	LineEncoding *encoding = &table->encoding;
	DwarfFormat *format = &table->format;
	format->version = (uint16_t)dwarf_fixed(&cursor, 2);
	format->address_size = unit->format.address_size;
	if (format->version >= 5)
		dwarf_take(&cursor, 2); /* The sizes of an address and of a segment. */
	DwarfCursor header = dwarf_take(&cursor, dwarf_fixed(&cursor, format->offset_size));
	table->program = cursor;
	table->parameters = header;

	encoding->instruction_size = (uint8_t)dwarf_fixed(&header, 1);
	dwarf_take(&header, format->version >= 4); /* Operations per bundle. */
	encoding->starts_as_statement = dwarf_fixed(&header, 1);
	encoding->line_base = (int8_t)dwarf_fixed(&header, 1);
	encoding->line_range = (uint8_t)dwarf_fixed(&header, 1);
	encoding->first_special = (uint8_t)dwarf_fixed(&header, 1);
	encoding->operand_counts = dwarf_take(&header, (uint64_t)encoding->first_special - 1);
	table->parameters.end = header.at;
	if (!dwarf_format_is_valid(*format) || !encoding->line_range)
		return false;

	if (format->version >= 5) {
		read_paths(&header, sections, unit, table, false);
		table->file_entries = header;
		read_paths(&header, sections, unit, table, true);
	} else {
		read_old_files(&header, unit, table);
	}
	table->file_entries.end = header.at;
	return !header.has_failed;
}

static inline LineRow *row_at(const DwarfLines *lines, guint index)
{
	return &g_array_index(lines->rows, LineRow, index);
}

static inline void add_row(LineMachine *machine)
{
	enum { GROWTH = 4096 };
	const DwarfLines *lines = machine->lines;
	if (machine->count == lines->rows->len)
		g_array_set_size(lines->rows, machine->count + GROWTH);
	*row_at(lines, machine->count++) = machine->row;
	machine->row.flags &= ROW_IS_STATEMENT;
	machine->row.discriminator = 0;
}

static void end_sequence(LineMachine *machine)
{
	LineSequence sequence = {.end = machine->row.address,
				 .first = machine->first,
				 .count = machine->count - machine->first,
				 .table = machine->table};
	sequence.start = sequence.count ? row_at(machine->lines, sequence.first)->address : 0;
	if (sequence.start && sequence.start < sequence.end) {
		g_array_append_val(machine->lines->sequences, sequence);
		g_array_append_val(machine->table->sequences, sequence);
	} else {
		machine->count = machine->first;
	}
	machine->first = machine->count;
	machine->row = line_row_at_start(&machine->table->encoding);
}

static void run_extended(LineMachine *machine, DwarfCursor *program)
{
	DwarfCursor operation = dwarf_take(program, dwarf_uleb(program));
	uint64_t code = dwarf_fixed(&operation, 1);
	if (code == DW_LNE_end_sequence)
		end_sequence(machine);
	else if (code == DW_LNE_set_discriminator)
		machine->row.discriminator = (uint32_t)dwarf_uleb(&operation);
	else if (code == DW_LNE_set_address)
		machine->row.address =
			dwarf_fixed(&operation, (unsigned)MIN(dwarf_left(&operation), 8));
}

static void run_standard(LineMachine *machine, DwarfCursor *program, const LineEncoding *encoding,
			 unsigned code)
{
	LineRow *row = &machine->row;
	switch (code) {
	case DW_LNS_copy:
		add_row(machine);
		break;
	case DW_LNS_advance_pc:
		row->address += dwarf_uleb(program) * encoding->instruction_size;
		break;
	case DW_LNS_advance_line:
		row->line += (uint32_t)dwarf_sleb(program);
		break;
	case DW_LNS_set_file:
		row->file = (uint32_t)dwarf_uleb(program);
		break;
	case DW_LNS_set_column: {
		uint64_t column = dwarf_uleb(program);
		row->column = column <= UINT16_MAX ? (uint16_t)column : 0;
		break;
	}
	case DW_LNS_negate_stmt:
		row->flags ^= ROW_IS_STATEMENT;
		break;
	case DW_LNS_set_prologue_end:
		row->flags |= ROW_ENDS_PROLOGUE;
		break;
	case DW_LNS_set_epilogue_begin:
		row->flags |= ROW_STARTS_EPILOGUE;
		break;
	case DW_LNS_const_add_pc:
		row->address += (uint64_t)((255 - encoding->first_special) / encoding->line_range) *
				encoding->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += dwarf_fixed(program, 2);
		break;
	default:
		for (unsigned i = 0; i < encoding->operand_counts.at[code - 1]; i++)
			dwarf_uleb(program);
	}
}

static bool run_program(LineMachine *machine, LineTable *table)
{
	const LineEncoding *encoding = &table->encoding;
	DwarfCursor program = table->program;
	machine->table = table;
	machine->row = line_row_at_start(&machine->table->encoding);
	while (dwarf_left(&program)) {
		unsigned code = *program.at++;
		if (code >= encoding->first_special) {
			unsigned step = code - encoding->first_special;
			machine->row.address += (uint64_t)(step / encoding->line_range) *
						encoding->instruction_size;
			machine->row.line += (uint32_t)(encoding->line_base +
							(int)(step % encoding->line_range));
			add_row(machine);
		} else if (code) {
			run_standard(machine, &program, encoding, code);
		} else {
			run_extended(machine, &program);
		}
	}
	machine->count = machine->first; /* A sequence with no end covers nothing. */
	return !program.has_failed;
}

static void free_table(LineTable *table)
{
	g_array_unref(table->files);
	g_ptr_array_unref(table->folders);
	g_array_unref(table->sequences);
	g_free(table);
}

/* Without its rows. */
static LineTable *read_table(const DwarfSections *sections, const DwarfUnit *unit,
			     uint64_t *allowance)
{
	LineTable *table = g_new(LineTable, 1);
	*table = (LineTable){unit->line_table,
			     .files = g_array_new(FALSE, FALSE, sizeof(SourceFile)),
			     g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(LineSequence))};
	DwarfCursor section = dwarf_from(sections->of[DEBUG_LINE], table->offset);
	DwarfCursor whole = dwarf_contribution(&section, &table->format.offset_size);
	table->is_readable = dwarf_spend(allowance, dwarf_left(&whole)) &&
			     read_header(whole, sections, unit, table);
	return table;
}

bool dwarf_lists_main_file_twice(const DwarfUnits *units)
{
	uint64_t allowance = dwarf_allowance(units->sections, DEBUG_LINE);
	bool is_found = false;
	for (guint i = 0; !is_found && i < units->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(units, i);
		if (!unit->table || unit->is_type_unit || unit->line_table == DWARF_NO_OFFSET)
			continue;
		LineTable *table = read_table(units->sections, unit, &allowance);
		is_found = table->is_readable && table->format.version >= 5 &&
			   table->repeats_first_file;
		free_table(table);
	}
	return is_found;
}

static int compare_starts(gconstpointer left, gconstpointer right)
{
	const LineSequence *a = left, *b = right;
	return (a->start > b->start) - (a->start < b->start);
}

DwarfLines *dwarf_lines_read(const DwarfUnits *units)
{
	DwarfLines *lines = g_new(DwarfLines, 1);
	uint64_t likely_rows = dwarf_left(&units->sections->of[DEBUG_LINE]) / BYTES_OF_A_ROW;
	*lines = (DwarfLines){g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
						    (GDestroyNotify)free_table),
			      array_with_room(sizeof(LineRow), likely_rows),
			      g_array_new(FALSE, FALSE, sizeof(LineSequence))};
	LineMachine machine = {.lines = lines};
	uint64_t allowance = dwarf_allowance(units->sections, DEBUG_LINE);
	for (guint i = 0; i < units->units->len; i++) {
		const DwarfUnit *unit = dwarf_unit(units, i);
		if (!unit->table || unit->line_table == DWARF_NO_OFFSET ||
		    dwarf_line_table(lines, unit))
			continue;
		LineTable *table = read_table(units->sections, unit, &allowance);
		g_hash_table_insert(lines->tables, &table->offset, table);
		table->is_readable = table->is_readable && run_program(&machine, table);
	}
	g_array_set_size(lines->rows, machine.count);

	uint64_t reach = 0;
	g_array_sort(lines->sequences, compare_starts);
	for (guint i = 0; i < lines->sequences->len; i++) {
		LineSequence *sequence = &g_array_index(lines->sequences, LineSequence, i);
		reach = MAX(reach, sequence->end);
		sequence->reach = reach;
	}
	return lines;
}

void dwarf_lines_free(DwarfLines *lines)
{
	g_hash_table_unref(lines->tables);
	g_array_unref(lines->rows);
	g_array_unref(lines->sequences);
	g_free(lines);
}

const LineTable *dwarf_line_table(const DwarfLines *lines, const DwarfUnit *unit)
{
	return g_hash_table_lookup(lines->tables, &unit->line_table);
}

static const LineRow *row_among(const LineRow *row, size_t count, uint64_t address)
{
	for (; count > 1; count -= count / 2)
		row += row[count / 2].address <= address ? count / 2 : 0;
	return row;
}

const LineRow *dwarf_row_at(const DwarfLines *lines, const LineSequence *sequence, uint64_t address)
{
	return row_among(row_at(lines, sequence->first), sequence->count, address);
}

/* The finder's sequence holds the address. */
static const LineRow *row_near(const LineFinder *finder, uint64_t address)
{
	const LineRow *rows = row_at(finder->lines, finder->sequence->first);
	size_t at = (size_t)(finder->row - rows), count = finder->sequence->count;
	for (size_t reach = 4;; reach *= 8) {
		size_t low = at - MIN(at, reach), high = MIN(at + reach, count);
		if (rows[low].address <= address && (high == count || address < rows[high].address))
			return row_among(rows + low, high - low, address);
	}
}

static guint sequences_at(const DwarfLines *lines, uint64_t address, const LineSequence **found,
			  guint most)
{
	enum { MOST_OVERLAPS = 256 };
	const LineSequence *all = (const LineSequence *)lines->sequences->data;
	guint last = 0, count = 0;
	for (guint left = lines->sequences->len; left > 1; left -= left / 2)
		last += all[last + left / 2].start <= address ? left / 2 : 0;
	if (!lines->sequences->len || all[last].start > address)
		return 0;

	for (guint back = 0;
	     back <= MIN(last, MOST_OVERLAPS) && count < most && all[last - back].reach > address;
	     back++)
		if (address < all[last - back].end)
			found[count++] = &all[last - back];
	return count;
}

const LineSequence *dwarf_sequence_at(const DwarfLines *lines, uint64_t address)
{
	const LineSequence *found = NULL;
	sequences_at(lines, address, &found, 1);
	return found;
}

static bool stands_alone(const DwarfLines *lines, const LineSequence *sequence)
{
	const LineSequence *all = (const LineSequence *)lines->sequences->data;
	return (sequence == all || sequence[-1].reach <= sequence->start) &&
	       (sequence + 1 == all + lines->sequences->len || sequence[1].start >= sequence->end);
}

static SourceLine source_line_of(const LineSequence *sequence, const LineRow *row)
{
	return (SourceLine){sequence->table, line_table_file(sequence->table, row->file),
			    row->line};
}

guint dwarf_lines_at(LineFinder *finder, uint64_t address,
		     SourceLine found[static MOST_SOURCE_LINES])
{
	const LineSequence *last = finder->sequence, *sequences[MOST_SOURCE_LINES];
	if (last && last->start <= address && address < last->end) {
		finder->row = row_near(finder, address);
		found[0] = source_line_of(last, finder->row);
		return 1;
	}

	guint count = sequences_at(finder->lines, address, sequences, MOST_SOURCE_LINES);
	for (guint i = 0; i < count; i++) {
		finder->row = dwarf_row_at(finder->lines, sequences[i], address);
		finder->sequence = stands_alone(finder->lines, sequences[i]) ? sequences[i] : NULL;
		found[i] = source_line_of(sequences[i], finder->row);
	}
	return count;
}

void line_table_put(GByteArray *out, DwarfFormat format, const GByteArray *header,
		    const GByteArray *program)
{
	if (format.offset_size == 8)
		put_fixed(out, UINT32_MAX, 4);
	put_fixed(out,
		  (format.version >= 5 ? 4ULL : 2ULL) + format.offset_size + header->len +
			  program->len,
		  format.offset_size);
	put_fixed(out, format.version, 2);
	if (format.version >= 5)
		put_fixed(out, format.address_size, 2); /* And no segments. */
	put_fixed(out, header->len, format.offset_size);
	g_byte_array_append(out, header->data, header->len);
	g_byte_array_append(out, program->data, program->len);
}

char *source_line_text(const SourceLine *line)
{
	return g_strdup_printf("%.*s:%u", LONGEST_NAME, line->file ? line->file->name : "(no file)",
			       line->line);
}
