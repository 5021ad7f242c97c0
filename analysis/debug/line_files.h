/* A line table's header, with the files of code that BOLT has inlined from other units. */
#pragma once

#include "analysis/debug/translation.h"
#include "analysis/dwarf/lines.h"

typedef struct NewFiles NewFiles;

NewFiles *new_files_new(const LineTable *table, NewSections *sections);
void new_files_free(NewFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NewFiles, new_files_free)

/* Turns another table's number of a file into this one's. False when it cannot be spelled here. */
bool new_files_add(NewFiles *files, const LineTable *other, uint32_t *number);

/* From the parameters on. */
void new_files_put_header(const NewFiles *files, GByteArray *out);
