#include "explain/logged_run.h"

#include <elf.h>
#include <signal.h>
#include <string.h>

#include "explain/echoed_command.h"
#include "explain/log_line.h"
#include "explain/message.h"
#include "explain/pasted_log.h"

#define BOLT_ERROR "BOLT-ERROR"

enum { SIGNAL_STATUS = 128, ERRORS_KEPT = 2000, FRAMES_KEPT = 128, OTHERS_KEPT = 10 };
enum { ERROR_LIMIT = 4096 };
/* In lines from a run's last one. A crashed compiler's driver has a few to print first. */
enum { STATUS_REACH = 4, FAR = 1 << 20 };

typedef struct {
	Paste paste;
	LoggedRun *run;
	unsigned tool_lines; /* Of the run. */
	bool is_under_way;   /* It is past its first lines. */
	bool is_over;	     /* Its status or the end of its block has come. */
	bool is_title;	     /* It began on the paste's first line. */
	unsigned distance;   /* Lines since its last one. */
	size_t lead;	     /* What stood before the tool's words on that line. */
	GString *last_foreign;
	bool has_text, is_fenced;
} Reader;

static LoggedRun *run_new(void)
{
	LoggedRun *run = g_new0(LoggedRun, 1);
	*run = (LoggedRun){.log = log_new(), .errors = strings_new(), .frames = strings_new()};
	return run;
}

static void run_free(LoggedRun *run)
{
	if (!run)
		return;
	log_free(run->log);
	g_clear_pointer(&run->commands, g_ptr_array_unref);
	g_clear_pointer(&run->dumped, g_ptr_array_unref);
	g_ptr_array_unref(run->errors);
	g_ptr_array_unref(run->frames);
	g_free(run);
}

/* BOLT's own crashes print a report. */
bool logged_run_outlived(const LoggedRun *run)
{
	return run->status > SIGNAL_STATUS && run->status != SIGNAL_STATUS + SIGKILL &&
	       !run->log->crash_report && !run->errors->len &&
	       (run->output_ran || run->log->position.stage == STAGE_WRITE);
}

static bool has_failed(const LoggedRun *run)
{
	return run->log->crash_report || run->errors->len || run->log->discarded_from ||
	       run->status > SIGNAL_STATUS;
}

static void note_other(Paste *paste, const LoggedRun *run)
{
	const char *last = strings_at(run->errors, run->errors->len - 1);
	if (run->standing == STANDING_WITNESSED && last && paste->others->len < OTHERS_KEPT &&
	    !strings_contain(paste->failed->errors, last))
		strings_add_unique(paste->others, last);
}

static void replace(LoggedRun **kept, LoggedRun *run)
{
	run_free(*kept);
	*kept = run;
}

static void file_run(Paste *paste, LoggedRun *run)
{
	if (has_failed(run) && (!paste->failed || run->standing > paste->failed->standing)) {
		g_clear_pointer(&paste->commands, g_ptr_array_unref);
		replace(&paste->failed, run);
		return;
	}
	if (has_failed(run))
		note_other(paste, run);
	else if (paste->failed && !paste->commands && !run->speaker)
		paste->commands = g_steal_pointer(&run->commands);

	if (!has_failed(run) && run->log->position.stage == STAGE_WRITE)
		replace(&paste->finished, run);
	else
		run_free(run);
}

static void begin_run(Reader *reader)
{
	file_run(&reader->paste, reader->run);
	reader->run = run_new();
	reader->tool_lines = 0;
	reader->is_under_way = reader->is_over = reader->is_title = false;
}

static const char *speaker_of(const char *text)
{
	static const char *const merging[] = {"merge-fdata", "legacy profile format",
					      "Merging data from", NULL};
	static const char *const converting[] = {"PERF2BOLT", "PERF-ERROR", "perf2bolt: ", NULL};
	static const char *const rewriting[] = {"BOLT", "llvm-bolt", "llvm::bolt", NULL};
	return text_has_any(text, converting)  ? "perf2bolt"
	       : text_has_any(text, merging)   ? "merge-fdata"
	       : text_has_any(text, rewriting) ? "llvm-bolt"
					       : NULL;
}

static void add_error(LoggedRun *run, const char *text)
{
	/* One of BOLT's errors has no newline. */
	const char *first = strstr(text, BOLT_ERROR);
	const char *second = first ? strstr(first + 1, BOLT_ERROR) : NULL;
	g_autofree char *error =
		g_strndup(text, MIN(second ? (size_t)(second - text) : strlen(text), ERROR_LIMIT));
	if (message_is_harmless(error)) {
		run->harmless_errors++;
		return;
	}
	if (run->floods)
		return;
	run->floods = strstr(error, "could not extract string from") != NULL;
	log_read_line(run->log, error);
	if (strstr(error, "Assertion") || strstr(error, "UNREACHABLE")) {
		strings_add(run->frames, error);
		if (!run->log->fatal)
			run->log->fatal = g_strdup(error);
	}
	if (run->errors->len < ERRORS_KEPT && !g_str_has_suffix(error, "====="))
		strings_add_unique(run->errors, error);
}

