/* Code that stayed differs only in addresses, and those name what they named. */
#include <string.h>

#include "analysis/verify/pointers.h"

enum { PAGE_SIZE = 4096 };

/* Both sides of a stretch of code, read in step. */
typedef struct {
	PointerCheck *check;
	Span code;
	const uint8_t *bytes[SIDE_COUNT];
	Sweep sweeps[SIDE_COUNT];
	bool judges;
	/* By register: a changed instruction that set a page, until an address is made of that. */
	uint64_t unexplained[REGISTER_LIMIT];
} Lockstep;

static bool same_form(const Memory *a, const Memory *b)
{
	return a->base == b->base && a->index == b->index && a->scale == b->scale &&
	       a->size == b->size && a->flavor == b->flavor && a->is_relative == b->is_relative;
}

static bool same_but_for_addresses(const Instruction *a, const Instruction *b)
{
	bool writes_alike = a->write_count == b->write_count &&
			    !memcmp(a->writes, b->writes, a->write_count * sizeof(Operand));
	if (a->kind != b->kind || a->length != b->length || !writes_alike)
		return false;
	/* A linker's short way to an address may be undone, to reach further. */
	if (a->kind == INSTRUCTION_ADDRESS && a->load.is_relative)
		return b->load.index == NO_REGISTER;
	return (a->kind < INSTRUCTION_COMPUTE || a->operation == b->operation) &&
	       a->is_inverted == b->is_inverted && a->read_count == b->read_count &&
	       !memcmp(a->reads, b->reads, a->read_count * sizeof(Operand)) &&
	       same_form(&a->load, &b->load) && same_form(&a->store, &b->store) &&
	       a->update.reg == b->update.reg && a->update.step == b->update.step;
}

/* The page of a sum may have been set on another path, but its relocation tells the whole. */
static void complete_low_bits(const Lockstep *both, const Elf64_Rela *kept, Pointer *pointer)
{
	const PointerCheck *check = both->check;
	uint64_t target = relocation_target(check->input, kept);
	uint64_t low = pointer->targets[SIDE_OUTPUT] % PAGE_SIZE;
	if (elf_relocation_kind(check->input->file, ELF64_R_TYPE(kept->r_info)).role !=
		    RELOCATION_LOW_BITS ||
	    target == pointer->targets[SIDE_INPUT] ||
	    target % PAGE_SIZE != pointer->targets[SIDE_INPUT] % PAGE_SIZE)
		return;
	uint64_t moved = moves_forward(check->moves, target);
	pointer->targets[SIDE_INPUT] = target;
	pointer->targets[SIDE_OUTPUT] =
		moved % PAGE_SIZE == low ? moved : target - target % PAGE_SIZE + low;
}

/* An instruction of x86-64 may have two: its displacement's, and then its immediate's. */
static const Elf64_Rela *relocation_of(const Sweep *sweep, unsigned which)
{
	const Instruction *instruction = &sweep->instruction;
	const Elf64_Rela *first =
		image_relocation_in(sweep->image, instruction->address, instruction->length);
	if (!first || !sweep->references[REFERENCE_PLACE].use ||
	    !sweep->references[REFERENCE_IMMEDIATE].use)
		return first;
	const Elf64_Rela *last =
		image_relocation_in(sweep->image, instruction_end(instruction) - ADDRESS_FIELD, 1);
	return which == REFERENCE_IMMEDIATE ? last : first == last ? NULL : first;
}

