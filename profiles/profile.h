/* A summary of a BOLT profile, in any of its formats. */
#pragma once

#include "profiles/line_reader.h"

typedef enum { PROFILE_FDATA, PROFILE_YAML, PROFILE_PERF, PROFILE_TRACES } ProfileFormat;

typedef struct {
	uint64_t samples; /* Of the records that start or end in it. */
	uint64_t last_offset;
	char name[];
} ProfileFunction;

typedef struct {
	const ProfileFunction *caller, *callee;
} ProfileCall;

typedef struct {
	uint64_t line;
	const char *reason;
} ProfileBlemish;

#define PROFILE_BLEMISHES_LISTED 100

typedef struct {
	uint64_t count;
	GArray *first; /* The first PROFILE_BLEMISHES_LISTED, as ProfileBlemish. */
} ProfileBlemishes;

typedef struct {
	ProfileFormat format;
	bool lbr;
	bool from_bolted_binary;
	uint64_t records;
	ProfileBlemishes torn;	 /* Lines whose data is lost. */
	ProfileBlemishes untidy; /* Lines that only need to be written as BOLT wants them. */
	bool bolt_reads_all;	 /* No blemish, or only blank lines and comments at the end. */
	char *late_key; /* In YAML, the first key that an older BOLT may not know; or NULL. */
	GHashTable *functions; /* Name -> ProfileFunction. */
	GHashTable *calls;     /* A set of ProfileCall. */
	size_t table_bytes;
	uint64_t unlisted_samples; /* Of functions for which the table had no room. */
} Profile;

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

/* For the readers of the formats. Returns NULL when the table is full. */
ProfileFunction *profile_add_samples(Profile *profile, const char *name, uint64_t offset,
				     uint64_t samples);
void profile_add_blemish(ProfileBlemishes *blemishes, uint64_t line, const char *reason);

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}
