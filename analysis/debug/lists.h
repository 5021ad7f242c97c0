/* Writes a unit's lists of ranges and of locations, and its table of addresses. */
#pragma once

#include "analysis/debug/translation.h"

enum { SMALL_INDEXES = 128 }; /* Those of one byte. */

/* A unit's part of .debug_addr. A skeleton shares it with its split unit. */
typedef struct {
	GArray *addresses; /* The old ones keep their indexes. */
	GArray *is_claimed;
	GHashTable *indexes;	      /* Of those that were added. */
	bool is_spare[SMALL_INDEXES]; /* Only an entry can have used it, and so will claim it. */
} AddressTable;

AddressTable address_table_read(const Translator *translator, const UnitView *view, uint64_t count);
void address_table_clear(AddressTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AddressTable, address_table_clear)
/* Gives an old index a value, unless it has been given another. */
bool address_table_claim(AddressTable *table, uint64_t index, uint64_t address);
/* An index for an address whose own has been claimed. */
uint64_t address_table_find_room(AddressTable *table, uint64_t address, bool must_be_small);
/* Returns the new base. */
uint64_t address_table_write(const AddressTable *table, DwarfFormat format, GByteArray *section);

/* One unit's lists of one kind. */
typedef struct {
	GByteArray *section; /* NULL until it has one. */
	guint header, base;  /* Offsets in that: from DWARF 5, of its header and of its offsets. */
} ListTable;

typedef struct {
	const Translator *translator;
	const UnitView *view;
	NewSections *sections, *main; /* They differ for a split unit. */
	AddressTable *addresses;
	bool lacks_base; /* Before DWARF 5: the root has no DW_AT_low_pc to count from. */

	ListTable tables[2]; /* Of ranges, and of locations. */
	GArray *spans, *entries;
	GHashTable *written; /* The old place of each list, to its new offset plus 1. */
} ListWriter;

void list_writer_finish(ListWriter *writer);
/* Also if it has no list yet. */
const ListTable *list_writer_table(ListWriter *writer, bool of_locations);

/* Each returns the offset of the new list. */
uint64_t list_write_spans(ListWriter *writer, const GArray *spans);
/* DWARF_NO_OFFSET when the old one cannot be read. `views` gets that of GCC's views, and may be
 * NULL. */
uint64_t list_translate(ListWriter *writer, const StoredValue *stored, uint64_t *views);

/* In place: the operands that are addresses. */
void expression_translate(const Translator *translator, DwarfFormat format, uint8_t *bytes,
			  size_t size);
