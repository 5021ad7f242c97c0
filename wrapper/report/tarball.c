#include "report/tarball.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "process/signals.h"
#include "run/destination.h"
#include "run/workspace.h"
#include "support/error.h"
#include "support/files.h"

struct Tarball {
	struct archive *writer;
	Destination destination;
	Workspace *workspace;
	char *draft;
	GError *error;
};

static void note_failure(Tarball *tarball)
{
	int number = archive_errno(tarball->writer);
	if (!tarball->error)
		fail(&tarball->error, "cannot write %s: %s", tarball->destination.path,
		     number > 0 ? g_strerror(number) : archive_error_string(tarball->writer));
}

Tarball *tarball_begin(const char *path)
{
	Tarball *tarball = g_new0(Tarball, 1);
	tarball->writer = archive_write_new();
	tarball->destination = destination_of(path);
	bool is_file = tarball->destination.kind == DESTINATION_FILE;
	if (tarball->destination.kind == DESTINATION_UNUSABLE)
		fail(&tarball->error, "cannot write %s: not a path for a file", path);
	else
		tarball->workspace = workspace_new(
			is_file ? tarball->destination.folder : g_get_tmp_dir(), &tarball->error);
	g_autofree char *folder =
		tarball->workspace ? workspace_folder(tarball->workspace, &tarball->error) : NULL;
	if (!folder)
		return tarball;
	tarball->draft = g_build_filename(folder, tarball->destination.name, NULL);
	archive_write_add_filter_gzip(tarball->writer);
	archive_write_set_options(tarball->writer, "gzip:!timestamp");
	archive_write_set_format_gnutar(tarball->writer);
	if (archive_write_open_filename(tarball->writer, tarball->draft))
		note_failure(tarball);
	return tarball;
}

static void add(Tarball *tarball, const char *name, const char *bytes, size_t size, bool executable)
{
	enum { STEP = 1 << 20 };
	if (tarball->error)
		return;
	struct archive_entry *entry = archive_entry_new();
	archive_entry_copy_pathname(entry, name);
	archive_entry_set_filetype(entry, AE_IFREG);
	archive_entry_set_perm(entry, executable ? 0755 : 0644);
	archive_entry_set_size(entry, (la_int64_t)size);
	archive_entry_set_mtime(entry, 1, 0); /* tar warns of 0. */
	if (archive_write_header(tarball->writer, entry) < ARCHIVE_WARN)
		note_failure(tarball);
	archive_entry_free(entry);
	for (size_t done = 0; done < size && !tarball->error; done += STEP) {
		if (signals_interrupted())
			fail(&tarball->error, "interrupted");
		else if (archive_write_data(tarball->writer, bytes + done, MIN(size - done, STEP)) <
			 0)
			note_failure(tarball);
	}
}

void tarball_add_text(Tarball *tarball, const char *name, const char *text, bool executable)
{
	add(tarball, name, text, strlen(text), executable);
}

void tarball_add_file(Tarball *tarball, const char *name, const char *path)
{
	g_autoptr(GMappedFile) file =
		tarball->error ? NULL : g_mapped_file_new(path, FALSE, &tarball->error);
	if (file)
		add(tarball, name, g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
		    access(path, X_OK) == 0);
}

bool tarball_finish(Tarball *tarball, GError **error)
{
	if (!tarball->error && archive_write_close(tarball->writer))
		note_failure(tarball);
	archive_write_free(tarball->writer);
	bool written = !tarball->error &&
		       destination_publish(&tarball->destination, tarball->draft, &tarball->error);
	if (!written)
		g_propagate_error(error, tarball->error);
	g_clear_pointer(&tarball->workspace, workspace_free);
	destination_clear(&tarball->destination);
	g_free(tarball->draft);
	g_free(tarball);
	return written;
}
