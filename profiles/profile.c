#include "profiles/profile.h"

#include <stdio.h>
#include <string.h>

#include "profiles/fdata.h"
#include "profiles/yaml_profile.h"
#include "support/reading.h"

/* These bound the memory of a summary, whatever the size of the profile. */

static bool is_perf_data(const char *path)
{
	static const char magic[] = "PERFILE";
	char start[sizeof magic] = "";
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? reading_open_stream(path) : NULL;
	if (!file)
		return false;
	bool matches = fread(start, sizeof magic - 1, 1, file) == 1 && g_str_equal(start, magic);
	fclose(file);
	return matches;
}

ProfileFormat profile_format(const char *path)
{
	if (is_perf_data(path))
		return PROFILE_PERF;
	return yaml_profile_start(path) ? PROFILE_YAML : PROFILE_FDATA;
}

static void add_record(Profile *profile, const FdataLine *line)
{
	ProfileCall call = {0};
	profile->records++;
	if (line->kind == FDATA_MEMORY)
		return;
	if (line->from.name)
		call.caller = profile_add_samples(profile, line->from.name, line->from.offset,
						  line->count);
	if (!line->to.name)
		return;
	bool within = g_strcmp0(line->from.name, line->to.name) == 0;
	call.callee = profile_add_samples(profile, line->to.name, line->to.offset,
					  within ? 0 : line->count);
	if (!within && call.caller && call.callee && line->to.offset == 0 &&
	    g_hash_table_size(profile->calls) < CALLS_LIMIT &&
	    !g_hash_table_contains(profile->calls, &call))
		g_hash_table_add(profile->calls, g_memdup2(&call, sizeof call));
}

static bool read_fdata(const char *path, Profile *profile, GError **error)
{
	g_autoptr(FdataReader) reader = fdata_open(path, error);
	GError *failure = NULL;
	FdataLine line;
	if (!reader)
		return false;
	while (fdata_next(reader, &line, &failure)) {
		if (line.blemish)
			profile_add_blemish(line.kind == FDATA_TORN ? &profile->torn
								    : &profile->untidy,
					    line.number, line.blemish);
		if (line.kind != FDATA_NOISE && (profile->torn.count || profile->untidy.count))
			profile->bolt_reads_all = false;
		if (fdata_is_record(&line))
			add_record(profile, &line);
		profile->lbr &= line.kind != FDATA_NO_LBR;
		profile->from_bolted_binary |= line.kind == FDATA_BOLTED;
	}
	if (failure)
		g_propagate_error(error, failure);
	return !failure;
}

static guint hash_call(gconstpointer key)
{
	const ProfileCall *call = key;
	return g_direct_hash(call->caller) * 31 + g_direct_hash(call->callee);
}

static gboolean calls_are_equal(gconstpointer a, gconstpointer b)
{
	return memcmp(a, b, sizeof(ProfileCall)) == 0;
}

static Profile *profile_new(ProfileFormat format)
{
	Profile *profile = g_new0(Profile, 1);
	profile->format = format;
	profile->lbr = profile->bolt_reads_all = true;
	profile->torn.first = g_array_new(FALSE, FALSE, sizeof(ProfileBlemish));
	profile->untidy.first = g_array_new(FALSE, FALSE, sizeof(ProfileBlemish));
	profile->functions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	profile->calls = g_hash_table_new_full(hash_call, calls_are_equal, g_free, NULL);
	return profile;
}

Profile *profile_of_traces(void)
{
	return profile_new(PROFILE_TRACES);
}

Profile *profile_read(const char *path, GError **error)
{
	g_autoptr(Profile) profile = profile_new(profile_format(path));
	if (profile->format == PROFILE_FDATA && !read_fdata(path, profile, error))
		return NULL;
	if (profile->format == PROFILE_YAML && !yaml_profile_read(path, profile, error))
		return NULL;
	return g_steal_pointer(&profile);
}

void profile_free(Profile *profile)
{
	g_array_unref(profile->torn.first);
	g_array_unref(profile->untidy.first);
	g_hash_table_unref(profile->calls);
	g_hash_table_unref(profile->functions);
	g_free(profile->late_key);
	g_free(profile);
}

bool profile_is_unreadable(const Profile *profile)
{
	return profile->format == PROFILE_FDATA &&
	       (!profile->records || profile->torn.count > profile->records);
}