static void add_line(LoggedRun *run, LogLine line)
{
	const char *architecture = text_after(line.text, "Target architecture: ");
	const char *arguments = text_after(line.text, "Program arguments: ");
	const char *speaker = speaker_of(line.text);
	if (speaker && (!run->speaker || g_str_equal(speaker, "perf2bolt")) && !arguments)
		run->speaker = speaker;
	if (architecture)
		run->machine = g_str_has_prefix(architecture, "aarch64")  ? EM_AARCH64
			       : g_str_has_prefix(architecture, "x86_64") ? EM_X86_64
			       : g_str_has_prefix(architecture, "riscv")  ? EM_RISCV
									  : EM_NUM;
	if (arguments && !run->dumped)
		run->dumped = dumped_command(arguments);

	if (line.kind == LINE_ERROR) {
		add_error(run, line.text);
		return;
	}
	log_read_line(run->log, line.text);
	if (line.kind == LINE_FRAME && run->frames->len < FRAMES_KEPT)
		strings_add(run->frames, line.text);
	/* A stack may come without LLVM's report, as from a debugger. */
	if (line.kind == LINE_FRAME &&
	    text_has_any(line.text, (const char *[]){"llvm::", "bolt", NULL}))
		run->log->crash_report = true;
}

static bool refuses_option(LogLine line)
{
	static const char *const refusals[] = {": for the -", "Unknown command line",
					       ": Did you mean", NULL};
	return line.kind == LINE_ERROR && text_has_any(line.text, refusals);
}

static bool belongs_to_next_run(const Reader *reader, LogLine line)
{
	const LoggedRun *run = reader->run;
	if (line.kind == LINE_OPENING || refuses_option(line))
		return reader->is_under_way;
	if (line.kind == LINE_PROGRESS && run->errors->len && run->standing < STANDING_STACK)
		return true;
	/* People paste the stack in a block of its own. */
	if (line.kind == LINE_FRAME || line.kind == LINE_CRASH)
		return reader->is_over &&
		       (run->log->stack.depth
				? !run->log->crash_report || line.kind == LINE_FRAME
				: has_failed(run) && !run->log->fatal && !run->log->crash_report);
	return reader->is_over && (has_failed(run) || run->status);
}

static void read_quotation(Reader *reader, LogLine line)
{
	if (line.kind != LINE_ERROR)
		return;
	g_autofree char *quoted =
		g_strndup(line.text,
			  strstr(line.text, "Assertion") ? ERROR_LIMIT : strcspn(line.text, "\"`"));
	line.text = quoted;
	LoggedRun *run = run_new();
	add_line(run, line);
	file_run(&reader->paste, run);
}

static Standing standing_of(const Reader *reader, LogLine line)
{
	if (reader->run->commands || line.kind < LINE_ERROR ||
	    strstr(line.text, "Program arguments"))
		return STANDING_WITNESSED;
	if (line.kind != LINE_ERROR)
		return STANDING_STACK;
	return reader->is_fenced  ? STANDING_FENCED
	       : reader->has_text ? STANDING_ALONE
				  : STANDING_QUOTED;
}

/* `lead` is the length of what stands before the tool's words. */
static bool is_quotation(const Reader *reader, LogLine line, size_t lead)
{
	/* A prefix that we do not know is as long on each line. */
	if (!lead || (reader->tool_lines && lead == reader->lead) || line.kind == LINE_OPENING)
		return false;
	return line.is_in_sentence || (line.kind == LINE_ERROR && reader->distance >= STATUS_REACH);
}

static void read_tool_line(Reader *reader, LogLine line, size_t lead)
{
	if (is_quotation(reader, line, lead)) {
		read_quotation(reader, line);
		reader->distance++;
		return;
	}
	if (belongs_to_next_run(reader, line))
		begin_run(reader);

	LoggedRun *run = reader->run;
	run->standing = MAX(run->standing, standing_of(reader, line));
	/* LLVM gives its reason on the line before. */
	if (g_str_has_prefix(line.text, "UNREACHABLE") && reader->tool_lines && reader->distance &&
	    reader->distance < STATUS_REACH && reader->last_foreign->len)
		strings_add(run->errors, reader->last_foreign->str);
	add_line(run, line);
	reader->is_title |= !reader->has_text;
	reader->is_under_way |= run->machine || line.kind > LINE_ERROR ||
				(line.kind == LINE_ERROR && !refuses_option(line));
	reader->is_over = false;
	reader->tool_lines++;
	reader->distance = 0;
	reader->lead = lead;
}

static bool runs_output(const LoggedRun *run, const char *line)
{
	const Strings *words = run->commands ? run->commands->pdata[run->commands->len - 1] : NULL;
	for (guint i = 1; words && i + 1 < words->len; i++) {
		if (!g_str_equal(words->pdata[i], "-o"))
			continue;
		g_autofree char *output = g_path_get_basename(words->pdata[i + 1]);
		g_autofree char *program =
			text_capture(line, "^(?:\\S*[$#%] )?\\S*/([^\\s/]+)(?: |$)");
		return g_strcmp0(program, output) == 0;
	}
	return false;
}

