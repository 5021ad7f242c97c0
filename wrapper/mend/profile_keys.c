/* BOLT refuses a YAML profile that has one key of a later release. */
#include "mend/mend.h"
#include "profiles/yaml_keys.h"

/* Earlier releases hash functions and number blocks otherwise, so they would read the rest and use
 * none of it. Later ones know the keys. */
enum { FIRST_HELPED = 18, LAST_HELPED = 20 };

static bool find(const Inputs *inputs, Flaw *flaw)
{
	const Profile *profile = inputs->profile;
	if (!profile || !profile->late_key || inputs->bolt->major < FIRST_HELPED ||
	    inputs->bolt->major > LAST_HELPED)
		return false;
	const char *path = inputs->command->profile;
	flaw->what = g_strdup_printf("keys of a newer BOLT, such as `%s`, in %s", profile->late_key,
				     path);
	flaw->cure = g_strdup_printf("leave out the keys of a newer BOLT in a copy of %s", path);
	return true;
}

const Mend profile_keys_mend = {"profile-keys", "keys of the profile", TARGET_PROFILE, .find = find,
				.write = yaml_write_without_late_keys};
