/* Where in its work BOLT stopped, more exactly than its progress lines say. */
#pragma once

#include "bolt/log.h"

typedef enum {
	AT_UNKNOWN,
	AT_OPTIONS,
	AT_BINARY,
	AT_PROFILE,
	AT_DWARF,
	AT_DISASSEMBLY,
	AT_CFG,
	AT_PASSES,
	AT_EMISSION,
	AT_RUNTIME,
	AT_NEW_DWARF,
	AT_OUTPUT,
} Place;

Stage place_stage(Place place);
/* NULL for AT_UNKNOWN. */
const char *place_phrase(Place place);

/* A part of BOLT, by a name in its stack frames. */
typedef struct {
	const char *symbol;
	Place place;
	const char *flag; /* That turns it on, or NULL. */
} Part;

/* Of the innermost frame that names one, or NULL. */
const Part *part_in_frames(const Strings *frames);
