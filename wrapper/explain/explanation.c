#include "explain/explanation.h"

#include <stdlib.h>
#include <string.h>

#include "explain/compiler_faults.h"
#include "explain/echoed_command.h"
#include "explain/logged_run.h"

#define BOLT "llvm-bolt"
/* Those that change more than the order of the code. */
#define RISKY_FLAGS                                                                                \
	"icf frame-opt inline-all inline-small-functions indirect-call-promotion reg-reassign "    \
	"use-aggr-reg-reassign jt-footprint-reduction use-old-text reorder-data plt split-eh "     \
	"hugify instrument"

enum { SIGNAL_STATUS = 128 };

/* BOLT's last words are often only that it stops. */
static const char *main_error(const Strings *errors)
{
	static const char *const asides[] = {"Offending function",
					     "unable to proceed because",
					     "cannot pre-process profile",
					     ": Did you mean",
					     "Emission failed",
					     "pthread_join failed",
					     "PERF-ERROR: return",
					     NULL};
	for (guint i = errors->len; i-- > 0;)
		if (!text_has_any(errors->pdata[i], asides) &&
		    (!i || !g_str_has_prefix(errors->pdata[i], "ERROR: ") ||
		     !strstr(errors->pdata[0], "BOLT-ERROR")))
			return errors->pdata[i];
	return strings_at(errors, 0);
}

static Failure *failure_of(const LoggedRun *run)
{
	const Log *log = run->log;
	if (logged_run_outlived(run)) {
		g_autofree char *message =
			g_strdup_printf("BOLT finished, and what ran next died of SIG%s",
					sigabbrev_np(run->status - SIGNAL_STATUS) ?: "NAL");
		return failure_of_output("run", message);
	}
	if (!log->crash_report && !run->errors->len && run->status <= SIGNAL_STATUS) {
		g_autofree char *message =
			g_strdup_printf("BOLT discarded the profile from line %" G_GUINT64_FORMAT,
					log->discarded_from);
		return failure_of_output("profile", message);
	}
	ChildExit exit = {.ending = ENDED_EXIT, .code = run->status ? run->status : 1};
	if (run->floods && !log->crash_report)
		exit.ending = ENDED_TIMEOUT;
	Failure *failure = failure_from_run(&exit, log);
	/* The status is rarely pasted. Only an LLVM ERROR can end in a plain exit. */
	if (failure->kind == KIND_ERROR && log->fatal &&
	    (!g_str_has_prefix(log->fatal, "LLVM ERROR") || strstr(log->fatal, "Cannot select"))) {
		failure->kind = KIND_CRASH;
		text_set(&failure->message, log->fatal);
	} else if ((failure->kind == KIND_ERROR || failure->kind == KIND_HANG) &&
		   run->errors->len) {
		text_set(&failure->message, main_error(run->errors));
	}
	return failure;
}

static char *place_by_progress(const Log *log)
{
	const Position *position = &log->position;
	if (position->pass)
		return g_strdup_printf("in the pass '%s'", position->pass);
	if (!position->verbose && log->crash_report && position->stage != STAGE_UNKNOWN &&
	    position->stage < STAGE_PASSES)
		return g_strconcat(stage_phrase(position->stage), ", or later", NULL);
	if (position->verbose || !log->last_reported_pass || position->stage == STAGE_WRITE)
		return g_strdup(stage_phrase(position->stage));
	return g_strdup_printf("%s; %s had finished, so its output being last proves nothing",
			       position->stage == STAGE_EMIT ? stage_phrase(STAGE_EMIT)
							     : "in a later pass, or while emitting",
			       log->last_reported_pass);
}

static void move_to(Explanation *explanation, Place place)
{
	if (place == AT_UNKNOWN)
		return;
	explanation->failure->position.stage = place_stage(place);
	text_set(&explanation->place, place_phrase(place));
}

/* Returns the place that the stack shows. */
static Place locate(const LoggedRun *run, Explanation *explanation)
{
	explanation->place = logged_run_outlived(run) ? NULL : place_by_progress(run->log);
	if (!strstr(explanation->tool, "bolt"))
		return AT_UNKNOWN;
	const Part *placed = part_in_frames(run->frames, true);
	explanation->part = part_in_frames(run->frames, false);
	move_to(explanation, placed ? placed->place : AT_UNKNOWN);
	return placed ? placed->place : AT_UNKNOWN;
}

/* A line of a Makefile may run several tools. */
static Strings *command_of(const LoggedRun *run, const GPtrArray *commands)
{
	if (run->dumped)
		return g_ptr_array_ref(run->dumped);
	Strings *chosen = NULL;
	for (guint i = 0; commands && i < commands->len; i++) {
		Strings *words = commands->pdata[i];
		bool merges = strstr(words->pdata[0], "merge-fdata");
		if (!run->speaker || merges == g_str_equal(run->speaker, "merge-fdata"))
			chosen = words;
	}
	return chosen ? g_ptr_array_ref(chosen) : NULL;
}

