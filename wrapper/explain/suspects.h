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
	const char *flags; /* As a Message has them, or NULL. */
} Suspicion;

Suspect *suspect_new(const char *id, const char *cause, const char *remedy);
GPtrArray *suspects_new(void);

/* What the run itself said. */
typedef struct {
	const Strings *errors, *functions;
	bool converts; /* It was reading a recording, and no fdata. */
} Statement;

Suspicion suspicion_of(const Clues *clues, Statement said);
