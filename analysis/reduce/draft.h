/* One step's smaller copy of a binary. Whatever is loaded keeps its address. */
#pragma once

#include "analysis/elf/edit.h"
#include "analysis/elf/image.h"

#define SPLIT_UNIT_NAME "name_%u.dwo"

/* How likely the failure is to need an item. */
typedef enum { RANK_CULPRIT, RANK_NEAR, RANK_FAR, RANK_REST } Rank;

/* A step asks about each of its items once, in an order that does not depend on the answers. */
typedef struct {
	GByteArray *ranks;	/* Of the items that it has asked about. */
	const GByteArray *kept; /* A flag for each item; NULL while they are only listed. */
} Selection;

static inline bool selection_keeps(Selection *selection, Rank rank)
{
	guint item = selection->ranks->len;
	g_byte_array_append(selection->ranks, &(uint8_t){rank}, 1);
	return selection->kept && item < selection->kept->len && selection->kept->data[item];
}

typedef struct {
	const char *path;
	const Image *image;
	ElfEdit *edit;
	const GArray *culprits; /* Addresses. */
	Selection *selection;
} Draft;

/* The bytes of a section, as they will be written unless it has been given others. */
static inline uint8_t *draft_bytes(const Draft *draft, const ElfSection *section)
{
	return draft->edit->bytes + section->header.sh_offset;
}

static inline EditedSection *draft_section(const Draft *draft, const ElfSection *section)
{
	return elf_edit_section(draft->edit, (size_t)(section - draft->image->file->sections));
}

static inline bool draft_shrink(const Draft *draft, const ElfSection *section, const void *bytes,
				size_t size)
{
	return elf_edit_shrink(draft->edit, (size_t)(section - draft->image->file->sections), bytes,
			       size);
}

/* Whether a function is more than the return that stands in for one that was dropped. */
static inline bool routine_has_body(const Image *image, const Routine *routine)
{
	return routine->size > (image->machine ? image->machine->return_size : 0) &&
	       !image_is_stub(image, routine);
}
