/* Every address outside the rewritten functions names what it named, and all else there is kept. */
#include <inttypes.h>
#include <string.h>

#include "analysis/code/relocation_tables.h"
#include "analysis/verify/outside_labels.h"
#include "analysis/verify/pointers.h"

enum { MOST_NAMED = 500 };

uint64_t first_difference(const uint8_t *before, const uint8_t *after, uint64_t at, uint64_t size)
{
	enum { STRIDE = 32 };
	while (at + STRIDE <= size && memcmp(before + at, after + at, STRIDE) == 0)
		at += STRIDE;
	while (at < size && before[at] == after[at])
		at++;
	return MIN(at, size);
}

bool pointers_admit(PointerCheck *check, const FunctionPair *function, DefectKind kind, Level level)
{
	FunctionNotes *notes = function ? pointers_notes(check, function) : NULL;
	if (notes && notes->last_kind == kind)
		return false;
	if (notes)
		notes->last_kind = kind;
	return check->counts[level]++ < MOST_NAMED;
}

static const DataObject *object_at(PointerCheck *check, uint64_t address)
{
	if (!check->objects)
		check->objects = data_objects_read(check->input);
	return span_holding(check->objects, address);
}

char *pointers_describe(PointerCheck *check, uint64_t address)
{
	const Region *region = image_region_at(check->input, address);
	if (!region || image_routine_at(check->input, address))
		return image_describe(check->input, address);
	const DataObject *object = object_at(check, address);
	const char *name = object ? object->name : region->section->name;
	uint64_t offset = address - (object ? object->address : region->address);
	return offset ? g_strdup_printf("%s+0x%" PRIx64, name, offset) : g_strdup(name);
}

static char *describe_target(const Image *image, uint64_t target)
{
	g_autofree char *name = image_describe(image, target);
	return image_routine_at(image, target) ? g_strdup_printf("0x%" PRIx64 " <%s>", target, name)
					       : g_steal_pointer(&name);
}

bool pointers_correct_relocations(PointerCheck *check)
{
	g_autoptr(GArray) words =
		check->has_tried_relocations ? NULL : relocation_tables_restore(check->moves);
	for (guint i = 0; words && i < words->len; i++)
		comparison_correct(check->comparison, g_array_index(words, Correction, i));
	check->has_tried_relocations = true;
	return check->has_corrected_relocations |= words && words->len;
}

/* Returns whether it is known what the word should hold. Of a label, only BOLT knows. */
static bool correct(PointerCheck *check, const Pointer *pointer)
{
	uint64_t place = pointer->places[SIDE_INPUT], target = pointer->targets[SIDE_INPUT];
	const FunctionPair *function = pairing_function_at(check->pairing, SIDE_INPUT, target);
	const DynamicRelocation *relocation = image_dynamic_relocation(check->input, place);
	const PointerSlot *slot = span_holding(check->slots, place);
	bool is_marker = slot && slot->is_marker;
	if (pointer->holder || image_is_code(check->input, place) || (slot && slot->is_vague) ||
	    (!is_marker && function && function->is_rewritten &&
	     !pairing_entry(check->pairing, SIDE_INPUT, target)))
		return false;
	if (relocation && relocation->type)
		return relocation->is_relative && pointers_correct_relocations(check);

	uint64_t size = slot ? slot->size : WHOLE,
		 wanted = is_marker ? target : moves_forward(check->moves, target);
	const uint8_t *stored =
		image_loaded_bytes(check->output, pointer->places[SIDE_OUTPUT], size);
	if (stored)
		comparison_correct(check->comparison,
				   (Correction){pointer->places[SIDE_OUTPUT], size,
						field_value(stored, size, false) + wanted -
							pointer->targets[SIDE_OUTPUT],
						.kind = CORRECTION_BYTES});
	return stored;
}

