#include "trial/rig.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/elf_decompress.h"
#include "profiles/profile_copy.h"
#include "support/error.h"
#include "support/files.h"

/* Beside the output: it is renamed from there, and a launcher's other machines can see it. */
static Workspace *open_workspace(const Rig *rig, bool beside_output, bool publishes, GError **error)
{
	if (beside_output && publishes)
		return workspace_new(rig->destination.folder, error);
	Workspace *workspace = beside_output ? workspace_new(rig->destination.folder, NULL) : NULL;
	if (!workspace && (rig->launcher || rig->settings->test))
		workspace = workspace_new(".", NULL);
	if (!workspace)
		workspace = workspace_new(g_get_tmp_dir(), NULL);
	return workspace ? workspace : workspace_new("/tmp", error);
}

bool rig_init(Rig *rig, const Settings *settings, Command *command, Program *bolt, bool publishes,
	      GError **error)
{
	g_autofree char *mode = g_path_get_basename(bolt->name);
	*rig = (Rig){.settings = settings, .command = command, .bolt = bolt};
	rig->supervisor = supervisor_new();
	rig->destination = destination_of(command->output);
	rig->writes_binary = command_writes_binary(command) && !g_str_has_prefix(mode, "perf2bolt");

	g_auto(GStrv) launcher = NULL;
	if (settings->launcher && !g_shell_parse_argv(settings->launcher, NULL, &launcher, NULL))
		return fail(error, "--guard-launcher is not a command: %s", settings->launcher);
	if (launcher)
		rig->launcher = strings_from((const char *const *)launcher);

	bool beside_output = rig->destination.kind == DESTINATION_FILE;
	if (!publishes)
		command_ensure_output(command);
	rig->workspace = open_workspace(rig, beside_output, publishes, error);
	return rig->workspace != NULL;
}

void rig_clear(Rig *rig)
{
	supervisor_free(rig->supervisor);
	g_clear_pointer(&rig->workspace, workspace_free);
	g_clear_pointer(&rig->facts, facts_free);
	g_clear_pointer(&rig->launcher, g_ptr_array_unref);
	destination_clear(&rig->destination);
	for (Mend mend = 0; mend < MEND_COUNT; mend++)
		g_free(rig->mended[mend]);
	g_clear_error(&rig->error);
}

void rig_fail(Rig *rig, GError *error)
{
	if (rig->error)
		g_error_free(error);
	else
		rig->error = error;
}

bool rig_inspect(Rig *rig)
{
	GError *error = NULL;
	if (!rig->facts)
		rig->facts = facts_gather(rig->supervisor, rig->command, rig->bolt, &error);
	if (error)
		rig_fail(rig, error);
	return rig->facts != NULL;
}

typedef struct {
	Mend mend;
	const char *source, *copy;
	GHashTable *functions;
} CopyJob;

static bool write_decompressed(const CopyJob *job, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(job->source, error);
	int fd = file ? open(job->copy, O_WRONLY | O_CREAT | O_CLOEXEC, 0700) : -1;
	if (fd < 0)
		return false;
	bool written = elf_write_decompressed(file, fd, error);
	close(fd);

	/* BOLT looks for a DWARF package beside its input. */
	g_autofree char *package = g_strconcat(job->source, ".dwp", NULL);
	g_autofree char *real_package = file_real_path(package);
	g_autofree char *link = g_strconcat(job->copy, ".dwp", NULL);
	return written && (!real_package || symlink(real_package, link) == 0);
}

/* Prints nothing but the reason why the disk took no copy. */
static void run_copy_job(void *data)
{
	const CopyJob *job = data;
	g_autoptr(GError) error = NULL;
	if (job->mend == MEND_DECOMPRESS
		    ? write_decompressed(job, &error)
		    : profile_write_copy(job->source, job->copy, job->functions, &error))
		return;
	if (error && error->domain == G_FILE_ERROR)
		write_all(STDOUT_FILENO, error->message, strlen(error->message));
	_exit(1);
}

static char *write_copy(Rig *rig, CopyJob job)
{
	GError *error = NULL;
	ChildExit exit = {0};
	g_autofree char *folder = workspace_folder(rig->workspace, &error);
	g_autofree char *name = g_path_get_basename(job.source);
	g_autofree char *copy = folder ? g_build_filename(folder, name, NULL) : NULL;
	job.copy = copy;
	ChildSpec spec = {.function = run_copy_job, .function_data = &job, .separate_stderr = true};
	g_autoptr(GString) reason =
		copy ? supervisor_run(rig->supervisor, &spec, PATH_MAX, &exit, &error) : NULL;
	if (reason && reason->len)
		fail(&error, "cannot write a copy of %s: %s", job.source, reason->str);
	if (error)
		rig_fail(rig, error);
	return !error && child_succeeded(&exit) ? g_steal_pointer(&copy) : NULL;
}

bool rig_mend(Rig *rig, Mend mend)
{
	const char *source = mend == MEND_DECOMPRESS ? rig->command->input : rig->command->profile;
	if (!rig->mended[mend] && source)
		rig->mended[mend] = write_copy(rig, (CopyJob){.mend = mend, .source = source});
	return rig->mended[mend] != NULL;
}

char *rig_cut_profile(Rig *rig, const Strings *functions)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0, index = 0; i < functions->len; i++) {
		if (!facts_find(rig->facts, functions->pdata[i], &index))
			continue;
		const Strings *aliases = facts_function(rig->facts, index)->names;
		for (guint alias = 0; alias < aliases->len; alias++)
			g_hash_table_add(names, aliases->pdata[alias]);
	}
	return write_copy(rig, (CopyJob){MEND_PROFILE, rig->command->profile, NULL, names});
}

const char *rig_input(const Rig *rig, const Config *config)
{
	return config->mends & 1U << MEND_DECOMPRESS ? rig->mended[MEND_DECOMPRESS]
						     : rig->command->input;
}

const char *rig_profile(const Rig *rig, const Config *config)
{
	return config->mends & 1U << MEND_PROFILE ? rig->mended[MEND_PROFILE]
						  : rig->command->profile;
}
