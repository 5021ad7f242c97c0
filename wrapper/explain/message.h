/* The errors of BOLT's tools that a user can meet, each with a cause and a next step. */
#pragma once

#include "explain/place.h"

/* Which of our commands helps. */
typedef enum { HELP_NONE, HELP_RESCUE, HELP_BISECT, HELP_VERIFY } Help;

typedef struct {
	const char *texts; /* Parts of an error line, of which any may match: "a|b". */
	Place place;
	Help help;
	const char *id; /* Stable: reports carry it. Without a cause, it is a hazard's. */
	const char *cause, *remedy;
	bool skips;	   /* Skipping the functions that the errors name gets past it. */
	const char *flags; /* The options that act there, by their names: "a b". */
	unsigned machine;  /* That the log must show, or 0. */
	bool needs_fdata;
	bool is_last_guess; /* It counts only when no row above it does. */
} Message;

/* Likelier causes of one error come first. */
const Message *message_table(size_t *count);
/* The same for the texts of assertions. Only the first row that matches counts. */
const Message *assertion_table(size_t *count);

bool message_is_known(const char *line);
/* Whether BOLT carries on after this error. */
bool message_is_harmless(const char *line);
