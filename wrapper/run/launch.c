#include "run/launch.h"

#include "support/files.h"

bool launch_wrap(Invocation *invocation, const Strings *launcher, double timeout, GError **error)
{
	g_autofree char *here = g_get_current_dir();
	g_autofree char *quoted_here = shell_word(here);
	g_autofree char *quoted_folder = shell_word(invocation->folder);
	g_autofree char *line = shell_line(invocation->argv);
	g_autofree char *path = g_build_filename(invocation->folder, "run.sh", NULL);
	/* A limit of 0 is none; --foreground keeps BOLT where the launcher can end it. */
	g_autofree char *script = g_strdup_printf(
		"cd %s || exit\n"
		"export TMPDIR=%s/tmp LLVM_DISABLE_SYMBOLIZATION=1 " NESTED_VARIABLE "=1\n"
		"ulimit -c 0\n"
		"timeout --foreground -k 1 %.3f %s 2>&1\n"
		"printf '\\n" LAUNCHED_STATUS_MARKER "%%s\\n' $?\n",
		quoted_here, quoted_folder, timeout, line);

	g_ptr_array_set_size(invocation->argv, 0);
	strings_add_all(invocation->argv, launcher);
	strings_add(invocation->argv, "/bin/sh");
	strings_add(invocation->argv, path);
	invocation->program = invocation->argv->pdata[0];
	return file_write(path, script, error);
}

bool launch_unwrap_exit(const Log *log, ChildExit *exit)
{
	enum { TIMED_OUT = 124, CANNOT_RUN = 125, NOT_FOUND = 127 };
	int status = log->launched_status;
	if (flood_reason(&log->flood))
		return true;
	exit->ending = status == TIMED_OUT ? ENDED_TIMEOUT : ENDED_EXIT;
	exit->code = status;
	/* A scheduler ends jobs for reasons of its own. */
	return status >= 0 && (status < CANNOT_RUN || status > NOT_FOUND) &&
	       !child_was_killed(exit);
}
