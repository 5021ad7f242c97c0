/* A client of GNU make's jobserver: each job beyond the first needs a token. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Jobserver Jobserver;

/*
 * NULL when make runs none. Make withholds the pipe from a recipe that is not marked with `+`;
 * then there are no tokens.
 */
Jobserver *jobserver_connect(const char *makeflags);
/* Gives back every token. */
void jobserver_free(Jobserver *jobserver);

/* Takes or returns tokens, without waiting, to hold `wanted`. Returns the number held. */
unsigned jobserver_hold(Jobserver *jobserver, unsigned wanted);
