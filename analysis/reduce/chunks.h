/* The code and data of a binary in parts that can be blanked one by one. */
#pragma once

#include "analysis/dwarf/frames.h"
#include "analysis/reduce/draft.h"

typedef enum {
	CHUNK_BLANK,
	CHUNK_STUB, /* A function of which only the name and a return are left. */
	CHUNK_KEPT,
} ChunkState;

typedef struct {
	uint64_t address, size;
	const Region *region;
	const Routine *routine; /* NULL for data, and for what lies between functions. */
	Rank rank;
	ChunkState state;
} Chunk;

/*
 * Sorted by address. Data is cut at its symbols and every `grain` bytes, and has a chunk only where
 * it is not blank yet. The selection decides what is kept, and all that this needs follows.
 */
GArray *chunks_select(const Draft *draft, const GArray *frames, uint64_t grain);

static inline Chunk *chunk_at(const GArray *chunks, uint64_t address)
{
	return (Chunk *)span_holding(chunks, address);
}

/* With no chunks, all is kept. */
static inline bool chunks_keep(const GArray *chunks, uint64_t address)
{
	const Chunk *chunk = chunks ? chunk_at(chunks, address) : NULL;
	return !chunks || (chunk && chunk->state == CHUNK_KEPT);
}

/* Whether it has an address in a section. */
static inline bool symbol_is_placed(const Image *image, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	return type != STT_TLS && type != STT_SECTION && symbol->st_shndx != SHN_UNDEF &&
	       symbol->st_shndx < image->file->section_count &&
	       image_region_at(image, symbol->st_value);
}

/* Writes zeros over those that are not kept, and the stubs. */
void chunks_blank(const Draft *draft, const GArray *chunks);
