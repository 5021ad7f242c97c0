/* Jansson values from text that may hold any bytes. */
#pragma once

#include <jansson.h>

#include "support/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* NULL is null. Text that is not UTF-8 is written as text_printable() writes it. */
json_t *json_text(const char *text);
/* Frees the text. */
json_t *json_taken_text(char *text);
/* NULL is the empty array. */
json_t *json_strings(const Strings *strings);
/* The inverse, where an absent array is empty too. NULL for anything else. */
Strings *json_to_strings(const json_t *array);
/* NAN is null. */
json_t *json_measure(double value);
json_t *json_count(guint64 count);
