#include "analysis/prove/rules/tracking.h"

#include "analysis/elf/loaded.h"

/* A file with neither a note nor a loader, such as a kernel, may turn tracking on by itself. */
static bool may_be_tracked(const ElfFile *file)
{
	return (elf_protection_features(file) & GNU_PROPERTY_X86_FEATURE_1_IBT) ||
	       (!elf_segment_of_type(file, PT_DYNAMIC) &&
		!elf_section_named(file, ".note.gnu.property"));
}

static bool all_have_landings(const Walk *walk, const GArray *targets)
{
	for (guint i = 0; targets && i < targets->len; i++) {
		const Instruction *target = walk_instruction(
			walk, SIDE_OUTPUT, g_array_index(targets, Match, i).addresses[SIDE_OUTPUT]);
		if (!target || !(target->landing & LANDS_JUMP))
			return false;
	}
	return targets;
}

bool tracking_check(Pair *pair, const GArray *targets)
{
	Walk *walk = pair->walk;
	const Instruction *before = pair_event(pair, SIDE_INPUT)->instruction,
			  *after = pair_event(pair, SIDE_OUTPUT)->instruction;
	if (!before || !after || !after->read_count || after->is_thunk ||
	    before->is_untracked == after->is_untracked)
		return true;
	if (after->is_untracked)
		return walk_refute(walk, TOPIC_HARDENING, pair_place(pair),
				   "its target is no longer tracked");
	return !may_be_tracked(walk_image(walk, SIDE_OUTPUT)->file) ||
	       all_have_landings(walk, targets) ||
	       walk_refute(walk, TOPIC_HARDENING, pair_place(pair), "it has lost its notrack");
}

void tracking_check_stub(Walk *walk, Side side, uint64_t jump, uint64_t target)
{
	const Image *output = walk_image(walk, SIDE_OUTPUT);
	const Instruction *first =
		side == SIDE_OUTPUT ? walk_instruction(walk, side, target) : NULL;
	if (first && !first->landing && !walk->pairing->is_instrumented &&
	    (elf_protection_features(output->file) & GNU_PROPERTY_AARCH64_FEATURE_1_BTI))
		walk_refute(walk, TOPIC_HARDENING, (Match){{0, jump}},
			    "a stub jumps to where no indirect jump can land");
}
