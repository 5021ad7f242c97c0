#include "bolt/log.h"

#include <stdlib.h>
#include <string.h>

#include "bolt/stack_dump.h"

#define ERROR_PREFIX "BOLT-ERROR"

enum { LINE_LIMIT = 8192, EXCERPT_HALF = 32 << 10, ERRORS_KEPT = 32, GAIN_LINES = 4 };

static const struct {
	const char *id, *phrase;
} stages[] = {
	[STAGE_UNKNOWN] = {NULL, NULL},
	[STAGE_READ_BINARY] = {"read-binary", "while reading the binary"},
	[STAGE_READ_PROFILE] = {"read-profile", "while reading the profile or disassembling"},
	[STAGE_PASSES] = {"passes", "in the optimization passes"},
	[STAGE_EMIT] = {"emit", "after the passes, while emitting code and debug info"},
	[STAGE_WRITE] = {"write", "while writing the output"},
};

/* A line with a pass is that pass's summary, which it prints when it has finished. */
static const struct {
	const char *text;
	Stage stage;
	const char *pass;
} markers[] = {
	{"Target architecture", STAGE_READ_BINARY, NULL},
	{"pre-processing profile", STAGE_READ_PROFILE, NULL},
	{"have non-empty execution profile", STAGE_PASSES, NULL},
	{"ICF folded", STAGE_PASSES, "identical code folding"},
	{"ICP percentage of jump table", STAGE_PASSES, "indirect call promotion"},
	{"inlined ", STAGE_PASSES, "the inliner"},
	{"basic block reordering modified", STAGE_PASSES, "block reordering"},
	{"splitting separates", STAGE_PASSES, "function splitting"},
	{"program-wide dynostats", STAGE_PASSES, "every pass that -dyno-stats measures"},
	{"Shrink wrapping moved", STAGE_PASSES, "the frame optimizer"},
	{"Total number of counters", STAGE_PASSES, "instrumentation"},
	/* Only bookkeeping passes follow this one. */
	{"Allocation combiner:", STAGE_EMIT, "the frame optimizer"},
	{"patched build-id", STAGE_WRITE, NULL},
	{"setting _end to", STAGE_WRITE, NULL},
	{"setting __hot_start", STAGE_WRITE, NULL},
};

const char *stage_id(Stage stage)
{
	return stages[stage].id;
}

const char *stage_phrase(Stage stage)
{
	return stages[stage].phrase;
}

Log *log_new(void)
{
	Log *log = g_new0(Log, 1);
	log->finished_passes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	log->errors = strings_new();
	log->launched_status = -1;
	for (Stream stream = 0; stream < STREAM_COUNT; stream++)
		log->partial[stream] = g_string_new(NULL);
	log->head = g_string_new(NULL);
	log->tail = g_string_new(NULL);
	return log;
}

void log_free(Log *log)
{
	g_free(log->position.pass);
	g_hash_table_unref(log->finished_passes);
	g_ptr_array_unref(log->errors);
	g_free(log->fatal);
	g_free(log->missing_dwo);
	g_free(log->function);
	g_free(log->last_line);
	for (Stream stream = 0; stream < STREAM_COUNT; stream++)
		g_string_free(log->partial[stream], TRUE);
	g_string_free(log->head, TRUE);
	g_string_free(log->tail, TRUE);
	g_free(log);
}

static unsigned times_finished(const Log *log, const char *pass)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(log->finished_passes, pass));
}

