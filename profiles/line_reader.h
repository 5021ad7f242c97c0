/* The lines of a text file, however an editor saved it, in bounded memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PROFILE_ERROR g_quark_from_static_string("boltguard-profile")
enum { PROFILE_ERROR_UNREADABLE, PROFILE_ERROR_LIMIT };

#define PROFILE_LINE_LIMIT (1 << 20)

typedef enum { ENDS_LF, ENDS_CR, ENDS_WITH_FILE } LineEnd; /* ENDS_CR includes CRLF. */

typedef struct {
	uint64_t number;
	const char *text; /* Not terminated; valid until the next line is read. */
	size_t length;
	LineEnd end;
	bool byte_order_mark; /* One stood before the text. */
} Line;

typedef struct LineReader LineReader;

LineReader *line_reader_open(const char *path, GError **error);
void line_reader_close(LineReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineReader, line_reader_close)

/* False at the end of the file, or with `error` set. UTF-16 comes out as UTF-8. */
bool line_reader_next(LineReader *reader, Line *line, GError **error);
