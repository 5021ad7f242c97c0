/* Notices an input that is replaced while we work: a run on another file is no evidence. */
#pragma once

#include "bolt/command.h"

typedef struct Stamps Stamps;

/* Of the binary, the profile and the files that options name, as they are now. */
Stamps *stamps_take(const Command *command);
void stamps_free(Stamps *stamps);

/* Each fails, naming the file, if one is no longer as it was. */
bool stamps_check_all(const Stamps *stamps, GError **error);
bool stamps_check_binary(const Stamps *stamps, GError **error);
