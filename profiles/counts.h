/* What a profile holds, whatever its format. */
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

enum { TABLE_BYTES_LIMIT = 80 << 20, ENTRY_OVERHEAD = 64, CALLS_LIMIT = 500000 };

/* For the readers of the formats. Returns NULL when the table is full. */
ProfileFunction *profile_add_samples(Profile *profile, const char *name, uint64_t offset,
				     uint64_t samples);
void profile_add_blemish(ProfileBlemishes *blemishes, uint64_t line, const char *reason);

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}
