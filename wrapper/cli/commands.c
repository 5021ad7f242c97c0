#include "cli/commands.h"

#include <string.h>

#include "bolt/handover.h"
#include "cli/outputs.h"
#include "job/bench.h"
#include "job/verify_command.h"
#include "process/signals.h"
#include "report/baseline.h"
#include "report/progress.h"
#include "report/stored_report.h"
#include "run/spool.h"
#include "run/tester.h"
#include "support/console.h"
#include "support/error.h"
#include "support/files.h"
#include "support/shortage.h"

/* Each command returns NULL with `error` set when it has found nothing yet. */

static Outcome *explain(const Task *task, const Strings *words, GError **error)
{
	const char *path =
		words->len && !g_str_equal(words->pdata[0], "-") ? words->pdata[0] : NULL;
	if (words->len > 1) {
		fail(error, "explain takes one log: boltguard explain [LOG]");
		return NULL;
	}
	g_autoptr(GString) text = file_read_text(path, EXPLAINED_LOG_LIMIT, error);
	if (!text)
		return NULL;

	Outcome *outcome = outcome_new(task);
	outcome->explanation = explanation_read(text->str, text->len);
	outcome->result = outcome->explanation->failure ? RESULT_FAILED : RESULT_UNKNOWN;
	outcome->status = !outcome->explanation->failure;
	return outcome;
}

static Outcome *inspect(const Task *task, GError **error)
{
	if (!task->command->input) {
		fail(error, "inspect needs a binary: boltguard inspect BINARY [BOLT-ARGS...]");
		return NULL;
	}
	g_autoptr(Supervisor) supervisor = supervisor_new();
	if (task->bolt->real_path)
		program_ask_version(task->bolt, supervisor);
	g_autoptr(Outcome) outcome = outcome_new(task);
	const Facts *facts = outcome->facts =
		facts_gather(supervisor, task->command, task->bolt, NULL, error);
	if (!facts || (facts->refusal && !fail(error, "%s", facts->refusal)))
		return NULL;

	for (guint i = 0; i < facts->findings->len; i++)
		outcome->status |=
			((const Finding *)facts->findings->pdata[i])->level == LEVEL_ERROR;
	return g_steal_pointer(&outcome);
}

static void settle_status(Outcome *outcome)
{
	bool all_accepted = !outcome->mistake, isolated = false;
	for (guint i = 0; i < outcome->faults->len; i++) {
		const Fault *fault = outcome->faults->pdata[i];
		all_accepted &= fault->accepted;
		isolated |= fault->minimal;
	}
	if (outcome->mode == MODE_CHECK)
		outcome->status = !(all_accepted &&
				    (outcome->faults->len || outcome->result == RESULT_HEALTHY));
	else if (outcome->mode == MODE_BISECT)
		outcome->status = !isolated;
}

static RecordedRepair *read_recorded_repair(const Task *task, GError **error)
{
	g_autofree char *path = outputs_expand(task->command, task->settings->repair);
	g_autoptr(json_t) report = stored_report_read(path, "--guard-repair:", error);
	RecordedRepair *repair = report ? stored_report_repair(report, task->command, error) : NULL;
	if (report && !repair)
		g_prefix_error(error, "--guard-repair: cannot apply %s: ", path);
	return repair;
}

static Outcome *run_job(const Task *task, GError **error)
{
	const Settings *settings = task->settings;
	if (settings->test && command_writes_binary(task->command) &&
	    !test_is_usable(settings->test, error))
		return NULL;

	g_autoptr(Baseline) baseline = task->mode == MODE_CHECK && settings->baseline
					       ? baseline_read(settings->baseline, error)
					       : NULL;
	g_autoptr(RecordedRepair) recorded = task->mode == MODE_DROP_IN && settings->repair
						     ? read_recorded_repair(task, error)
						     : NULL;
	if (*error)
		return NULL;

	/* Here the first run is a trial, whose side files are redirected by the version. */
	if (task->mode != MODE_DROP_IN && !task->bolt->major) {
		g_autoptr(Supervisor) supervisor = supervisor_new();
		program_ask_version(task->bolt, supervisor);
	}

	Outcome *outcome = job_run(task, recorded, progress_observer());
	console_show_status(NULL);
	if (baseline)
		baseline_apply(baseline, outcome);
	settle_status(outcome);
	if (!outcome->error && stamps_check_binary(outcome->session->stamps, error) &&
	    outputs_write_bundle(outcome, error) && outcome_publish(outcome, error))
		bench_run(outcome);
	return outcome;
}

