/* What is left where a moved function was, and PLT stubs that BOLT took for functions. */
#include <inttypes.h>
#include <string.h>

#include "analysis/elf/loaded.h"
#include "analysis/verify/pointers.h"

enum { LONGEST_PATCH = 24 };

static bool leads_to_new_self(const PointerCheck *check, const FunctionPair *function,
			      uint64_t address, const Lead *lead)
{
	return lead->is_plain && lead->destination.kind == HELD_NUMBER &&
	       lead->destination.value != address &&
	       moves_is_in_new_self(check->moves, function, lead->destination.value) &&
	       moves_judge(check->moves, address, lead->destination.value) == FATE_RIGHT;
}

/* The end of a patch that holds the offset, or 0. A patch may start with the bytes it replaces. */
static uint64_t patch_end(const PointerCheck *check, const FunctionPair *function, uint64_t offset)
{
	uint64_t address = function->routines[SIDE_INPUT]->address;
	for (uint64_t start = offset - MIN(offset, LONGEST_PATCH); start <= offset; start++) {
		Lead lead = lead_at(check->output, address + start);
		if (start + lead.size > offset &&
		    leads_to_new_self(check, function, address + start, &lead))
			return start + lead.size;
	}
	return 0;
}

static void report_old_copy(PointerCheck *check, const FunctionPair *function, uint64_t offset)
{
	if (!pointers_admit(check, function, DEFECT_PATCHED_ENTRY, LEVEL_ERROR))
		return;
	uint64_t address = function->routines[SIDE_INPUT]->address;
	g_autofree char *name = image_describe(check->input, address);
	comparison_report_at(
		check->comparison,
		(Spot){DEFECT_PATCHED_ENTRY, LEVEL_ERROR, {address, address}, function, {0}},
		"the old copy of %s is changed at +0x%" PRIx64 ", and not by a jump to the new one",
		name, offset);
}

static uint8_t landing_at(const Image *image, uint64_t address)
{
	Instruction first;
	return image_decode(image, address, &first) ? first.landing : 0;
}

/* Under BTI, a patch that jumps through a register needs a landing at the new entry. */
static void check_patch_lands(PointerCheck *check, const FunctionPair *function, const Lead *lead)
{
	uint64_t address = function->routines[SIDE_INPUT]->address;
	if (lead->is_indirect && !landing_at(check->output, lead->destination.value) &&
	    (elf_protection_features(check->output->file) & GNU_PROPERTY_AARCH64_FEATURE_1_BTI) &&
	    pointers_admit(check, function, DEFECT_HARDENING, LEVEL_ERROR))
		comparison_report_at(
			check->comparison,
			(Spot){DEFECT_HARDENING, LEVEL_ERROR, {address, address}, function, {0}},
			"the patch at its old entry jumps to where no indirect jump can land");
}

static OldCode examine_old_copy(PointerCheck *check, const FunctionPair *function, bool is_given_up)
{
	const Routine *old = function->routines[SIDE_INPUT];
	const uint8_t *before = image_bytes(check->input, old->address, old->size);
	const uint8_t *after = image_loaded_bytes(check->output, old->address, old->size);
	if (!before || !after)
		return before ? OLD_LOST : OLD_INTACT;
	uint64_t at = first_difference(before, after, 0, old->size);
	if (at == old->size)
		return OLD_INTACT;
	if (!pairing_keeps_old_code(check->pairing, old->address))
		return OLD_LOST;
	if (!check->input->machine)
		return is_given_up ? OLD_LOST : OLD_FORWARDS;

	Lead lead = lead_at(check->output, old->address);
	bool forwards = leads_to_new_self(check, function, old->address, &lead);
	if (forwards) {
		check_patch_lands(check, function, &lead);
		at = first_difference(before, after, lead.size, old->size);
	}
	for (uint64_t end = 0; at < old->size && (end = patch_end(check, function, at));)
		at = first_difference(before, after, end, old->size);
	if (at < old->size && !forwards &&
	    !pointers_differ_in_addresses(check, (Span){old->address, old->size})) {
		if (!is_given_up && function->is_rewritten)
			report_old_copy(check, function, at);
		return OLD_LOST;
	}
	return forwards ? OLD_FORWARDS : OLD_INTACT;
}

static void check_moved_stub(PointerCheck *check, const FunctionPair *stub)
{
	Spot spot = {DEFECT_PLT_STUB, LEVEL_ERROR, .function = stub};
	Held slots[SIDE_COUNT];
	for (Side side = 0; side < SIDE_COUNT; side++) {
		spot.addresses[side] = stub->routines[side]->address;
		slots[side] =
			lead_at(check->pairing->images[side], spot.addresses[side]).destination;
	}
	if (slots[SIDE_INPUT].kind != HELD_LOADED ||
	    (slots[SIDE_OUTPUT].kind == HELD_LOADED &&
	     slots[SIDE_OUTPUT].value == slots[SIDE_INPUT].value) ||
	    (slots[SIDE_OUTPUT].kind != HELD_LOADED && check->pairing->is_instrumented) ||
	    !pointers_admit(check, stub, DEFECT_PLT_STUB, LEVEL_ERROR))
		return;
	comparison_report_at(
		check->comparison, spot,
		"this PLT stub has moved, and no longer jumps through its slot at 0x%" PRIx64,
		slots[SIDE_INPUT].value);
}

void pointers_check_old_copies(PointerCheck *check)
{
	bool is_given_up = pairing_has_flag(check->pairing, "use-old-text") ||
			   pairing_has_flag(check->pairing, "trap-old-code");
	for (guint i = 0; i < check->pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(check->pairing, i);
		if (function->is_rewritten && check->input->machine &&
		    image_is_stub(check->input, function->routines[SIDE_INPUT]))
			check_moved_stub(check, function);
		if (!function_has_moved(function) && function->routines[SIDE_OUTPUT])
			continue;
		check->notes[i].old_code = examine_old_copy(check, function, is_given_up);
		check->has_lost_code |= check->notes[i].old_code == OLD_LOST;
	}
}
