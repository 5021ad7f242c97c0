#include "run/stamps.h"

#include <sys/stat.h>

#include "support/error.h"
#include "support/files.h"

typedef struct {
	const char *path;
	struct stat status;
	bool is_binary;
} Stamp;

struct Stamps {
	GArray *all;
};

/* As in `-data=p.yaml -w=p.yaml`. */
static bool is_also_written(const Command *command, const char *path)
{
	for (guint i = 0; i < command->arguments->len; i++) {
		const Argument *argument = command->arguments->pdata[i];
		if ((argument->traits & WRITES_FILE) && argument->value &&
		    file_is_same(argument->value, path))
			return true;
	}
	return false;
}

Stamps *stamps_take(const Command *command)
{
	Stamps stamps = {g_array_new(FALSE, FALSE, sizeof(Stamp))};
	for (guint i = 0; i < command->arguments->len; i++) {
		const Argument *argument = command->arguments->pdata[i];
		Stamp stamp = {argument->value, .is_binary = argument == command->input_argument};
		bool is_read = stamp.is_binary ||
			       ((argument->traits & READS_FILE) && !argument->overridden_by);
		if (is_read && stamp.path && stat(stamp.path, &stamp.status) == 0 &&
		    S_ISREG(stamp.status.st_mode) && !is_also_written(command, stamp.path))
			g_array_append_val(stamps.all, stamp);
	}
	return g_memdup2(&stamps, sizeof stamps);
}

void stamps_free(Stamps *stamps)
{
	g_array_unref(stamps->all);
	g_free(stamps);
}

/* Not the time of the last change of status, which a new hard link moves too. */
static bool is_unchanged(const struct stat *then, const struct stat *now)
{
	return now->st_dev == then->st_dev && now->st_ino == then->st_ino &&
	       now->st_size == then->st_size && now->st_mtim.tv_sec == then->st_mtim.tv_sec &&
	       now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

static bool check(const Stamps *stamps, bool binary_only, GError **error)
{
	for (guint i = 0; i < stamps->all->len; i++) {
		const Stamp *stamp = &g_array_index(stamps->all, Stamp, i);
		struct stat now;
		if (binary_only && !stamp->is_binary)
			continue;
		bool exists = stat(stamp->path, &now) == 0;
		if (!exists || !is_unchanged(&stamp->status, &now))
			return fail(error,
				    "%s was %s while boltguard worked on it, so nothing can be "
				    "verified against it; run the command again once the build "
				    "leaves it alone",
				    stamp->path, exists ? "changed" : "removed");
	}
	return true;
}

bool stamps_check_all(const Stamps *stamps, GError **error)
{
	return check(stamps, false, error);
}

bool stamps_check_binary(const Stamps *stamps, GError **error)
{
	return check(stamps, true, error);
}
