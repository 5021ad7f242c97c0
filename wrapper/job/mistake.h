/* Failures that are the user's, and that no search can cure. */
#pragma once

#include "job/outcome.h"

/* What can be told without looking inside the inputs. */
bool mistake_is_plain(const Session *session, const Trial *failed);

/* Why no trial can tell anything with these inputs, or NULL. */
char *mistake_in_inputs(const Session *session, const Failure *failure);

/* `reason` is ours to add to BOLT's words, or NULL. `was_shown`: the user has seen those. */
void mistake_note(Outcome *outcome, const Failure *failure, const char *reason, bool was_shown);
