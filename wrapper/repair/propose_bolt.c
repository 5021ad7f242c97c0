/* Another installed BOLT, where the user allows it. */
#include "repair/proposer.h"
#include "repair/respelling.h"

void propose_other_bolts(Occasion *occasion)
{
	const Session *session = occasion->diagnosis->session;
	if (!(session->settings->allow & ALLOW_OTHER_BOLT) || occasion->fault->plan->bolt)
		return;
	for (guint i = session->other_bolts->len; i-- > 0;) {
		const Program *bolt = session->other_bolts->pdata[i];
		Changes *changes = respellings_for_version(session->command, bolt->major);
		g_ptr_array_insert(changes, 0, change_using_bolt(bolt->name));
		occasion_propose(occasion, (Proposal){.changes = changes});
	}
}
