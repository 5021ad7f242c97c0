/*
 * A file of keyed values that several processes may append to. Each line is
 * "CHECKSUM KEY BASE64", so a damaged or half-written one is only missing.
 */
#pragma once

#include <glib.h>

typedef struct Records Records;

/* Never fails: what cannot be read is empty, and what cannot be written is forgotten. */
Records *records_open(const char *path);
void records_close(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_close)

/* NULL when absent. Keys hold no white space. */
GVariant *records_get(const Records *records, const char *key, const char *type);
/* Consumes a floating `value`. */
void records_put(Records *records, const char *key, GVariant *value);
/* Deletes the file and forgets its values. */
void records_discard(Records *records);