/* Whether it lies in an old copy that only stale pointers in data lead to. */
static bool goes_with_corrections(const PointerCheck *check, const Pointer *pointer)
{
	const FunctionPair *holder =
		pairing_function_at(check->pairing, SIDE_INPUT, pointer->places[SIDE_INPUT]);
	return holder && holder->is_rewritten && pointers_notes(check, holder)->is_entered &&
	       !pointers_notes(check, holder)->stays_entered;
}

void pointers_report(PointerCheck *check, const Pointer *pointer, DefectKind kind, Level level,
		     const char *complaint)
{
	uint64_t place = pointer->places[SIDE_INPUT], target = pointer->targets[SIDE_INPUT];
	const FunctionPair *function = pairing_function_at(check->pairing, SIDE_INPUT, target);
	bool is_corrected = correct(check, pointer);
	if (!pointers_admit(check, function, kind, level))
		return;

	bool is_instruction = !pointer->holder && image_is_code(check->input, place);
	g_autofree char *holder = pointer->holder  ? g_strdup(pointer->holder)
				  : is_instruction ? g_strdup("this instruction")
						   : pointers_describe(check, place);
	g_autofree char *named = pointers_describe(check, target);
	g_autofree char *before = describe_target(check->input, target);
	g_autofree char *after = describe_target(check->output, pointer->targets[SIDE_OUTPUT]);
	Spot spot = {kind,
		     level,
		     {place, pointer->places[SIDE_OUTPUT]},
		     function,
		     {is_instruction ? NULL : before, is_instruction ? NULL : after}};
	comparison_report_at(check->comparison, spot, "%s named %s, and %s", holder, named,
			     complaint);
	if (is_corrected || goes_with_corrections(check, pointer))
		comparison_mark_corrected(check->comparison);
}

static void judge_stale_data(PointerCheck *check, const Pointer *pointer)
{
	const Region *region = image_region_at(check->input, pointer->targets[SIDE_INPUT]);
	if (region && (region->section->header.sh_flags & SHF_WRITE))
		pointers_report(check, pointer, DEFECT_STALE_ADDRESS, LEVEL_ERROR,
				"still names the old copy of that variable");
}

/* An unchanged label may lie in a function that was rewritten in its place, but at other code. */
static bool has_lost_its_instruction(const PointerCheck *check, const FunctionPair *function,
				     uint64_t label)
{
	Instruction found[SIDE_COUNT];
	if (!function->is_rewritten || !check->input->machine ||
	    pairing_entry(check->pairing, SIDE_INPUT, label) ||
	    span_holding(check->input->islands, label))
		return false;
	for (Side side = 0; side < SIDE_COUNT; side++) {
		if (!image_decode(check->pairing->images[side], label, &found[side]))
			return side == SIDE_OUTPUT;
		if (found[side].kind == INSTRUCTION_NOTHING || found[side].kind == INSTRUCTION_JUMP)
			return false;
	}
	const Instruction *before = &found[SIDE_INPUT], *after = &found[SIDE_OUTPUT];
	return before->kind != after->kind ||
	       (before->kind >= INSTRUCTION_COMPUTE && before->operation != after->operation);
}

/* The function's own proof follows the labels in data. */
static void note_outside_label(const PointerCheck *check, const Pointer *pointer)
{
	const uint64_t *targets = pointer->targets;
	uint64_t user = pointer->places[SIDE_INPUT];
	if (pointer->use != USE_ACCESS && check->input->machine &&
	    image_is_code(check->input, user) &&
	    is_outside_label(check->pairing, user, targets[SIDE_INPUT]))
		g_array_append_vals(
			check->labels,
			&(OutsideLabel){{{targets[SIDE_INPUT], targets[SIDE_OUTPUT]}}, user}, 1);
}

