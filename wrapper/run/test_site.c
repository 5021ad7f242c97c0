#include "run/test_site.h"

#include <string.h>
#include <sys/statvfs.h>

#include "support/files.h"

enum { SHORT_PATH = 24 }; /* Leaves a test half of the 108 bytes that a socket's path may have. */

bool folder_lets_programs_run(const char *folder)
{
	struct statvfs disk;
	return statvfs(folder, &disk) != 0 || !(disk.f_flag & ST_NOEXEC);
}

/* In the first of the folders where programs can be written and run; or NULL. */
static Workspace *runnable_workspace(const char *const *folders)
{
	Workspace *workspace = NULL;
	for (; *folders && !workspace; folders++)
		if (folder_lets_programs_run(*folders))
			workspace = workspace_new(*folders, NULL);
	return workspace;
}

static Workspace *temporary_workspace(void)
{
	const char *folders[] = {g_get_tmp_dir(), "/tmp", "/var/tmp", NULL};
	g_autofree char *users = file_real_path(folders[0]);
	bool is_short = users && strlen(users) <= SHORT_PATH;
	return runnable_workspace(is_short ? folders : folders + 1);
}

bool test_site_move(TestSite *site, const Session *session, Placement placement)
{
	g_autofree char *input = file_follow_links(session->command->input);
	g_autofree char *input_folder = g_path_get_dirname(input);
	g_autofree char *output_folder = g_path_get_dirname(session->workspace->root);
	bool runs_here = folder_lets_programs_run(output_folder);
	g_clear_pointer(&site->stage, workspace_free);
	site->placement = placement;

	if (placement == PLACE_BESIDE_INPUT) {
		if (!file_is_same(input_folder, output_folder))
			site->stage = runnable_workspace((const char *[]){input_folder, NULL});
		return site->stage != NULL;
	}
	/* Where nothing may run, a test that only reads the file or emulates it can still pass. */
	if (placement != PLACE_BESIDE_OUTPUT && !runs_here)
		site->stage = runnable_workspace(
			(const char *[]){g_get_tmp_dir(), "/tmp", "/var/tmp", ".", NULL});
	return true;
}

void test_site_clear(TestSite *site)
{
	g_clear_pointer(&site->temporary, workspace_free);
	g_clear_pointer(&site->stage, workspace_free);
}

char *test_site_temporary(TestSite *site, const Session *session, GError **error)
{
	if (!site->temporary)
		site->temporary = temporary_workspace();
	return workspace_folder(site->temporary ? site->temporary : session->workspace, error);
}

char *test_site_copy_path(const TestSite *site, const Session *session, char **folder,
			  GError **error)
{
	Workspace *stage = site->stage ? site->stage : session->workspace;
	if (site->placement >= PLACE_BESIDE_OUTPUT)
		return workspace_sibling(stage);

	g_autofree char *name = site->placement == PLACE_AS_INPUT
					? g_path_get_basename(session->command->input)
					: g_strdup(session->destination.name);
	*folder = workspace_folder(stage, error);
	return *folder ? g_build_filename(*folder, name, NULL) : NULL;
}