static void read_info(Log *log, const char *info)
{
	enum { MOST_PASSES = 1000 };
	Position *position = &log->position;
	const char *started = text_after(info, "Starting pass: ");
	const char *finished = text_after(info, "Finished pass: ");
	if (strstr(info, "program-wide dynostats")) {
		/* -dyno-stats-all prints several blocks; the last one is the sum. */
		log->gain = log->gain_lines = 0;
		log->counts_are_unchanged = strstr(info, "(no change)");
	} else if (strstr(info, "intermediary output object file saved")) {
		position->emission = EMISSION_DONE;
	} else if (started) {
		text_set(&position->pass, started);
		position->pass_run = times_finished(log, started) + 1;
		position->stage = STAGE_PASSES;
		position->verbose = true;
	} else if (finished && g_hash_table_size(log->finished_passes) < MOST_PASSES) {
		g_hash_table_insert(log->finished_passes, g_strdup(finished),
				    GUINT_TO_POINTER(times_finished(log, finished) + 1));
		g_clear_pointer(&position->pass, g_free);
		if (g_str_equal(finished, "lower-annotations") ||
		    g_str_equal(finished, "clean-mc-state"))
			position->stage = STAGE_EMIT;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
		if (!strstr(info, markers[i].text) || (position->verbose && markers[i].pass))
			continue;
		position->stage = MAX(position->stage, markers[i].stage);
		if (markers[i].pass)
			log->last_reported_pass = markers[i].pass;
	}
}

/* The lines after the passes end in a change, such as (-40.0%) or (=). */
static void read_dyno_stats(Log *log, const char *line)
{
	const char *rest = text_after(line, " : executed instructions");
	if (!rest)
		rest = text_after(line, " : taken branches");
	if (!rest || log->counts_are_unchanged || log->gain_lines == GAIN_LINES)
		return;
	int64_t count = CLAMP(g_ascii_strtoll(line, NULL, 10), 0, INT64_MAX / GAIN_LINES);
	log->gain += log->gain_lines++ < GAIN_LINES / 2 ? count : -count;
}

/* An exit() from one of BOLT's threads makes the others die, in one of several ways. */
static bool read_shutdown(Log *log, const char *line)
{
	static const char *const last_words[] = {"FATAL BOLT-ERROR", "BOLT is unable to proceed",
						 NULL};
	if (text_has_any(line, last_words))
		log->gave_up = true;
	if (!log->errors->len || !strstr(line, "pthread_join failed"))
		return false;
	log->gave_up = true;
	return true;
}

static bool read_complaint(Log *log, const char *line)
{
	static const char *const fatal[] = {
		"LLVM ERROR",		"Assertion `",	      "Assertion '", "Assertion failed: ",
		"UNREACHABLE executed", "error in backend: ", "what():",     NULL};
	static const char *const errors[] = {"ERROR",
					     "Error reading",
					     "error:",
					     "Unknown command line argument",
					     " option: ",
					     "positional",
					     "expected -",
					     "leads back to boltguard",
					     "': ",
					     "unable to proceed",
					     "Offending function: ",
					     NULL};
	const char *discarded = text_after(line, "invalid profile data detected at line ");
	if (discarded)
		log->discarded_from = MAX(g_ascii_strtoull(discarded, NULL, 10), 1);
	if (!log->missing_dwo && strstr(line, "DWO debug information for"))
		log->missing_dwo = g_strdup(line);
	if (read_shutdown(log, line) || strstr(line, "WARNING") || strstr(line, "warning:"))
		return true;
	if (!log->fatal && text_has_any(line, fatal))
		log->fatal = g_strdup(line);
	else if (!text_has_any(line, errors))
		return false;
	if (log->errors->len && g_str_equal(log->errors->pdata[log->errors->len - 1], line))
		return true;
	if (log->errors->len == ERRORS_KEPT)
		g_ptr_array_remove_index(log->errors, 0);
	strings_add(log->errors, line);
	return true;
}

static bool read_crash_report(Log *log, const char *line)
{
	const char *function = text_after(line, "In function: ");
	if (function)
		text_set(&log->function, function);
	if (strstr(line, "PLEASE submit a bug report") || strstr(line, "Stack dump"))
		log->crash_report = true;
	if (strstr(line, "Running pass ")) {
		g_autofree char *pass = text_capture(line, "Running pass ['\"](.+?)['\"] on");
		g_autofree char *name = text_capture(line, " on function ['\"]@?(.+?)['\"]");
		if (pass)
			text_set(&log->position.pass, pass);
		if (name)
			text_set(&log->function, name);
	}
	return strstr(line, "Program arguments: ") || stack_add_dumped(&log->stack, line);
}

