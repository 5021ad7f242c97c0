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

/* The options that act there, by their names: "a b". May be NULL. */
const char *place_flags(Place place);
/* AT_UNKNOWN before the passes, where a stage has several. */
Place place_of_stage(Stage stage);

/* A part of BOLT, by a name in its stack frames. The last three may be NULL. */
typedef struct {
	const char *symbols; /* Any of "a|b". */
	Place place;
	const char *work; /* Completes "BOLT ...". */
	const char *next_step;
	const char *flags; /* In place of those of its place. */
} Part;

/* Of the innermost frame that names one, or NULL. */
const Part *part_in_frames(const Strings *frames, bool needs_place);
