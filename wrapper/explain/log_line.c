#include "explain/log_line.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "explain/message.h"

#define TOOL "(?:[^\\s\"'`]{0,255}/)?(?:llvm-bolt|perf2bolt|merge-fdata)[\\w.-]{0,20}"
#define PLACE "(?:\\S{1,255}: )?(?:\\S{1,999}:\\d+: )"

enum { SIGNAL_STATUS = 128, LINE_LIMIT = 8192 };

/* Each pattern captures from the tool's first word. It runs only on lines that have the hint. */
/* clang-format off */
static const struct {
	const char *hint;
	LineKind kind;
	const char *pattern;
} forms[] = {
	{"Program arguments: ", LINE_CRASH, "((?:\\d\\.\\s+)?Program arguments: .*)"},
	{"ERROR", LINE_ERROR, "(?<![\\w-])((?:(?:FATAL )?(?:PERF2)?BOLT-|PERF-|HEATMAP-|LLVM )ERROR\\b.*)"},
	{"BOLT-INFO", LINE_OPENING, "(BOLT-INFO: (?:Target architecture|shared object or position).*)"},
	{"PERF2BOLT", LINE_OPENING, "(PERF2BOLT: Starting data aggregation.*)"},
	{"PERF2BOLT", LINE_ERROR, "(PERF2BOLT: No perf executable.*)"},
	{"BOLT", LINE_PROGRESS, "((?:(?:PERF2)?BOLT-(?:INFO|WARNING|INSTRUMENTER|DEBUG)|PERF2BOLT): .*)"},
	{"Error reading ", LINE_ERROR, "(Error reading (?:BOLT|bolt) data.*)"},
	{"BOLT is", LINE_ERROR, "(BOLT is unable to proceed.*)"},
	{"Offending", LINE_ERROR, "(Offending function: .*)"},
	{"WARNING", LINE_PROGRESS, "(WARNING: invalid profile data.*)"},
	{"legacy", LINE_OPENING, "(Using legacy profile format.*)"},
	{"Merging", LINE_PROGRESS, "(Merging data from .*)"},
	{"Assertion", LINE_ERROR, "(?:^|\\s)(" PLACE ".*Assertion.*)"},
	{"Assertion", LINE_ERROR, "(Assertion (?:[`'].*|failed: .*))"},
	{"UNREACHABLE", LINE_ERROR, "(UNREACHABLE executed.*)"},
	{"error in backend", LINE_ERROR, "((?:\\S{1,40}: (?=error: |fatal ))?(?:fatal )?(?:error: )?error in backend: .*)"},
	{"what():", LINE_ERROR, "^(what\\(\\): .*)"},
	{"<unknown>:0: error", LINE_ERROR, "(<unknown>:0: error: .*)"},
	{": ", LINE_ERROR, "(?<![^\\s\"'`])((?:(?:ba|z|da)?sh: (?:\\d+: |line \\d+: )?|make\\S*: )?" TOOL ": (?:for the -|"
			   "Unknown command line|Did you mean|expected |unknown -|missing required|-spe |'.*': |"
			   "Too many pos|Not enough pos|error while loading|(?:command )?not found|No such file).*)"},
	{"0x", LINE_FRAME, "(?:^|\\s)((?:#\\d+ +0x[0-9a-f]{8}|\\d+ +\\S+ +0x[0-9a-f]{16}|\\S{1,255}\\([^()]*\\)\\[0x).*)"},
	{"llvm::", LINE_FRAME, "^(#\\d+ +.*)"},
	{"PLEASE", LINE_CRASH, "(PLEASE submit a bug report.*)"},
	{"Stack dump", LINE_CRASH, "(Stack dump(?::| without).*)"},
	{"Running pass ", LINE_CRASH, "((?:\\d\\.\\s+)?Running pass .*)"},
	{"In function: ", LINE_CRASH, "^(In function: .*)"},
};
/* clang-format on */

static bool leads_up_like_a_sentence(const char *line, size_t length)
{
	g_autofree char *lead = g_strndup(line, length);
	return text_matches(lead, "(?:^| )[A-Za-z]+ [a-z]+[,:]? |^#+ |^Title|[\"'`]$");
}

LogLine log_line_read(const char *line)
{
	size_t length = strlen(line);
	/* The cut bounds what a pattern can cost. */
	g_autofree char *start = length > LINE_LIMIT ? g_strndup(line, LINE_LIMIT) : NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		if (!strstr(line, forms[i].hint))
			continue;
		g_autofree char *own = text_capture(start ? start : line, forms[i].pattern);
		size_t lead = own ? MIN(length, LINE_LIMIT) - strlen(own) : 0;
		if (own)
			return (LogLine){forms[i].kind, line + lead,
					 lead && leads_up_like_a_sentence(line, lead)};
	}
	/* Build systems print such lines too, so these count only when the rest is BOLT's. */
	bool is_bare_error = g_str_has_prefix(line, "ERROR: ") ||
			     (g_str_has_prefix(line, "YAML:") && strstr(line, "error: "));
	bool is_ours = is_bare_error && !strstr(line, "Errno") && message_is_known(line);
	return (LogLine){is_ours ? LINE_ERROR : LINE_FOREIGN, line, false};
}

static int signal_status(const char *line)
{
	static const struct {
		const char *text;
		int number;
	} signals[] = {{"Segmentation fault", SIGSEGV},
		       {"segmentation fault", SIGSEGV},
		       {"SIGSEGV", SIGSEGV},
		       {"Speicherzugriffsfehler", SIGSEGV},
		       {"Erreur de segmentation", SIGSEGV},
		       {"de segmento", SIGSEGV},
		       {"Aborted", SIGABRT},
		       {"SIGABRT", SIGABRT},
		       {"Bus error", SIGBUS},
		       {"SIGBUS", SIGBUS},
		       {"Illegal instruction", SIGILL},
		       {"SIGILL", SIGILL},
		       {"Killed", SIGKILL},
		       {"SIGKILL", SIGKILL}};
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
		const char *found = strstr(line, signals[i].text);
		if (!found)
			continue;
		g_autofree char *lead = g_strndup(line, (size_t)(found - line));
		g_autofree char *word = text_capture(lead, "(?:^| )([A-Za-z]+ [a-z]+) $");
		if (!word || g_str_has_suffix(word, " signal"))
			return SIGNAL_STATUS + signals[i].number;
	}
	return 0;
}

/* Make's "Error" is translated; its number is not. */
int log_line_status(const char *line)
{
	int signalled = signal_status(line);
	if (signalled)
		return signalled;
	g_autofree char *status = NULL;
	if (strstr(line, "*** "))
		status = text_capture(line, "\\]\\D{1,40}(\\d{1,3})\\D{0,40}$");
	else if (strstr(line, "exit "))
		status = text_capture(line, "exit (?:code|status):? (\\d{1,3})\\b");
	return status ? (int)strtol(status, NULL, 10) : 0;
}
