/* Private copies of the inputs, with mends applied. Each is written once, in a child. */
#pragma once

#include "mend/mend.h"
#include "run/session.h"

/*
 * The file that stands for the binary or the profile under these mends. NULL without an error when
 * there is no such input, or it is past mending.
 */
const char *copies_path(const Session *session, MendTarget target, const Strings *mends,
			GError **error);

/* Writes a profile that has only the records of these functions. */
char *copies_cut_profile(const Session *session, const Strings *functions, GError **error);
