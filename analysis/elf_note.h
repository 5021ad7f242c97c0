/* Reading and replacing the text of a section that holds one note and is not loaded. */
#pragma once

#include "analysis/elf_file.h"

/*
 * What follows the note moves in steps of this many bytes. When the text changes length by a
 * multiple of it, the file equals one that was written with the new text in the first place.
 */
#define ELF_NOTE_STEP 64

/* NULL when there is no such note. */
char *elf_note_text(const char *path, const char *section_name);

bool elf_note_replace(const char *path, const char *section_name, const char *text, GError **error);

/*
 * Moves the note ahead of the larger sections that were appended just before it. BOLT 15 orders
 * the sections that it appends by size, so there a shorter note may belong in another place.
 */
bool elf_note_order_by_size(const char *path, const char *section_name, GError **error);
