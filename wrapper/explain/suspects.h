/* The likely causes of a failure whose inputs are not at hand. */
#pragma once

#include "explain/message.h"
#include "facts/hazard.h"

typedef struct {
	const char *id, *cause, *remedy;
	Level level;
	char *url;	  /* May be NULL. */
	Strings *flags;	  /* Those that it needs. */
	Strings *changes; /* To this very command. */
} Suspect;

typedef struct {
	GPtrArray *suspects; /* Likeliest first. */
	Place place;	     /* As the errors tell. */
	Help help;
} Suspicion;

Suspect *suspect_new(const char *id, const char *cause, const char *remedy);
GPtrArray *suspects_new(void);

/* `errors` are all that the run printed, and `functions` those that they name. */
Suspicion suspicion_of(const Clues *clues, const Strings *errors, const Strings *functions);
