/* The functions of a binary, under the names that BOLT gives them. */
#pragma once

#include "analysis/elf/image.h"

typedef struct {
	GPtrArray *names; /* `name`, or `name/N` and `name/FILE/N` for a local; aliases too. */
	uint64_t address;
	uint64_t size;
	bool frame_pointer;
	bool is_stub;
	bool address_taken;
	bool has_twin;	     /* Another function whose address is taken has the same code. */
	bool pointed_inside; /* A dynamic relocation holds the address of one of its labels. */
} ElfFunction;

typedef struct {
	GPtrArray *all;	     /* ElfFunction, by address. */
	GHashTable *by_name; /* Every name -> ElfFunction. */
} ElfFunctions;

/* Empty without an image. elf_pointers_mark() adds what relocations say. */
ElfFunctions *elf_functions_read(const Image *image);
void elf_functions_free(ElfFunctions *functions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFunctions, elf_functions_free)

/* The function that contains an address, or NULL. */
ElfFunction *elf_function_at(const ElfFunctions *functions, uint64_t address);

static inline const char *elf_function_name(const ElfFunction *function)
{
	return function->names->pdata[0];
}
