/* Puts the program headers after the file's header, where the tools that strip expect them. */
#pragma once

#include "analysis/elf/edit.h"

/* The last step of an edit. False when there is no room to be had; the edit is then spoilt. */
bool elf_headers_put_first(ElfEdit *edit);

/* Whether it is of those that may make room: notes, and what only the loader looks for. */
bool elf_section_can_move(const ElfFile *file, const ElfSection *section);

/* An entry of the input's dynamic section, with the address that such a table has in the output. */
Elf64_Dyn elf_entry_following_table(const ElfFile *input, const ElfFile *output, Elf64_Dyn entry);
