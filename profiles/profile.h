/* A summary of a BOLT profile, in any of its formats. */
#pragma once

#include "profiles/counts.h"

/* By content, as BOLT decides, but past a byte order mark, comments and blank lines. */
ProfileFormat profile_format(const char *path);

/* perf.data is recognised and not read. */
Profile *profile_read(const char *path, GError **error);
/* Of a file that is not read either. Only a flag tells BOLT that it holds such traces. */
Profile *profile_of_traces(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Too little of it can be read to call the rest a mended profile. */
bool profile_is_unreadable(const Profile *profile);
