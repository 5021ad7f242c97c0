#include "profiles/line_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "support/reading.h"
#include "support/text.h"

enum { END = -1 };

struct LineReader {
	GIOChannel *channel;
	char block[1 << 16];
	gsize next, filled;
	GError *error;
	GString *text;
	uint64_t number;
	bool after_cr;
};

LineReader *line_reader_open(const char *path, GError **error)
{
	if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_UNREADABLE, "not a regular file");
		return NULL;
	}
	char start[2] = "";
	int fd = reading_open(path, 0);
	if (fd < 0) {
		g_set_error_literal(error, PROFILE_ERROR, PROFILE_ERROR_UNREADABLE,
				    g_strerror(errno));
		return NULL;
	}
	ssize_t size = pread(fd, start, sizeof start, 0);

	LineReader *reader = g_new0(LineReader, 1);
	reader->channel = g_io_channel_unix_new(fd);
	reader->text = g_string_new(NULL);
	g_io_channel_set_close_on_unref(reader->channel, TRUE);
	g_io_channel_set_buffer_size(reader->channel, sizeof reader->block);
	g_io_channel_set_encoding(reader->channel, text_encoding(start, (size_t)MAX(size, 0)),
				  NULL);
	return reader;
}

void line_reader_close(LineReader *reader)
{
	g_io_channel_unref(reader->channel);
	g_clear_error(&reader->error);
	g_string_free(reader->text, TRUE);
	g_free(reader);
}

static inline int next_byte(LineReader *reader)
{
	if (reader->next == reader->filled) {
		reader->next = reader->filled = 0;
		if (!reader->error)
			g_io_channel_read_chars(reader->channel, reader->block,
						sizeof reader->block, &reader->filled,
						&reader->error);
	}
	return reader->filled ? (unsigned char)reader->block[reader->next++] : END;
}

bool line_reader_next(LineReader *reader, Line *line, GError **error)
{
	GString *text = g_string_truncate(reader->text, 0);
	int byte = next_byte(reader);
	if (reader->after_cr && byte == '\n')
		byte = next_byte(reader);
	for (; byte != END && byte != '\n' && byte != '\r'; byte = next_byte(reader)) {
		if (text->len >= PROFILE_LINE_LIMIT) {
			g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_LIMIT,
				    "line %" G_GUINT64_FORMAT " is longer than the limit of 1 MiB",
				    reader->number + 1);
			return false;
		}
		g_string_append_c(text, (char)byte);
	}

	/* A file that is cut inside a character only has a torn last line. */
	if (reader->error &&
	    !g_error_matches(reader->error, G_CONVERT_ERROR, G_CONVERT_ERROR_PARTIAL_INPUT)) {
		g_set_error_literal(error, PROFILE_ERROR, PROFILE_ERROR_UNREADABLE,
				    reader->error->message);
		return false;
	}
	if (byte == END && !text->len)
		return false;

	reader->after_cr = byte == '\r';
	/* Files that were joined with cat have a mark on later lines too. */
	size_t mark = text_mark_length(text->str);
	*line = (Line){++reader->number, text->str + mark, text->len - mark, ENDS_LF, mark > 0};
	if (byte != '\n')
		line->end = byte == END ? ENDS_WITH_FILE : ENDS_CR;
	return true;
}
