/* The loaded data: its addresses follow what they name, and every other byte is kept. */
#include <inttypes.h>

#include "analysis/dwarf/frames.h"
#include "analysis/elf/headers.h"
#include "analysis/verify/pointers.h"

/* Data of the input, and where the output has it. */
typedef struct {
	uint64_t addresses[SIDE_COUNT], size;
	const uint8_t *bytes[SIDE_COUNT];
} Extent;

/* Under -strict BOLT writes the new exception tables over the old, if no function needs those. */
static bool is_overwritten_by_new_tables(const PointerCheck *check, const Region *region)
{
	if (!region_is_exception_table(region) ||
	    elf_section_named(check->output->file, ".bolt.org.gcc_except_table") ||
	    !check->pairing->moves_functions)
		return false;
	g_autoptr(FrameTables) frames = frame_tables_new(check->input);
	for (guint i = 0; i < check->pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(check->pairing, i);
		FrameEntry entry;
		if (!function->is_rewritten &&
		    frame_tables_find(frames, FRAMES_AT_RUN_TIME,
				      function->routines[SIDE_INPUT]->address, &entry) &&
		    entry.lsda)
			return false;
	}
	return true;
}

/* These are compared by their meaning, here or in other checks. */
static bool is_plain_data(const Region *region)
{
	enum { PACKED_RELOCATIONS = 19 };
	uint32_t type = region->section->header.sh_type;
	return !region->is_code && type != SHT_DYNSYM && type != SHT_DYNAMIC && type != SHT_RELA &&
	       type != PACKED_RELOCATIONS && !region_is_unwind_table(region) &&
	       !g_str_has_prefix(region->section->name, ".note.gnu.");
}

/* BOLT leaves the old copy of a jump table that it moves; the proof follows the new one. */
static bool may_be_jump_table(const PointerCheck *check, const PointerSlot *slot)
{
	const Region *region = image_region_at(check->input, slot->place);
	if (slot->is_vague || (region && pointers_is_foreign_table(region)))
		return true;
	if (!region || (region->section->header.sh_flags & SHF_WRITE) ||
	    !image_is_code(check->input, slot->target))
		return false;
	if (!pairing_entry(check->pairing, SIDE_INPUT, slot->target))
		return true;

	/* A case that cannot occur may lead to the function's end, where the next one starts. */
	const Routine *ended = image_routine_at(check->input, slot->target - 1);
	const PointerSlot *first = (const PointerSlot *)check->slots->data,
			  *end = first + check->slots->len;
	for (int step = -1; ended && step <= 1; step += 2) {
		enum { LONGEST_LOOK = 256 };
		const PointerSlot *at = slot;
		for (unsigned i = 0; i < LONGEST_LOOK && at->target == slot->target &&
				     (step < 0 ? at > first : at + 1 < end);
		     i++)
			at += step;
		if (at->target > ended->address && at->target < slot->target)
			return true;
	}
	return false;
}

/* What a slot names is not always what lies at its address. Returns whether that settles it. */
static bool judge_by_symbol(PointerCheck *check, const PointerSlot *slot, const Pointer *pointer)
{
	uint64_t after = pointer->targets[SIDE_OUTPUT];
	if (after == slot->target)
		return slot->is_marker;
	if (pointers_keeps_distance(check, slot->anchor, slot->target, after))
		return true;
	/* The start of a function may be the end of the last, but a table of functions means the
	 * start. */
	bool means_start = pairing_entry(check->pairing, SIDE_INPUT, slot->target) &&
			   slot->kind == SLOT_ABSOLUTE && slot->anchor == slot->target;
	if (!slot->is_marker &&
	    !(means_start && after != moves_forward(check->moves, slot->target) &&
	      !moves_is_in_runtime(check->moves, after)))
		return false;
	pointers_report(check, pointer, DEFECT_WRONG_ADDRESS, LEVEL_ERROR,
			slot->is_marker
				? "has moved with it, though it marks the end of the data before it"
				: "now names something else");
	return true;
}

static void judge_slot(PointerCheck *check, const PointerSlot *slot)
{
	uint64_t place = moves_forward(check->moves, slot->place);
	const uint8_t *before = image_bytes(check->input, slot->place, slot->size);
	const uint8_t *after = image_loaded_bytes(check->output, place, slot->size);
	if (!before || !after || slot->is_between_labels ||
	    span_holding(check->kernel_tables, slot->place))
		return;

	bool is_distance = slot->kind == SLOT_DISTANCE;
	uint64_t change = field_value(after, slot->size, is_distance) -
			  field_value(before, slot->size, is_distance) +
			  (slot->origin	 ? moves_forward(check->moves, slot->origin) - slot->origin
			   : is_distance ? place - slot->place
					 : 0);
	Pointer pointer = {
		{slot->place, place}, {slot->target, slot->target + change}, USE_VALUE, NULL};
	if (judge_by_symbol(check, slot, &pointer) || (!change && may_be_jump_table(check, slot)))
		return;

	bool is_hook = region_holds_hooks(image_region_at(check->input, slot->place));
	if (is_hook && moves_is_in_runtime(check->moves, pointer.targets[SIDE_OUTPUT]))
		return;
	if (is_hook)
		pointer.use = USE_TRANSFER;
	pointers_judge(check, &pointer);
}

