#include "explain/place.h"

#include <string.h>

static const struct {
	Stage stage;
	const char *phrase; /* Where the stage's own is too wide. */
} places[] = {
	[AT_UNKNOWN] = {STAGE_UNKNOWN, NULL},
	[AT_OPTIONS] = {STAGE_UNKNOWN, "while checking the command line"},
	[AT_BINARY] = {STAGE_READ_BINARY, NULL},
	[AT_PROFILE] = {STAGE_READ_PROFILE, "while reading the profile"},
	[AT_DWARF] = {STAGE_READ_PROFILE, "while reading the debug info"},
	[AT_DISASSEMBLY] = {STAGE_READ_PROFILE, "while disassembling"},
	[AT_CFG] = {STAGE_READ_PROFILE, "while building the CFG"},
	[AT_PASSES] = {STAGE_PASSES, NULL},
	[AT_EMISSION] = {STAGE_EMIT, "after the passes, while emitting and linking the code"},
	[AT_RUNTIME] = {STAGE_EMIT, "after the passes, while linking the runtime library"},
	[AT_NEW_DWARF] = {STAGE_EMIT, "after the passes, while updating the debug info"},
	[AT_OUTPUT] = {STAGE_WRITE, NULL},
};

/* Bare names, so that they are found in mangled symbols and in source paths too. */
static const Part parts[] = {
	{"discoverStorage", AT_BINARY, NULL},
	{"readSpecialSections", AT_BINARY, NULL},
	{"discoverFileObjects", AT_BINARY, NULL},
	{"readRelocations", AT_BINARY, NULL},
	{"handleRelocation", AT_BINARY, NULL},
	{"analyzeRelocation", AT_BINARY, NULL},
	{"registerFragments", AT_BINARY, NULL},
	{"disassemblePLT", AT_BINARY, NULL},
	{"DataAggregator", AT_PROFILE, NULL},
	{"DataReader", AT_PROFILE, NULL},
	{"YAMLProfileReader", AT_PROFILE, NULL},
	{"StaleProfileMatching", AT_PROFILE, "-infer-stale-profile"},
	{"inferStaleProfile", AT_PROFILE, "-infer-stale-profile"},
	{"processProfileData", AT_PROFILE, NULL},
	{"preprocessDebugInfo", AT_DWARF, "-update-debug-sections"},
	{"preprocessDWODebugInfo", AT_DWARF, "-update-debug-sections"},
	{"disassemble", AT_DISASSEMBLY, NULL},
	{"scanExternalRefs", AT_DISASSEMBLY, NULL},
	{"populateJumpTables", AT_DISASSEMBLY, NULL},
	{"parseLSDA", AT_DISASSEMBLY, NULL},
	{"fillCFIInfoFor", AT_DISASSEMBLY, NULL},
	{"buildCFG", AT_CFG, NULL},
	{"buildFunctionsCFG", AT_CFG, NULL},
	{"postProcessCFG", AT_CFG, NULL},
	{"postProcessFunctions", AT_CFG, NULL},
	{"IndirectCallPromotion", AT_PASSES, "-indirect-call-promotion"},
	{"FrameOptimizer", AT_PASSES, "-frame-opt"},
	{"ShrinkWrapping", AT_PASSES, "-frame-opt"},
	{"AllocCombiner", AT_PASSES, "-frame-opt"},
	{"Inliner", AT_PASSES, "-inline-all or -inline-small-functions"},
	{"IdenticalCodeFolding", AT_PASSES, "-icf"},
	{"ReorderBasicBlocks", AT_PASSES, "-reorder-blocks"},
	{"ReorderFunctions", AT_PASSES, "-reorder-functions"},
	{"ReorderData", AT_PASSES, "-reorder-data"},
	{"SplitFunctions", AT_PASSES, "-split-functions"},
	{"RegReAssign", AT_PASSES, "-reg-reassign"},
	{"JTFootprintReduction", AT_PASSES, "-jt-footprint-reduction"},
	{"TailDuplication", AT_PASSES, "-tail-duplication"},
	{"CMOVConversion", AT_PASSES, "-cmov-conversion"},
	{"ThreeWayBranch", AT_PASSES, "-three-way-branch"},
	{"SimplifyRODataLoads", AT_PASSES, "-simplify-rodata-loads"},
	{"Peepholes", AT_PASSES, "-peepholes"},
	{"PLTCall", AT_PASSES, "-plt"},
	{"LongJmp", AT_PASSES, NULL},
	{"runPasses", AT_PASSES, NULL},
	{"runAllPasses", AT_PASSES, NULL},
	{"runOptimizationPasses", AT_PASSES, NULL},
	{"RuntimeLibrary", AT_RUNTIME, NULL},
	{"BinaryEmitter", AT_EMISSION, NULL},
	{"emitAndLink", AT_EMISSION, NULL},
	{"JITLinkLinker", AT_EMISSION, NULL},
	{"DWARFRewriter", AT_NEW_DWARF, "-update-debug-sections"},
	{"DIEBuilder", AT_NEW_DWARF, "-update-debug-sections"},
	{"BoltAddressTranslation", AT_UNKNOWN, "-enable-bat"},
	{"rewriteFile", AT_OUTPUT, NULL},
	{"patchELF", AT_OUTPUT, NULL},
};

Stage place_stage(Place place)
{
	return places[place].stage;
}

const char *place_phrase(Place place)
{
	return places[place].phrase ? places[place].phrase : stage_phrase(places[place].stage);
}

const Part *part_in_frames(const Strings *frames)
{
	for (guint i = 0; i < frames->len; i++)
		for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
			if (strstr(frames->pdata[i], part->symbol))
				return part;
	return NULL;
}
