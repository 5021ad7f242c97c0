#include "run/session.h"

#include "support/files.h"

Workspace *session_workspace(const Settings *settings, const Destination *destination,
			     bool publishes, GError **error)
{
	const char *beside_output =
		destination->kind == DESTINATION_FILE ? destination->folder : NULL;
	if (beside_output && publishes && !destination->is_mount)
		return workspace_new(beside_output, error);

	Workspace *workspace = beside_output ? workspace_new(beside_output, NULL) : NULL;
	if (!workspace && (settings->launcher || settings->test))
		workspace = workspace_new(".", NULL);
	if (!workspace)
		workspace = workspace_new(g_get_tmp_dir(), NULL);
	return workspace ? workspace : workspace_new("/tmp", error);
}

static GPtrArray *list_other_bolts(const Settings *settings, const Program *own)
{
	if (!(settings->allow & ALLOW_OTHER_BOLT) && !settings->repair)
		return g_ptr_array_new();
	GPtrArray *bolts = program_installed_bolts();
	for (guint i = bolts->len; i-- > 0;)
		if (g_str_equal(((const Program *)bolts->pdata[i])->real_path, own->real_path))
			g_ptr_array_remove_index(bolts, i);
	return bolts;
}

const Program *session_other_bolt(const Session *session, const char *name)
{
	for (guint i = 0; name && i < session->other_bolts->len; i++)
		if (g_str_equal(((const Program *)session->other_bolts->pdata[i])->name, name))
			return session->other_bolts->pdata[i];
	return NULL;
}

Session *session_new(const Settings *settings, Command *command, const Program *bolt,
		     bool publishes, GError **error)
{
	Session *session = g_new0(Session, 1);
	*session = (Session){
		.settings = settings,
		.command = command,
		.bolt = bolt,
		.other_bolts = list_other_bolts(settings, bolt),
		.input_megabytes = file_megabytes(command->input),
		.stamps = stamps_take(command),
		.destination = destination_of(command->output),
		.publishes = publishes,
		.writes_binary =
			command_writes_binary(command) && !program_is_other_mode(bolt->name),
		.mends_outputs = !settings->never_mends,
		.accepted_risks = settings->allow & (ALLOW_UNPROVED | ALLOW_FOLDED_ADDRESSES),
		.supervisor = supervisor_new(),
	};
	session->copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	if (!publishes)
		command_ensure_output(command);

	session->workspace = session_workspace(settings, &session->destination, publishes, error);
	if (!session->workspace)
		g_clear_pointer(&session, session_free);
	return session;
}

void session_free(Session *session)
{
	supervisor_free(session->supervisor);
	g_clear_pointer(&session->workspace, workspace_free);
	g_hash_table_unref(session->copies);
	stamps_free(session->stamps);
	g_ptr_array_unref(session->other_bolts);
	destination_clear(&session->destination);
	g_free(session);
}
