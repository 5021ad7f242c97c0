#include "profiles/counts.h"

#include <string.h>

ProfileFunction *profile_add_samples(Profile *profile, const char *name, uint64_t offset,
				     uint64_t samples)
{
	ProfileFunction *function = g_hash_table_lookup(profile->functions, name);
	if (!function && profile->table_bytes > TABLE_BYTES_LIMIT) {
		profile->unlisted_samples = saturating_add(profile->unlisted_samples, samples);
		return NULL;
	}
	if (!function) {
		size_t size = strlen(name) + 1;
		function = g_malloc0(sizeof *function + size);
		memcpy(function->name, name, size);
		g_hash_table_insert(profile->functions, function->name, function);
		profile->table_bytes += size + ENTRY_OVERHEAD;
	}
	function->samples = saturating_add(function->samples, samples);
	function->last_offset = MAX(function->last_offset, offset);
	return function;
}

void profile_add_blemish(ProfileBlemishes *blemishes, uint64_t line, const char *reason)
{
	if (blemishes->count++ < PROFILE_BLEMISHES_LISTED)
		g_array_append_vals(blemishes->first, &(ProfileBlemish){line, reason}, 1);
}