/* False if a number has changed that is no address. */
static bool judge_reference(Lockstep *both, unsigned which, bool is_changed)
{
	PointerCheck *check = both->check;
	const Instruction *instruction = &both->sweeps[SIDE_INPUT].instruction;
	const Reference *before = &both->sweeps[SIDE_INPUT].references[which];
	const Reference *after = &both->sweeps[SIDE_OUTPUT].references[which];
	Pointer pointer = {{instruction->address, instruction->address},
			   {before->target, after->target},
			   before->use,
			   NULL};
	bool is_kept = before->target == after->target;
	if (before->use == USE_NONE ||
	    (is_kept && before->target - both->code.address < both->code.size &&
	     (before->use != USE_VALUE || before->target != both->code.address)))
		return true;

	const Elf64_Rela *kept =
		before->is_doubtful ? relocation_of(&both->sweeps[SIDE_INPUT], which) : NULL;
	if (before->is_doubtful && !kept && (is_kept || !is_changed))
		return true;
	if (kept)
		complete_low_bits(both, kept, &pointer);
	if (kept && !is_kept && before->use == USE_VALUE &&
	    relocation_target(check->input, kept) == before->target &&
	    pointers_keeps_distance(check, relocation_anchor(check->input, kept), before->target,
				    after->target))
		return true;

	bool is_wrong = !is_kept && moves_judge(check->moves, pointer.targets[SIDE_INPUT],
						pointer.targets[SIDE_OUTPUT]) == FATE_WRONG;
	if (is_wrong &&
	    (!both->judges || !function_has_moved(pairing_function_at(
				      check->pairing, SIDE_INPUT, pointer.targets[SIDE_INPUT]))))
		return false;
	const FunctionPair *holder =
		pairing_function_at(check->pairing, SIDE_INPUT, instruction->address);
	if (holder && pointer.use == USE_VALUE && pointers_notes(check, holder)->is_resolver)
		pointer.use = USE_TRANSFER;
	if (both->judges)
		pointers_judge(check, &pointer);
	return true;
}

/* Whether the output's instruction gives a part of the new address that its relocation names. */
static bool gives_new_part(const Lockstep *both)
{
	const Instruction *after = &both->sweeps[SIDE_OUTPUT].instruction;
	const Elf64_Rela *kept =
		image_relocation_in(both->check->input, after->address, after->length);
	if (!kept || has_address_fields(both->check->input) ||
	    after->kind != both->sweeps[SIDE_INPUT].instruction.kind)
		return false;
	uint64_t moved =
		moves_forward(both->check->moves, relocation_target(both->check->input, kept));
	uint64_t part = (uint64_t)after->immediate;
	if (after->kind == INSTRUCTION_PAGE)
		return part == moved - moved % PAGE_SIZE;
	if (after->kind == INSTRUCTION_INSERT)
		return part == (moved >> after->shift & 0xffff);
	for (unsigned shift = 0; after->kind == INSTRUCTION_COPY && shift < 64; shift += 16)
		if (part && part == (moved & UINT64_C(0xffff) << shift))
			return true;
	return false;
}

static bool compare_instructions(Lockstep *both, uint64_t at)
{
	const Instruction *before = &both->sweeps[SIDE_INPUT].instruction;
	const Instruction *after = &both->sweeps[SIDE_OUTPUT].instruction;
	bool is_changed = memcmp(both->bytes[SIDE_INPUT] + at, both->bytes[SIDE_OUTPUT] + at,
				 before->length) != 0;
	if (is_changed && after->kind == INSTRUCTION_PAGE) {
		uint8_t reg = after->writes[0].reg;
		if (reg >= REGISTER_LIMIT || both->unexplained[reg] ||
		    !(before->kind == INSTRUCTION_NOTHING || same_but_for_addresses(before, after)))
			return false;
		both->unexplained[reg] = gives_new_part(both) ? 0 : after->address;
		return true;
	}
	if (is_changed && !same_but_for_addresses(before, after))
		return false;
	if (is_changed && gives_new_part(both))
		return true;

	bool names_anew = false;
	for (unsigned i = 0; i < REFERENCE_COUNT; i++)
		names_anew |= both->sweeps[SIDE_INPUT].references[i].target !=
			      both->sweeps[SIDE_OUTPUT].references[i].target;
	uint8_t base = after->store.size ? after->store.base : after->load.base;
	if (base < REGISTER_LIMIT && both->unexplained[base]) {
		both->unexplained[base] = 0;
		is_changed |= names_anew;
	}
	return (names_anew || !is_changed) && judge_reference(both, REFERENCE_PLACE, is_changed) &&
	       judge_reference(both, REFERENCE_IMMEDIATE, is_changed);
}

