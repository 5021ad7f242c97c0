/* Where the unwind rules of one function disagree with its code. */
#pragma once

#include "analysis/code/frame_walk.h"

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
} FrameSurvey;

/*
 * Fills in the request's `row_at`. Rules that the run time does not find are sought in `fallback`.
 * NULL when the function is past the bounds on work.
 */
FrameSurvey *frame_survey(FrameRequest request, FrameSource fallback);
void frame_survey_free(FrameSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameSurvey, frame_survey_free)

/* Equal for one flaw wherever BOLT has moved it. */
uint64_t frame_flaw_signature(const FrameFlaw *flaw);

/* "the CFA is rsp+16", "rbx is at CFA-24" */
char *frame_flaw_describe(const FrameFlaw *flaw, Rule rule, const Machine *machine);

/* Whether an entry starts as a function does that has just been called. */
bool frame_entry_starts_function(const FrameEntry *entry, const Machine *machine);
