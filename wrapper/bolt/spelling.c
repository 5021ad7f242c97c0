#include "bolt/spelling.h"

#include <string.h>

static const Respelling respellings[] = {
	{"reorder-functions=cdsort", 17, 0, "-reorder-functions=hfsort+"},
	{"split-strategy=cdsplit", 17, 0, ""},
	{"split-strategy=profile2", 16, 0, ""},
	{"icf=all", 20, 0, "-icf=1"},
	{"icf=safe", 20, 0, "-icf=0"},
	{"icf=none", 20, 0, "-icf=0"},
	{"icf=true", 0, 21, "-icf=all"},
	{"icf=false", 0, 21, "-icf=0"},
	{"skip-inline", 20, 0, "-no-inline"},
	/* An older BOLT cannot be told to leave these alone, so dropping them would be less safe.
	 */
	{"keep-nops", 17, 0, NULL},
	{"shorten-instructions=0", 17, 0, NULL},
	{"shorten-instructions=false", 17, 0, NULL},
	/* These only tune, report or match more of the profile. */
	{"shorten-instructions", 17, 0, ""},
	{"log-file", 17, 0, ""},
	{"infer-stale-profile", 17, 0, ""},
	{"stale-matching-max-func-size", 17, 0, ""},
	{"stale-matching-min-matched-block", 17, 0, ""},
	{"match-profile-with-function-hash", 17, 0, ""},
	{"match-with-call-graph", 17, 0, ""},
	{"name-similarity-function-matching-threshold", 17, 0, ""},
	{"profile-use-dfs", 17, 0, ""},
	{"cu-processing-batch-size", 17, 0, ""},
	{"create-debug-names-section", 17, 0, ""},
	{"print-large-functions", 17, 0, ""},
	{"debug-thread-count", 20, 0, ""},
	{"compact-code-model", 20, 0, ""},
};

static const struct {
	const char *flag, *weaker;
	unsigned since;
} weakenings[] = {
	{"inline-all", "-inline-small-functions", 0},
	{"icf", "-icf=safe", 20},
	{"frame-opt=all", "-frame-opt=hot", 0},
	{"indirect-call-promotion=all", "-indirect-call-promotion=calls", 0},
	{"jump-tables=aggressive", "-jump-tables=move", 0},
	{"plt=all", "-plt=hot", 0},
	{"reorder-blocks=ext-tsp", "-reorder-blocks=normal", 0},
	{"reorder-functions=cdsort", "-reorder-functions=hfsort", 0},
	{"reorder-functions=hfsort+", "-reorder-functions=hfsort", 0},
};

bool spelling_matches(const Argument *argument, const char *pattern)
{
	size_t length = strcspn(pattern, "=");
	if (strlen(argument->name) != length || strncmp(argument->name, pattern, length) != 0)
		return false;
	return !pattern[length] || g_strcmp0(argument->value, pattern + length + 1) == 0;
}

const Respelling *spelling_for(const Argument *argument)
{
	for (size_t i = 0; i < G_N_ELEMENTS(respellings); i++)
		if (spelling_matches(argument, respellings[i].flag))
			return &respellings[i];
	return NULL;
}

bool spelling_is_refused_by(const Respelling *respelling, unsigned version)
{
	return version &&
	       (version < respelling->since || (respelling->until && version > respelling->until));
}

bool spelling_is_named_in(const Argument *argument, const char *complaint)
{
	g_autofree char *unknown = g_strdup_printf("Unknown command line argument '%s'",
						   (const char *)argument->words->pdata[0]);
	g_autofree char *option = g_strdup_printf("-%s option: ", argument->name);
	g_autofree char *value = g_strdup_printf("'%s'", argument->value ? argument->value : "");
	return strstr(complaint, unknown) ||
	       (strstr(complaint, option) && strstr(complaint, value));
}

const char *spelling_weaker(const Argument *argument, unsigned version)
{
	for (size_t i = 0; i < G_N_ELEMENTS(weakenings); i++)
		if (argument_is_on(argument) && spelling_matches(argument, weakenings[i].flag) &&
		    !spelling_matches(argument, weakenings[i].weaker + 1) &&
		    version >= weakenings[i].since)
			return weakenings[i].weaker;
	return NULL;
}
