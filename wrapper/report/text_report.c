#include "report/text_report.h"

#include <string.h>

#include "report/answer.h"
#include "report/explanation_text.h"
#include "report/facts_table.h"
#include "report/findings.h"
#include "report/wording.h"
#include "run/tester.h"

enum { FINDINGS_SHOWN = 10, FINDINGS_BESIDE_FAULTS = 2 };
enum { STACK_SHOWN = 6, GRID_ROWS = 16 };

static void write_defect(Page *page, const Fault *fault)
{
	for (guint i = 0; fault->verification && i < fault->verification->defects->len; i++) {
		const Defect *defect = verification_defect(fault->verification, i);
		if (!g_str_equal(defect->message, fault->failure->message))
			continue;
		page_field(page, "input", defect->before);
		page_field(page, "output", defect->after);
		page_field(page, "source", defect->source);
		return;
	}
}

static void write_findings(Page *page, const Verification *verification, const char *indent,
			   guint most)
{
	g_autoptr(Strings) lines = findings_summary(verification, most);
	g_autofree char *counts = findings_counts(verification);
	for (guint i = 0; i < lines->len; i++)
		page_line(page, "%s%s", indent, (const char *)lines->pdata[i]);
	page_line(page, "%s%s", indent, counts);
}

static char *checks_passed(const Outcome *outcome)
{
	const Verification *verification = outcome->final_verification;
	const char *test = outcome->repair->tested ? "passes --guard-test"
						   : "is not tested: no --guard-test ran it";
	if (!verification || verification->level == VERIFY_BASIC)
		return g_strdup_printf("the output is well formed and %s", test);
	return g_strdup_printf("%u of %u rewritten functions are proved; the output %s",
			       verification->proved, verification->rewritten, test);
}

static void write_fault(Page *page, const Fault *fault)
{
	page_taken_field(page, fault->accepted ? "accepted" : "failure",
			 wording_failure(fault->failure));
	write_defect(page, fault);
	g_autoptr(Strings) said = text_last_lines(fault->failure->test_output, TEST_LINES_SHOWN);
	for (guint i = 0; i < said->len; i++)
		page_taken_field(page, i ? "" : "test",
				 g_strdup_printf("| %.200s", (char *)said->pdata[i]));
	page_taken_field(page, "cause", wording_cause(fault));
	if (!fault->finding || fault->failure->blame == BLAME_OPTIONS)
		return;
	const Hazard *hazard = fault->finding->hazard;
	g_autofree char *url = hazard_url(hazard);
	page_taken_field(page, "like", g_strconcat(hazard->id, url ? ", " : NULL, url, NULL));
	page_field(page, "for good", hazard->remedy);
}

/* BOLT adds up the lists of a repeated -skip-funcs. */
static Strings *with_short_lists(const Strings *flags)
{
	enum { LONGEST_WORD = 70 };
	static const char option[] = "-skip-funcs=";
	Strings *words = strings_new();
	for (guint i = 0; i < flags->len; i++) {
		const char *rest = flags->pdata[i], *lead = "";
		bool is_list = g_str_has_prefix(rest, option);
		for (const char *comma; is_list && strlen(lead) + strlen(rest) > LONGEST_WORD &&
					(comma = memrchr(rest, ',', LONGEST_WORD - strlen(lead)));
		     lead = option) {
			strings_addf(words, "%s%.*s", lead, (int)(comma - rest), rest);
			rest = comma + 1;
		}
		strings_addf(words, "%s%s", lead, rest);
	}
	return words;
}

static void write_repair(Page *page, const Outcome *outcome)
{
	const Repair *repair = outcome->repair;
	page_taken_field(page, "repair", wording_repair(repair));
	for (guint i = 0; i < repair->output_changes->len; i++)
		page_field(page, i ? "" : "mended", repair->output_changes->pdata[i]);
	page_taken_field(page, "cost", wording_cost(outcome));
	page_taken_field(page, "checked", checks_passed(outcome));
	g_autoptr(Strings) flags =
		page->width ? with_short_lists(repair->flags) : g_ptr_array_ref(repair->flags);
	if ((repair->removed->len || repair->added->len || repair->skipped->len) &&
	    !page_words(page, "flags", flags))
		page_field(page, "flags", "too long to show; --guard-report=FILE has them");
}