/* How many bytes of data among the code are as they should be; 0 if the first is not. */
static uint64_t compare_constant(Lockstep *both, uint64_t at)
{
	const Image *input = both->check->input;
	uint64_t place = both->code.address + at;
	const Elf64_Rela *kept = image_relocation_in(input, place, 1);
	RelocationKind kind =
		elf_relocation_kind(input->file, kept ? ELF64_R_TYPE(kept->r_info) : 0);
	if (image_dynamic_relocation(input, place))
		return WHOLE;
	if (kind.role != RELOCATION_ABSOLUTE || kind.size > both->code.size - at)
		return both->bytes[SIDE_INPUT][at] == both->bytes[SIDE_OUTPUT][at];

	Pointer pointer = {{place, place}, .use = USE_VALUE, .holder = "a word among the code"};
	for (Side side = 0; side < SIDE_COUNT; side++)
		pointer.targets[side] = field_value(both->bytes[side] + at, kind.size, false);
	if (both->judges)
		pointers_judge(both->check, &pointer);
	return kind.size;
}

/* False at a difference that is not one of addresses, with its place in `address`. */
static bool run_in_step(Lockstep *both, uint64_t *address)
{
	const Span code = both->code;
	for (uint64_t at = 0, length = 0; at < code.size; at += length) {
		Sweep *before = &both->sweeps[SIDE_INPUT], *after = &both->sweeps[SIDE_OUTPUT];
		*address = code.address + at;
		if (span_holding(before->image->islands, *address) ||
		    !sweep_step(before, both->bytes[SIDE_INPUT] + at, code.size - at, *address))
			length = compare_constant(both, at);
		else if (sweep_step(after, both->bytes[SIDE_OUTPUT] + at, code.size - at,
				    *address) &&
			 compare_instructions(both, at))
			length = before->instruction.length;
		else
			length = 0;
		if (!length)
			return false;
	}
	for (unsigned reg = 0; reg < REGISTER_LIMIT; reg++)
		if ((*address = both->unexplained[reg]))
			return false;
	return true;
}

static bool start_in_step(Lockstep *both, PointerCheck *check, Span code)
{
	*both = (Lockstep){check,
			   code,
			   {image_bytes(check->input, code.address, code.size),
			    image_loaded_bytes(check->output, code.address, code.size)},
			   .sweeps = {{.image = check->input}, {.image = check->input}}};
	return both->bytes[SIDE_INPUT] && both->bytes[SIDE_OUTPUT];
}

bool pointers_differ_in_addresses(PointerCheck *check, Span code)
{
	Lockstep both;
	uint64_t address = 0;
	return start_in_step(&both, check, code) && run_in_step(&both, &address);
}

static bool is_updated_field(const PointerCheck *check, Span code, const uint8_t *const bytes[],
			     uint64_t at)
{
	uint64_t before = field_value(bytes[SIDE_INPUT] + at, ADDRESS_FIELD, true);
	uint64_t after = field_value(bytes[SIDE_OUTPUT] + at, ADDRESS_FIELD, true);
	uint64_t end = code.address + at + ADDRESS_FIELD;
	return moves_forward(check->moves, end + before) == end + after ||
	       (check->input->is_fixed && moves_forward(check->moves, before) == after);
}

