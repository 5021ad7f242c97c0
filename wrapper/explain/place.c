#include "explain/place.h"

#include <string.h>

#define DEBUG_INFO "update-debug-sections"
#define INLINING "inline-all inline-small-functions force-inline"
#define LAYOUT "split-functions reorder-functions reorder-blocks"
#define SKIP "Skip the function that a bisection finds."
#define DROP "Drop that flag, or skip the function that a bisection finds."

/* clang-format off */
static const struct {
	Stage stage;
	const char *phrase; /* Where the stage's own is too wide. */
	const char *flags;
} places[] = {
	[AT_UNKNOWN] = {STAGE_UNKNOWN, NULL, NULL},
	[AT_OPTIONS] = {STAGE_UNKNOWN, "while checking the command line", NULL},
	[AT_BINARY] = {STAGE_READ_BINARY, NULL, "relocs strict use-gnu-stack"},
	[AT_PROFILE] = {STAGE_READ_PROFILE, "while reading the profile", "infer-stale-profile nl pa ba"},
	[AT_DWARF] = {STAGE_READ_PROFILE, "while reading the debug info", DEBUG_INFO},
	[AT_DISASSEMBLY] = {STAGE_READ_PROFILE, "while disassembling", "lite strict jump-tables use-old-text skip-funcs funcs"},
	[AT_CFG] = {STAGE_READ_PROFILE, "while building the CFG", "lite strict jump-tables use-old-text"},
	[AT_PASSES] = {STAGE_PASSES, NULL, "instrument icf frame-opt indirect-call-promotion plt peepholes reg-reassign " INLINING " " LAYOUT},
	[AT_EMISSION] = {STAGE_EMIT, "after the passes, while emitting and linking the code",
			 "instrument hugify jump-tables split-eh " LAYOUT " " INLINING " " DEBUG_INFO},
	[AT_RUNTIME] = {STAGE_EMIT, "after the passes, while linking the runtime library", "instrument hugify"},
	[AT_NEW_DWARF] = {STAGE_EMIT, "after the passes, while updating the debug info", DEBUG_INFO},
	[AT_OUTPUT] = {STAGE_WRITE, NULL, "use-gnu-stack use-old-text enable-bat hot-text split-functions icf"},
};

#define NEW_DWARF_STEP "Use a newer BOLT, or compile with another -gdwarf-N; without -update-debug-sections the debug info is lost."