static void write_warnings(Page *page, const Outcome *outcome)
{
	for (guint i = 0; i < outcome->warnings->len; i++)
		if (!g_array_index(outcome->warnings, Warning, i).repeats_finding)
			page_field(page, "warning",
				   g_array_index(outcome->warnings, Warning, i).message);
	if (outcome->facts && outcome->facts->gap)
		page_field(page, "note", outcome->facts->gap);
	if (outcome->cut_short)
		page_field(page, "note",
			   outcome->out_of_time
				   ? "the search was cut short by --guard-budget, so a "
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
	if (lacking == ALLOW_UNPROVED)
		return g_strdup("to accept code that is not proved");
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
		page_field(page, "next",
			   outcome->result == RESULT_REPAIRED
				   ? "nothing to do: the output is verified"
			   : outcome->result == RESULT_UNOPTIMIZED
				   ? "nothing to do, unless you need BOLT's gain"
			   : outcome->is_recorded
				   ? "run without --guard-repair to search for a new repair"
				   : "remove the cause that is named below");
		return;
	}

	/* With what is allowed already, since the new value replaces the old one. */
	g_autofree char *allow = allow_words(outcome->needs_allow | outcome->settings->allow);
	g_autofree char *reason = reason_to_allow(outcome);
	page_taken_field(page, "next",
			 g_strdup_printf("%s, add --guard-allow=%s or set BOLTGUARD_ALLOW=%s",
					 reason, allow, allow));
}

static void write_cost_of_copy(Page *page, const Outcome *outcome)
{
	page_field(page, "cost", "all of BOLT's work");
	if (outcome->demands_lost->len)
		page_taken_field(page, "", wording_demands(outcome->demands_lost));
	if (arguments_enable(outcome->command->arguments, "instrument"))
		page_field(page, "", "the copy writes no profile");
}

static void write_mends_alone(Page *page, const Outcome *outcome)
{
	g_autofree char *mends = outcome->repair ? wording_mends(outcome->repair) : NULL;
	if (mends)
		page_line(page, "mended %s: %s", outcome->command->output, mends);
}

static char *defects_left(const Outcome *outcome)
{
	return outcome->final_verification && outcome->file
		       ? findings_in_a_line(outcome->final_verification)
		       : NULL;
}

static void write_defects_left(Page *page, const Outcome *outcome)
{
	g_autofree char *left = defects_left(outcome);
	if (left)
		page_line(page, "warning: %s: %s", outcome->command->output, left);
}

static void write_obstacle(Page *page, const Outcome *outcome)
{
	page->prefix = "boltguard: ";
	page->width = TERMINAL_WIDTH;
	page_line(page, "no output of %s could be proved, so BOLT was not run: %s",
		  outcome->command->input, outcome->obstacle);
	if (outcome->result == RESULT_UNOPTIMIZED)
		page_line(page, "%s is an UNOPTIMIZED copy of the input, as --guard-allow permits",
			  outcome->command->output);
	write_next_step(page, outcome);
}

/* Mends that were certain to be needed, or that cured warnings, are no failure of the command. */
static bool was_only_mended(const Outcome *outcome)
{
	const Repair *repair = outcome->repair;
	return outcome->result == RESULT_HEALTHY ||
	       (outcome->result == RESULT_REPAIRED && !outcome->faults->len &&
		!outcome->is_recorded && repair && repair->steps->len == repair->mends->len);
}

static const char *verb_for(const Outcome *outcome)
{
	bool has_erred = !outcome->faults->len;
	for (guint i = 0; i < outcome->faults->len; i++) {
		const Fault *fault = outcome->faults->pdata[i];

		has_erred |= !(failure_defect(fault->failure) == DEFECT_UNPROVED);
	}
	if (outcome->is_recorded)
		return "with the recorded repair on";
	return has_erred ? "failed on" : "wrote code that is not proved for";
}

