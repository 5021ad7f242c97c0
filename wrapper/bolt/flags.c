#include "bolt/flags.h"

#include <stdlib.h>
#include <string.h>

enum {
	VALUE = TAKES_VALUE,
	LIST = TAKES_VALUE | IS_LIST,
	INPUT = TAKES_VALUE | READS_FILE,
	OUTPUT = TAKES_VALUE | WRITES_FILE | FIXED,
};

/* Sorted by name. An option that is missing here is still forwarded and bisected. */
static const FlagInfo bolt_flags[] = {
	{"aggregate-only", FIXED, NULL},
	{"align-blocks", UNMEASURED, "aligner"},
	{"align-functions", VALUE | UNMEASURED, "aligner"},
	{"align-text", VALUE | UNMEASURED, NULL},
	{"allow-stripped", FIXED, NULL},
	{"asm-dump", LITTERS | FIXED, NULL},
	{"ba", FIXED, NULL},
	{"bolt-id", VALUE | FIXED, NULL},
	{"bolt-info", FIXED, NULL},
	{"break-funcs", LIST, NULL},
	{"cmov-conversion", X86_ONLY, "CMOV conversion"},
	{"comp-dir-override", VALUE | FIXED, NULL},
	{"data", INPUT | FIXED, NULL},
	{"data2", INPUT | FIXED, NULL},
	{"dump-cg", OUTPUT, NULL},
	{"dump-dot-all", LITTERS | FIXED, NULL},
	{"dump-dot-func", LIST | LITTERS | FIXED, NULL},
	{"dwarf-output-path", OUTPUT, NULL},
	{"dwp", INPUT | FIXED, NULL},
	{"dyno-stats", INERT, NULL},
	{"dyno-stats-all", INERT, NULL},
	{"eliminate-unreachable", UNMEASURED, "eliminate-unreachable"},
	{"enable-bat", FIXED, NULL},
	{"force-inline", LIST, "inlining"},
	{"frame-opt", VALUE | UNMEASURED | X86_ONLY, "frame-optimizer"},
	{"frame-opt-rm-stores", UNMEASURED | X86_ONLY, "frame-optimizer"},
	{"funcs", LIST | FIXED | PICKS_FUNCTIONS, NULL},
	{"funcs-file", INPUT | FIXED | PICKS_FUNCTIONS, NULL},
	{"funcs-file-no-regex", INPUT | FIXED | PICKS_FUNCTIONS | EXACT_NAMES, NULL},
	{"funcs-no-regex", LIST | FIXED | PICKS_FUNCTIONS | EXACT_NAMES, NULL},
	{"function-order", INPUT | UNMEASURED | MAIN_LAYOUT, "reorder-functions"},
	{"generate-function-order", OUTPUT, NULL},
	{"generate-link-sections", OUTPUT, NULL},
	{"h", INFORMATIONAL, NULL},
	{"help", INFORMATIONAL, NULL},
	{"help-hidden", INFORMATIONAL, NULL},
	{"help-list", INFORMATIONAL, NULL},
	{"help-list-hidden", INFORMATIONAL, NULL},
	{"hot-data", UNMEASURED, NULL},
	{"hot-functions-at-end", UNMEASURED, NULL},
	{"hot-text", UNMEASURED, NULL},
	{"hugify", UNMEASURED, NULL},
	{"icf", UNMEASURED, "identical-code-folding"},
	{"indirect-call-promotion", VALUE | X86_ONLY, "indirect-call-promotion"},
	{"indirect-call-promotion-topn", VALUE, NULL},
	{"inline-all", X86_ONLY_BEFORE_20, "inlining"},
	{"inline-ap", 0, NULL},
	{"inline-limit", VALUE, NULL},
	{"inline-memcpy", 0, "inline-memcpy"},
	{"inline-small-functions", X86_ONLY_BEFORE_20, "inlining"},
	{"instrument", FIXED, NULL},
	{"instrumentation-binpath", VALUE | FIXED, NULL},
	{"instrumentation-file", OUTPUT, NULL},
	{"instrumentation-file-append-pid", FIXED, NULL},
	{"instrumentation-no-counters-clear", FIXED, NULL},
	{"instrumentation-sleep-time", VALUE | FIXED, NULL},
	{"instrumentation-wait-forks", FIXED, NULL},
	{"jt-footprint-reduction", UNMEASURED | X86_ONLY, "jt-footprint-reduction"},
	{"jump-tables", VALUE | UNMEASURED, NULL},
	{"keep-nops", UNMEASURED, NULL},
	{"keep-tmp", FIXED, NULL},
	{"lite", 0, NULL},
	{"log-file", OUTPUT, NULL},
	{"loop-inversion-opt", 0, "loop-inversion-opt"},
	{"max-funcs", VALUE, NULL},
	{"nl", FIXED, NULL},
	{"no-huge-pages", UNMEASURED, NULL},
	{"no-threads", INERT, NULL},
	{"o", VALUE | FIXED, NULL},
	{"pa", FIXED, NULL},
	{"peepholes", LIST | UNMEASURED, "peepholes"},
	{"perfdata", INPUT | FIXED, NULL},
	{"plt", VALUE | UNMEASURED, "PLT call optimization"},
	{"print-only", LIST | INERT, NULL},
	{"profile-format", VALUE | FIXED, NULL},
	{"reg-reassign", UNMEASURED | X86_ONLY, "regreassign"},
	{"relocs", UNMEASURED | MAIN_LAYOUT, NULL},
	{"reorder-blocks", VALUE, "reorder-blocks"},
	{"reorder-data", LIST | UNMEASURED, "reorder-data"},
	{"reorder-functions", VALUE | UNMEASURED | MAIN_LAYOUT, "reorder-functions"},
	{"reorder-functions-use-hot-size", UNMEASURED, "reorder-functions"},
	{"report-stale", INERT, NULL},
	{"runtime-hugify-lib", INPUT | FIXED, NULL},
	{"runtime-instrumentation-lib", INPUT | FIXED, NULL},
	{"shorten-instructions", UNMEASURED, "shorten-instructions"},
	{"simplify-conditional-tail-calls", UNMEASURED, "simplify-conditional-tail-calls"},
	{"simplify-rodata-loads", UNMEASURED, "simplify-read-only-loads"},
	{"skip-funcs", LIST | FIXED | SKIPS_FUNCTIONS, NULL},
	{"skip-funcs-file", INPUT | FIXED | SKIPS_FUNCTIONS, NULL},
	{"skip-inline", LIST, NULL},
	{"split-all-cold", UNMEASURED, "split-functions"},
	{"split-eh", UNMEASURED, "split-functions"},
	{"split-functions", UNMEASURED | MAIN_LAYOUT, "split-functions"},
	{"split-strategy", VALUE | UNMEASURED, "split-functions"},
	{"split-threshold", VALUE | UNMEASURED, "split-functions"},
	{"stale-threshold", VALUE | FIXED, NULL},
	{"strip-rep-ret", UNMEASURED, "strip-rep-ret"},
	{"tail-duplication", VALUE, "tail-duplication"},
	{"thread-count", VALUE | INERT, NULL},
	{"three-way-branch", X86_ONLY, "three way branch"},
	{"time-opts", INERT, NULL},
	{"time-rewrite", INERT, NULL},
	{"update-debug-sections", KEEPS_DEBUG_INFO, NULL},
	{"use-aggr-reg-reassign", UNMEASURED | X86_ONLY, "regreassign"},
	{"use-gnu-stack", UNMEASURED, NULL},
	{"use-old-text", UNMEASURED, NULL},
	{"v", VALUE | INERT, NULL},
	{"version", INFORMATIONAL, NULL},
	{"w", OUTPUT, NULL},
};

