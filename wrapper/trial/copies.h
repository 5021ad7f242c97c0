/* Private copies of the inputs, with mends applied. Each is written once, in a child. */
#pragma once

#include "mend/mend.h"
#include "trial/session.h"

typedef struct Copies Copies;

Copies *copies_new(const Session *session);
void copies_free(Copies *copies);

/*
 * The file that stands for the binary or the profile under these mends. NULL without an error when
 * there is no such input, or it is past mending.
 */
const char *copies_path(Copies *copies, MendTarget target, const Strings *mends, GError **error);

/* Writes a profile that has only the records of these functions. */
char *copies_cut_profile(const Session *session, const Strings *functions, GError **error);
