/* The layout of one exception table. */
#pragma once

#include "analysis/dwarf/frames.h"

typedef struct {
	uint64_t pad_base, types_end, actions;
	bool has_pad_base;
	uint8_t type_encoding, site_encoding;
	Cursor sites;
} Lsda;

typedef struct {
	uint64_t offset, size, pad, action;
} CallSite;

bool lsda_read(const Image *image, const FrameEntry *entry, Lsda *table);
bool lsda_next_site(Cursor *sites, uint8_t encoding, CallSite *site);

/* What a chain of actions, or all of them, use. Start with zeros. */
typedef struct {
	uint64_t end, type_count;
	uint64_t digest; /* Equal when the same types give the same values; 0 for a mere cleanup. */
} LsdaExtent;

bool lsda_follow_actions(const Image *image, const Lsda *table, uint64_t action,
			 LsdaExtent *extent);
bool lsda_measure(const Image *image, const Lsda *table, LsdaExtent *extent);
