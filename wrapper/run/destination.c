#include "run/destination.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "analysis/elf/file.h"
#include "support/error.h"
#include "support/files.h"

static DestinationKind classify(const char *output, const Destination *destination)
{
	struct stat status;
	if (!output || g_str_equal(output, "-") || g_str_has_suffix(output, "/") ||
	    g_file_test(output, G_FILE_TEST_IS_DIR))
		return DESTINATION_UNUSABLE;
	if (g_str_equal(output, "/dev/null"))
		return DESTINATION_NULL;
	/* A name for an open descriptor leads to a file that its owner would lose in a rename. */
	if (stat(output, &status) == 0 && (!S_ISREG(status.st_mode) || file_is_descriptor(output)))
		return DESTINATION_STREAM;
	bool link_loop = g_file_test(destination->path, G_FILE_TEST_IS_SYMLINK);
	return g_file_test(destination->folder, G_FILE_TEST_IS_DIR) && !link_loop
		       ? DESTINATION_FILE
		       : DESTINATION_UNUSABLE;
}

Destination destination_of(const char *output)
{
	Destination destination = {.path = file_follow_links(output ? output : "")};
	destination.folder = g_path_get_dirname(destination.path);
	destination.kind = classify(output, &destination);
	destination.is_mount =
		destination.kind == DESTINATION_FILE && file_is_mount(destination.path);
	destination.name = destination.kind == DESTINATION_UNUSABLE ? g_strdup("a.out")
								    : g_path_get_basename(output);
	if (destination.kind == DESTINATION_STREAM) {
		g_free(destination.path);
		destination.path = g_strdup(output);
	}
	return destination;
}

void destination_clear(Destination *destination)
{
	g_free(destination->path);
	g_free(destination->folder);
	g_free(destination->name);
}

/* A file that is mounted, as into a container, can only be written in place. */
static bool move(const char *from, const char *to, GError **error)
{
	if (rename(from, to) == 0)
		return true;
	if (errno != EBUSY && errno != EXDEV && !file_is_mount(to))
		return fail_errno(error, "cannot write %s", to);
	return g_file_test(to, G_FILE_TEST_EXISTS) ? file_overwrite(from, to, error)
						   : file_copy(from, to, error);
}

static bool move_companions(const Destination *destination, const char *file, GError **error)
{
	g_autofree char *source = g_path_get_dirname(file);
	g_autoptr(GDir) folder = g_dir_open(source, 0, NULL);
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *from = g_build_filename(source, name, NULL);
		g_autofree char *to = g_build_filename(destination->folder, name, NULL);
		if (!g_str_equal(name, destination->name) && !move(from, to, error))
			return false;
	}
	return true;
}

bool destination_publish(const Destination *destination, const char *file, GError **error)
{
	struct stat earlier;
	if (destination->kind == DESTINATION_STREAM)
		return file_copy(file, destination->path, error);
	if (destination->kind != DESTINATION_FILE)
		return true;
	/* BOLT sets the mode of a binary, and leaves that of a profile as it finds it. */
	if (elf_is_not_elf(file) && stat(destination->path, &earlier) == 0)
		chmod(file, earlier.st_mode & 0777);
	return move_companions(destination, file, error) && move(file, destination->path, error);
}
