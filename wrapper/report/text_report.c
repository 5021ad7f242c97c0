#include "report/text_report.h"

#include <string.h>

#include "bolt/function_names.h"
#include "report/facts_table.h"
#include "report/wording.h"

enum { STACK_SHOWN = 6, GRID_ROWS = 16, FLAGS_LINE_LIMIT = 4000 };

typedef struct {
	GString *text;
	const char *prefix;
} Page;

static void G_GNUC_PRINTF(2, 3) line(Page *page, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	g_autofree char *printable = text_printable(text);
	g_string_append_printf(page->text, "%s%s\n", *text ? page->prefix : "", printable);
}

static void field(Page *page, const char *label, const char *text)
{
	g_autofree char *labelled = g_strconcat(label, *label ? ":" : "", NULL);
	if (text)
		line(page, "  %-9s %s", labelled, text);
}

static void taken_field(Page *page, const char *label, char *text)
{
	g_autofree char *owned = text;
	field(page, label, owned);
}

static void write_fault(Page *page, const Fault *fault)
{
	taken_field(page, fault->accepted ? "accepted" : "failure",
		    wording_failure(fault->failure));
	taken_field(page, "cause", wording_cause(fault));
	if (!fault->finding || fault->failure->blame == BLAME_OPTIONS)
		return;
	const Hazard *hazard = fault->finding->hazard;
	g_autofree char *url = hazard_url(hazard);
	taken_field(page, "like", g_strconcat(hazard->id, url ? ", " : NULL, url, NULL));
	field(page, "for good", hazard->remedy);
}

static void write_repair(Page *page, const Result *result)
{
	const Repair *repair = result->repair;
	taken_field(page, "repair", wording_repair(repair));
	taken_field(page, "cost", wording_cost(result));
	field(page, "checked",
	      repair->tested ? "the output is well formed and passes --guard-test"
			     : "the output is well formed, but not tested: no --guard-test ran it");
	g_autofree char *flags = shell_line(repair->flags);
	if (strlen(flags) > FLAGS_LINE_LIMIT)
		field(page, "flags",
		      "too long to show; --guard-report=FILE has them, as repair.arguments");
	else if (repair->removed->len || repair->added->len || repair->skipped->len)
		field(page, "flags", *flags ? flags : "(none)");
}

static void write_warnings(Page *page, const Result *result)
{
	for (guint i = 0; i < result->warnings->len; i++)
		field(page, "warning", g_array_index(result->warnings, Warning, i).message);
	if (result->facts && result->facts->gap)
		field(page, "note", result->facts->gap);
	if (result->cut_short)
		field(page, "note",
		      "the search was cut short by --guard-budget or its limit on trials, "
		      "so another run may find a better repair");
}

static char *effort(const Result *result)
{
	return g_strdup_printf("%u run%s, %.1f s%s", result->trials, plural(result->trials),
			       result->seconds,
			       result->from_cache ? ", the rest from the cache" : "");
}

static void write_drop_in(Page *page, const Result *result)
{
	static const char *const endings[] = {
		[OUTCOME_REPAIRED] = "was rescued",
		[OUTCOME_UNOPTIMIZED] =
			"is an UNOPTIMIZED copy of the input, as --guard-allow permits",
		[OUTCOME_FAILED] = "was not written",
	};
	if (result->outcome == OUTCOME_HEALTHY || result->mistake)
		return;
	g_autofree char *tool = wording_tool(result);
	g_autofree char *spent = effort(result);
	page->prefix = "boltguard: ";
	line(page, "%s failed on %s; %s %s (%s)", tool, result->command->input,
	     result->command->output, endings[result->outcome], spent);
	for (guint i = 0; i < result->faults->len; i++)
		write_fault(page, result->faults->pdata[i]);
	if (result->repair)
		write_repair(page, result);
	if (result->outcome == OUTCOME_UNOPTIMIZED)
		field(page, "cost", "all of BOLT's work");
	if (g_strcmp0(result->needs_allow, "debug-info") == 0)
		field(page, "next",
		      "BOLT passes without -update-debug-sections. To accept an output without "
		      "debug info, add --guard-allow=debug-info or set BOLTGUARD_ALLOW=debug-info");
	else if (result->needs_allow)
		field(page, "next",
		      "no repair passed. To go on with a copy of the input, add "
		      "--guard-allow=unoptimized or set BOLTGUARD_ALLOW=unoptimized");
	write_warnings(page, result);
}

