/* Where the unwind rules of one function disagree with its code. */
#pragma once

#include "analysis/unwind/walk.h"

typedef enum {
	FLAW_NO_RULES,
	FLAW_UNREADABLE,
	FLAW_CFA,
	FLAW_SIGNING, /* The rules' numbers are a Signing. */
	FLAW_REGISTER,
} FlawKind;

typedef struct {
	uint64_t address;
	bool is_at_call;
	FlawKind kind;
	uint8_t reg;
	Rule needed, stated;
} FrameFlaw;

typedef struct {
	GArray *flaws;	 /* For each instruction the first, but none that only repeats the last. */
	GArray *entries; /* The FrameEntry of each part. */
	FrameWalk *walk;
} FrameSurvey;

/*
 * Fills in the request's `row_at`. Rules that the run time does not find are sought in `fallback`.
 * NULL when the function is past the bounds on work.
 */
FrameSurvey *frame_survey(FrameRequest request, FrameSource fallback);
void frame_survey_free(FrameSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameSurvey, frame_survey_free)

/* The flaws of the input's function, in a form that holds wherever BOLT has moved them. */
GHashTable *frame_survey_excuses(const FrameSurvey *survey);
/* Whether a flaw of the output is one of those, or may be the work of -instrument. */
bool frame_flaw_is_excused(const FrameFlaw *flaw, GHashTable *excuses, const Pairing *pairing);

/* "the CFA is rsp+16", "rbx is at CFA-24" */
char *frame_flaw_describe(const FrameFlaw *flaw, Rule rule, const Machine *machine);

/* False when a routine of the input has no rules, or is not where a walk starts. */
bool frame_find_original(const Image *image, const FrameTables *frames, const Routine *routine,
			 FrameEntry *entry, bool *is_for_debugger);
