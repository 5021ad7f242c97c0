/* What each kind of relocation does, by the machines' psABIs. */
#pragma once

#include "analysis/elf/file.h"

typedef enum {
	RELOCATION_UNKNOWN,
	RELOCATION_OTHER, /* It holds no address in code: of TLS, a size, a mark for the linker. */

	/* Words of data. */
	RELOCATION_ABSOLUTE,
	RELOCATION_DISTANCE,
	RELOCATION_MINUEND,    /* The first of the two that give a distance between labels... */
	RELOCATION_SUBTRAHEND, /* ...and the second. */
	RELOCATION_FROM_GOT,   /* A distance from the GOT, in the large code model. */

	/* Fields of instructions. */
	RELOCATION_TRANSFER,
	RELOCATION_HIGH_BITS,
	RELOCATION_LOW_BITS, /* Of an address whose page another instruction gives. */
	RELOCATION_FIELD,    /* Any other part of an address. */
	RELOCATION_GOT_SLOT, /* It reads the symbol's slot. */
	RELOCATION_TLS_CALL, /* It marks the call through a TLS descriptor. */

	/* For the loader. */
	RELOCATION_RELATIVE,
	RELOCATION_LAZY_CALL, /* The loader leaves the word's own address in use until the call. */
	RELOCATION_RESOLVER,  /* The loader calls the address, and stores what that returns. */
} RelocationRole;

typedef struct {
	RelocationRole role;
	uint8_t size; /* Of a word. */
} RelocationKind;

RelocationKind elf_relocation_kind(const ElfFile *file, uint32_t type);
