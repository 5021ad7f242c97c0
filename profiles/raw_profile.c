#include "profiles/raw_profile.h"

#include <stdio.h>

#include "profiles/fdata.h"
#include "support/error.h"

static void note_tear(RawProfile *raw, uint64_t line, const char *tear)
{
	if (raw->torn++)
		return;
	raw->first_torn = line;
	raw->tear = tear;
}

static void note_line(RawProfile *raw, const FdataLine *line)
{
	raw->records += fdata_is_record(line);
	if (line->kind == FDATA_TORN)
		note_tear(raw, line->number, line->blemish);
	else if (line->is_unended)
		raw->is_unended = true;
	else if (!raw->untidy && !line->is_misplaced)
		raw->untidy = line->blemish;
}

static bool read_lines(FdataReader *reader, FILE *copy, RawProfile *raw, GError **error)
{
	g_autoptr(GError) failure = NULL;
	FdataLine line = {0};
	while (fdata_next(reader, &line, &failure)) {
		note_line(raw, &line);
		if (copy && line.kind != FDATA_TORN && line.kind != FDATA_NOISE)
			fprintf(copy, "%s\n", line.clean);
	}

	/* After a power cut, the blocks that were never written read as zeros. */
	if (g_error_matches(failure, PROFILE_ERROR, PROFILE_ERROR_LIMIT))
		note_tear(raw, line.number + 1, "over 1 MiB long, and nothing is read after it");
	else if (failure)
		return fail(error, "%s", failure->message);
	return true;
}

bool raw_profile_read(const char *path, const char *copy_path, RawProfile *raw, GError **error)
{
	*raw = (RawProfile){0};
	g_autoptr(FdataReader) reader = fdata_open(path, error);
	if (!reader || !copy_path)
		return reader && read_lines(reader, NULL, raw, error);

	FILE *copy = fopen(copy_path, "wbe");
	if (!copy)
		return fail_errno(error, "cannot write %s", copy_path);
	bool is_read = read_lines(reader, copy, raw, error), is_written = !ferror(copy);
	is_written &= fclose(copy) == 0;
	return is_read && (is_written || fail_errno(error, "cannot write %s", copy_path));
}