static bool read_bolt_task(const CommandLine *line, Task *task, GError **error)
{
	const char *chosen = line->settings->bolt, *mode = mode_id(line->mode);
	if (!line->words->len && line->mode != MODE_DROP_IN) {
		fail(error, "%s needs BOLT's arguments, such as: app -o app.out -data=app.fdata",
		     mode);
		return false;
	}
	task->command = command_parse(line->words, &bolt_tool, error);
	if (!task->command)
		return false;
	bool needs_bolt = line->mode != MODE_INSPECT || chosen;
	task->bolt = program_find_bolt(chosen, line->own_name, needs_bolt ? error : NULL);
	if (!task->bolt && needs_bolt)
		return false;
	if (!task->bolt)
		task->bolt = g_new0(Program, 1);

	/* There is nothing to guard in such as --version: BOLT says what it has to. */
	bool informs = arguments_have_trait(task->command->arguments, INFORMATIONAL);
	if (line->mode == MODE_DROP_IN && (informs || task->command->circular) &&
	    !line->usage_error)
		return program_become(task->bolt, task->bolt->name, line->words, error);
	if (task->command->circular)
		return fail(error, "a response file includes itself");
	return !informs ||
	       fail(error, "%s takes the arguments of a BOLT run; see `boltguard help`", mode);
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
static bool read_tool_task(const Strings *words, Task *task, GError **error)
{
	if (words->len < 2) {
		fail(error, "bisect -- needs a command, such as: clang -O2 -c file.c");
		return false;
	}
	g_autoptr(Strings) arguments = strings_after(words, 2);
	g_autofree char *name = g_path_get_basename(words->pdata[1]);
	const Tool *tool = g_str_has_prefix(name, bolt_tool.name) ? &bolt_tool : &other_tool;
	task->command = command_parse(arguments, tool, error);
	task->bolt = task->command ? program_find(words->pdata[1], error) : NULL;
	return task->bolt && (!compiles_several_files(task->command) ||
			      fail(error, "give the one source file that fails: trials cannot keep "
					  "several outputs private"));
}

static bool read_task(const CommandLine *line, Task *task, GError **error)
{
	if (line->mode == MODE_EXPLAIN || line->mode == MODE_VERIFY)
		return true;
	if (line->mode == MODE_BISECT && g_strcmp0(strings_at(line->words, 0), "--") == 0)
		return read_tool_task(line->words, task, error);
	return read_bolt_task(line, task, error);
}

static Outcome *run_task(const CommandLine *line, const Task *task, GError **error)
{
	if (task->mode == MODE_VERIFY)
		return verify_command_run(task, line->words, error);
	if (task->mode == MODE_EXPLAIN)
		return explain(task, line->words, error);
	return task->mode == MODE_INSPECT ? inspect(task, error) : run_job(task, error);
}

static int conclude(Outcome *outcome, bool may_write_reports)
{
	g_autoptr(GError) error = NULL;
	int interruption = signals_interrupted();
	if (interruption && outcome->error) {
		g_free(outcome->error);
		outcome->error = g_strdup_printf("interrupted by SIG%s; the output is as it was",
						 sigabbrev_np(interruption));
	}

	if (outcome->error)
		outcome->status = STATUS_CANNOT_WORK;
	outputs_print(outcome);
	if (may_write_reports && !outputs_write_reports(outcome, &error)) {
		say("%s", error->message);
		return STATUS_CANNOT_WORK;
	}
	return outcome->status;
}

int command_run(const CommandLine *line)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GError) bad_path = NULL;
	Task task = {line->mode, .settings = line->settings};
	bool is_read = read_task(line, &task, &error);
	g_autoptr(Command) command = task.command;
	g_autoptr(Program) bolt = task.bolt;
	bool has_paths = outputs_check(line->settings, command, line->words, &bad_path);

	bool may_run = is_read && has_paths && !line->usage_error;
	g_autoptr(Spool) spool =
		may_run && command ? spool_new(command, line->settings, &error) : NULL;
	g_autoptr(Outcome) outcome = may_run && !error ? run_task(line, &task, &error) : NULL;
	if (!outcome)
		outcome = outcome_new(&task);
	outcome_fail(outcome, line->usage_error);
	outcome_fail(outcome, error);
	outcome_fail(outcome, bad_path);
	return conclude(outcome, has_paths);
}