static void write_hazards(Page *page, const Facts *facts)
{
	for (guint i = 0; facts && i < facts->findings->len; i++) {
		const Finding *finding = facts->findings->pdata[i];
		g_autofree char *message = finding_message(finding);
		g_autofree char *url = hazard_url(finding->hazard);
		line(page, "%s", "");
		line(page, "%s: %s", level_id(finding->level), finding->hazard->id);
		line(page, "  %s", message);
		line(page, "  Remedy: %s", finding->hazard->remedy);
		if (url)
			line(page, "  %s", url);
	}
}

static void write_inspect(Page *page, const Result *result)
{
	g_autofree char *tool = result->bolt->major ? wording_tool(result) : g_strdup("any BOLT");
	g_autoptr(Strings) rows = facts_table(result->facts->json);
	line(page, "%s, for %s", result->command->input, tool);
	for (guint i = 0; i < rows->len; i++)
		line(page, "%s", (const char *)rows->pdata[i]);
	write_warnings(page, result);
	write_hazards(page, result->facts);
	if (!result->facts->findings->len)
		line(page, "no hazards");
}

static void write_check(Page *page, const Result *result)
{
	guint accepted = 0, count = result->faults->len;
	for (guint i = 0; i < count; i++)
		accepted += ((const Fault *)result->faults->pdata[i])->accepted;
	g_autofree char *tool = wording_tool(result);
	g_autofree char *spent = effort(result);
	g_autofree char *state =
		count ? g_strdup_printf("%u new fault%s, %u accepted", count - accepted,
					plural(count - accepted), accepted)
		      : g_strdup("healthy");
	line(page, "%s: %s on %s: %s (%s)", result->status ? "FAIL" : "ok", tool,
	     result->command->input, state, spent);
	for (guint i = 0; i < count; i++)
		write_fault(page, result->faults->pdata[i]);
	if (result->repair)
		write_repair(page, result);
	write_warnings(page, result);
	for (guint i = 0; result->facts && i < result->facts->findings->len; i++) {
		const Finding *finding = result->facts->findings->pdata[i];
		g_autofree char *message = finding_message(finding);
		if (!result_has_shown(result, finding))
			taken_field(page, "hazard",
				    g_strconcat(finding->hazard->id, ": ", message, NULL));
	}
}

/* One row for each flag and one column for each trial, since flags are long and trials are not. */
static void write_grid(Page *page, const Fault *fault)
{
	static const char marks[] = {
		[VERDICT_PASS] = 'p', [VERDICT_SAME] = 'F', [VERDICT_OTHER] = 'o'};
	guint columns = fault->experiments->len, hidden = 0;
	g_autoptr(GString) cells = g_string_new(NULL);
	if (!columns || !fault->suspects->len)
		return;
	line(page, "  trials (x: flag given; F: fails this way, o: another way, p: passes)");
	for (guint row = 0; row < fault->suspects->len; row++) {
		const Argument *flag = fault->suspects->pdata[row];
		bool guilty = arguments_contain(fault->flags, flag);
		g_string_assign(cells, "x "); /* The whole command. */
		for (guint column = 0; column < columns; column++) {
			const Experiment *trial =
				&g_array_index(fault->experiments, Experiment, column);
			g_string_append(cells, items_contain(trial->present, row) ? "x " : ". ");
		}
		if (guilty || row < GRID_ROWS)
			line(page, "    %s %s%s", cells->str, flag->text,
			     guilty ? "  <- needed" : "");
		else
			hidden++;
	}
	g_string_assign(cells, "F");
	for (guint column = 0; column < columns; column++)
		g_string_append_printf(
			cells, " %c",
			marks[g_array_index(fault->experiments, Experiment, column).verdict]);
	if (hidden)
		line(page, "    (and %u more flag%s)", hidden, plural(hidden));
	line(page, "    %s", cells->str);
}

static char *shortest_command(const Result *result, const Fault *fault)
{
	g_autoptr(Strings) words = result_command_words(result, fault->shortest);
	return shell_line(words);
}