void pointers_judge(PointerCheck *check, const Pointer *pointer)
{
	uint64_t target = pointer->targets[SIDE_INPUT];
	Fate fate = moves_judge(check->moves, target, pointer->targets[SIDE_OUTPUT]);

	if (fate == FATE_WRONG) {
		pointers_report(check, pointer, DEFECT_WRONG_ADDRESS, LEVEL_ERROR,
				"now names something else");
		return;
	}
	const FunctionPair *function = pairing_function_at(check->pairing, SIDE_INPUT, target);
	if (!function) {
		if (fate == FATE_STALE)
			judge_stale_data(check, pointer);
		return;
	}

	FunctionNotes *notes = pointers_notes(check, function);
	bool is_entry = pairing_entry(check->pairing, SIDE_INPUT, target) != NULL;
	if (target != pointer->targets[SIDE_OUTPUT]) {
		notes->has_new_address |= is_entry && pointer->use == USE_VALUE;
		notes->has_new_labels |= !is_entry;
		note_outside_label(check, pointer);
	} else if (fate == FATE_RIGHT && function->is_rewritten) {
		if (pointer->use != USE_ACCESS && has_lost_its_instruction(check, function, target))
			pointers_report(check, pointer, DEFECT_STALE_LABEL, LEVEL_ERROR,
					"other code now lies there");
	} else if (notes->old_code == OLD_LOST) {
		pointers_report(check, pointer, DEFECT_STALE_ADDRESS, LEVEL_ERROR,
				"still names its old place, which is overwritten");
	} else if (fate == FATE_STALE && pointer->use != USE_ACCESS) {
		if (pointer->use == USE_VALUE)
			g_array_append_vals(check->stale, pointer, 1);
		notes->stays_entered |=
			(pointer->holder ||
			 image_is_code(check->input, pointer->places[SIDE_INPUT])) &&
			!goes_with_corrections(check, pointer);
		if (!notes->is_entered && (notes->old_code == OLD_INTACT || !is_entry)) {
			notes->is_entered = true;
			g_ptr_array_add(check->entered, (FunctionPair *)function);
		}
	}
}

typedef struct {
	const PointerCheck *check;
	const AddressSet *sought;
	AddressSet *taken;
} Search;

/* Where the old copy of a function runs, the new one may never. */
static bool may_be_dead(const PointerCheck *check, uint64_t after)
{
	const Routine *routine = image_routine_at(check->output, after);
	const Entry *entry =
		routine ? pairing_entry(check->pairing, SIDE_OUTPUT, routine->address) : NULL;
	const FunctionPair *function = entry ? pairing_function_at(check->pairing, SIDE_INPUT,
								   entry->addresses[SIDE_INPUT])
					     : NULL;
	return function && (pointers_notes(check, function)->is_entered ||
			    pointers_notes(check, function)->is_resolver);
}

static void note_taken(const Sweep *sweep, void *data)
{
	const Search *search = data;
	for (unsigned i = 0; i < REFERENCE_COUNT; i++) {
		const Reference *reference = &sweep->references[i];
		if (reference->use == USE_VALUE &&
		    (sweep->image->is_fixed || !reference->is_absolute) &&
		    address_set_has(search->sought, reference->target) &&
		    !may_be_dead(search->check, sweep->instruction.address))
			address_set_add(search->taken, reference->target);
	}
}

/* Those new addresses of the stale pointers' functions that code takes or the file exports. */
static AddressSet *find_new_addresses(const PointerCheck *check)
{
	g_autoptr(AddressSet) sought = address_set_new();
	for (guint i = 0; i < check->stale->len; i++) {
		uint64_t target = g_array_index(check->stale, Pointer, i).targets[SIDE_INPUT];
		if (pairing_entry(check->pairing, SIDE_INPUT, target))
			address_set_add(sought, moves_forward(check->moves, target));
	}

	AddressSet *taken = address_set_new();
	sweep_users(check->output, sought, note_taken, &(Search){check, sought, taken});
	for (guint i = 0; i < check->output->dynamic_symbols->len; i++)
		address_set_add(taken, g_array_index(check->output->dynamic_symbols, ElfSymbol, i)
					       .symbol.st_value);
	return taken;
}

