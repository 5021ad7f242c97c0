#include "bolt/tool.h"

static const Respelling respellings[] = {
	{"reorder-functions=cdsort", 18, 0, "-reorder-functions=hfsort+"},
	{"split-strategy=cdsplit", 18, 0, ""},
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
	{0},
};

static const Weakening weakenings[] = {
	{"inline-all", "-inline-small-functions", 0},
	{"icf", "-icf=safe", 20},
	{"frame-opt=all", "-frame-opt=hot", 0},
	{"indirect-call-promotion=all", "-indirect-call-promotion=calls", 0},
	{"jump-tables=aggressive", "-jump-tables=move", 0},
	{"plt=all", "-plt=hot", 0},
	{"reorder-blocks=ext-tsp", "-reorder-blocks=normal", 0},
	{"reorder-functions=cdsort", "-reorder-functions=hfsort", 0},
	{"reorder-functions=hfsort+", "-reorder-functions=hfsort", 0},
	{0},
};

static const DefaultPass passes[] = {
	{"eliminate-unreachable", "-eliminate-unreachable=0", 0, false},
	{"simplify-conditional-tail-calls", "-simplify-conditional-tail-calls=0", 0, false},
	{"strip-rep-ret", "-strip-rep-ret=0", 0, false},
	{"shorten-instructions", "-shorten-instructions=0", 19, false},
	{"remove-nops", "-keep-nops", 19, false},
	{"loop-inversion-opt", "-loop-inversion-opt=0", 0, false},
	{"scan", "-no-scan", 0, true},
	{"threads", "-no-threads", 0, true},
	{"lite", "-lite=0", 0, true},
	{"jump-tables", "-jump-tables=none", 0, true},
	{"relocs", "-relocs=0", 0, true},
	{0},
};

const Tool bolt_tool = {
	.name = "llvm-bolt",
	.variable = "LLVM_BOLT",
	.title_tag = "[BOLT] ",
	.inputs_noun = "binary",
	.flag_info = bolt_flag_info,
	.unalias = bolt_flag_unalias,
	.respellings = respellings,
	.weakenings = weakenings,
	.default_passes = passes,
	.rewrites = true,
};

static const char *same_name(const char *name)
{
	return name;
}

const Tool other_tool = {
	.variable = "TOOL",
	.title_tag = "",
	.inputs_noun = "input files",
	.flag_info = tool_flag_info,
	.unalias = same_name,
	.respellings = (const Respelling[]){{0}},
	.weakenings = (const Weakening[]){{0}},
	.default_passes = (const DefaultPass[]){{0}},
};
