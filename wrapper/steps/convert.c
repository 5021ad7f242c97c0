/* perf2bolt. When it fails or writes no record, perf says why: its messages differ by version. */
#include <string.h>

#include "bolt/handover.h"
#include "profiles/profile.h"
#include "steps/steps.h"
#include "support/console.h"
#include "support/files.h"
#include "support/foreign_format.h"

enum { PROGRAMS_NAMED = 5, FIRST_WITH_BA = 22 };

/* What perf prints, or NULL. */
static char *ask_perf(const char *question, const char *option, const char *path)
{
	const char *argv[] = {"perf", question, option, "-i", path, NULL};
	g_autofree char *answer = NULL;
	int ending = 0;
	bool ran = g_spawn_sync(NULL, (char **)argv, NULL,
				G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
				&answer, NULL, &ending, NULL);
	return ran && !ending ? g_steal_pointer(&answer) : NULL;
}

static void explain_other_build(const Command *command, const char *own_id, char **recorded)
{
	g_autofree char *own_name = g_path_get_basename(command->input);
	g_autoptr(Strings) programs = strings_new();
	for (char **line = recorded; *line; line++) {
		const char *path = text_after(*line, " ");
		g_autofree char *name = path ? g_path_get_basename(path) : NULL;
		if (g_strcmp0(name, own_name) == 0) {
			say("%s was recorded on another build of %s: its build ID is %.*s, and "
			    "that of %s is %s",
			    command->profile, own_name, (int)(path - *line - 1), *line,
			    command->input, own_id);
			say("record again with this build. -ignore-build-id is right only if the "
			    "code is the same");
			return;
		}
		if (path && *path == '/')
			strings_add(programs, path);
	}

	g_autofree char *others = strings_summary(programs, PROGRAMS_NAMED);
	say("%s has no samples of %s (build ID %s)%s%s", command->profile, command->input, own_id,
	    *others ? ", only of " : "", others);
	say("record a longer run of this very file");
}

static bool explain_build_id(const Command *command)
{
	g_autofree char *own_id = ask_perf("buildid-list", "-f", command->input);
	g_autofree char *listing = ask_perf("buildid-list", "-f", command->profile);
	if (!own_id || !listing || !*g_strstrip(own_id) || !*listing || strstr(listing, own_id))
		return false;
	g_auto(GStrv) recorded = g_strsplit(listing, "\n", -1);
	explain_other_build(command, own_id, recorded);
	return true;
}

static bool explain_branch_records(const Command *command, const Program *bolt)
{
	static const char *const without_branches[] = {"nl", "ba", "basic-events", "spe", "itrace"};
	for (size_t i = 0; i < G_N_ELEMENTS(without_branches); i++)
		if (arguments_enable(command->arguments, without_branches[i]))
			return false;
	g_autofree char *events = ask_perf("evlist", "-v", command->profile);
	if (!events || strstr(events, "BRANCH_STACK"))
		return false;

	say("%s was recorded without branch records, which perf2bolt expects", command->profile);
	say("record with `perf record -e cycles:u -j any,u`. Where the machine has none, as most "
	    "virtual ones, add %s to perf2bolt for a smaller gain, or use llvm-bolt -instrument",
	    bolt->major >= FIRST_WITH_BA ? "-ba" : "-nl");
	return true;
}

static bool has_no_records(const char *path)
{
	g_autoptr(Profile) profile = path ? profile_read(path, NULL) : NULL;
	return profile && !g_hash_table_size(profile->functions);
}

static bool explain_recording(const Command *command, const Program *bolt, bool has_failed)
{
	const char *format = file_foreign_format(command->profile);
	if (format)
		say("%s is %s", command->profile, format);
	if (format || profile_format(command->profile) != PROFILE_PERF)
		return format;

	bool ignores_id = arguments_enable(command->arguments, "ignore-build-id");
	return ((!ignores_id || !has_failed) && explain_build_id(command)) ||
	       (!has_failed && explain_branch_records(command, bolt));
}

bool step_convert(const StepCall *step, int *status, GError **error)
{
	g_autoptr(Program) bolt = program_find_bolt(step->chosen_bolt, step->own_name, error);
	if (!bolt || !program_stand_by(bolt, step->own_name, step->words, status, error))
		return false;

	g_autoptr(Command) command = command_parse(step->words, &bolt_tool, NULL);
	const Argument *recording = command ? arguments_find(command->arguments, "perfdata") : NULL;
	if (!recording || !recording->value || !command->input)
		return true;
	command->profile = recording->value;

	bool is_empty = !*status && has_no_records(command->output);
	if (is_empty)
		say("%s has no records of any function, so BOLT would optimize nothing or refuse "
		    "it",
		    command->output);
	if ((*status == 1 || is_empty) && !explain_recording(command, bolt, *status) && is_empty)
		say("no sample of %s lies in a function of %s; record a longer run of this very "
		    "file",
		    command->profile, command->input);
	return true;
}