/* The old code runs, so an old address does harm only beside a new one. */
static void judge_stale_addresses(PointerCheck *check)
{
	g_autoptr(AddressSet) taken = check->stale->len ? find_new_addresses(check) : NULL;
	for (guint i = 0; i < check->stale->len; i++) {
		const Pointer *pointer = &g_array_index(check->stale, Pointer, i);
		uint64_t place = pointer->places[SIDE_INPUT], target = pointer->targets[SIDE_INPUT];
		const FunctionNotes *notes = pointers_notes(
			check, pairing_function_at(check->pairing, SIDE_INPUT, target));
		bool is_in_code = image_is_code(check->input, place);
		if (!pairing_entry(check->pairing, SIDE_INPUT, target)) {
			if (!is_in_code)
				pointers_report(check, pointer, DEFECT_STALE_LABEL,
						notes->has_new_labels ? LEVEL_ERROR : LEVEL_WARNING,
						"still leads into the function's old copy");
		} else if (data_object_is_vtable(object_at(check, place))) {
			correct(check, pointer);
		} else if (notes->has_new_address ||
			   address_set_has(taken, moves_forward(check->moves, target))) {
			pointers_report(check, pointer, DEFECT_TWO_ADDRESSES, LEVEL_ERROR,
					"keeps its old address while others have the new one, so "
					"two pointers to it can differ");
		} else if (!is_in_code) {
			pointers_report(check, pointer, DEFECT_OLD_ADDRESS, LEVEL_WARNING,
					"still names its old copy, which runs in place of the new");
		}
	}
}

bool check_pointers(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const Pairing *pairing = comparison->pairing;
	if (!pairing->has_symbols)
		return true;
	g_autoptr(Moves) moves = moves_new(pairing);
	g_autoptr(GArray) slots = slots_read(pairing->images[SIDE_INPUT]);
	g_autoptr(GArray) kernel_tables = kernel_tables_read(pairing->images[SIDE_INPUT]);
	g_autoptr(GArray) stale = g_array_new(FALSE, FALSE, sizeof(Pointer));
	g_autoptr(GArray) labels = g_array_sized_new(FALSE, FALSE, sizeof(OutsideLabel), 1);
	g_autoptr(GPtrArray) entered = g_ptr_array_new();
	g_autofree FunctionNotes *notes = g_new0(FunctionNotes, pairing->functions->len + 1);
	PointerCheck check = {comparison,
			      pairing,
			      pairing->images[SIDE_INPUT],
			      pairing->images[SIDE_OUTPUT],
			      moves,
			      slots,
			      kernel_tables,
			      .notes = notes,
			      .stale = stale,
			      .labels = labels,
			      .entered = entered};

	pointers_follow_type_tables(&check);
	pointers_check_tables(&check);
	pointers_check_kernel_tables(&check);
	pointers_check_old_copies(&check);
	pointers_check_dynamic(&check);
	pointers_check_data(&check);
	pointers_check_return_addresses(&check);
	pointers_check_unmoved_code(&check);
	pointers_check_placement(&check);
	pointers_check_type_tables(&check);
	judge_stale_addresses(&check);
	prove_outside_labels(comparison, labels);

	for (Level level = LEVEL_WARNING; level <= LEVEL_ERROR; level++) {
		if (check.counts[level] <= MOST_NAMED)
			continue;
		comparison_report(
			comparison, DEFECT_MORE_POINTERS, level,
			"%u more defects of pointers, data and unmoved code are not listed",
			check.counts[level] - MOST_NAMED);
		if (comparison->verification->corrections->len)
			comparison_mark_corrected(comparison);
	}
	g_clear_pointer(&check.objects, g_array_unref);
	return true;
}

bool pointers_keeps_distance(const PointerCheck *check, uint64_t anchor, uint64_t before,
			     uint64_t after)
{
	const Routine *routine = image_routine_at(check->input, anchor);
	return routine && before - routine->address >= routine->size &&
	       after - moves_forward(check->moves, anchor) == before - anchor;
}