static void write_bench_alone(Page *page, const Outcome *outcome)
{
	g_autofree char *speedup = wording_speedup(&outcome->speedup);
	if (speedup)
		page_line(page, "%s runs at %s", outcome->command->output, speedup);
	for (guint i = 0; i < outcome->warnings->len; i++) {
		const Warning *warning = &g_array_index(outcome->warnings, Warning, i);
		if (g_str_equal(warning->id, BENCH_WARNING))
			page_line(page, "warning: %s", warning->message);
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
	if (outcome->mistake)
		return;
	if (was_only_mended(outcome)) {
		write_mends_alone(page, outcome);
		write_defects_left(page, outcome);
		write_bench_alone(page, outcome);
		return;
	}
	g_autofree char *tool = wording_tool(outcome);
	g_autofree char *spent = effort(outcome);
	g_autofree char *event =
		g_strdup_printf("%s %s %s;", tool, verb_for(outcome), outcome->command->input);
	g_autofree char *ending =
		g_strdup_printf("%s %s", outcome->command->output, endings[outcome->result]);
	page->width = TERMINAL_WIDTH;
	if (strlen(page->prefix) + strlen(event) + strlen(ending) + strlen("   ") <=
	    TERMINAL_WIDTH) {
		page_line(page, "%s %s", event, ending);
	} else {
		page_line(page, "%s", event);
		page_line(page, "%s", ending);
	}
	write_next_step(page, outcome);

	for (guint i = 0; i < outcome->faults->len; i++)
		write_fault(page, outcome->faults->pdata[i]);
	if (outcome->repair)
		write_repair(page, outcome);
	if (outcome->result == RESULT_UNOPTIMIZED)
		write_cost_of_copy(page, outcome);
	page_taken_field(page, "speed", wording_speedup(&outcome->speedup));
	write_warnings(page, outcome);
	page_taken_field(page, "warning", defects_left(outcome));
	page_field(page, "search", spent);
}

static void write_hazards(Page *page, const Facts *facts)
{
	for (guint i = 0; facts && i < facts->findings->len; i++) {
		const Finding *finding = facts->findings->pdata[i];
		g_autofree char *message = finding_message(finding);
		g_autofree char *url = hazard_url(finding->hazard);
		page_line(page, "%s", "");
		page_line(page, "%s: %s", level_id(finding->level), finding->hazard->id);
		page_line(page, "  %s", message);
		page_line(page, "  Remedy: %s", finding->hazard->remedy);
		if (url)
			page_line(page, "  %s", url);
	}
}

static void write_inspect(Page *page, const Outcome *outcome)
{
	g_auto(Answer) answer = answer_for(outcome);
	page_line(page, "%s", answer.sentence);
	for (guint i = 0; i < answer.changes->len; i++)
		page_field(page, i ? "" : "change", answer.changes->pdata[i]);
	if (!g_str_equal(answer.verdict, "no"))
		page_field(page, "to know",
			   "`boltguard check` with the same arguments runs BOLT and proves its "
			   "output");

	g_autoptr(Strings) rows = facts_table(outcome->facts->json);
	page_line(page, "%s", "");
	for (guint i = 0; i < rows->len; i++)
		page_line(page, "%s", (const char *)rows->pdata[i]);
	write_warnings(page, outcome);
	write_hazards(page, outcome->facts);
	if (!outcome->facts->findings->len)
		page_line(page, "no hazards");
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
	page_line(page, "%s: %s on %s: %s (%s)", outcome->status ? "FAIL" : "ok", tool,
		  outcome->command->input, state, spent);
	if (outcome->verification)
		write_findings(page, outcome->verification, "  ", FINDINGS_BESIDE_FAULTS);
	for (guint i = 0; i < count; i++)
		write_fault(page, outcome->faults->pdata[i]);
	if (outcome->repair && count)
		write_repair(page, outcome);
	else if (outcome->repair)
		page_taken_field(page, "mended", wording_mends(outcome->repair));
	write_warnings(page, outcome);
	for (guint i = 0; outcome->facts && i < outcome->facts->findings->len; i++) {
		const Finding *finding = outcome->facts->findings->pdata[i];
		g_autofree char *message = finding_message(finding);
		if (!outcome_has_shown(outcome, finding))
			page_taken_field(page, "hazard",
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
	page_line(page, "  trials (x: flag given; F: fails this way, o: another way, p: passes)");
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
			page_line(page, "    %s %s%s", cells->str, flag->text,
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
		page_line(page, "    (and %u more flag%s)", hidden, plural(hidden));
	page_line(page, "    %s", cells->str);
}

static char *shortest_command(const Outcome *outcome, const Fault *fault)
{
	g_autoptr(Strings) words = outcome_command_words(outcome, fault->shortest);
	return shell_line(words);
}

static void write_cause(Page *page, const Outcome *outcome, guint index)
{
	const Fault *fault = outcome->faults->pdata[index];
	page_line(page, "%s", "");
	page_line(page, "Fault %u%s", index + 1, fault->minimal ? ", confirmed" : "");
	write_fault(page, fault);
	for (guint i = 0; i < fault->function_sets->len; i++) {
		g_autofree char *set = strings_join(fault->function_sets->pdata[i], " with ");
		page_taken_field(page, i ? "" : "needs",
				 g_strconcat(set, ", and no other function", NULL));
	}
	if (fault->failure->stack->len)
		page_taken_field(page, "stack",
				 strings_summary(fault->failure->stack, STACK_SHOWN));
	if (index && !fault->flaky)
		page_taken_field(page, fault->shortest->mends->len ? "if mended" : "command",
				 shortest_command(outcome, fault));
	write_grid(page, fault);
}

static void write_bisect(Page *page, const Outcome *outcome)
{
	g_autofree char *tool = wording_tool(outcome);
	g_autofree char *spent = effort(outcome);
	if (!outcome->faults->len) {
		page_line(page, "Nothing fails: %s passes (%s).", tool, spent);
		return;
	}
	page_line(page, "%s fails (%s)", tool, spent);
	for (guint i = 0; i < outcome->faults->len; i++)
		write_cause(page, outcome, i);
	page_line(page, "%s", "");
	if (outcome->repair && outcome->status == 0) {
		page_line(page, "Workaround");
		write_repair(page, outcome);
	}
	write_warnings(page, outcome);
	if (outcome->other_bolts->len)
		page_line(page, "Other versions");
	for (guint i = 0; i < outcome->other_bolts->len; i++) {
		const OtherBolt *other = &g_array_index(outcome->other_bolts, OtherBolt, i);
		page_line(page, "  BOLT %u %s%s", other->major,
			  other->failure ? "fails, " : "passes",
			  other->failure ? other->failure : "");
	}
	const Fault *first = outcome->faults->pdata[0];
	g_autofree char *command = shortest_command(outcome, first);
	if (!first->flaky) {
		page_line(page, "Shortest command that still fails%s:",
			  first->failure->kind == KIND_BAD_OUTPUT ? ", by writing a bad output"
								  : "");
		page_line(page, "  %s", command);
	}
}

char *text_report(const Outcome *outcome)
{
	Page page = {g_string_new(NULL), "", 0};
	for (guint i = 0; i < outcome->mistake_lines->len; i++)
		page_line(&page, "%s", (const char *)outcome->mistake_lines->pdata[i]);
	if (outcome->error)
		page_line(&page, "boltguard: %s", outcome->error);
	else if (outcome->obstacle)
		write_obstacle(&page, outcome);
	else if (outcome->mode == MODE_DROP_IN)
		write_drop_in(&page, outcome);
	else if (outcome->mistake)
		page_line(&page,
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
		explanation_write(&page, outcome->explanation);
	return g_string_free(page.text, FALSE);
}