static char *version_of(const Paste *paste, const LoggedRun *run, const char *program)
{
	g_autofree char *frames = strings_join(run->frames, "\n");
	g_autofree char *errors = strings_join(run->errors, "\n");
	g_autofree char *paths = g_strconcat(frames, errors, NULL);
	g_autofree char *major =
		program ? text_capture(program, "-(\\d\\d)(?:/bin/[^/]+)?$") : NULL;
	if (!major)
		major = text_capture(paths, "/llvm-?(\\d\\d)/bin/");
	/* A paste may state the compiler's version, which need not be BOLT's. */
	const char *stated = paste->llvm_version;
	if (paste->clang_version && (run->speaker ? major && !stated : true))
		stated = paste->clang_version;
	bool agrees = stated && (!major || g_str_has_prefix(stated, major));
	return agrees ? g_strdup(stated) : g_steal_pointer(&major);
}

static void identify_tool(const Paste *paste, const LoggedRun *run, Explanation *explanation)
{
	explanation->words = command_of(run, run->commands ? run->commands : paste->commands);
	const char *program = explanation->words ? explanation->words->pdata[0] : NULL;
	const char *module = run->log->stack.depth ? run->log->stack.frames[0].module : "";
	const char *name = program	  ? program
			   : run->speaker ? run->speaker
			   : *module	  ? module
					  : NULL;
	explanation->tool = name ? tool_of_program(name) : g_strdup("an LLVM tool");
	if (run->speaker && !strstr(explanation->tool, "bolt") &&
	    !strstr(explanation->tool, "merge-fdata"))
		text_set(&explanation->tool, run->speaker);
	explanation->version = version_of(paste, run, program);
	if (!program)
		return;
	g_autoptr(Strings) arguments = strings_after(explanation->words, 1);
	explanation->command = command_parse_text(
		arguments, strstr(explanation->tool, "bolt") ? &bolt_tool : &other_tool);
}

static char *helping_command(Help help, const Strings *words, bool is_bolt)
{
	g_autoptr(Strings) arguments = words ? strings_after(words, 1) : strings_new();
	g_autoptr(Command) command = command_parse_text(arguments, &bolt_tool);
	if (help == HELP_VERIFY) {
		g_autofree char *input = shell_word(command->input ? command->input : "INPUT");
		g_autofree char *output = shell_word(command->output ? command->output : "OUTPUT");
		return g_strdup_printf("boltguard verify %s %s", input, output);
	}
	const char *verb = help == HELP_BISECT ? " bisect" : "";
	if (!words)
		return g_strdup_printf("boltguard%s %s", verb,
				       is_bolt ? "BOLT-ARGS..." : "-- COMMAND...");
	g_autofree char *line = shell_line(arguments);
	g_autofree char *program = shell_word(words->pdata[0]);
	return g_strdup_printf("boltguard%s %s%s %s", verb, is_bolt ? "--guard-bolt=" : "-- ",
			       program, line);
}

/* Variables and response files may hide any flag. */
static bool shows_all_flags(const Strings *words)
{
	for (guint i = 1; words && i < words->len; i++)
		if (text_matches(words->pdata[i], "^(?:@|\\$[{(]?\\w+[})]?$|\\.\\.\\.$)") && i > 1)
			return false;
	return words != NULL;
}

static void suspect_compiler(const Log *log, Explanation *explanation)
{
	if (log->fatal)
		explanation->node = unselectable_node(log->fatal);
	const CompilerFault *known = compiler_fault_for(log->position.pass, explanation->node);
	explanation->help = HELP_BISECT;
	if (!known)
		return;
	Suspect *suspect = suspect_new(known->id, known->cause, known->remedy);
	suspect->level = LEVEL_WARNING;
	suspect->url = g_strdup(known->url);
	g_ptr_array_add(explanation->suspects, suspect);
}

static void list_flags(Explanation *explanation, const Command *command, const char *names,
		       bool are_few)
{
	g_auto(GStrv) each = g_strsplit(names ? names : "", " ", -1);
	for (char **name = each; *name; name++) {
		if (command && arguments_find(command->arguments, *name))
			strings_add(explanation->flags,
				    arguments_find(command->arguments, *name)->text);
		else if (!command && are_few)
			strings_addf(explanation->flags, "-%s", *name);
	}
}

/* perf2bolt reads the binary as BOLT does, so BOLT fails there too, with no profile. */
static char *bisection_without_profile(const Explanation *explanation)
{
	const Command *command = explanation->command;
	g_autofree char *input = shell_word(command && command->input ? command->input : "BINARY");
	return g_strconcat("boltguard bisect ", input, " -lite=0", NULL);
}

