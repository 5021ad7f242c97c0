/* BOLT stops at a profile's first torn or untidy line, or silently discards the rest. */
#include "mend/mend.h"
#include "profiles/profile_copy.h"

static bool find(const Inputs *inputs, Flaw *flaw)
{
	const Profile *profile = inputs->profile;
	if (!profile || profile->bolt_reads_all || profile_is_unreadable(profile))
		return false;

	g_autoptr(Strings) lines = strings_new();
	g_autoptr(Strings) cures = strings_new();
	guint64 torn_count = profile->format == PROFILE_FDATA ? profile->torn.count : 0;
	if (torn_count) {
		g_autofree char *torn = blemishes_describe(&profile->torn);
		strings_add(lines, torn);
		strings_addf(cures, "leave out %" G_GUINT64_FORMAT " torn line%s, %s,", torn_count,
			     plural(torn_count), torn);
		flaw->loss = g_strdup_printf("the profile loses %" G_GUINT64_FORMAT
					     " of its %" G_GUINT64_FORMAT
					     " lines, which may have been hot",
					     torn_count, torn_count + profile->records);
	}
	if (profile->untidy.count) {
		g_autofree char *untidy = blemishes_describe(&profile->untidy);
		strings_add(lines, untidy);
		strings_addf(cures, "tidy %s", untidy);
	}
	if (!lines->len)
		return false;

	g_autofree char *what = strings_join(lines, " and ");
	g_autofree char *cure = strings_join(cures, " and ");
	flaw->what = g_strconcat(what, " of ", inputs->command->profile, NULL);
	flaw->cure = g_strconcat(cure, " in a copy of ", inputs->command->profile, NULL);
	return true;
}

static bool write_copy(const char *source, const char *copy, GError **error)
{
	return profile_write_copy(source, copy, NULL, error);
}

const Mend profile_mend = {"tidy-profile", "profile", TARGET_PROFILE, .find = find,
			   .write = write_copy};