/* Bare names, so that they are found in mangled symbols and in source paths too. */
static const Part parts[] = {
	{"discoverStorage", AT_BINARY, "reads the program headers", "Give BOLT the linker's own output, before patchelf or strip.", "use-gnu-stack"},
	{"readSpecialSections|readELFDynamic", AT_BINARY, "reads the sections and the dynamic entries", "Check the input with readelf -a, and give BOLT the linker's own output.", NULL},
	{"Relocations(|Relocation(|readRelocations|handleRelocation|analyzeRelocation", AT_UNKNOWN, "reads or applies relocations", "Try another linker, or -relocs=0, which ignores those that the linker kept.", "relocs"},
	{"disassemblePLT|createPLTBinaryFunction", AT_BINARY, "reads the PLT", "Link with lld or GNU ld, or use a newer BOLT.", NULL},
	{"registerFragment", AT_BINARY, "ties .cold parts to their functions", "Compile with -fno-reorder-blocks-and-partition.", NULL},
	{"discoverFileObjects|adjustFunctionBoundaries|postProcessSymbolTable", AT_BINARY, "finds functions and data by their symbols", "Look for symbols that overlap or lack a size, with readelf -sW.", NULL},
	{"LinuxKernelRewriter", AT_UNKNOWN, "handles the Linux kernel's own tables", "Use a BOLT that is newer than the kernel.", NULL},
	{"PseudoProbe", AT_UNKNOWN, "handles pseudo probes", "Remove .pseudo_probe and .pseudo_probe_desc with objcopy -R.", NULL},
	{"SDTRewriter", AT_UNKNOWN, "handles the probes of .note.stapsdt", SKIP, NULL},
	{"StaleProfileMatching|inferStaleProfile|applyFlowInference", AT_PROFILE, "matches a stale profile", "Take a fresh profile, or drop that flag.", "infer-stale-profile"},
	{"DataAggregator", AT_PROFILE, "turns perf's samples into a profile", "Record this very file again, with no option but -e and -j any,u; or use -instrument.", "nl ba pa itrace"},
	{"DataReader|YAMLProfile|processProfileData", AT_PROFILE, "ties the profile to the functions", "Make sure that the profile is of this very build.", NULL},
	{"preprocessDebugInfo|preprocessDWODebugInfo", AT_DWARF, "reads the units of debug info", NEW_DWARF_STEP, DEBUG_INFO},
	{"scanExternalRefs", AT_DISASSEMBLY, "looks for references in functions that it skips", "Add -no-scan, or -lite=0.", "lite skip-funcs funcs"},
	{"JumpTable|IndirectBranch", AT_UNKNOWN, "analyzes indirect jumps and their tables", "Skip the function that a bisection finds, or add -jump-tables=none.", "jump-tables"},
	{"parseLSDA", AT_DISASSEMBLY, "reads a function's exception table", SKIP, NULL},
	{"fillCFIInfoFor|annotateCFIState|CFISnapshot|readDWARFExpression", AT_UNKNOWN, "reads a function's unwind rules", SKIP, NULL},
	{"disassemble|MCSymbolizer|processInterproceduralReferences", AT_DISASSEMBLY, "decodes a function and resolves its references", SKIP, NULL},
	{"buildCFG|buildFunctionsCFG|postProcessCFG|postProcessFunctions|postProcessEntryPoints", AT_CFG, "divides a function into blocks", SKIP, NULL},
	{"Instrumentation::|Instrumentation.cpp|15Instrumentation", AT_PASSES, "adds counters", "Skip the function that a bisection finds, or sample with perf.", "instrument"},
	{"IndirectCallPromotion", AT_PASSES, "turns indirect calls into direct ones", DROP, "indirect-call-promotion icp"},
	{"FrameOptimizer|ShrinkWrapping|AllocCombiner|FrameAnalysis|StackLayoutModifier|StackPointerTracking", AT_PASSES, "moves the saves of registers", DROP, "frame-opt"},
	{"Inliner", AT_PASSES, "inlines calls", DROP, INLINING},
	{"InlineMemcpy|SpecializeMemcpy", AT_PASSES, "inlines memcpy", DROP, "inline-memcpy memcpy1-spec"},
	{"IdenticalCodeFolding|foldFunction", AT_PASSES, "folds identical functions", DROP, "icf"},
	{"ReorderBasicBlocks|ReorderAlgorithm|ExtTSP", AT_PASSES, "orders the blocks of a function", DROP, "reorder-blocks"},
	{"ReorderFunctions|HFSort|CDSort|PettisAndHansen", AT_PASSES, "orders the functions", DROP, "reorder-functions"},
	{"ReorderData", AT_PASSES, "orders the data", "Drop that flag.", "reorder-data"},
	{"SplitFunctions|SplitCacheDirected", AT_PASSES, "splits cold code off", DROP, "split-functions split-strategy split-eh split-all-cold"},
	{"RegReAssign", AT_PASSES, "renames registers", DROP, "reg-reassign use-aggr-reg-reassign"},
	{"JTFootprintReduction", AT_PASSES, "shrinks jump tables", DROP, "jt-footprint-reduction"},
	{"TailDuplication", AT_PASSES, "duplicates the tails of blocks", DROP, "tail-duplication"},
	{"CMOVConversion", AT_PASSES, "turns branches into conditional moves", DROP, "cmov-conversion"},
	{"ThreeWayBranch", AT_PASSES, "reorders pairs of branches", DROP, "three-way-branch"},
	{"SimplifyRODataLoads", AT_PASSES, "turns loads of constants into immediates", DROP, "simplify-rodata-loads"},
	{"Peepholes", AT_PASSES, "simplifies short sequences", DROP, "peepholes"},
	{"PLTCall", AT_PASSES, "bypasses the PLT", DROP, "plt"},
	{"RetpolineInsertion", AT_PASSES, "inserts retpolines", SKIP, "insert-retpolines"},
	{"SimplifyConditionalTailCalls", AT_PASSES, "makes tail calls conditional", "Add -simplify-conditional-tail-calls=0.", NULL},
	{"EliminateUnreachableBlocks", AT_PASSES, "removes unreachable blocks", "Add -eliminate-unreachable=0.", NULL},
	{"LoopInversion", AT_PASSES, "inverts loops", "Add -loop-inversion-opt=0.", NULL},
	{"ValidateInternalCalls|ValidateMemRefs", AT_PASSES, "checks calls into a function's own body, and references to its tables", SKIP, NULL},
	{"LongJmp", AT_PASSES, "adds stubs for branches that are out of range", "Move less code, with -lite=1 or without -split-functions.", "compact-code-model " LAYOUT},
	{"VeneerElimination", AT_PASSES, "removes the linker's veneers", "Link without --fix-cortex-a53-843419, or use a newer BOLT.", NULL},
	{"RelaxationPass|FixRelaxations|FixRISCVCalls", AT_PASSES, "widens references that the linker shortened", "Link with --no-relax, or skip the function that a bisection finds.", NULL},
	{"PointerAuthCFI|RAState", AT_PASSES, "follows where return addresses are signed", SKIP, NULL},
	{"PatchEntries", AT_PASSES, "leads old entries to the new code", SKIP, "force-patch lite skip-funcs funcs"},
	{"HugePage", AT_PASSES, "adds the code for huge pages", "Drop that flag.", "hugify"},
	{"DynoStats|ProfileQualityStats|PrintProgramStats|CacheMetrics", AT_PASSES, "computes statistics", "Drop the flag that prints them.", "dyno-stats print-cache-metrics print-sorted-by"},
	{"fixBranches|FixupBranches|finalizeCFIState|FinalizeFunctions", AT_PASSES, "fits branches and unwind rules to the new order of blocks", SKIP, "reorder-blocks split-functions"},
	{"runPasses|runAllPasses|runOptimizationPasses", AT_PASSES, NULL, NULL, NULL},
	{"RuntimeLibrary", AT_RUNTIME, "links its runtime library", "Use the library of this very BOLT and machine.", "instrument hugify"},
	{"emitLineInfo|DwarfLineTable|emitDebugLineInfo", AT_EMISSION, "writes the line tables", NEW_DWARF_STEP, DEBUG_INFO " " INLINING},
	{"DWARFRewriter|DIEBuilder|DebugData.cpp|DebugNames|DWARF5AcceleratorTable|GDBIndex|updateDebugInfo", AT_NEW_DWARF, "rewrites the debug info", NEW_DWARF_STEP, DEBUG_INFO},
	{"JITLink|jitlink|RuntimeDyld", AT_EMISSION, "links the new code", SKIP, NULL},
	{"BinaryEmitter|emitAndLink|MCAssembler|MCCodeEmitter", AT_EMISSION, "assembles the new code", SKIP, NULL},
	{"BoltAddressTranslation", AT_UNKNOWN, "handles the table of old and new addresses", "Use one version of BOLT to write it and to read it, or drop that flag.", "enable-bat"},
	{"SymTabs|SymbolTable", AT_OUTPUT, "writes the symbol tables", SKIP, "icf split-functions hot-text"},
	{"rewriteFile|patchELF|mapFileSections|mapCodeSections", AT_OUTPUT, "lays out and writes the output", "Give BOLT the linker's own output; try with and without -use-gnu-stack.", NULL},
};
/* clang-format on */

Stage place_stage(Place place)
{
	return places[place].stage;
}

const char *place_phrase(Place place)
{
	return places[place].phrase ? places[place].phrase : stage_phrase(places[place].stage);
}

const char *place_flags(Place place)
{
	return places[place].flags;
}

Place place_of_stage(Stage stage)
{
	for (Place place = AT_OUTPUT; stage > STAGE_READ_PROFILE && place >= AT_PASSES; place--)
		if (places[place].stage == stage && place != AT_RUNTIME && place != AT_NEW_DWARF)
			return place;
	return AT_UNKNOWN;
}

const Part *part_in_frames(const Strings *frames, bool needs_place)
{
	for (guint i = 0; i < frames->len; i++)
		for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
			if ((part->place || !needs_place) &&
			    text_has_one_of(frames->pdata[i], part->symbols))
				return part;
	return NULL;
}