static void read_foreign_line(Reader *reader, const char *line)
{
	LoggedRun *run = reader->run;
	if (run->log->gave_up && !reader->is_over && g_str_has_prefix(line, "ERROR: ")) {
		add_error(run, line); /* The reason, at the end of BOLT's dump of a function. */
		reader->is_over = true;
	} else if (!reader->distance && !log_line_status(line) && run->errors->len < ERRORS_KEPT &&
		   g_str_has_prefix(strings_at(run->errors, run->errors->len - 1) ?: "",
				    "PERF-ERROR: return")) {
		strings_addf(run->errors, "perf: %.*s", ERROR_LIMIT, line);
	} else if (!run->status && runs_output(run, line)) {
		run->output_ran = true;
		reader->distance = 0;
	} else if (g_str_has_prefix(line, "$ ")) {
		reader->distance = run->log->position.stage == STAGE_WRITE ? 0 : FAR;
	} else if (++reader->distance <= STATUS_REACH &&
		   (run->speaker || run->commands || run->log->crash_report) && !run->status) {
		run->status = log_line_status(line);
		reader->is_over |= run->status != 0;
		if (run->status && run->commands)
			run->standing = STANDING_WITNESSED;
	}
}

static bool read_command(Reader *reader, const char *line)
{
	GPtrArray *commands = echoed_commands(line);
	if (!commands)
		return false;
	/* A shell names the command that a signal has hit, and Python one that has failed. */
	int status = log_line_status(line);
	bool is_verdict = status && (reader->distance < STATUS_REACH || has_failed(reader->run));
	if (!is_verdict)
		begin_run(reader);
	LoggedRun *run = reader->run;
	if (run->commands)
		g_ptr_array_unref(commands);
	else
		run->commands = commands;
	if (status && !run->status) {
		run->status = status;
		run->standing = STANDING_WITNESSED;
	}
	reader->is_over = status != 0;
	reader->distance = 0;
	return true;
}

static void read_break(Reader *reader, bool is_fence)
{
	if (reader->is_title && reader->tool_lines == 1)
		begin_run(reader);
	if (!is_fence)
		return;
	reader->is_fenced = !reader->is_fenced;
	reader->is_over |= reader->tool_lines > 0;
	reader->distance = reader->is_fenced && reader->tool_lines == 0 ? 0 : FAR;
}

static void read_version(Paste *paste, const char *line)
{
	if (!paste->llvm_version && strstr(line, "LLVM version "))
		paste->llvm_version = text_capture(line, "LLVM version (\\d+(?:\\.\\w+)+)");
	if (!paste->clang_version && strstr(line, "clang version "))
		paste->clang_version = text_capture(line, "clang version (\\d+(?:\\.\\w+)+)");
}

static void read_text(Reader *reader, const char *line)
{
	read_version(&reader->paste, line);
	if (g_str_has_prefix(line, "boltguard: "))
		return;

	LogLine read = log_line_read(line);
	if (read.kind != LINE_FOREIGN)
		read_tool_line(reader, read, (size_t)(read.text - line));
	else if (!read_command(reader, line))
		read_foreign_line(reader, line);
	reader->paste.has_more_text |= reader->has_text || read.text != line;
	reader->has_text = true;
	g_string_truncate(reader->last_foreign, 0);
	if (read.kind == LINE_FOREIGN)
		g_string_append_len(reader->last_foreign, line, (gssize)strnlen(line, ERROR_LIMIT));
}

/* People put a fence on the log's first or last line too. */
static void read_line(const char *line, void *context)
{
	Reader *reader = context;
	const char *fence = g_str_has_prefix(line, "~~~") ? line : strstr(line, "```");
	const char *after = fence ? fence + strspn(fence, "`~") : NULL;
	if (!*line) {
		read_break(reader, false);
		reader->distance += !reader->distance;
	} else if (!fence || strstr(after, "```") || (fence != line && *after)) {
		read_text(reader, line);
	} else {
		g_autofree char *before = g_strndup(line, (size_t)(fence - line));
		if (*before)
			read_text(reader, before);
		read_break(reader, true);
		if (strchr(after, ' '))
			read_text(reader, after + strspn(after, " "));
	}
}

Paste paste_read(const char *text, size_t size)
{
	g_autoptr(GString) last_foreign = g_string_new(NULL);
	Reader reader = {.paste.others = strings_new(),
			 .run = run_new(),
			 .distance = FAR,
			 .last_foreign = last_foreign};
	pasted_log_read(text, size, read_line, &reader);
	Paste *paste = &reader.paste;
	file_run(paste, reader.run);
	if (paste->failed && paste->failed->standing == STANDING_QUOTED && paste->finished)
		replace(&paste->failed, NULL);
	return *paste;
}

void paste_clear(Paste *paste)
{
	run_free(paste->failed);
	run_free(paste->finished);
	g_ptr_array_unref(paste->others);
	g_clear_pointer(&paste->commands, g_ptr_array_unref);
	g_free(paste->llvm_version);
	g_free(paste->clang_version);
}
