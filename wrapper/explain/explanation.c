#include "explain/explanation.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "explain/pasted_log.h"

#define BOLT_CALL "(?:^|\\s)((?:\\S*/)?(?:llvm-bolt|perf2bolt)[\\w.-]*\\s.*)"
#define FLOOD_ERROR "could not extract string from"

enum { SIGNAL_STATUS = 128, COMMAND_LIMIT = 1 << 20 };

/* The lines of one run of a tool. */
typedef struct {
	Log *log;
	char *dumped_command; /* From the crash report: joined by spaces, unquoted. */
	GString *echoed_command;
	bool continued; /* The echoed command goes on on the next line. */
	bool is_bolt, floods;
	char *version;
	unsigned machine;
	int status;  /* As the shell or make reported it; 0 if they did not. */
	bool closed; /* It has failed, and another run has begun. */
} Run;

static void run_clear(Run *run)
{
	log_free(run->log);
	g_free(run->dumped_command);
	g_string_free(run->echoed_command, TRUE);
	g_free(run->version);
}

static Run run_new(void)
{
	return (Run){.log = log_new(), .echoed_command = g_string_new(NULL)};
}

/* BOLT carries on after some errors, but its last one comes just before it stops. */
static bool ended_with_error(const Run *run)
{
	const Strings *errors = run->log->errors;
	if (!errors->len)
		return false;
	const char *last = errors->pdata[errors->len - 1];
	g_autofree char *own = text_capture(last, "((?:^|/)[\\w.-]*bolt[\\w.-]*: )");
	return own || strstr(last, "BOLT-ERROR") || strstr(last, "Error reading BOLT") ||
	       (run->is_bolt && g_str_has_prefix(last, "ERROR: "));
}

static bool has_failed(const Run *run)
{
	const Log *log = run->log;
	return log->crash_report || log->fatal || log->discarded_from || ended_with_error(run) ||
	       (run->is_bolt && run->status > SIGNAL_STATUS);
}

static void begin_run(Run *run)
{
	if (has_failed(run)) {
		run->closed = true;
		return;
	}
	run_clear(run);
	*run = run_new();
}

/* Make's "Error" and the shell's "Segmentation fault" are translated; the numbers are not. */
static int reported_status(const char *line)
{
	static const struct {
		const char *text;
		int number;
	} signals[] = {{"Segmentation fault", SIGSEGV},
		       {"SIGSEGV", SIGSEGV},
		       {"Speicherzugriffsfehler", SIGSEGV},
		       {"Erreur de segmentation", SIGSEGV},
		       {"de segmento", SIGSEGV},
		       {"Aborted", SIGABRT},
		       {"SIGABRT", SIGABRT},
		       {"Bus error", SIGBUS},
		       {"Illegal instruction", SIGILL},
		       {"Killed", SIGKILL}};
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		if (strstr(line, signals[i].text))
			return SIGNAL_STATUS + signals[i].number;
	g_autofree char *status = NULL;
	if (strstr(line, "*** "))
		status = text_capture(line, "\\]\\D{1,40}(\\d{1,3})\\D{0,40}$");
	else if (strstr(line, "exit "))
		status = text_capture(line, "exit (?:code|status):? (\\d{1,3})\\b");
	return status ? (int)strtol(status, NULL, 10) : 0;
}

static bool read_echoed_command(Run *run, const char *line)
{
	bool may_call = !run->continued && strstr(line, "bolt") && strstr(line, " -o") &&
			!strstr(line, "Program arguments") && !strstr(line, "boltguard: ") &&
			!reported_status(line);
	g_autofree char *call = may_call ? text_capture(line, BOLT_CALL) : NULL;
	if (call)
		begin_run(run);
	if (run->closed || (!call && !run->continued))
		return false;
	if (run->echoed_command->len < COMMAND_LIMIT)
		g_string_append(run->echoed_command, call ? call : line);
	run->is_bolt = true;
	run->continued = g_str_has_suffix(line, "\\") && run->echoed_command->len;
	if (run->continued)
		run->echoed_command->str[run->echoed_command->len - 1] = ' ';
	return true;
}

static void read_facts(Run *run, const char *line)
{
	const char *arguments = text_after(line, "Program arguments: ");
	const char *architecture = text_after(line, "Target architecture: ");
	if (arguments && !run->dumped_command)
		run->dumped_command = g_strdup(arguments);
	if (architecture)
		run->machine = g_str_has_prefix(architecture, "aarch64")  ? EM_AARCH64
			       : g_str_has_prefix(architecture, "x86_64") ? EM_X86_64
									  : EM_NUM;
	if (!run->version && strstr(line, " version "))
		run->version = text_capture(line, "(?:LLVM|clang) version (\\d+\\.[\\w.]+)");
	if (!run->status)
		run->status = reported_status(line);
	run->is_bolt |= strstr(line, "BOLT-") != NULL;
	run->floods |= strstr(line, FLOOD_ERROR) != NULL;
}

static void read_line(const char *line, void *context)
{
	Run *run = context;
	if (run->closed || g_str_has_prefix(line, "boltguard: ") || read_echoed_command(run, line))
		return;
	if (strstr(line, "Target architecture: ") && run->log->position.stage != STAGE_UNKNOWN)
		begin_run(run);
	if (run->closed)
		return;
	/* What follows BOLT's last error is the build system's own complaint. */
	bool foreign = ended_with_error(run) && !strstr(line, "BOLT") && !strstr(line, "bolt: ") &&
		       (strstr(line, "error") || strstr(line, "ERROR") || strstr(line, "': "));
	read_facts(run, line);
	if (!foreign) {
		log_feed(run->log, STREAM_OUT, line, strlen(line));
		log_feed(run->log, STREAM_OUT, "\n", 1);
	}
}