/* The loader adds to a lazy call's word; whatever else it relocates it overwrites. */
static bool is_overwritten(const Image *image, uint64_t place)
{
	const DynamicRelocation *relocation = image_dynamic_relocation(image, place);
	return relocation &&
	       elf_relocation_kind(image->file, relocation->type).role != RELOCATION_LAZY_CALL;
}

/* How many bytes from this one on another comparison answers for. */
static uint64_t judged_elsewhere(const PointerCheck *check, const Extent *extent, uint64_t at)
{
	uint64_t place = extent->addresses[SIDE_INPUT] + at;
	const MovedObject *object = span_holding(check->moves->objects, place);
	if (object && extent->addresses[SIDE_INPUT] == extent->addresses[SIDE_OUTPUT])
		return object->address + object->size - place;

	const KernelTable *table = span_holding(check->kernel_tables, place);
	if (table)
		return table->address + table->size - place;

	const PointerSlot *slot = span_holding(check->slots, place);
	if (slot && (slot->kind != SLOT_RELOCATED || is_overwritten(check->input, slot->place)))
		return slot->place + slot->size - place;
	uint64_t word = place - place % WHOLE;
	return is_overwritten(check->input, word) ? word + WHOLE - place : 0;
}

/*
 * AArch64's jump tables hold distances between labels, which no relocation marks. The owner of one
 * names the last address before the place, and then jumps through a register.
 */
static const FunctionPair *owner_of_table(const PointerCheck *check, uint64_t place)
{
	enum { LONGEST_DISPATCH = 64, LONGEST_TABLE = 1 << 14 };
	const Image *image = check->input;
	const FunctionPair *owner = NULL;
	uint64_t table = place - MIN(place, LONGEST_TABLE);
	for (guint i = 0; image->machine && i < image->routines->len; i++) {
		const Routine *routine = &g_array_index(image->routines, Routine, i);
		const uint8_t *bytes = image_bytes(image, routine->address, routine->size);
		Sweep sweep = {.image = image};
		uint64_t named_at = 0;
		for (uint64_t at = 0; bytes && at < routine->size; at += sweep.instruction.length) {
			if (!sweep_step(&sweep, bytes + at, routine->size - at,
					routine->address + at))
				break;
			const Reference *named = &sweep.references[REFERENCE_PLACE];
			if (named->use == USE_VALUE && named->target >= table &&
			    named->target <= place) {
				owner = named->target == table ? owner : NULL;
				table = named->target;
				named_at = at + 1;
			}
			if (named_at && at - named_at < LONGEST_DISPATCH &&
			    sweep.instruction.kind == INSTRUCTION_JUMP &&
			    sweep.instruction.read_count)
				owner = pairing_function(check->pairing, i);
		}
	}
	return owner;
}

static void report_change(PointerCheck *check, const Extent *extent, uint64_t at, uint64_t size)
{
	Correction kept = {extent->addresses[SIDE_OUTPUT] + at, size, .kind = CORRECTION_BYTES};
	memcpy(&kept.value, extent->bytes[SIDE_INPUT] + at, size);
	/* Without relocations, or in a table of its own, BOLT may know more than we do. */
	const Region *region = image_region_at(check->input, extent->addresses[SIDE_INPUT] + at);
	bool is_corrected =
		check->pairing->moves_functions && region && pointers_is_ordinary_data(region);
	if (is_corrected)
		comparison_correct(check->comparison, kept);
	if (!pointers_admit(check, NULL, DEFECT_CHANGED_DATA, LEVEL_ERROR))
		return;
	g_autoptr(GString) before = g_string_new(NULL);
	g_autoptr(GString) after = g_string_new(NULL);
	for (uint64_t i = at; i < at + size; i++) {
		const char *gap = i > at ? " " : "";
		g_string_append_printf(before, "%s%02x", gap, extent->bytes[SIDE_INPUT][i]);
		g_string_append_printf(after, "%s%02x", gap, extent->bytes[SIDE_OUTPUT][i]);
	}
	Spot spot = {DEFECT_CHANGED_DATA,
		     LEVEL_ERROR,
		     {extent->addresses[SIDE_INPUT] + at, extent->addresses[SIDE_OUTPUT] + at},
		     .texts = {before->str, after->str}};
	/* It reads all the code, so it is done for the first defect alone. */
	if (check->counts[LEVEL_ERROR] == 1)
		spot.function = owner_of_table(
			check, spot.addresses[SIDE_INPUT] +
				       first_difference(extent->bytes[SIDE_INPUT] + at,
							extent->bytes[SIDE_OUTPUT] + at, 0, size));
	g_autofree char *name = pointers_describe(check, spot.addresses[SIDE_INPUT]);
	comparison_report_at(check->comparison, spot, "the data at %s has changed", name);
	if (is_corrected)
		comparison_mark_corrected(check->comparison);
}