/* Options of clang, llc, opt and lld that take the next word or write a file. */
static const FlagInfo tool_flags[] = {
	{"B", LIST, NULL},
	{"D", LIST, NULL},
	{"E", FIXED, NULL},
	{"I", LIST, NULL},
	{"L", LIST, NULL},
	{"MF", OUTPUT, NULL},
	{"MJ", OUTPUT, NULL},
	{"MQ", LIST, NULL},
	{"MT", LIST, NULL},
	{"Map", OUTPUT, NULL},
	{"S", FIXED, NULL},
	{"T", INPUT | IS_LIST, NULL},
	{"U", LIST, NULL},
	{"Xassembler", LIST, NULL},
	{"Xclang", LIST, NULL},
	{"Xlinker", LIST, NULL},
	{"Xpreprocessor", LIST, NULL},
	{"arch", LIST, NULL},
	{"c", FIXED, NULL},
	{"cc1", FIXED, NULL},
	{"dependency-file", OUTPUT, NULL},
	{"dynamic-linker", VALUE, NULL},
	{"e", VALUE, NULL},
	{"fcrash-diagnostics-dir", OUTPUT, NULL},
	{"flavor", VALUE | FIXED, NULL},
	{"foptimization-record-file", OUTPUT, NULL},
	{"idirafter", LIST, NULL},
	{"imacros", INPUT | IS_LIST, NULL},
	{"include", INPUT | IS_LIST, NULL},
	{"iquote", LIST, NULL},
	{"isysroot", VALUE, NULL},
	{"isystem", LIST, NULL},
	{"l", LIST, NULL},
	{"load", LIST, NULL},
	{"load-pass-plugin", LIST, NULL},
	{"m", VALUE, NULL},
	{"main-file-name", VALUE, NULL},
	{"march", VALUE, NULL},
	{"mattr", LIST, NULL},
	{"mcpu", VALUE, NULL},
	{"mllvm", LIST, NULL},
	{"mtriple", VALUE, NULL},
	{"o", VALUE | FIXED, NULL},
	{"pass-remarks-output", OUTPUT, NULL},
	{"passes", VALUE, NULL},
	{"plugin", LIST, NULL},
	{"reproduce", OUTPUT, NULL},
	{"rpath", LIST, NULL},
	{"save-temps", LITTERS | FIXED, NULL},
	{"script", INPUT | IS_LIST, NULL},
	{"serialize-diagnostics", OUTPUT, NULL},
	{"soname", VALUE, NULL},
	{"split-dwarf-output", OUTPUT, NULL},
	{"sysroot", VALUE, NULL},
	{"target", VALUE, NULL},
	{"triple", VALUE, NULL},
	{"u", LIST, NULL},
	{"version-script", INPUT | IS_LIST, NULL},
	{"x", LIST | FIXED, NULL},
	{"z", LIST, NULL},
};

