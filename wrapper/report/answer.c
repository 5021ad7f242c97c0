#include "report/answer.h"

#include "report/wording.h"

static bool is_certain(const Finding *finding)
{
	return finding->level == LEVEL_ERROR || finding->hazard->has_no_cure;
}

/* The others leave an output that works. */
static bool is_risk(const Finding *finding)
{
	return finding->level == LEVEL_WARNING && finding->hazard->kinds &&
	       !finding->hazard->only_costs_gain;
}

static void add_changes(const GPtrArray *findings, Strings *changes)
{
	for (guint i = 0; i < findings->len; i++) {
		const Finding *finding = findings->pdata[i];
		if (finding->level == LEVEL_NOTE)
			continue;
		g_autofree char *here =
			finding->detail ? g_strdup_printf(": %s", finding->detail) : g_strdup("");
		strings_addf(changes, "%s (%s%s)", finding->hazard->remedy, finding->hazard->id,
			     here);
	}
}

Answer answer_for(const Outcome *outcome)
{
	const GPtrArray *findings = outcome->facts->findings;
	bool fails = false;
	unsigned risks = 0; /* Bits by Kind. */
	for (guint i = 0; i < findings->len; i++) {
		const Finding *finding = findings->pdata[i];
		fails |= is_certain(finding);
		risks |= is_risk(finding) ? finding->hazard->kinds : 0;
	}

	g_autofree char *tool = outcome->bolt->major ? wording_tool(outcome) : g_strdup("BOLT");
	const char *input = outcome->command->input;
	const char *risk = risks == 1U << KIND_BAD_OUTPUT  ? "write a broken binary"
			   : risks & 1U << KIND_BAD_OUTPUT ? "fail, or write a broken binary,"
							   : "fail";
	const char *gap = outcome->facts->gap;
	Answer answer = {fails ? "no" : risks || gap ? "risky" : "yes", NULL, strings_new()};
	if (fails)
		answer.sentence =
			g_strdup_printf("No: %s cannot handle %s with these flags.", tool, input);
	else if (risks)
		answer.sentence = g_strdup_printf("Risky: %s may %s on %s with these flags.", tool,
						  risk, input);
	else if (gap)
		answer.sentence =
			g_strdup_printf("Risky: %s, so %s may fail on %s too.", gap, tool, input);
	else
		answer.sentence = g_strdup_printf(
			"Yes, as far as known faults go: %s can handle %s with these flags.", tool,
			input);
	add_changes(findings, answer.changes);
	return answer;
}

void answer_clear(Answer *answer)
{
	g_free(answer->sentence);
	g_ptr_array_unref(answer->changes);
}
