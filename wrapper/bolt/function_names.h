/* Function names as BOLT selects by them and as people read them. */
#pragma once

#include "bolt/command.h"

/* A pattern for -skip-funcs that matches this name. */
char *function_pattern(const char *name);

/* The name, followed by its demangled form if it is C++. */
char *function_readable(const char *name);

/* The first few, each readable, and how many more there are. */
char *functions_readable(const Strings *names);

/* Without what a rebuild changes: the number of a local, and suffixes of cloning and LTO. */
char *function_stem(const char *name);

/* The entries of the options with a trait (SKIPS_FUNCTIONS or PICKS_FUNCTIONS), files read. */
Strings *function_entries(const Arguments *arguments, unsigned trait, bool exact);

/* `option`, which ends in `=`, with the entries; as several words if they are many. */
Strings *function_list_words(const char *option, const Strings *entries);

/* Whether a -funcs option restricts BOLT; one with an empty list does not. */
bool functions_are_picked(const Arguments *arguments);

bool function_pattern_is_literal(const char *pattern);

typedef struct FunctionMatcher FunctionMatcher;

/* Matches as BOLT does. `exact` may be NULL. */
FunctionMatcher *function_matcher_new(const Strings *patterns, const Strings *exact);
void function_matcher_free(FunctionMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FunctionMatcher, function_matcher_free)

/* A function matches by any of its names. */
bool function_matcher_matches(const FunctionMatcher *matcher, const GPtrArray *names);
