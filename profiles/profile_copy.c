#include "profiles/profile_copy.h"

#include <errno.h>
#include <stdio.h>

#include "profiles/fdata.h"
#include "profiles/yaml_profile.h"

static bool is_wanted(const FdataLine *line, GHashTable *functions)
{
	const char *from = line->from.name, *to = line->to.name;
	if (!functions || !fdata_is_record(line))
		return line->kind != FDATA_NOISE && line->kind != FDATA_TORN;
	return (from || to) && (!from || g_hash_table_contains(functions, from)) &&
	       (!to || g_hash_table_contains(functions, to));
}

/* BOLT stops at a branch that follows a memory record, so those take a second pass. */
static void copy_fdata(const char *path, FILE *copy, GHashTable *functions, GError **error)
{
	bool has_memory = false, owes_header = false;
	for (int pass = 0; pass < (has_memory ? 2 : 1) && !*error; pass++) {
		g_autoptr(FdataReader) reader = fdata_open(path, error);
		FdataLine line;
		while (reader && !ferror(copy) && fdata_next(reader, &line, error)) {
			bool memory = line.kind == FDATA_MEMORY;
			has_memory |= memory;
			if (memory != (pass == 1) || !is_wanted(&line, functions))
				continue;
			if (owes_header && fdata_is_record(&line)) {
				fputs("boltedcollection\n", copy);
				owes_header = false;
			}
			if (line.kind == FDATA_BOLTED)
				owes_header = true; /* BOLT wants it after no_lbr. */
			else
				fprintf(copy, "%s\n", line.clean);
		}
	}
}

static void copy_yaml(const char *path, FILE *copy, GError **error)
{
	uint64_t start = yaml_profile_start(path);
	g_autoptr(LineReader) reader = line_reader_open(path, error);
	Line line;
	fputs("---\n", copy);
	while (reader && !ferror(copy) && line_reader_next(reader, &line, error))
		if (line.number > start)
			fprintf(copy, "%.*s\n", (int)line.length, line.text);
}

bool profile_write_copy(const char *path, const char *copy_path, GHashTable *functions,
			GError **error)
{
	GError *failure = NULL;
	bool written = false;
	FILE *copy = fopen(copy_path, "wbe");
	if (copy) {
		if (profile_format(path) == PROFILE_YAML)
			copy_yaml(path, copy, &failure);
		else
			copy_fdata(path, copy, functions, &failure);
		written = !ferror(copy);
		written &= fclose(copy) == 0;
	}
	if (failure)
		g_propagate_error(error, failure);
	else if (!written)
		g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(errno),
				    g_strerror(errno));
	return written && !failure;
}
