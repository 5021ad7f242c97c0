/* Runs a real tool on our own descriptors, so that nothing of boltguard shows. */
#pragma once

#include "bolt/program.h"

/* `name` is its argv[0]. Returns only if it cannot. */
bool program_become(const Program *program, const char *name, const Strings *words, GError **error);

/* Waits for it, and gives its status as a shell would. A signal that ends us ends it too. */
bool program_stand_by(const Program *program, const char *name, const Strings *words, int *status,
		      GError **error);
