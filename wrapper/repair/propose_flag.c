/* Dropping or weakening a flag of the cause. */
#include "bolt/spelling.h"
#include "repair/proposer.h"

static bool is_dropped_already(const Occasion *occasion, const Argument *flag)
{
	const Changes *held = occasion->held;
	const Change *change = held && held->len == 1 ? held->pdata[0] : NULL;
	return change && change->old_flag == flag && !change->new_flag;
}

static void propose_dropping(Occasion *occasion, const Argument *flag)
{
	if (!(flag->traits & KEEPS_DEBUG_INFO) && !is_dropped_already(occasion, flag))
		occasion_propose(occasion,
				 (Proposal){changes_of(change_dropping(flag)), .is_sure = true});
}

void propose_dropping_last(Occasion *occasion)
{
	const Arguments *flags = occasion->fault->flags;
	if (flags->len)
		propose_dropping(occasion, flags->pdata[flags->len - 1]);
}

void propose_dropping_any(Occasion *occasion)
{
	const Fault *fault = occasion->fault;
	for (guint i = fault->flags->len; fault->minimal && i-- > 0;)
		propose_dropping(occasion, fault->flags->pdata[i]);
}

void propose_weakening(Occasion *occasion)
{
	const Session *session = occasion->diagnosis->session;
	const Arguments *flags = occasion->fault->flags;
	for (guint i = 0; i < flags->len; i++) {
		const char *weaker = spelling_weaker(flags->pdata[i], session->bolt->major);
		if (weaker)
			occasion_propose(
				occasion,
				(Proposal){.changes = changes_of(change_replacing(
						   session->command, flags->pdata[i], weaker))});
	}
}
