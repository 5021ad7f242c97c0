/* A streaming reader of BOLT's fdata profiles that accepts more than BOLT does, and says when. */
#pragma once

#include "profiles/line_reader.h"

typedef enum {
	FDATA_BRANCH,
	FDATA_SAMPLE,
	FDATA_MEMORY,
	FDATA_NO_LBR, /* The two header lines. */
	FDATA_BOLTED,
	FDATA_NOISE, /* A blank line, a comment or a repeated header. */
	FDATA_TORN,
} FdataKind;

typedef struct {
	const char *name; /* Unescaped; NULL where the record has no symbol. */
	uint64_t offset;
} FdataLocation;

/* Valid until the next line is read. */
typedef struct {
	uint64_t number;
	FdataKind kind;
	const char *blemish;	       /* Why BOLT cannot take the line as it stands, or NULL. */
	bool is_misplaced, is_unended; /* Two kinds of blemish. */
	const char *clean; /* A record or header as BOLT wants it, without the newline. */
	FdataLocation from;
	FdataLocation to; /* Only in a branch. */
	uint64_t count;
} FdataLine;

typedef struct FdataReader FdataReader;

FdataReader *fdata_open(const char *path, GError **error);
void fdata_close(FdataReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FdataReader, fdata_close)

/* False at the end of the file, or with `error` set. */
bool fdata_next(FdataReader *reader, FdataLine *line, GError **error);

static inline bool fdata_is_record(const FdataLine *line)
{
	return line->kind <= FDATA_MEMORY;
}