void log_read_line(Log *log, const char *line)
{
	const char *info = text_after(line, "BOLT-INFO: ");
	if (!info)
		info = text_after(line, "BOLT-INSTRUMENTER: ");
	if (info && !strstr(info, ERROR_PREFIX))
		read_info(log, info);
	else if (g_str_has_prefix(line, LAUNCHED_STATUS_MARKER))
		log->launched_status = (int)strtol(line + strlen(LAUNCHED_STATUS_MARKER), NULL, 10);
	else if (!read_crash_report(log, line) && !read_complaint(log, line))
		read_dyno_stats(log, line);
}

static void take_message(Log *log, GString *partial, size_t size)
{
	flood_note(&log->flood, partial->str, size);
	if (size) {
		g_free(log->last_line);
		log->last_line = g_strchomp(g_strndup(partial->str, size));
		if (!flood_is_rising(&log->flood))
			log_read_line(log, log->last_line);
	}
	g_string_erase(partial, 0, (gssize)size);
}

static void keep_excerpt(Log *log, const char *bytes, size_t size)
{
	size_t for_head = MIN(size, EXCERPT_HALF - log->head->len);
	g_string_append_len(log->head, bytes, (gssize)for_head);
	g_string_append_len(log->tail, bytes + for_head, (gssize)(size - for_head));
	if (log->tail->len > 2UL * EXCERPT_HALF) {
		log->omitted_bytes += log->tail->len - EXCERPT_HALF;
		g_string_erase(log->tail, 0, (gssize)(log->tail->len - EXCERPT_HALF));
	}
}

/* One of BOLT's errors has no newline, so a line also ends where that prefix comes again. */
static bool starts_second_error(const GString *partial)
{
	size_t size = strlen(ERROR_PREFIX);
	return partial->len >= 2 * size &&
	       memcmp(partial->str + partial->len - size, ERROR_PREFIX, size) == 0 &&
	       g_str_has_prefix(partial->str, ERROR_PREFIX);
}

void log_feed(Log *log, Stream stream, const char *bytes, size_t size)
{
	GString *partial = log->partial[stream];
	keep_excerpt(log, bytes, size);
	for (size_t i = 0; i < size; i++) {
		if (bytes[i] != '\n')
			g_string_append_c(partial, bytes[i]);
		if (bytes[i] == '\n' || partial->len == LINE_LIMIT)
			take_message(log, partial, partial->len);
		else if (bytes[i] == 'R' && starts_second_error(partial))
			take_message(log, partial, partial->len - strlen(ERROR_PREFIX));
	}
}

void log_finish(Log *log)
{
	for (Stream stream = 0; stream < STREAM_COUNT && !flood_reason(&log->flood); stream++)
		if (log->partial[stream]->len)
			take_message(log, log->partial[stream], log->partial[stream]->len);
}

bool log_has_gain(const Log *log)
{
	return log->counts_are_unchanged || log->gain_lines == GAIN_LINES;
}

bool log_is_past(const Log *log, const Position *position)
{
	if (position->pass && position->pass_run &&
	    times_finished(log, position->pass) >= position->pass_run)
		return true;
	if (position->emission == EMISSION_PENDING && log->position.emission == EMISSION_DONE)
		return true;
	/* BOLT 19 runs one more pass after the one that ends the passes on BOLT 16. */
	Stage reached = log->position.stage == STAGE_EMIT ? STAGE_PASSES : log->position.stage;
	Stage failed = position->stage;
	return failed != STAGE_UNKNOWN && reached > MAX(failed, STAGE_READ_PROFILE);
}

char *log_excerpt(const Log *log)
{
	GString *excerpt = g_string_new_len(log->head->str, (gssize)log->head->len);
	if (log->omitted_bytes)
		g_string_append_printf(excerpt, "\n[%" G_GUINT64_FORMAT " bytes left out]\n",
				       log->omitted_bytes);
	g_string_append_len(excerpt, log->tail->str, (gssize)log->tail->len);
	for (size_t i = 0; i < excerpt->len; i++)
		if (!excerpt->str[i])
			excerpt->str[i] = ' ';
	return g_string_free(excerpt, FALSE);
}
