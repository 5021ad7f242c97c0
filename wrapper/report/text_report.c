#include "report/text_report.h"

#include <string.h>

#include "bolt/function_names.h"
#include "report/answer.h"
#include "report/facts_table.h"
#include "report/findings.h"
#include "report/wording.h"
#include "trial/tester.h"

enum { FINDINGS_SHOWN = 10, FINDINGS_BESIDE_FAULTS = 2 };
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

static void write_defect(Page *page, const Fault *fault)
{
	for (guint i = 0; fault->verification && i < fault->verification->defects->len; i++) {
		const Defect *defect = verification_defect(fault->verification, i);
		if (!g_str_equal(defect->message, fault->failure->message))
			continue;
		field(page, "input", defect->before);
		field(page, "output", defect->after);
		field(page, "source", defect->source);
		return;
	}
}

static void write_findings(Page *page, const Verification *verification, const char *indent,
			   guint most)
{
	g_autoptr(Strings) lines = findings_summary(verification, most);
	g_autofree char *counts = findings_counts(verification);
	for (guint i = 0; i < lines->len; i++)
		line(page, "%s%s", indent, (const char *)lines->pdata[i]);
	line(page, "%s%s", indent, counts);
}

static char *checks_passed(const Outcome *outcome)
{
	const Verification *verification = outcome->repair_verification;
	const char *test = outcome->repair->tested ? "passes --guard-test"
						   : "is not tested: no --guard-test ran it";
	if (!verification || verification->level == VERIFY_BASIC)
		return g_strdup_printf("the output is well formed and %s", test);
	return g_strdup_printf("%u of %u rewritten functions are proved; the output %s",
			       verification->proved, verification->rewritten, test);
}

static void write_fault(Page *page, const Fault *fault)
{
	taken_field(page, fault->accepted ? "accepted" : "failure",
		    wording_failure(fault->failure));
	write_defect(page, fault);
	g_autoptr(Strings) said = text_last_lines(fault->failure->test_output, TEST_LINES_SHOWN);
	for (guint i = 0; i < said->len; i++)
		taken_field(page, i ? "" : "test",
			    g_strdup_printf("| %.200s", (char *)said->pdata[i]));
	taken_field(page, "cause", wording_cause(fault));
	if (!fault->finding || fault->failure->blame == BLAME_OPTIONS)
		return;
	const Hazard *hazard = fault->finding->hazard;
	g_autofree char *url = hazard_url(hazard);
	taken_field(page, "like", g_strconcat(hazard->id, url ? ", " : NULL, url, NULL));
	field(page, "for good", hazard->remedy);
}

static void write_repair(Page *page, const Outcome *outcome)
{
	const Repair *repair = outcome->repair;
	taken_field(page, "repair", wording_repair(repair));
	for (guint i = 0; i < repair->output_changes->len; i++)
		field(page, i ? "" : "mended", repair->output_changes->pdata[i]);
	taken_field(page, "cost", wording_cost(outcome));
	taken_field(page, "checked", checks_passed(outcome));
	g_autofree char *flags = shell_line(repair->flags);
	if (strlen(flags) > FLAGS_LINE_LIMIT)
		field(page, "flags",
		      "too long to show; --guard-report=FILE has them, as repair.arguments");
	else if (repair->removed->len || repair->added->len || repair->skipped->len)
		field(page, "flags", *flags ? flags : "(none)");
}

static void write_warnings(Page *page, const Outcome *outcome)
{
	for (guint i = 0; i < outcome->warnings->len; i++)
		if (!g_array_index(outcome->warnings, Warning, i).repeats_finding)
			field(page, "warning",
			      g_array_index(outcome->warnings, Warning, i).message);
	if (outcome->facts && outcome->facts->gap)
		field(page, "note", outcome->facts->gap);
	if (outcome->cut_short)
		field(page, "note",
		      outcome->out_of_time ? "the search was cut short by --guard-budget, so a "
					     "longer one may find a better repair"
					   : "the search was cut short by its limit on runs; "
					     "`boltguard bisect` goes further");
}

static char *effort(const Outcome *outcome)
{
	return g_strdup_printf("%u run%s, %.1f s%s", outcome->trials, plural(outcome->trials),
			       outcome->seconds,
			       outcome->from_cache ? ", the rest from the cache" : "");
}

