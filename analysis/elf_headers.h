/* Puts the program headers back after the file's header, where the tools that strip expect them. */
#pragma once

#include "analysis/elf_file.h"

/*
 * `stack` is a PT_GNU_STACK to add, or NULL. Returns what it did, or NULL if there was nothing to
 * do or no way to do it; the file is then as it was. Fails only when the disk does.
 */
char *elf_headers_restore(const ElfFile *file, const char *path, const GElf_Phdr *stack,
			  GError **error);

/* Whether it is of those that may make room: notes, the interpreter, symbols and their hashes. */
bool elf_section_can_move(const ElfFile *file, const GElf_Shdr *header);

/* An entry of the input's dynamic section, with the address that such a table has in the output. */
Elf64_Dyn elf_entry_following_table(const ElfFile *input, const ElfFile *output, Elf64_Dyn entry);
