/* Reading and replacing the text of a note that is not loaded and has a section to itself. */
#pragma once

#include "analysis/elf/file.h"

/*
 * What follows the note moves in steps of this many bytes. When the text changes length by a
 * multiple of it, the file equals one that was written with the new text in the first place.
 */
#define ELF_NOTE_STEP 64

typedef struct {
	const char *section;
	const char *lead; /* How its text starts, by which it is found if its header is missing. */
} NoteName;

/* NULL when there is no such note; with an error only if the system refused. */
char *elf_note_text(const char *path, const NoteName *name, GError **error);

bool elf_note_replace(const char *path, const NoteName *name, const char *text, GError **error);