static Strings *command_words(const Run *run)
{
	static const char *const shell_syntax[] = {"|", "||", "&&", ";", NULL};
	g_auto(GStrv) split = NULL;
	if (run->dumped_command)
		split = g_strsplit(run->dumped_command, " ", -1);
	else if (!g_shell_parse_argv(run->echoed_command->str, NULL, &split, NULL))
		return NULL;
	Strings *words = strings_new();
	for (char **word = split; *word && !g_strv_contains(shell_syntax, *word); word++) {
		if (!run->dumped_command && (**word == '>' || g_str_has_prefix(*word, "2>")))
			break;
		bool last = !run->dumped_command && g_str_has_suffix(*word, ";");
		if (**word)
			g_ptr_array_add(words, g_strndup(*word, strlen(*word) - last));
		if (last)
			break;
	}
	if (!words->len)
		g_clear_pointer(&words, g_ptr_array_unref);
	return words;
}

static Failure *failure_of(const Run *run)
{
	const Log *log = run->log;
	if (!has_failed(run))
		return NULL;
	if (!log->crash_report && !log->fatal && !ended_with_error(run) &&
	    run->status <= SIGNAL_STATUS) {
		g_autofree char *message =
			g_strdup_printf("BOLT discarded the profile from line %" G_GUINT64_FORMAT,
					log->discarded_from);
		return failure_of_output("profile", message);
	}
	ChildExit exit = {.ending = ENDED_EXIT, .code = run->status ? run->status : 1};
	if (run->floods && !log->crash_report)
		exit.ending = ENDED_TIMEOUT;
	Failure *failure = failure_from_run(&exit, log);
	if (exit.ending == ENDED_TIMEOUT && log->errors->len)
		text_set(&failure->message, log->errors->pdata[0]);
	if (failure->kind == KIND_ERROR && log->fatal)
		failure->kind = KIND_CRASH;
	return failure;
}

static char *describe_place(const Log *log)
{
	const Position *position = &log->position;
	if (position->pass)
		return g_strdup_printf("in the pass '%s'", position->pass);
	if (position->verbose || !log->last_reported_pass || position->stage == STAGE_WRITE)
		return g_strdup(stage_phrase(position->stage));
	return g_strdup_printf("%s; %s had finished, so its output being last proves nothing",
			       position->stage == STAGE_EMIT ? stage_phrase(STAGE_EMIT)
							     : "in a later pass, or while emitting",
			       log->last_reported_pass);
}

static void identify_tool(const Run *run, Explanation *explanation)
{
	const char *program = explanation->words ? explanation->words->pdata[0] : NULL;
	const char *module = run->log->stack.depth ? run->log->stack.frames[0].module : "";
	g_autofree char *name = g_path_get_basename(program   ? program
						    : *module ? module
							      : "unknown");
	bool is_bolt = run->is_bolt || strstr(name, "bolt") || ended_with_error(run);
	explanation->tool =
		is_bolt ? g_strdup("llvm-bolt") : text_capture(name, "^(.+?)(?:-\\d+)?$");
	explanation->version = g_strdup(run->version);
	g_autofree char *excerpt = log_excerpt(run->log);
	if (!explanation->version && program)
		explanation->version = text_capture(program, "-(\\d\\d)(?:/bin/[^/]+)?$");
	if (!explanation->version)
		explanation->version = text_capture(excerpt, "/llvm-?(\\d\\d)/bin/");
	if (!explanation->words)
		return;
	g_autoptr(Strings) arguments = strings_after(explanation->words, 1);
	explanation->command = command_parse_text(arguments, is_bolt ? &bolt_tool : &other_tool);
	g_autofree char *line = shell_line(arguments);
	g_autofree char *quoted = shell_word(program);
	explanation->next_command = g_strdup_printf(
		"boltguard bisect %s%s %s", is_bolt ? "--guard-bolt=" : "-- ", quoted, line);
}

static void explain_failure(const Run *run, Explanation *explanation)
{
	const Log *log = run->log;
	explanation->words = command_words(run);
	identify_tool(run, explanation);
	explanation->place = describe_place(log);
	explanation->function =
		log->function ? g_strdup(log->function) : failure_function(explanation->failure);
	if (log->fatal)
		explanation->node = unselectable_node(log->fatal);
	explanation->compiler_fault = compiler_fault_for(log->position.pass, explanation->node);
	if (g_strcmp0(explanation->tool, "llvm-bolt") != 0)
		return;
	unsigned major =
		explanation->version ? (unsigned)strtoul(explanation->version, NULL, 10) : 0;
	explanation->suspects =
		hazards_suspect(explanation->failure, explanation->command, major, run->machine);
	if (!explanation->next_command)
		explanation->next_command = g_strdup("boltguard bisect BOLT-ARGS...");
}

Explanation *explanation_read(const char *text, size_t size)
{
	Explanation *explanation = g_new0(Explanation, 1);
	Run run = run_new();
	pasted_log_read(text, size, read_line, &run);
	explanation->failure = failure_of(&run);
	if (explanation->failure)
		explain_failure(&run, explanation);
	if (!explanation->suspects)
		explanation->suspects = g_ptr_array_new();
	run_clear(&run);
	return explanation;
}

void explanation_free(Explanation *explanation)
{
	g_free(explanation->tool);
	g_free(explanation->version);
	g_ptr_array_unref(explanation->suspects);
	g_clear_pointer(&explanation->words, g_ptr_array_unref);
	g_clear_pointer(&explanation->command, command_free);
	g_clear_pointer(&explanation->failure, failure_free);
	g_free(explanation->place);
	g_free(explanation->function);
	g_free(explanation->node);
	g_free(explanation->next_command);
	g_free(explanation);
}
