#include "report/ci_report.h"

#include <string.h>

#include "report/findings.h"
#include "report/text_report.h"
#include "report/wording.h"

enum { FINDINGS_SHOWN = 10 };

static char *printable_lines(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		g_autofree char *raw = g_strdelimit(*line, "\t", ' ');
		*line = text_printable(raw);
	}
	return g_strjoinv("\n", lines);
}

/* Every "%s" of the format is escaped. */
static void add_xml(GString *xml, const char *format, ...)
{
	va_list texts;
	va_start(texts, format);
	g_auto(GStrv) pieces = g_strsplit(format, "%s", -1);
	for (guint i = 0; pieces[i]; i++) {
		g_autofree char *printable = printable_lines(i ? va_arg(texts, const char *) : "");
		g_autofree char *escaped = g_markup_escape_text(printable, -1);
		g_string_append(xml, escaped);
		g_string_append(xml, pieces[i]);
	}
	va_end(texts);
}

typedef struct {
	GString *xml;
	const char *input;
	unsigned tests, failures, skipped;
} Suite;

/* `state` is "failure", "skipped", or NULL for a case that passed. */
static void add_case(Suite *suite, const char *name, const char *state, const char *message,
		     const char *details)
{
	suite->tests++;
	suite->failures += g_strcmp0(state, "failure") == 0;
	suite->skipped += g_strcmp0(state, "skipped") == 0;
	add_xml(suite->xml, "    <testcase classname=\"%s\" name=\"%s\">\n", suite->input, name);
	if (state)
		add_xml(suite->xml, "      <%s message=\"%s\">%s</%s>\n", state, message, details,
			state);
	g_string_append(suite->xml, "    </testcase>\n");
}

static bool is_tolerated(const Outcome *outcome, const Fault *fault)
{
	return fault->accepted || (outcome->mode == MODE_DROP_IN && outcome->status == 0);
}

/* Where the command passes all the same, the defect was repaired or accepted. */
static bool is_failing(const Outcome *outcome, const Defect *defect)
{
	return outcome->status && defect_is_fault(defect, outcome->verification->level);
}

static void add_findings(Suite *suite, const Outcome *outcome)
{
	const Verification *verification = outcome->verification;
	for (guint i = 0; verification && i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (!finding_is_shown(verification, i, FINDINGS_SHOWN))
			continue;
		g_autoptr(Strings) lines = finding_lines(defect);
		g_autofree char *details = strings_join(lines, "\n");
		add_case(suite, lines->pdata[0],
			 is_failing(outcome, defect) ? "failure" : "skipped", defect->message,
			 details);
	}
}

static void add_cases(Suite *suite, const Outcome *outcome)
{
	for (guint i = 0; i < outcome->faults->len; i++) {
		const Fault *fault = outcome->faults->pdata[i];
		g_autofree char *cause = wording_cause(fault);
		g_autofree char *name =
			g_strdup_printf("%s: %s", kind_id(fault->failure->kind), cause);
		g_autofree char *failure = wording_failure(fault->failure);
		add_case(suite, name, is_tolerated(outcome, fault) ? "skipped" : "failure", failure,
			 *fault->failure->test_output ? fault->failure->test_output
			 : fault->failure->log	      ? fault->failure->log
						      : "");
	}
	for (guint i = 0;
	     outcome->mode == MODE_INSPECT && outcome->facts && i < outcome->facts->findings->len;
	     i++) {
		const Finding *finding = outcome->facts->findings->pdata[i];
		g_autofree char *message = finding_message(finding);
		add_case(suite, finding->hazard->id,
			 finding->level == LEVEL_ERROR ? "failure" : NULL, message,
			 finding->hazard->remedy);
	}
	const Failure *explained = outcome->explanation ? outcome->explanation->failure : NULL;
	const char *problem = explained ? explained->message : outcome->mistake;
	if (outcome->error)
		add_case(suite, "boltguard", "failure", outcome->error, "");
	if (!suite->tests)
		add_case(suite, "llvm-bolt", problem ? "failure" : NULL, problem, "");
	add_findings(suite, outcome);
}

static const char *input_of(const Outcome *outcome)
{
	return outcome->command && outcome->command->input ? outcome->command->input : "boltguard";
}

char *junit_report(const Outcome *outcome)
{
	g_autoptr(GString) cases = g_string_new(NULL);
	Suite suite = {.xml = cases, .input = input_of(outcome)};
	add_cases(&suite, outcome);
	g_autofree char *text = text_report(outcome);
	GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
	g_string_append_printf(
		xml,
		"  <testsuite name=\"boltguard %s\" tests=\"%u\" failures=\"%u\" errors=\"0\" "
		"skipped=\"%u\" time=\"%.3f\">\n%s",
		mode_id(outcome->mode), suite.tests, suite.failures, suite.skipped,
		outcome->seconds, cases->str);
	add_xml(xml, "    <system-out>%s</system-out>\n  </testsuite>\n</testsuites>\n", text);
	return g_string_free(xml, FALSE);
}

static void annotate(GString *out, const char *level, const char *input, const char *message)
{
	g_autofree char *line = g_strconcat(input, ": ", message, NULL);
	g_autofree char *printable = text_printable(line);
	g_autofree char *escaped = text_replace(printable, "%", "%25");
	g_string_append_printf(out, "::%s title=boltguard::%s\n", level, escaped);
}

char *github_annotations(const Outcome *outcome)
{
	GString *out = g_string_new(NULL);
	if (outcome->mistake)
		annotate(out, "error", input_of(outcome), outcome->mistake);
	for (guint i = 0; i < outcome->faults->len; i++) {
		const Fault *fault = outcome->faults->pdata[i];
		g_autofree char *failure = wording_failure(fault->failure);
		g_autofree char *cause = wording_cause(fault);
		g_autofree char *message = g_strdup_printf("%s. Cause: %s", failure, cause);
		annotate(out,
			 fault->accepted		? "notice"
			 : is_tolerated(outcome, fault) ? "warning"
							: "error",
			 input_of(outcome), message);
	}
	for (guint i = 0; outcome->verification && i < outcome->verification->defects->len; i++) {
		const Defect *defect = verification_defect(outcome->verification, i);
		if (!finding_is_shown(outcome->verification, i, FINDINGS_SHOWN))
			continue;
		g_autoptr(Strings) lines = finding_lines(defect);
		g_autofree char *message = strings_join(lines, ";");
		annotate(out, is_failing(outcome, defect) ? "error" : "warning", input_of(outcome),
			 message);
	}
	for (guint i = 0; i < outcome->warnings->len; i++)
		if (!g_array_index(outcome->warnings, Warning, i).repeats_finding)
			annotate(out, "warning", input_of(outcome),
				 g_array_index(outcome->warnings, Warning, i).message);
	return g_string_free(out, FALSE);
}

char *markdown_block(const char *text)
{
	g_autofree char *printable = g_strchomp(printable_lines(text));
	size_t longest = 2;
	for (const char *at = printable; (at = strchr(at, '`')); at += strspn(at, "`"))
		longest = MAX(longest, strspn(at, "`"));
	g_autofree char *fence = g_strnfill(longest + 1, '`');
	return g_strdup_printf("%stext\n%s\n%s\n", fence, printable, fence);
}

char *github_summary(const Outcome *outcome)
{
	g_autofree char *text = text_report(outcome);
	g_autofree char *block = markdown_block(text);
	return g_strdup_printf("### boltguard %s: %s\n\n%s\n", mode_id(outcome->mode),
			       outcome->status ? "failed" : "passed", block);
}
