/*
 * The program's C++ runtime can read the new exception tables. libc++abi before 18 takes a base of
 * 0 for the landing pads to mean the function's start, and jumps astray (llvm #72363).
 */
#include "analysis/verify/check.h"

enum { FIRST_SOUND_RELEASE = 18 };

static const char *section_text(const ElfFile *file, const char *name, size_t *size)
{
	const ElfSection *section = elf_section_named(file, name);
	const uint8_t *bytes =
		section ? elf_bytes(file, section->header.sh_offset, section->header.sh_size)
			: NULL;
	*size = bytes ? section->header.sh_size : 0;
	return bytes ? (const char *)bytes : "";
}

static bool section_has(const ElfFile *file, const char *name, const char *text)
{
	size_t size = 0;
	const char *bytes = section_text(file, name, &size);
	return memmem(bytes, size, text, strlen(text)) != NULL;
}

/* Linked statically, it shows by a function that libstdc++ lacks. */
static bool uses_libcxxabi(const Image *image)
{
	if (section_has(image->file, ".dynstr", "libc++abi.so") ||
	    section_has(image->file, ".dynstr", "libc++.so"))
		return true;
	for (guint i = 0; i < image->symbols->len; i++)
		if (g_str_equal(image_symbol(image, i)->name, "__cxa_increment_exception_refcount"))
			return true;
	return false;
}

/* libc++ 15 and later tag their inline functions with their release, as in B8ne190107. */
static bool needs_sound_release(const Image *image)
{
	for (guint i = 0; i < image->symbols->len; i++) {
		const char *name = image_symbol(image, i)->name;
		const char *tag = g_str_has_prefix(name, "_ZNSt3__1") ? strstr(name, "B8") : NULL;
		if (tag && strnlen(tag, 10) == 10 && strspn(tag + 4, "0123456789") >= 6)
			return (tag[4] - '0') * 10 + (tag[5] - '0') >= FIRST_SOUND_RELEASE;
	}
	return false;
}

static bool counts_from_zero(const ExceptionTables *tables, uint64_t address)
{
	FrameEntry entry;
	return frame_tables_find(exception_tables_frames(tables), FRAMES_AT_RUN_TIME, address,
				 &entry) &&
	       exception_tables_count_from_zero(tables, &entry);
}

static GHashTable *families_of_fragments(Comparison *comparison, const ExceptionTables *tables)
{
	const Image *output = comparison->pairing->images[SIDE_OUTPUT];
	GHashTable *families = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < output->routines->len; i++) {
		const Routine *routine = &g_array_index(output->routines, Routine, i);
		if (!counts_from_zero(tables, routine->address))
			continue;
		comparison_correct(comparison,
				   (Correction){routine->address, .kind = CORRECTION_TERMINATE});
		if (routine->is_fragment)
			g_hash_table_add(families, GUINT_TO_POINTER(routine->family));
	}
	return families;
}

bool check_exception_encoding(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const Pairing *pairing = comparison->pairing;
	const Image *input = pairing->images[SIDE_INPUT], *output = pairing->images[SIDE_OUTPUT];
	if (!output->is_fixed || !uses_libcxxabi(input) || needs_sound_release(input))
		return true;

	g_autoptr(ExceptionTables) before = exception_tables_read(input);
	g_autoptr(ExceptionTables) after = exception_tables_read(output);
	g_autoptr(GHashTable) families = families_of_fragments(comparison, after);
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(pairing, i);
		const Routine *old = function->routines[SIDE_INPUT];
		const Routine *new = function->routines[SIDE_OUTPUT];
		if (!new || counts_from_zero(before, old->address) ||
		    !(counts_from_zero(after, new->address) ||
		      g_hash_table_contains(families, GUINT_TO_POINTER(new->family))))
			continue;
		comparison_report_at(comparison,
				     (Spot){DEFECT_EXCEPTION_ENCODING,
					    LEVEL_ERROR,
					    {old->address, new->address},
					    function,
					    {"landing pads count from the function",
					     "they count from address 0"}},
				     "libc++abi before %d misreads its exception table",
				     FIRST_SOUND_RELEASE);
	}
	return true;
}
