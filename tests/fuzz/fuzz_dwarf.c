/* The input is the debug sections in the order of DebugSection, each after its size in two bytes.
 */
#include "analysis/dwarf/audit.h"
#include "tests/fuzz/fuzz.h"

static void look_up_sequences(const DwarfLines *lines)
{
	LineFinder finder = {.lines = lines};
	for (guint i = 0; i < lines->sequences->len; i++) {
		const LineSequence *sequence = &g_array_index(lines->sequences, LineSequence, i);
		SourceLine found[MOST_SOURCE_LINES];
		if (dwarf_lines_at(&finder, sequence->end - 1, found))
			g_free(source_line_text(&found[0]));
		g_assert(dwarf_lines_at(&finder, sequence->start, found) > 0 ||
			 lines->sequences->len > MOST_SOURCE_LINES);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Each in a block of its own, so that the sanitizer sees a read past its end. */
	g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
	DwarfCursor input = {data, data + size, false};
	DwarfSections sections = {0};
	for (DebugSection i = 0; i < DEBUG_SECTION_COUNT; i++) {
		uint64_t length = dwarf_fixed(&input, 2);
		length = MIN(length, dwarf_left(&input));
		uint8_t *block = g_malloc(MAX(length, 1));
		memcpy(block, dwarf_take(&input, length).at, length);
		g_ptr_array_add(blocks, block);
		sections.of[i] = (DwarfCursor){block, block + length, false};
	}

	g_autoptr(DwarfAudit) audit = dwarf_audit(&sections);
	g_assert(audit->digests->len + audit->flaws[FLAW_UNIT].count <= audit->units->units->len);
	look_up_sequences(audit->lines);
	return 0;
}