static void suspect_bolt(const LoggedRun *run, Place place, Explanation *explanation)
{
	const Part *part = explanation->part;
	Clues clues = {
		.failure = explanation->failure,
		.command = shows_all_flags(explanation->words) ? explanation->command : NULL,
		.version = explanation->version ? (unsigned)strtoul(explanation->version, NULL, 10)
						: 0,
		.machine = run->machine,
		.frames = run->frames,
		/* Memory runs out wherever the next allocation happens to be. */
		.names_place =
			explanation->failure->kind != KIND_MEMORY && (part || run->log->fatal),
		.acting_flags = part ? part->flags : NULL,
	};
	Statement said = {run->errors, explanation->functions,
			  g_strcmp0(run->speaker, "perf2bolt") == 0};
	Suspicion suspicion = suspicion_of(&clues, said);
	g_ptr_array_unref(explanation->suspects);
	explanation->suspects = suspicion.suspects;
	explanation->help = suspicion.help;
	place = place ? place : suspicion.place;
	move_to(explanation, place);

	const char *own = clues.acting_flags ? clues.acting_flags : suspicion.flags;
	if (explanation->failure->kind == KIND_BAD_OUTPUT && !suspicion.suspects->len)
		list_flags(explanation, clues.command, RISKY_FLAGS, false);
	else if (suspicion.help != HELP_NONE)
		list_flags(explanation, clues.command,
			   own ? own
			       : place_flags(place ? place
						   : place_of_stage(
							     explanation->failure->position.stage)),
			   clues.acting_flags != NULL);

	/* The other tools have no flags or functions to choose among. */
	if (g_str_equal(explanation->tool, BOLT))
		return;
	bool reads_binary = place == AT_BINARY || place == AT_DISASSEMBLY || place == AT_CFG ||
			    (!place && explanation->failure->kind == KIND_CRASH);
	explanation->help = suspicion.help != HELP_NONE && reads_binary &&
					    !strstr(explanation->tool, "merge-fdata")
				    ? HELP_BISECT
				    : HELP_NONE;
	if (explanation->help && strstr(explanation->tool, "2bolt"))
		explanation->helping_command = bisection_without_profile(explanation);
}

static void explain_failure(const Paste *paste, const LoggedRun *run, Explanation *explanation)
{
	explanation->failure = failure_of(run);
	explanation->is_quoted =
		run->standing == STANDING_QUOTED && run->errors->len == 1 && paste->has_more_text;
	strings_add_all(explanation->errors, run->errors);
	strings_add_all(explanation->other_failures, paste->others);
	if (run->log->function)
		strings_add(explanation->functions, run->log->function);
	for (guint i = 0; i < run->errors->len; i++) {
		g_autofree char *function = error_function(run->errors->pdata[i]);
		if (function)
			strings_add_unique(explanation->functions, function);
	}

	identify_tool(paste, run, explanation);
	Place place = locate(run, explanation);
	bool is_compiler = !run->speaker && !strstr(explanation->tool, "bolt") &&
			   !strstr(explanation->tool, "merge-fdata");
	bool may_be_bolt = !explanation->words && !run->log->stack.depth &&
			   !strstr(explanation->failure->message, "Cannot select");
	if (is_compiler && !may_be_bolt)
		suspect_compiler(run->log, explanation);
	else
		suspect_bolt(run, place, explanation);
	if (explanation->help != HELP_NONE && !explanation->helping_command)
		explanation->helping_command = helping_command(
			explanation->help, explanation->words, !is_compiler || may_be_bolt);
}

Explanation *explanation_read(const char *text, size_t size)
{
	Explanation *explanation = g_new0(Explanation, 1);
	explanation->errors = strings_new();
	explanation->functions = strings_new();
	explanation->flags = strings_new();
	explanation->other_failures = strings_new();
	explanation->suspects = suspects_new();

	g_auto(Paste) paste = paste_read(text, size);
	const LoggedRun *run = paste.failed ? paste.failed : paste.finished;
	explanation->harmless_errors = run ? run->harmless_errors : 0;
	if (paste.failed) {
		explain_failure(&paste, run, explanation);
	} else if (run) {
		g_autoptr(Strings) words = command_of(run, run->commands);
		explanation->help = HELP_VERIFY;
		explanation->helping_command = helping_command(HELP_VERIFY, words, true);
	}
	return explanation;
}

void explanation_free(Explanation *explanation)
{
	g_free(explanation->tool);
	g_free(explanation->version);
	g_ptr_array_unref(explanation->errors);
	g_ptr_array_unref(explanation->functions);
	g_ptr_array_unref(explanation->flags);
	g_ptr_array_unref(explanation->other_failures);
	g_ptr_array_unref(explanation->suspects);
	g_clear_pointer(&explanation->words, g_ptr_array_unref);
	g_clear_pointer(&explanation->command, command_free);
	g_clear_pointer(&explanation->failure, failure_free);
	g_free(explanation->place);
	g_free(explanation->node);
	g_free(explanation->helping_command);
	g_free(explanation);
}
