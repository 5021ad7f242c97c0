/* The remedy that a defect or a known fault names, which needs no search. */
#include "mend/output.h"
#include "repair/proposer.h"

static void propose_cure_of(Occasion *occasion, const Finding *finding)
{
	const Session *session = occasion->diagnosis->session;
	const Plan *plan = occasion->fault->plan;
	const Hazard *hazard = finding->hazard;
	const Flaw *flaw = hazard->mend ? facts_flaw(session->facts, hazard->mend) : NULL;
	if (flaw && !session->settings->never_mends && !strings_contain(plan->mends, flaw->mend))
		occasion_propose(occasion,
				 (Proposal){changes_of(change_mending(flaw->mend)), .flaw = flaw});
	if (hazard->adds && !arguments_find_text(plan->arguments, hazard->adds))
		occasion_propose(occasion,
				 (Proposal){.changes = changes_of(change_adding(command_make(
						    session->command, hazard->adds, NULL)))});
	if (hazard->skips_suspects && finding->functions->len)
		occasion_propose(
			occasion,
			(Proposal){.changes = changes_of(change_skipping(finding->functions))});
}

/* A defect fits every hazard of a bad output a little, and only its own enough for a cure. */
static bool is_about(const Finding *finding, const Failure *failure)
{
	const Hazard *hazard = finding->hazard;
	return failure->kind != KIND_BAD_OUTPUT || g_str_equal(failure->headline, hazard->id) ||
	       g_strcmp0(failure->headline, hazard->defect) == 0;
}

void propose_directly(Occasion *occasion)
{
	const Fault *fault = occasion->fault;
	const char *kind =
		fault->verification && !fault->failure->by_test ? fault->failure->headline : NULL;
	const OutputMend *mend = kind ? output_mend_for(kind) : NULL;
	if (mend && !occasion->diagnosis->session->settings->never_mends &&
	    !strings_contain(fault->plan->output_mends, mend->id))
		occasion_propose(occasion, (Proposal){.changes = changes_of(change_mending_output(
							      mend->id, mend->cure))});

	g_autoptr(GPtrArray) findings = diagnosis_suspects(occasion->diagnosis, fault);
	if (findings->len && is_about(findings->pdata[0], fault->failure))
		propose_cure_of(occasion, findings->pdata[0]);

	g_autoptr(Strings) named =
		kind ? verification_functions(fault->verification, kind) : strings_new();
	g_autoptr(Plan) skipping = plan_with_one(fault->plan, change_skipping(named));
	if (skipping->skipped->len > fault->plan->skipped->len)
		occasion_propose(occasion,
				 (Proposal){.changes = changes_of(change_skipping(named))});
}