/* Most code is settled without decoding: each change turns an old entry into the new one. */
static bool has_only_updated_fields(const PointerCheck *check, Span code,
				    const uint8_t *const bytes[])
{
	for (uint64_t at = 0; (at = first_difference(bytes[SIDE_INPUT], bytes[SIDE_OUTPUT], at,
						     code.size)) < code.size;) {
		uint64_t back = 0;
		while (back < ADDRESS_FIELD &&
		       !(back <= at && at - back + ADDRESS_FIELD <= code.size &&
			 is_updated_field(check, code, bytes, at - back)))
			back++;
		if (back == ADDRESS_FIELD || !has_address_fields(check->input))
			return false;
		at += ADDRESS_FIELD - back;
	}
	return true;
}

static uint64_t address_named_at(const Image *image, uint64_t address)
{
	Instruction instruction;
	if (!image_decode(image, address, &instruction))
		return 0;
	return (uint64_t)(instruction.load.is_relative ? instruction.load.displacement
						       : instruction.immediate);
}

/* BOLT takes an ifunc's stub for its resolver, and patches that in wherever the resolver has moved.
 */
static const FunctionPair *function_to_skip(const PointerCheck *check, uint64_t address)
{
	uint64_t before = address_named_at(check->input, address);
	const FunctionPair *named =
		image_is_code(check->input, before) && !image_routine_at(check->input, before)
			? pairing_function_at(check->pairing, SIDE_OUTPUT,
					      address_named_at(check->output, address))
			: NULL;
	return named ? named : pairing_function_at(check->pairing, SIDE_INPUT, address);
}

static void check_stretch(PointerCheck *check, Span code, const AddressSet *old_entries)
{
	const uint8_t *bytes[] = {image_bytes(check->input, code.address, code.size),
				  image_loaded_bytes(check->output, code.address, code.size)};
	if (!code.size || !bytes[SIDE_INPUT] || !bytes[SIDE_OUTPUT])
		return;
	bool needs_decoding =
		check->has_lost_code || check->moves->objects->len ||
		!has_only_updated_fields(check, code, bytes) ||
		code_may_name(check->input, bytes[SIDE_OUTPUT], code, old_entries, true);
	Lockstep both;
	uint64_t address = 0;
	if (!needs_decoding || !start_in_step(&both, check, code))
		return;
	both.judges = true;
	if (run_in_step(&both, &address))
		return;

	const FunctionPair *function = function_to_skip(check, address);
	if (pointers_admit(check, function, DEFECT_UNMOVED_CODE, LEVEL_ERROR))
		comparison_report_at(
			check->comparison,
			(Spot){DEFECT_UNMOVED_CODE, LEVEL_ERROR, {address, address}, function, {0}},
			"code that BOLT did not rewrite has changed");
}

/* No-ops, with GNU as's jump over many of them; and runs of one byte: zeros or breakpoints. */
static bool is_padding(const Machine *machine, const uint8_t *bytes, Span code)
{
	Instruction instruction;
	uint64_t at = 0;
	while (at < code.size &&
	       machine->decode(bytes + at, code.size - at, code.address + at, &instruction) &&
	       (instruction.kind == INSTRUCTION_NOTHING ||
		(!at && instruction.kind == INSTRUCTION_JUMP &&
		 instruction.target == code.address + code.size)))
		at += instruction.length;
	return at == code.size || memcmp(bytes + at, bytes + at + 1, code.size - at - 1) == 0;
}

/* BOLT pads anew after a function that it wrote back as it was. */
static void check_gap(PointerCheck *check, Span gap, const AddressSet *old_entries)
{
	const uint8_t *before = image_bytes(check->input, gap.address, gap.size);
	const uint8_t *after = image_loaded_bytes(check->output, gap.address, gap.size);
	bool is_padded_anew = gap.size && before && after && memcmp(before, after, gap.size) != 0 &&
			      !check->pairing->moves_functions &&
			      is_padding(check->input->machine, after, gap) &&
			      is_padding(check->input->machine, before, gap);
	if (!is_padded_anew)
		check_stretch(check, gap, old_entries);
}