/* No relocation says what the word is, so it may be an address. Returns where to go on. */
static uint64_t judge_change(PointerCheck *check, const Extent *extent, uint64_t at)
{
	uint64_t into_word = (extent->addresses[SIDE_INPUT] + at) % WHOLE;
	uint64_t start = at - MIN(into_word, at), end = MIN(at - into_word + WHOLE, extent->size);
	Pointer pointer = {.use = USE_VALUE};
	for (Side side = 0; side < SIDE_COUNT && end - start == WHOLE; side++) {
		pointer.places[side] = extent->addresses[side] + start;
		pointer.targets[side] = field_value(extent->bytes[side] + start, WHOLE, false);
	}

	bool may_be_address = check->input->is_fixed ||
			      image_dynamic_relocation(check->input, pointer.places[SIDE_INPUT]);
	if (end - start == WHOLE && may_be_address &&
	    image_is_code(check->input, pointer.targets[SIDE_INPUT]))
		pointers_judge(check, &pointer);
	else
		report_change(check, extent, start, end - start);
	return end;
}

static void compare_extent(PointerCheck *check, uint64_t before, uint64_t after, uint64_t size)
{
	Extent extent = {{before, after},
			 size,
			 {image_bytes(check->input, before, size),
			  image_loaded_bytes(check->output, after, size)}};
	g_autofree uint8_t *zeros = NULL;
	if (!extent.bytes[SIDE_INPUT] && extent.bytes[SIDE_OUTPUT])
		extent.bytes[SIDE_INPUT] = zeros = g_malloc0(size);
	if (!extent.bytes[SIDE_OUTPUT]) {
		if (!extent.bytes[SIDE_INPUT] ||
		    !elf_bytes_at_address(check->input->file, before, size) ||
		    !pointers_admit(check, NULL, DEFECT_CHANGED_DATA, LEVEL_ERROR))
			return;
		g_autofree char *name = pointers_describe(check, before);
		comparison_report(check->comparison, DEFECT_CHANGED_DATA, LEVEL_ERROR,
				  "the data of %s is no longer loaded at 0x%" PRIx64, name, after);
		return;
	}

	for (uint64_t at = 0;
	     (at = first_difference(extent.bytes[SIDE_INPUT], extent.bytes[SIDE_OUTPUT], at,
				    size)) < size;) {
		uint64_t judged = judged_elsewhere(check, &extent, at);
		at = judged ? at + judged : judge_change(check, &extent, at);
	}
}

/* What only the loader looks for may have made room for the program headers. */
static uint64_t new_address_of(const PointerCheck *check, const Region *region)
{
	const ElfSection *moved =
		elf_section_can_move(check->input->file, region->section)
			? elf_section_named(check->output->file, region->section->name)
			: NULL;
	return moved && elf_section_named(check->input->file, moved->name) == region->section
		       ? moved->header.sh_addr
		       : region->address;
}

static void check_unknown_kinds(PointerCheck *check, const Region *region)
{
	for (guint i = 0; region->relocations && i < region->relocations->len; i++) {
		const Elf64_Rela *kept = &g_array_index(region->relocations, Elf64_Rela, i);
		uint32_t type = ELF64_R_TYPE(kept->r_info);
		if (elf_relocation_kind(check->input->file, type).role != RELOCATION_UNKNOWN)
			continue;
		const FunctionPair *function = pairing_function_at(
			check->pairing, SIDE_INPUT, relocation_target(check->input, kept));
		if (function && function->is_rewritten &&
		    pointers_admit(check, function, DEFECT_UNKNOWN_RELOCATION, LEVEL_ERROR))
			comparison_report_at(check->comparison,
					     (Spot){DEFECT_UNKNOWN_RELOCATION, LEVEL_ERROR,
						    .function = function},
					     "a relocation of the unknown type %u names it, in %s",
					     type, region->section->name);
	}
}

void pointers_check_data(PointerCheck *check)
{
	const ElfSection *tables = elf_section_named(check->input->file, ".gcc_except_table");
	const Region *reused =
		tables ? image_region_at(check->input, tables->header.sh_addr) : NULL;
	if (reused && !is_overwritten_by_new_tables(check, reused))
		reused = NULL;
	for (guint i = 0; i < check->slots->len; i++) {
		const PointerSlot *slot = &g_array_index(check->slots, PointerSlot, i);
		if (slot->kind != SLOT_RELOCATED &&
		    !(reused && slot->place - reused->address < reused->size))
			judge_slot(check, slot);
	}

	uint64_t reached = 0; /* Sections may overlap in a damaged file. */
	for (guint i = 0; i < check->input->regions->len; i++) {
		const Region *region = &g_array_index(check->input->regions, Region, i);
		if (!is_plain_data(region) || region == reused || region->address < reached)
			continue;
		check_unknown_kinds(check, region);
		compare_extent(check, region->address, new_address_of(check, region), region->size);
		reached = region->address + region->size;
	}
	for (guint i = 0; i < check->moves->objects->len; i++) {
		const MovedObject *object = &g_array_index(check->moves->objects, MovedObject, i);
		compare_extent(check, object->address, object->new_address, object->size);
	}
}
