#include "analysis/unwind/flaws.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_ROUTINES = 32 };

static void read_entry(const Image *image, const ExceptionTables *tables, FrameSource source,
		       uint64_t address)
{
	FrameEntry entry;
	if (!frame_tables_find(exception_tables_frames(tables), source, address, &entry))
		return;
	g_assert(address - entry.address < entry.size);
	g_assert(frame_rules_are_same(&entry, &entry, image->machine));
	frame_pointee(image, entry.personality, entry.personality_encoding);
	exception_tables_count_from_zero(tables, &entry);
}

static void survey_routine(const Image *image, const ExceptionTables *tables,
			   const Routine *routine)
{
	FrameEntry entry;
	bool is_for_debugger;
	frame_find_original(image, exception_tables_frames(tables), routine, &entry,
			    &is_for_debugger);

	g_autoptr(CodeReader) reader = code_reader_new(image);
	g_autoptr(FrameSurvey) survey =
		frame_survey((FrameRequest){image, reader, tables, .entry = routine->address},
			     FRAMES_FOR_DEBUGGER);
	for (guint i = 0; survey && i < survey->flaws->len; i++) {
		const FrameFlaw *flaw = &g_array_index(survey->flaws, FrameFlaw, i);
		g_free(frame_flaw_describe(flaw, flaw->needed, image->machine));
		g_free(frame_flaw_describe(flaw, flaw->stated, image->machine));
	}
}

/* The input is a small ELF file, most of which is code and tables. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(ElfFile) file = elf_file_open(fuzz_file(0, data, size), NULL);
	g_autoptr(Image) image = file ? image_read(file) : NULL;
	if (!image || !image->machine)
		return 0;

	g_autoptr(ExceptionTables) tables = exception_tables_read(image);
	frame_tables_misplaced(exception_tables_frames(tables));
	for (guint i = 0; i < MIN(image->routines->len, MOST_ROUTINES); i++) {
		const Routine *routine = &g_array_index(image->routines, Routine, i);
		for (FrameSource source = 0; source <= FRAMES_FOR_DEBUGGER; source++)
			read_entry(image, tables, source, routine->address);
		survey_routine(image, tables, routine);
	}
	return 0;
}
