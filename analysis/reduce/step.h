/* The steps that make a binary and its profile smaller. Each has items, of which some are kept. */
#pragma once

#include "analysis/reduce/draft.h"

typedef enum {
	STEP_CODE_AND_DATA,
	STEP_UNITS,
	STEP_SECTIONS, /* Those that are not loaded. */
	STEP_ENTRIES,
	STEP_RECORDS, /* Of the profile. */
	STEP_WORDS,   /* As the first, with the data in words. */
	STEP_NAMES,
	STEP_DEBUG_STRINGS,
	STEP_SPLIT_UNITS, /* No items: it copies .dwo files beside the binary. */
} Step;

typedef struct {
	char *binary;
	char *profile; /* NULL unless it names functions. */
} ReducedFiles;

typedef struct {
	Step step;
	ReducedFiles from, to;	  /* `to` is not used while the items are only listed. */
	const GArray *culprits;	  /* Addresses. */
	const char *named_folder; /* By which the binary finds .dwo files; NULL for their own. */
} StepRequest;

/* False when the step does not apply or fit; with an error only if the disk is at fault. */
bool step_take(const StepRequest *request, Selection *selection, GError **error);