static int compare_name(const void *name, const void *row)
{
	return strcmp(name, ((const FlagInfo *)row)->name);
}

const FlagInfo *bolt_flag_info(const char *name)
{
	static const FlagInfo printing = {"print-", INERT, NULL};
	const FlagInfo *info =
		bsearch(name, bolt_flags, G_N_ELEMENTS(bolt_flags), sizeof *info, compare_name);
	return !info && g_str_has_prefix(name, printing.name) ? &printing : info;
}

const FlagInfo *tool_flag_info(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tool_flags); i++)
		if (g_str_equal(tool_flags[i].name, name))
			return &tool_flags[i];
	return NULL;
}

const char *bolt_flag_unalias(const char *name)
{
	static const char *const aliases[][2] = {{"b", "data"},
						 {"p", "perfdata"},
						 {"icp", "indirect-call-promotion"},
						 {"icp-topn", "indirect-call-promotion-topn"}};
	for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
		if (g_str_equal(aliases[i][0], name))
			return aliases[i][1];
	return name;
}

const FlagInfo *bolt_flag_table(size_t *count)
{
	*count = G_N_ELEMENTS(bolt_flags);
	return bolt_flags;
}

char *flag_normalize(const char *flag)
{
	char *normal = g_strdup(flag + strspn(flag, "-"));
	char *separator = strpbrk(normal, "= ");
	if (separator)
		*separator = '=';
	return normal;
}
