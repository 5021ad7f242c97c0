#include "analysis/debug/line_writer.h"

#include "analysis/debug/line_files.h"
#include "analysis/dwarf/put.h"

typedef struct {
	const DwarfLines *lines;
	const LineTable *table;
	NewFiles *files;
	GByteArray *program;
	LineRow shown; /* The last that has a line. */
	LineRow state; /* Its address is 0 between sequences. */
} RowWriter;

static void put_operation(GByteArray *out, uint8_t code, uint64_t operand)
{
	put_fixed(out, code, 1);
	put_uleb(out, operand);
}

static void put_extended(GByteArray *out, uint8_t code, uint64_t operand, unsigned size)
{
	put_operation(out, 0, 1 + size);
	put_fixed(out, code, 1);
	put_fixed(out, operand, size);
}

static void put_advance(RowWriter *writer, uint64_t address, bool is_first)
{
	unsigned unit = writer->table->encoding.instruction_size;
	uint64_t distance = address - writer->state.address;
	if (is_first || !unit || distance % unit)
		put_extended(writer->program, DW_LNE_set_address, address, sizeof address);
	else if (distance)
		put_operation(writer->program, DW_LNS_advance_pc, distance / unit);
	writer->state.address = address;
}

static void put_marks(const RowWriter *writer, LineRow row)
{
	GByteArray *out = writer->program;
	if (row.file != writer->state.file)
		put_operation(out, DW_LNS_set_file, row.file);
	if (row.column != writer->state.column)
		put_operation(out, DW_LNS_set_column, row.column);
	if ((row.flags ^ writer->state.flags) & ROW_IS_STATEMENT)
		put_fixed(out, DW_LNS_negate_stmt, 1);
	if (row.flags & ROW_ENDS_PROLOGUE)
		put_fixed(out, DW_LNS_set_prologue_end, 1);
	if (row.flags & ROW_STARTS_EPILOGUE)
		put_fixed(out, DW_LNS_set_epilogue_begin, 1);
	if (row.discriminator) {
		put_operation(out, 0, 1 + (g_bit_storage(row.discriminator) + 6) / 7);
		put_operation(out, DW_LNE_set_discriminator, row.discriminator);
	}
}

static void put_row(RowWriter *writer, LineRow row)
{
	const LineEncoding *encoding = &writer->table->encoding;
	if (!writer->state.address) {
		writer->state = line_row_at_start(encoding);
		put_advance(writer, row.address, true);
	}
	put_marks(writer, row);
	int64_t lines = (int64_t)row.line - writer->state.line;
	if (lines < encoding->line_base || lines >= encoding->line_base + encoding->line_range) {
		put_fixed(writer->program, DW_LNS_advance_line, 1);
		put_sleb(writer->program, (uint64_t)lines);
		lines = 0;
	}
	uint64_t distance = row.address - writer->state.address,
		 unit = MAX(encoding->instruction_size, 1);
	uint64_t special = encoding->first_special + (uint64_t)(lines - encoding->line_base);
	if (distance % unit || special + distance / unit * encoding->line_range > UINT8_MAX) {
		put_advance(writer, row.address, false);
		distance = 0;
	}
	put_fixed(writer->program, special + distance / unit * encoding->line_range, 1);
	writer->state = row;
	writer->shown = row.line ? row : writer->shown;
}

static void end_sequence(RowWriter *writer, uint64_t address)
{
	if (!writer->state.address)
		return;
	put_advance(writer, address, false);
	put_extended(writer->program, DW_LNE_end_sequence, 0, 0);
	writer->state.address = writer->shown.line = 0;
}

/* Where a piece starts within a row, that goes on. It starts no statement, so no breakpoint lands
 * there. */
static void carry_row(RowWriter *writer, LineRow row, uint64_t address)
{
	if (writer->state.address && writer->state.line == row.line &&
	    writer->state.file == row.file && writer->state.column == row.column)
		return;
	row.address = address;
	row.flags = 0;
	put_row(writer, row);
}

/* gdb ignores a row of line 0 and shows the one before it, which must stay the same. */
static void carry_shown_line(RowWriter *writer, const LineRow *first, const LineRow *row,
			     uint64_t address)
{
	enum { FARTHEST = 16 };
	const LineRow *shown = row;
	while (!shown->line && shown > first && row - shown < FARTHEST)
		shown--;
	if (shown != row && shown->line &&
	    (shown->line != writer->shown.line || shown->file != writer->shown.file))
		carry_row(writer, *shown, address);
}

