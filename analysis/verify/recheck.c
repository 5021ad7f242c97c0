#include "analysis/verify/recheck.h"

#include <string.h>

struct Recheck {
	const Image *input;
	GHashTable *families; /* Of the output's routines whose unwind entry is another. */
	GHashTable *names;    /* Of the functions that had a defect, without BOLT's suffix. */
};

static bool cursors_agree(Cursor a, Cursor b)
{
	return a.end - a.at == b.end - b.at &&
	       (a.at == a.end || !memcmp(a.at, b.at, (size_t)(a.end - a.at)));
}

static bool entries_agree(const FrameEntry *a, const FrameEntry *b, const Machine *machine)
{
	bool has_same_bytes = a->code_factor == b->code_factor &&
			      a->data_factor == b->data_factor &&
			      cursors_agree(a->initial_program, b->initial_program) &&
			      cursors_agree(a->program, b->program);
	return a->address == b->address && a->size == b->size && a->lsda == b->lsda &&
	       a->personality == b->personality && a->return_column == b->return_column &&
	       g_str_equal(a->traits, b->traits) &&
	       (has_same_bytes || frame_rules_are_same(a, b, machine));
}

static void compare_entries(Recheck *recheck, const Image *output, const FrameTables *before,
			    const FrameTables *after)
{
	for (guint i = 0; i < output->routines->len; i++) {
		const Routine *routine = &g_array_index(output->routines, Routine, i);
		FrameEntry old, new;
		bool had_one =
			frame_tables_find(before, FRAMES_AT_RUN_TIME, routine->address, &old);
		if (had_one !=
			    frame_tables_find(after, FRAMES_AT_RUN_TIME, routine->address, &new) ||
		    (had_one && !entries_agree(&old, &new, output->machine)))
			g_hash_table_add(recheck->families, GUINT_TO_POINTER(routine->family));
	}
}

Recheck *recheck_new(const Comparison *comparison, const ExceptionTables *tables)
{
	const VerifyRequest *request = comparison->request;
	const Verification *earlier = request->earlier;
	if (!earlier || (request->changed & PART_CODE) || earlier->proved != earlier->rewritten)
		return NULL;
	g_autoptr(ElfFile) file = elf_file_open(request->earlier_output, NULL);
	g_autoptr(Image) image = file ? image_read(file) : NULL;
	if (!image)
		return NULL;

	Recheck recheck = {comparison->pairing->images[SIDE_INPUT], g_hash_table_new(NULL, NULL),
			   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	g_autoptr(FrameTables) before = frame_tables_new(image);
	compare_entries(&recheck, comparison->pairing->images[SIDE_OUTPUT], before,
			exception_tables_frames(tables));
	for (guint i = 0; i < earlier->defects->len; i++) {
		const char *name = verification_defect(earlier, i)->function;
		if (name)
			g_hash_table_add(recheck.names, g_strndup(name, strcspn(name, "/")));
	}
	return g_memdup2(&recheck, sizeof recheck);
}

void recheck_free(Recheck *recheck)
{
	g_hash_table_unref(recheck->families);
	g_hash_table_unref(recheck->names);
	g_free(recheck);
}

bool recheck_is_needed(const Recheck *recheck, const FunctionPair *function)
{
	const char *symbol =
		image_symbol(recheck->input, function->routines[SIDE_INPUT]->symbol)->name;
	g_autofree char *name = g_strndup(symbol, strcspn(symbol, "/"));
	return g_hash_table_contains(recheck->names, name) ||
	       g_hash_table_contains(recheck->families,
				     GUINT_TO_POINTER(function->routines[SIDE_INPUT]->family)) ||
	       g_hash_table_contains(recheck->families,
				     GUINT_TO_POINTER(function->routines[SIDE_OUTPUT]->family));
}
