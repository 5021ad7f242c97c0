/* Strings and lists of strings. Text from outside may hold any bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A GPtrArray that owns its strings. */
typedef GPtrArray Strings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Strings, g_ptr_array_unref)

Strings *strings_new(void);
Strings *strings_from(const char *const *vector);
/* A copy without the first `count`. */
Strings *strings_after(const Strings *strings, guint count);
void strings_add(Strings *strings, const char *text);
void strings_addf(Strings *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void strings_add_all(Strings *strings, const Strings *more);
void strings_add_unique(Strings *strings, const char *text);
bool strings_contain(const Strings *strings, const char *text);
bool strings_equal(const Strings *a, const Strings *b);
/* Borrows the strings. */
GHashTable *strings_as_set(const Strings *strings);
/* NULL-terminated, until the list changes. */
char **strings_vector(Strings *strings);
char *strings_join(const Strings *strings, const char *separator);
/* "a, b, c and 4 more". */
char *strings_summary(const Strings *strings, guint most);

/* As GVariant type "aay", which unlike "as" holds any bytes. */
GVariant *strings_to_variant(const Strings *strings);
Strings *strings_from_variant(GVariant *variant);

/* Quoted for sh only where needed. */
char *shell_word(const char *word);
char *shell_line(const Strings *words);

/* Valid UTF-8 on one line: control characters and stray bytes become \xNN. */
char *text_printable(const char *text);
/* The encoding that a UTF-16 byte order mark names, or NULL. */
const char *text_encoding(const char *bytes, size_t size);
/* Of the byte order mark that starts UTF-8 text, or 0. */
size_t text_mark_length(const char *text);
/* Turns a file's bytes into text without a byte order mark. */
void text_decode(GString *bytes);
/* Keeps the last `limit` bytes of all that is appended. */
void text_append_to_tail(GString *tail, const char *bytes, size_t size, size_t limit);
/* The last lines that are not blank. */
Strings *text_last_lines(const char *text, guint count);
/* Lines of at most `width` characters of valid UTF-8, broken at spaces where it has any. */
Strings *text_wrap(const char *text, glong width);
char *text_replace(const char *text, const char *old, const char *replacement);
/* What follows the first `marker`, or NULL. */
const char *text_after(const char *text, const char *marker);
bool text_has_any(const char *text, const char *const *markers);
/* The same, for markers written as "a|b". */
bool text_has_one_of(const char *text, const char *markers);
/* The first group of the first match, or NULL. */
char *text_capture(const char *text, const char *pattern);
bool text_matches(const char *text, const char *pattern);
/* A copy; NULL for NULL and for "". */
char *text_unless_empty(const char *text);
void text_set(char **field, const char *text);

/* NULL past the end. */
static inline const char *strings_at(const Strings *strings, guint index)
{
	return index < strings->len ? strings->pdata[index] : NULL;
}

static inline const char *plural(guint64 count)
{
	return count == 1 ? "" : "s";
}