/* Returns false when it has no line there, or that line's file cannot be named. */
static bool put_inlined(RowWriter *writer, const Piece *piece)
{
	const LineSequence *sequence = dwarf_sequence_at(writer->lines, piece->inlined);
	if (!sequence)
		return false;
	LineRow row = *dwarf_row_at(writer->lines, sequence, piece->inlined);
	if (sequence->table != writer->table &&
	    !new_files_add(writer->files, sequence->table, &row.file))
		return false;
	if (row.address == piece->inlined)
		put_row(writer, (LineRow){piece->address, row.line, row.file, row.discriminator,
					  row.column, row.flags & ROW_IS_STATEMENT});
	else
		carry_row(writer, row, piece->address);
	return true;
}

static void put_piece(RowWriter *writer, const Piece *piece, const LineSequence *sequence)
{
	if (piece->inlined && put_inlined(writer, piece))
		return;
	const LineRow *first = &g_array_index(writer->lines->rows, LineRow, sequence->first),
		      *end = first + sequence->count;
	const LineRow *row = dwarf_row_at(writer->lines, sequence, piece->origin);
	carry_shown_line(writer, first, row, piece->address);
	if (row->address < piece->origin || piece->kind == PIECE_ADDED)
		carry_row(writer, *row++, piece->address);
	else
		while (row > first && row[-1].address == row->address)
			row--;
	for (; piece->kind != PIECE_ADDED && row < end &&
	       row->address - piece->origin < (piece->kind == PIECE_COPY ? piece->size : 1);
	     row++) {
		LineRow moved = *row;
		moved.address += piece->address - piece->origin;
		put_row(writer, moved);
	}
}

static void put_sequence(RowWriter *writer, const AddressMap *map, const LineSequence *sequence,
			 GArray *pieces)
{
	address_map_pieces(map, (Span){sequence->start, sequence->end - sequence->start},
			   g_array_set_size(pieces, 0));
	sort_by_address(pieces);
	uint64_t end = 0;
	for (guint i = 0; i < pieces->len; i++) {
		const Piece *piece = &g_array_index(pieces, Piece, i);
		if (piece->address != end)
			end_sequence(writer, end);
		put_piece(writer, piece, sequence);
		end = piece->address + piece->size;
	}
	end_sequence(writer, end);
}

static void put_table(const Translator *translator, const DwarfLines *lines, const LineTable *table,
		      NewSections *sections)
{
	g_autoptr(NewFiles) files = new_files_new(table, sections);
	g_autoptr(GByteArray) program = g_byte_array_new();
	g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
	RowWriter writer = {lines, table, files, .program = program};
	for (guint i = 0; i < table->sequences->len; i++)
		put_sequence(&writer, translator->map,
			     &g_array_index(table->sequences, LineSequence, i), pieces);

	g_autoptr(GByteArray) header = g_byte_array_new();
	new_files_put_header(files, header);
	line_table_put(new_section(sections, DEBUG_LINE), table->format, header, program);
}

static bool can_be_written(const LineTable *table)
{
	const LineEncoding *encoding = &table->encoding;
	return table->is_readable && encoding->line_base <= 0 &&
	       encoding->line_base + encoding->line_range > 0 &&
	       encoding->first_special + encoding->line_range <= UINT8_MAX + 1;
}

bool line_program_of_routines(const DwarfLines *lines, const LineTable *table,
			      const GArray *routines, GByteArray *program)
{
	RowWriter writer = {lines, table, .program = program};
	for (guint i = 0; can_be_written(table) && i < table->sequences->len; i++) {
		const LineSequence *sequence = &g_array_index(table->sequences, LineSequence, i);
		for (guint r = MAX(spans_starting_until(routines, sequence->start), 1) - 1;
		     r < spans_starting_until(routines, sequence->end - 1); r++) {
			const Routine *routine = &g_array_index(routines, Routine, r);
			uint64_t start = MAX(routine->address, sequence->start),
				 end = MIN(routine->address + routine->size, sequence->end);
			if (start >= end)
				continue;
			put_piece(&writer, &(Piece){start, end - start, start, .kind = PIECE_COPY},
				  sequence);
			end_sequence(&writer, end);
		}
	}
	return can_be_written(table);
}

GHashTable *line_tables_translate(const Translator *translator, const DwarfUnits *units,
				  NewSections *sections)
{
	g_autoptr(DwarfLines) lines = dwarf_lines_read(units);
	g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < units->units->len; i++) {
		const LineTable *table = dwarf_line_table(lines, dwarf_unit(units, i));
		if (!table || g_hash_table_contains(offsets, GSIZE_TO_POINTER(table->offset + 1)))
			continue;
		if (!can_be_written(table))
			return NULL;
		g_hash_table_insert(
			offsets, GSIZE_TO_POINTER(table->offset + 1),
			GSIZE_TO_POINTER(new_section(sections, DEBUG_LINE)->len + 1ULL));
		put_table(translator, lines, table, sections);
	}
	return g_steal_pointer(&offsets);
}
