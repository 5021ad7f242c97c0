/* libdw stops at .eh_frame when it looks for the index, and then reads every rule one by one. */
#include "analysis/mend/output.h"

static char *apply(Mender *mender)
{
	mender->edit->has_unwind_index_first = true;
	return g_strdup("listed .eh_frame_hdr before .eh_frame");
}

const OutputMend section_order_mend = {"section-order", "order of the unwind sections",
				       PART_HEADERS, .apply = apply};
