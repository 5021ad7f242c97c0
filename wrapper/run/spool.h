/* An input that is a pipe can be read only once, so every run gets a copy of what it held. */
#pragma once

#include "bolt/command.h"
#include "plan/settings.h"

typedef struct Spool Spool;

/*
 * Makes the copies the `value`s of their arguments, whose words stay as the user wrote them. NULL
 * without an error when there is no pipe.
 */
Spool *spool_new(Command *command, const Settings *settings, GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* The name that the user gave for an argument's file if a copy stands for it, else NULL. */
const char *spool_given_name(const Argument *argument);
