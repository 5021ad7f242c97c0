/* What `inspect` says first: whether BOLT can handle these inputs, and what to change. */
#pragma once

#include "job/outcome.h"

typedef struct {
	const char *verdict; /* yes, risky or no */
	char *sentence;
	Strings *changes;
} Answer;

Answer answer_for(const Outcome *outcome);
void answer_clear(Answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)
