/* BOLT used the whole profile. */
#include "analysis/verify/check.h"
#include "profiles/profile.h"

bool check_profile(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const VerifyRequest *request = comparison->request;
	if (!request->discarded_from)
		return true;
	comparison_reads(comparison, SIDE_INPUT);
	g_autoptr(Profile) profile = request->profile ? profile_read(request->profile, NULL) : NULL;
	if (profile && profile->bolt_reads_all && profile->untidy.count)
		return true; /* Only noise was lost. */

	comparison_report(comparison, DEFECT_PROFILE, LEVEL_ERROR,
			  "BOLT discarded the profile from line %" G_GUINT64_FORMAT " on",
			  request->discarded_from);
	comparison->is_over = true;
	return true;
}
