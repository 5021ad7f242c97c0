/* `@file` arguments, as LLVM reads them. */
#pragma once

#include "support/text.h"

#define RESPONSE_NESTING_LIMIT 64
#define RESPONSE_BYTES_LIMIT (64 << 20) /* Over all files of one command. */

Strings *response_split(const char *text, size_t size);

/* The inverse of response_split(), for words that are not empty. */
char *response_join(const Strings *words);

/*
 * Replaces each `@file` by its words. One that cannot be read stays as it is, and so does one
 * that includes itself, which also sets `*circular`. Fails only past a limit.
 */
Strings *response_expand(const Strings *words, bool *circular, GError **error);
