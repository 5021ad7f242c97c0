/* The commands. Each returns the exit status, and sets `error` when boltguard could not work. */
#pragma once

#include "recover/result.h"

#define STATUS_CANNOT_WORK 125

/* `words` are the arguments without the command's name and the --guard- options. */
int command_run(Mode mode, const Strings *words, const Settings *settings, const char *own_name,
		GError **error);
