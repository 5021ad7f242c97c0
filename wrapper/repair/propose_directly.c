/* The remedy that a defect or a known fault names, which needs no search. */
#include "bolt/function_names.h"
#include "bolt/spelling.h"
#include "repair/proposer.h"

static const Argument *flag_to_add(const Session *session, const char *word)
{
	const Destination *destination = &session->destination;
	g_autofree char *folder = g_canonicalize_filename(
		destination->kind == DESTINATION_FILE ? destination->folder : ".", NULL);
	g_autofree char *whole =
		g_strconcat(word, g_str_has_suffix(word, "=") ? folder : NULL, NULL);
	return command_make(session->command, whole, NULL);
}

/* The functions are still optimized, and all others still inlined. */
static void propose_skipping_inlining(Occasion *occasion, DefectKind kind)
{
	const Session *session = occasion->diagnosis->session;
	if (!occasion->fault->verification)
		return;
	g_autoptr(Strings) named = verification_functions(occasion->fault->verification, kind);
	g_autoptr(Strings) words = function_list_words("-skip-inline=", named);
	g_autoptr(Changes) changes = changes_new();
	for (guint i = 0; i < words->len; i++) {
		const Argument *flag = command_make(session->command, words->pdata[i], NULL);
		if (!spelling_is_refused_by(spelling_for(flag), session->bolt->major) &&
		    !arguments_contain(occasion->fault->plan->arguments, flag))
			g_ptr_array_add(changes, change_adding(flag));
	}
	if (changes->len)
		occasion_propose(occasion, (Proposal){.changes = g_steal_pointer(&changes)});
}

static void propose_cure_of(Occasion *occasion, const Finding *finding)
{
	const Session *session = occasion->diagnosis->session;
	const Plan *plan = occasion->fault->plan;
	const Hazard *hazard = finding->hazard;
	const Flaw *flaw = hazard->mend ? facts_flaw(session->facts, hazard->mend) : NULL;
	if (flaw && !session->settings->never_mends && !strings_contain(plan->mends, flaw->mend))
		occasion_propose(occasion,
				 (Proposal){changes_of(change_mending(flaw->mend)), .flaw = flaw});
	const Argument *flag = hazard->adds ? flag_to_add(session, hazard->adds) : NULL;
	if (flag && !arguments_find(plan->arguments, flag->name))
		occasion_propose(occasion, (Proposal){.changes = changes_of(change_adding(flag))});
	if (hazard->skips_inlining)
		propose_skipping_inlining(occasion, hazard->defect);
	if (hazard->skips_suspects && finding->functions->len)
		occasion_propose(
			occasion,
			(Proposal){.changes = changes_of(change_skipping(finding->functions))});
}

/* What is not wrong in some functions alone takes the flag. */
static void propose_less_of(Occasion *occasion, const Argument *flag)
{
	const Session *session = occasion->diagnosis->session;
	if ((flag->traits & KEEPS_DEBUG_INFO) ||
	    !arguments_contain(occasion->fault->plan->arguments, flag))
		return;
	const char *weaker = spelling_weaker(flag, session->bolt->major);
	if (weaker)
		occasion_propose(occasion, (Proposal){.changes = changes_of(change_replacing(
							      session->command, flag, weaker))});
	occasion_propose(occasion, (Proposal){.changes = changes_of(change_dropping(flag))});
}

/* A defect fits every hazard of a bad output a little, and only its own enough for a cure. */
static bool is_about(const Finding *finding, const Failure *failure)
{
	return failure->kind != KIND_BAD_OUTPUT ||
	       hazard_names_defect(finding->hazard, failure_defect(failure));
}

/* Some faults cannot be foreseen, and BOLT's error alone names them. */
static void propose_known_cure(Occasion *occasion, bool is_local)
{
	const Session *session = occasion->diagnosis->session;
	const Failure *failure = occasion->fault->failure;
	g_autoptr(GPtrArray) findings = diagnosis_suspects(occasion->diagnosis, occasion->fault);
	if (!findings->len && failure->kind == KIND_ERROR && session->facts &&
	    !session->settings->blind) {
		g_ptr_array_unref(findings);
		findings = hazards_suspect(&(Clues){failure, session->command, session->bolt->major,
						    session->facts->machine, .frames = NULL});
	}
	/* Those that fit an error fit it equally, and some have no cure for these inputs. */
	for (guint i = 0;
	     i < findings->len && !occasion->proposals->len && (!i || failure->kind == KIND_ERROR);
	     i++) {
		const Finding *finding = findings->pdata[i];
		if (!is_about(finding, failure))
			return;
		propose_cure_of(occasion, finding);
		if ((!is_local || finding->hazard->drops_flag) && finding->flags->len == 1)
			propose_less_of(occasion, finding->flags->pdata[0]);
	}
}

void propose_directly(Occasion *occasion)
{
	const Fault *fault = occasion->fault;
	DefectKind kind = fault->verification ? failure_defect(fault->failure) : DEFECT_NONE;
	bool is_local = !kind || verification_is_local(fault->verification, kind);
	propose_known_cure(occasion, is_local);

	g_autoptr(Strings) named =
		kind ? verification_functions(fault->verification, kind) : strings_new();
	g_autoptr(Plan) skipping = plan_with_one(fault->plan, change_skipping(named));
	if (skipping->skipped->len > fault->plan->skipped->len)
		occasion_propose(occasion,
				 (Proposal){.changes = changes_of(change_skipping(named))});
}
