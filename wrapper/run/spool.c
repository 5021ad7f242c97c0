#include "run/spool.h"

#include <string.h>
#include <sys/stat.h>

#include "run/session.h"
#include "support/files.h"

struct Spool {
	Workspace *workspace;
};

static bool needs_copy(const Command *command, const Argument *argument)
{
	struct stat status;
	if (!(argument->traits & READS_FILE) || !*argument->name || !argument->value ||
	    argument->overridden_by || stat(argument->value, &status))
		return false;
	/* A trial has neither our standard input nor, through a launcher, any other descriptor. */
	if (S_ISREG(status.st_mode))
		return file_is_descriptor(argument->value);
	/* BOLT opens its profile several times, so there a pipe is a mistake of the user's. */
	return S_ISFIFO(status.st_mode) && !argument_is_main_file(command, argument);
}

static bool copy_input(Spool *spool, Command *command, Argument *argument, GError **error)
{
	g_autofree char *folder = workspace_folder(spool->workspace, error);
	g_autofree char *name = g_path_get_basename(argument->value);
	g_autofree char *copy = folder ? g_build_filename(folder, name, NULL) : NULL;
	if (!copy || !file_copy(argument->value, copy, error))
		return false;

	bool is_profile = command->profile == argument->value;
	text_set(&argument->value, copy);
	if (is_profile)
		command->profile = argument->value;
	return true;
}

Spool *spool_new(Command *command, const Settings *settings, GError **error)
{
	g_autoptr(Spool) spool = NULL;
	for (guint i = 0; i < command->arguments->len; i++) {
		Argument *argument = command->arguments->pdata[i];
		if (!needs_copy(command, argument))
			continue;
		if (!spool) {
			Destination destination = destination_of(command->output);
			spool = g_new0(Spool, 1);
			spool->workspace = session_workspace(settings, &destination, false, error);
			destination_clear(&destination);
		}
		if (!spool->workspace || !copy_input(spool, command, argument, error))
			return NULL;
	}
	return g_steal_pointer(&spool);
}

void spool_free(Spool *spool)
{
	g_clear_pointer(&spool->workspace, workspace_free);
	g_free(spool);
}

const char *spool_given_name(const Argument *argument)
{
	if (!(argument->traits & READS_FILE) || !*argument->name || !argument->value)
		return NULL;
	const char *last = argument->words->pdata[argument->words->len - 1];
	const char *given = argument->words->len > 1 ? last : text_after(last, "=");
	return g_strcmp0(given, argument->value) == 0 ? NULL : given;
}