static bool has_nameless_code(const PointerCheck *check, uint64_t address)
{
	return image_has_nameless_code(check->input, address) &&
	       pairing_keeps_old_code(check->pairing, address) &&
	       !pairing_has_flag(check->pairing, "trap-old-code");
}

static uint64_t past_no_ops(const Image *image, uint64_t address)
{
	for (unsigned length = 1; length && !image_routine_at(image, address); address += length)
		length = image_no_op_length(image, address);
	return address;
}

/* The room after a rewritten function is BOLT's to use, and so is all of a reused .text. */
static void check_region(PointerCheck *check, const Region *region, guint *next,
			 const AddressSet *old_entries)
{
	const GArray *functions = check->pairing->functions;
	bool is_reused = g_str_equal(region->section->name, ".text") &&
			 pairing_has_flag(check->pairing, "use-old-text");
	bool owns_gap = is_reused;
	uint64_t at = region->address, end = region->address + region->size;
	for (; *next < functions->len; (*next)++) {
		const FunctionPair *function = pairing_function(check->pairing, *next);
		const Routine *routine = function->routines[SIDE_INPUT];
		if (routine->address >= end)
			break;
		if (routine->address < at)
			continue;
		if (!owns_gap)
			check_gap(check, (Span){at, routine->address - at}, old_entries);
		bool stays = !function->is_rewritten && check->notes[*next].old_code == OLD_INTACT;
		if (stays)
			check_stretch(check, (Span){routine->address, routine->size}, old_entries);
		at = routine->address + routine->size;
		owns_gap = is_reused || (!stays && !has_nameless_code(check, at));
		if (!owns_gap && function->is_rewritten && !function_has_moved(function))
			at = past_no_ops(check->input, at);
	}
	if (!owns_gap && at < end)
		check_gap(check, (Span){at, end - at}, old_entries);
}

/* BOLT leaves a distance from the GOT as it is, also in code that it rewrites: the proof has seen
 * to that. */
static void check_got_distances(PointerCheck *check, const Region *region)
{
	for (guint i = 0; region->relocations && i < region->relocations->len; i++) {
		const Elf64_Rela *kept = &g_array_index(region->relocations, Elf64_Rela, i);
		if (elf_relocation_kind(check->input->file, ELF64_R_TYPE(kept->r_info)).role !=
		    RELOCATION_FROM_GOT)
			continue;
		uint64_t target = relocation_target(check->input, kept);
		pointers_judge(check, &(Pointer){{kept->r_offset, kept->r_offset},
						 {target, target},
						 USE_VALUE,
						 "a distance from the GOT"});
	}
}

void pointers_check_unmoved_code(PointerCheck *check)
{
	if (!check->input->machine)
		return;
	g_autoptr(AddressSet) old_entries = address_set_new();
	for (guint i = 0; i < check->pairing->entries->len; i++) {
		const Entry *entry = &g_array_index(check->pairing->entries, Entry, i);
		if (entry->addresses[SIDE_INPUT] != entry->addresses[SIDE_OUTPUT])
			address_set_add(old_entries, entry->addresses[SIDE_INPUT]);
	}

	guint next = 0;
	uint64_t reached = 0;
	for (guint i = 0; i < check->input->regions->len; i++) {
		const Region *region = &g_array_index(check->input->regions, Region, i);
		if (!region->is_code || region->address < reached)
			continue;
		check_region(check, region, &next, old_entries);
		check_got_distances(check, region);
		reached = region->address + region->size;
	}

	/* An old copy that can run is unmoved code too, and may lead to more of them. */
	for (guint i = 0; i < check->entered->len; i++) {
		const FunctionPair *function = check->entered->pdata[i];
		const Routine *old = function->routines[SIDE_INPUT];
		Lockstep both;
		uint64_t address = 0;
		if (!start_in_step(&both, check, (Span){old->address, old->size}))
			continue;
		both.judges = true;
		run_in_step(&both, &address);
	}
}