static void write_cause(Page *page, const Result *result, guint index)
{
	const Fault *fault = result->faults->pdata[index];
	line(page, "%s", "");
	line(page, "Fault %u%s", index + 1, fault->minimal ? ", confirmed" : "");
	write_fault(page, fault);
	for (guint i = 0; i < fault->function_sets->len; i++) {
		g_autofree char *set = strings_join(fault->function_sets->pdata[i], " with ");
		taken_field(page, i ? "" : "needs",
			    g_strconcat(set, ", and no other function", NULL));
	}
	if (fault->failure->stack->len)
		taken_field(page, "stack", strings_summary(fault->failure->stack, STACK_SHOWN));
	if (index && !fault->flaky)
		taken_field(page, fault->shortest->mends ? "if mended" : "command",
			    shortest_command(result, fault));
	write_grid(page, fault);
}

static void write_bisect(Page *page, const Result *result)
{
	g_autofree char *tool = wording_tool(result);
	g_autofree char *spent = effort(result);
	if (!result->faults->len) {
		line(page, "Nothing fails: %s passes (%s).", tool, spent);
		return;
	}
	line(page, "%s fails (%s)", tool, spent);
	for (guint i = 0; i < result->faults->len; i++)
		write_cause(page, result, i);
	line(page, "%s", "");
	if (result->repair && result->status == 0) {
		line(page, "Workaround");
		write_repair(page, result);
	}
	write_warnings(page, result);
	if (result->other_bolts->len)
		line(page, "Other versions");
	for (guint i = 0; i < result->other_bolts->len; i++) {
		const OtherBolt *other = &g_array_index(result->other_bolts, OtherBolt, i);
		line(page, "  BOLT %u %s%s", other->major, other->failure ? "fails, " : "passes",
		     other->failure ? other->failure : "");
	}
	const Fault *first = result->faults->pdata[0];
	g_autofree char *command = shortest_command(result, first);
	if (!first->flaky) {
		line(page, "Shortest command that still fails%s:",
		     first->failure->kind == KIND_BAD_OUTPUT ? ", by writing a bad output" : "");
		line(page, "  %s", command);
	}
}

static void write_suspect(Page *page, guint number, const char *id, const char *flags)
{
	line(page, "%s", "");
	line(page, "Suspect %u, not confirmed: %s%s%s", number, id, *flags ? ": " : "", flags);
}

static void write_explain(Page *page, const Explanation *explanation)
{
	const Failure *failure = explanation->failure;
	if (!failure) {
		line(page, "No failure of BOLT or another LLVM tool was recognised in this log.");
		return;
	}
	line(page, "%s %s failed", explanation->tool,
	     explanation->version ? explanation->version : "(version unknown)");
	taken_field(page, "command", explanation->words ? shell_line(explanation->words) : NULL);
	taken_field(page, "failure",
		    g_strdup_printf("%s (%.300s)", kind_id(failure->kind), failure->message));
	field(page, "stage", explanation->place);
	taken_field(page, "function",
		    explanation->function ? function_readable(explanation->function) : NULL);
	field(page, "node", explanation->node);

	const CompilerFault *known = explanation->compiler_fault;
	if (known) {
		write_suspect(page, 1, known->id, "");
		field(page, "cause", known->cause);
		field(page, "remedy", known->remedy);
		field(page, "report", known->url);
	}
	for (guint i = 0; i < explanation->suspects->len; i++) {
		const Finding *suspect = explanation->suspects->pdata[i];
		g_autoptr(Strings) texts = finding_flag_texts(suspect);
		g_autofree char *flags = strings_join(texts, " with ");
		write_suspect(page, i + 1, suspect->hazard->id, flags);
		field(page, "cause", suspect->hazard->cause);
		field(page, "remedy", suspect->hazard->remedy);
		taken_field(page, "report", hazard_url(suspect->hazard));
	}
	if (explanation->next_command) {
		line(page, "%s", "");
		line(page, "To settle it, run this where the command ran:");
		line(page, "  %s", explanation->next_command);
	}
}

char *text_report(const Result *result)
{
	Page page = {g_string_new(NULL), ""};
	for (guint i = 0; i < result->mistake_lines->len; i++)
		line(&page, "%s", (const char *)result->mistake_lines->pdata[i]);
	if (result->mode == MODE_DROP_IN)
		write_drop_in(&page, result);
	else if (result->mistake)
		line(&page,
		     "boltguard: this is a mistake in the command, not a fault to search for");
	else if (result->mode == MODE_INSPECT)
		write_inspect(&page, result);
	else if (result->mode == MODE_CHECK)
		write_check(&page, result);
	else if (result->mode == MODE_BISECT)
		write_bisect(&page, result);
	else
		write_explain(&page, result->explanation);
	return g_string_free(page.text, FALSE);
}