static char *reason_to_allow(const Outcome *outcome)
{
	unsigned lacking = outcome->needs_allow;
	g_autofree char *demands = wording_demands(outcome->demands_lost);
	if (outcome->is_recorded)
		return g_strdup_printf("the recorded repair %s. To accept it",
				       lacking & ALLOW_DEMANDS ? demands : "has a loss");
	if (outcome->would_copy)
		return g_strdup_printf("no repair passed. To go on with a copy of the input%s%s",
				       outcome->demands_lost->len ? ", which " : "",
				       outcome->demands_lost->len ? demands : "");
	if (lacking & ALLOW_DEMANDS)
		return g_strdup_printf("the only repair that passed %s%s. To accept that", demands,
				       lacking & ALLOW_DEBUG_INFO ? ", and debug info" : "");
	return g_strdup("BOLT passes without -update-debug-sections. To accept an output without "
			"debug info");
}

static void write_next_step(Page *page, const Outcome *outcome)
{
	if (!outcome->needs_allow) {
		if (outcome->is_recorded && outcome->result == RESULT_FAILED)
			field(page, "next",
			      "run without --guard-repair to search for a new repair");
		return;
	}

	/* With what is allowed already, since the new value replaces the old one. */
	g_autofree char *allow = allow_words(outcome->needs_allow | outcome->settings->allow);
	g_autofree char *reason = reason_to_allow(outcome);
	taken_field(page, "next",
		    g_strdup_printf("%s, add --guard-allow=%s or set BOLTGUARD_ALLOW=%s", reason,
				    allow, allow));
}

static void write_cost_of_copy(Page *page, const Outcome *outcome)
{
	field(page, "cost", "all of BOLT's work");
	if (outcome->demands_lost->len)
		taken_field(page, "", wording_demands(outcome->demands_lost));
	if (arguments_enable(outcome->command->arguments, "instrument"))
		field(page, "", "the copy writes no profile");
}

/* All that a healthy run says, and only because it was asked to. */
static void write_bench_alone(Page *page, const Outcome *outcome)
{
	g_autofree char *speedup = wording_speedup(&outcome->speedup);
	if (speedup)
		line(page, "%s runs at %s", outcome->command->output, speedup);
	for (guint i = 0; i < outcome->warnings->len; i++) {
		const Warning *warning = &g_array_index(outcome->warnings, Warning, i);
		if (g_str_equal(warning->id, BENCH_WARNING))
			line(page, "warning: %s", warning->message);
	}
}

