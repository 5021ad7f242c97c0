#include "profiles/line_reader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

typedef enum { BYTES, UTF16_LITTLE, UTF16_BIG } Encoding;

struct LineReader {
	FILE *file;
	Encoding encoding;
	GString *text;
	uint64_t number;
	bool after_cr;
};

static Encoding detect_encoding(FILE *file)
{
	int first = getc_unlocked(file), second = getc_unlocked(file);
	rewind(file);
	if (first == 0xff && second == 0xfe)
		return UTF16_LITTLE;
	return first == 0xfe && second == 0xff ? UTF16_BIG : BYTES;
}

LineReader *line_reader_open(const char *path, GError **error)
{
	if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_UNREADABLE, "not a regular file");
		return NULL;
	}
	FILE *file = fopen(path, "rbe");
	if (!file) {
		g_set_error_literal(error, PROFILE_ERROR, PROFILE_ERROR_UNREADABLE,
				    g_strerror(errno));
		return NULL;
	}
	LineReader *reader = g_new0(LineReader, 1);
	reader->file = file;
	reader->encoding = detect_encoding(file);
	reader->text = g_string_new(NULL);
	return reader;
}

void line_reader_close(LineReader *reader)
{
	fclose(reader->file);
	g_string_free(reader->text, TRUE);
	g_free(reader);
}

static inline int next_unit(LineReader *reader)
{
	int first = getc_unlocked(reader->file);
	if (reader->encoding == BYTES || first == EOF)
		return first;
	int second = getc_unlocked(reader->file);
	if (second == EOF)
		return EOF;
	return reader->encoding == UTF16_LITTLE ? second << 8 | first : first << 8 | second;
}

bool line_reader_next(LineReader *reader, Line *line, GError **error)
{
	GString *text = g_string_truncate(reader->text, 0);
	int unit = next_unit(reader);
	if (reader->after_cr && unit == '\n')
		unit = next_unit(reader);
	for (; unit != EOF && unit != '\n' && unit != '\r'; unit = next_unit(reader)) {
		if (text->len >= PROFILE_LINE_LIMIT) {
			g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_LIMIT,
				    "line %" G_GUINT64_FORMAT " is longer than the limit of 1 MiB",
				    reader->number + 1);
			return false;
		}
		if (reader->encoding == BYTES)
			g_string_append_c(text, (char)unit);
		else
			g_string_append_unichar(text, (gunichar)unit);
	}
	if (ferror(reader->file)) {
		g_set_error_literal(error, PROFILE_ERROR, PROFILE_ERROR_UNREADABLE,
				    g_strerror(errno));
		return false;
	}
	if (unit == EOF && !text->len)
		return false;

	reader->after_cr = unit == '\r';
	/* Files that were joined with cat have a mark on later lines too. */
	size_t mark = g_str_has_prefix(text->str, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
	*line = (Line){++reader->number, text->str + mark, text->len - mark, ENDS_LF, mark > 0};
	if (unit != '\n')
		line->end = unit == EOF ? ENDS_WITH_FILE : ENDS_CR;
	return true;
}
