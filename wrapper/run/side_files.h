/*
 * Trials write side files in private. One that the user's command cannot write stays where it is:
 * nothing comes of it there, and a private one would cure the failure that is being sought.
 */
#pragma once

#include "run/session.h"

/* For an option that names a file or a folder to write. */
bool side_file_is_blocked(const Session *session, const Argument *argument);
/* Not a place, but a way to make BOLT 17 write each .dwo file beside the compiler's. */
bool side_file_is_root(const Argument *argument);
bool side_file_is_folder(const Argument *argument);

/* Whether the .dwo files have no place to go without -dwarf-output-path. BOLT 22 finds more. */
typedef struct {
	bool is_known;
	bool blocked_before_22, blocked_since_22;
} DwoPlaces;

/* Reads the input in a child, once, and only if the command would write .dwo files. */
bool dwo_places_learn(DwoPlaces *places, const Session *session, GError **error);
bool dwo_places_are_blocked(const DwoPlaces *places, const Program *bolt);
