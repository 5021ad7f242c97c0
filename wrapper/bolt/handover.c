#include "bolt/handover.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/signals.h"
#include "support/error.h"

enum { SIGNAL_STATUS = 128 };

bool program_become(const Program *program, const char *name, const Strings *words, GError **error)
{
	g_autoptr(Strings) argv = strings_new();
	strings_add(argv, name);
	strings_add_all(argv, words);
	g_setenv(NESTED_VARIABLE, "1", TRUE);
	signals_restore();
	execv(program->real_path, strings_vector(argv));
	return fail_errno(error, "cannot run %s", program->name);
}

static void die_with_parent(gpointer unused G_GNUC_UNUSED)
{
	signals_restore();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool program_stand_by(const Program *program, const char *name, const Strings *words, int *status,
		      GError **error)
{
	g_autoptr(Strings) argv =
		strings_from((const char *const[]){program->real_path, name, NULL});
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), NESTED_VARIABLE, "1", TRUE);
	GSpawnFlags flags = G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_CHILD_INHERITS_STDIN |
			    G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
	strings_add_all(argv, words);

	int ending = 0;
	signals_restore();
	bool ran = g_spawn_sync(NULL, strings_vector(argv), environment, flags, die_with_parent,
				NULL, NULL, NULL, &ending, error);
	*status = WIFSIGNALED(ending) ? SIGNAL_STATUS + WTERMSIG(ending) : WEXITSTATUS(ending);
	return ran;
}
