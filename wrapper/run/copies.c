#include "run/copies.h"

#include <errno.h>
#include <unistd.h>

#include "process/call.h"
#include "profiles/profile_copy.h"
#include "support/error.h"
#include "support/files.h"

typedef struct {
	const Mend *mend;
	GHashTable *functions; /* In place of a mend. */
	const char *source, *copy;
} CopyJob;

/* Whether it was written, and the reason if the disk was at fault. */
static GVariant *run_copy_job(const void *data)
{
	const CopyJob *job = data;
	g_autoptr(GError) error = NULL;
	bool written = job->mend
			       ? job->mend->write(job->source, job->copy, &error)
			       : profile_write_copy(job->source, job->copy, job->functions, &error);
	return g_variant_new("(b^ay)", written,
			     error && error->domain == G_FILE_ERROR ? error->message : "");
}

/* BOLT looks for a DWARF package beside its input. */
static bool link_package(const CopyJob *job, GError **error)
{
	g_autofree char *package = g_strconcat(job->source, ".dwp", NULL);
	g_autofree char *real_package = file_real_path(package);
	g_autofree char *link = g_strconcat(job->copy, ".dwp", NULL);
	return !real_package || symlink(real_package, link) == 0 ||
	       fail_errno(error, "cannot create %s", link);
}

static char *write_copy(const Session *session, CopyJob job, GError **error)
{
	g_autofree char *folder = workspace_folder(session->workspace, error);
	if (!folder)
		return NULL;
	g_autofree char *name = g_path_get_basename(job.source);
	g_autofree char *copy = g_build_filename(folder, name, NULL);
	job.copy = copy;

	CallSpec spec = {run_copy_job, &job, .answer_type = "(bay)"};
	g_autoptr(Call) call = call_run(session->supervisor, &spec, "copies an input", error);
	gboolean written = FALSE;
	const char *reason = "";
	if (call && call_result(call)->answer)
		g_variant_get(call_result(call)->answer, "(b^&ay)", &written, &reason);
	if (*reason)
		fail(error, "cannot write a copy of %s: %s%s", job.source, reason,
		     g_str_equal(reason, g_strerror(EFBIG))
			     ? "; the file size limit (ulimit -f) is too low"
			     : "");
	return written && link_package(&job, error) ? g_steal_pointer(&copy) : NULL;
}

const char *copies_path(const Session *session, MendTarget target, const Strings *mends,
			GError **error)
{
	const Command *command = session->command;
	const char *path = target == TARGET_BINARY ? command->input : command->profile;
	for (guint i = 0; path && i < mends->len; i++) {
		const Mend *mend = mend_named(mends->pdata[i]);
		if (!mend)
			return NULL;
		if (mend->target != target || !mend->write)
			continue;
		g_autofree char *key = g_strconcat(mend->id, " ", path, NULL);
		if (!g_hash_table_contains(session->copies, key))
			g_hash_table_insert(
				session->copies, g_strdup(key),
				write_copy(session, (CopyJob){mend, .source = path}, error));
		path = g_hash_table_lookup(session->copies, key);
	}
	return path;
}

char *copies_cut_profile(const Session *session, const Strings *functions, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0, index = 0; i < functions->len; i++) {
		if (!facts_find(session->facts, functions->pdata[i], &index))
			continue;
		const Strings *aliases = facts_function(session->facts, index)->names;
		for (guint alias = 0; alias < aliases->len; alias++)
			g_hash_table_add(names, aliases->pdata[alias]);
	}
	return write_copy(session, (CopyJob){NULL, names, session->command->profile, NULL}, error);
}
