#include "cli/commands.h"

#include <unistd.h>

#include "cli/outputs.h"
#include "process/signals.h"
#include "recover/job.h"
#include "report/baseline.h"
#include "report/progress.h"
#include "support/error.h"
#include "support/files.h"

static bool explain(Result *result, const Strings *words, GError **error)
{
	const char *path =
		words->len && !g_str_equal(words->pdata[0], "-") ? words->pdata[0] : NULL;
	if (words->len > 1)
		return fail(error, "explain takes one log: boltguard explain [LOG]");
	if (path && result->settings->report && file_is_same(path, result->settings->report))
		return fail(error, "--guard-report would overwrite %s; choose another name", path);
	g_autoptr(GString) text = outputs_check(result, error)
					  ? file_read_text(path, EXPLAINED_LOG_LIMIT, error)
					  : NULL;
	if (!text)
		return false;
	g_autoptr(Explanation) explanation = explanation_read(text->str, text->len);
	result->explanation = explanation;
	result->outcome = explanation->failure ? OUTCOME_FAILED : OUTCOME_UNKNOWN;
	result->status = !explanation->failure;
	return outputs_write(result, error);
}

static bool inspect(Result *result, Program *bolt, GError **error)
{
	if (!result->command->input)
		return fail(error,
			    "inspect needs a binary: boltguard inspect BINARY [BOLT-ARGS...]");
	g_autoptr(Supervisor) supervisor = supervisor_new();
	if (bolt->real_path)
		program_ask_version(bolt, supervisor);
	g_autoptr(Facts) facts = facts_gather(supervisor, result->command, bolt, error);
	if (!facts)
		return false;
	if (facts->refusal)
		return fail(error, "%s", facts->refusal);
	result->bolt = bolt;
	result->facts = facts;
	for (guint i = 0; i < facts->findings->len; i++)
		result->status |=
			((const Finding *)facts->findings->pdata[i])->level == LEVEL_ERROR;
	return outputs_write(result, error);
}

static void settle_status(Result *result)
{
	bool all_accepted = !result->mistake, isolated = false;
	for (guint i = 0; i < result->faults->len; i++) {
		const Fault *fault = result->faults->pdata[i];
		all_accepted &= fault->accepted;
		isolated |= fault->minimal;
	}
	if (result->mode == MODE_CHECK)
		result->status = !(all_accepted &&
				   (result->faults->len || result->outcome == OUTCOME_HEALTHY));
	else if (result->mode == MODE_BISECT)
		result->status = !isolated;
}

static bool run_job(Result *result, Program *bolt, GError **error)
{
	const char *baseline_path = result->mode == MODE_CHECK ? result->settings->baseline : NULL;
	g_autoptr(Baseline) baseline = baseline_path ? baseline_read(baseline_path, error) : NULL;
	if (baseline_path && !baseline)
		return false;
	Progress progress;
	g_autoptr(Job) job = job_run(result, bolt, progress_observer(&progress), error);
	progress_finish(&progress);
	if (!job)
		return false;
	if (baseline)
		baseline_apply(baseline, result);
	settle_status(result);
	return outputs_write_bundle(result, error) && job_publish(job, error) &&
	       outputs_write(result, error);
}

/* For --version and the like, and for a command that cannot be read: BOLT says what it has to. */
static bool become_bolt(const Program *bolt, const Command *command, GError **error)
{
	g_autoptr(Strings) argv = strings_new();
	strings_add(argv, bolt->name);
	strings_add_all(argv, command->given);
	g_setenv(NESTED_VARIABLE, "1", TRUE);
	signals_restore();
	execv(bolt->real_path, strings_vector(argv));
	return fail_errno(error, "cannot run %s", bolt->name);
}

static bool run_on_bolt(Result *result, const Strings *words, const char *own_name, GError **error)
{
	const char *chosen = result->settings->bolt;
	bool needs_bolt = result->mode != MODE_INSPECT || chosen;
	if (!words->len && result->mode != MODE_DROP_IN)
		return fail(error,
			    "%s needs BOLT's arguments, such as: app -o app.out -data=app.fdata",
			    mode_id(result->mode));
	g_autoptr(Program) bolt = program_find_bolt(chosen, own_name, needs_bolt ? error : NULL);
	if (!bolt && !needs_bolt)
		bolt = g_new0(Program, 1);
	g_autoptr(Command) command = bolt ? command_parse(words, true, error) : NULL;
	if (!command)
		return false;
	result->command = command;
	bool informs = arguments_have_trait(command->arguments, INFORMATIONAL);
	if (result->mode == MODE_DROP_IN && (informs || command->circular))
		return become_bolt(bolt, command, error);
	if (command->circular)
		return fail(error, "a response file includes itself");
	if (informs)
		return fail(error, "%s takes the arguments of a BOLT run; see `boltguard help`",
			    mode_id(result->mode));
	if (!outputs_check(result, error))
		return false;
	return result->mode == MODE_INSPECT ? inspect(result, bolt, error)
					    : run_job(result, bolt, error);
}

/* Each would be written to the current folder, and a trial can redirect only one `-o`. */
static bool compiles_several_files(const Command *command)
{
	guint inputs = 0;
	for (guint i = 0; i < command->arguments->len; i++)
		inputs += !*((const Argument *)command->arguments->pdata[i])->name;
	return inputs > 1 && !command->output && arguments_find(command->arguments, "c");
}

/* `words` are "--", the tool and its arguments. */
static bool run_on_tool(Result *result, const Strings *words, GError **error)
{
	if (words->len < 2)
		return fail(error, "bisect -- needs a command, such as: clang -O2 -c file.c");
	g_autoptr(Program) tool = program_find(words->pdata[1], error);
	g_autoptr(Strings) arguments = strings_from((const char *const *)words->pdata + 2);
	g_autofree char *name = g_path_get_basename(words->pdata[1]);
	g_autoptr(Command) command =
		tool ? command_parse(arguments, g_str_has_prefix(name, "llvm-bolt"), error) : NULL;
	result->command = command;
	if (command && compiles_several_files(command))
		return fail(error, "give the one source file that fails: trials cannot keep "
				   "several outputs private");
	return command && outputs_check(result, error) && run_job(result, tool, error);
}

int command_run(Mode mode, const Strings *words, const Settings *settings, const char *own_name,
		GError **error)
{
	g_auto(Result) result;
	result_init(&result, mode, settings);
	bool worked;
	if (mode == MODE_EXPLAIN)
		worked = explain(&result, words, error);
	else if (mode == MODE_BISECT && words->len && g_str_equal(words->pdata[0], "--"))
		worked = run_on_tool(&result, words, error);
	else
		worked = run_on_bolt(&result, words, own_name, error);
	return worked ? result.status : STATUS_CANNOT_WORK;
}