static void write_drop_in(Page *page, const Outcome *outcome)
{
	static const char *const endings[] = {
		[RESULT_REPAIRED] = "was rescued",
		[RESULT_UNOPTIMIZED] =
			"is an UNOPTIMIZED copy of the input, as --guard-allow permits",
		[RESULT_FAILED] = "was not written",
	};
	page->prefix = "boltguard: ";
	if (outcome->result == RESULT_HEALTHY)
		write_bench_alone(page, outcome);
	if (outcome->result == RESULT_HEALTHY || outcome->mistake)
		return;
	g_autofree char *tool = wording_tool(outcome);
	g_autofree char *spent = effort(outcome);
	line(page, "%s %s on %s; %s %s (%s)", tool,
	     outcome->is_recorded ? "with the recorded repair" : "failed", outcome->command->input,
	     outcome->command->output, endings[outcome->result], spent);

	for (guint i = 0; i < outcome->faults->len; i++)
		write_fault(page, outcome->faults->pdata[i]);
	if (outcome->repair)
		write_repair(page, outcome);
	if (outcome->result == RESULT_UNOPTIMIZED)
		write_cost_of_copy(page, outcome);
	taken_field(page, "speed", wording_speedup(&outcome->speedup));
	write_next_step(page, outcome);
	write_warnings(page, outcome);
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

static void write_inspect(Page *page, const Outcome *outcome)
{
	g_auto(Answer) answer = answer_for(outcome);
	line(page, "%s", answer.sentence);
	for (guint i = 0; i < answer.changes->len; i++)
		field(page, i ? "" : "change", answer.changes->pdata[i]);
	if (!g_str_equal(answer.verdict, "no"))
		field(page, "to know",
		      "`boltguard check` with the same arguments runs BOLT and proves its output");

	g_autoptr(Strings) rows = facts_table(outcome->facts->json);
	line(page, "%s", "");
	for (guint i = 0; i < rows->len; i++)
		line(page, "%s", (const char *)rows->pdata[i]);
	write_warnings(page, outcome);
	write_hazards(page, outcome->facts);
	if (!outcome->facts->findings->len)
		line(page, "no hazards");
}

static void write_check(Page *page, const Outcome *outcome)
{
	guint accepted = 0, count = outcome->faults->len;
	for (guint i = 0; i < count; i++)
		accepted += ((const Fault *)outcome->faults->pdata[i])->accepted;
	g_autofree char *tool = wording_tool(outcome);
	g_autofree char *spent = effort(outcome);
	g_autofree char *state =
		count ? g_strdup_printf("%u new fault%s, %u accepted", count - accepted,
					plural(count - accepted), accepted)
		      : g_strdup("healthy");
	line(page, "%s: %s on %s: %s (%s)", outcome->status ? "FAIL" : "ok", tool,
	     outcome->command->input, state, spent);
	if (outcome->verification)
		write_findings(page, outcome->verification, "  ", FINDINGS_BESIDE_FAULTS);
	for (guint i = 0; i < count; i++)
		write_fault(page, outcome->faults->pdata[i]);
	if (outcome->repair)
		write_repair(page, outcome);
	write_warnings(page, outcome);
	for (guint i = 0; outcome->facts && i < outcome->facts->findings->len; i++) {
		const Finding *finding = outcome->facts->findings->pdata[i];
		g_autofree char *message = finding_message(finding);
		if (!outcome_has_shown(outcome, finding))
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

static char *shortest_command(const Outcome *outcome, const Fault *fault)
{
	g_autoptr(Strings) words = outcome_command_words(outcome, fault->shortest);
	return shell_line(words);
}

static void write_cause(Page *page, const Outcome *outcome, guint index)
{
	const Fault *fault = outcome->faults->pdata[index];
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
		taken_field(page, fault->shortest->mends->len ? "if mended" : "command",
			    shortest_command(outcome, fault));
	write_grid(page, fault);
}

static void write_bisect(Page *page, const Outcome *outcome)
{
	g_autofree char *tool = wording_tool(outcome);
	g_autofree char *spent = effort(outcome);
	if (!outcome->faults->len) {
		line(page, "Nothing fails: %s passes (%s).", tool, spent);
		return;
	}
	line(page, "%s fails (%s)", tool, spent);
	for (guint i = 0; i < outcome->faults->len; i++)
		write_cause(page, outcome, i);
	line(page, "%s", "");
	if (outcome->repair && outcome->status == 0) {
		line(page, "Workaround");
		write_repair(page, outcome);
	}
	write_warnings(page, outcome);
	if (outcome->other_bolts->len)
		line(page, "Other versions");
	for (guint i = 0; i < outcome->other_bolts->len; i++) {
		const OtherBolt *other = &g_array_index(outcome->other_bolts, OtherBolt, i);
		line(page, "  BOLT %u %s%s", other->major, other->failure ? "fails, " : "passes",
		     other->failure ? other->failure : "");
	}
	const Fault *first = outcome->faults->pdata[0];
	g_autofree char *command = shortest_command(outcome, first);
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

char *text_report(const Outcome *outcome)
{
	Page page = {g_string_new(NULL), ""};
	for (guint i = 0; i < outcome->mistake_lines->len; i++)
		line(&page, "%s", (const char *)outcome->mistake_lines->pdata[i]);
	if (outcome->error)
		line(&page, "boltguard: %s", outcome->error);
	else if (outcome->mode == MODE_DROP_IN)
		write_drop_in(&page, outcome);
	else if (outcome->mistake)
		line(&page,
		     "boltguard: this is a mistake in the command, not a fault to search for");
	else if (outcome->mode == MODE_VERIFY)
		write_findings(&page, outcome->verification, "", FINDINGS_SHOWN);
	else if (outcome->mode == MODE_INSPECT)
		write_inspect(&page, outcome);
	else if (outcome->mode == MODE_CHECK)
		write_check(&page, outcome);
	else if (outcome->mode == MODE_BISECT)
		write_bisect(&page, outcome);
	else
		write_explain(&page, outcome->explanation);
	return g_string_free(page.text, FALSE);
}
