#include "analysis/prove/rules/stubs.h"

#include "analysis/code/references.h"
#include "analysis/elf/loaded.h"
#include "analysis/prove/addresses.h"
#include "analysis/prove/rules/leftovers.h"
#include "analysis/prove/rules/tracking.h"
#include "analysis/prove/visits.h"

enum { LONGEST_STUB = 8 };

static bool build_address(const Walk *walk, const Instruction *step, uint8_t reg, uint64_t *built)
{
	bool is_fixed = walk_image(walk, SIDE_INPUT)->is_fixed,
	     goes_on = step->writes[0].reg == reg;
	if (step->write_count != 1 || step->writes[0].size != WHOLE)
		return false;
	if (step->kind == INSTRUCTION_PAGE ||
	    (step->kind == INSTRUCTION_COPY && step->reads[0].reg == OPERAND_IMMEDIATE && is_fixed))
		*built = (uint64_t)step->immediate;
	else if (step->kind == INSTRUCTION_ADDRESS && goes_on && step->load.base == reg &&
		 step->load.index == NO_REGISTER)
		*built += (uint64_t)step->load.displacement;
	else if (step->kind == INSTRUCTION_INSERT && goes_on && is_fixed)
		*built = (*built & ~(UINT64_C(0xffff) << step->shift)) | (uint64_t)step->immediate
										 << step->shift;
	else
		return false;
	return true;
}

uint64_t stubs_follow_call(Pair *pair, Side side, uint64_t address)
{
	const Walk *walk = pair->walk;
	uint64_t built = 0, next = address;
	uint8_t reg = NO_REGISTER;
	const Instruction *stub[LONGEST_STUB];
	unsigned length = 0;
	for (unsigned steps = 0;
	     steps < LONGEST_STUB && !pairing_entry(walk->pairing, side, address); steps++) {
		const Instruction *step = walk_instruction(walk, side, next);
		if (!step || step->store.size)
			break;
		next = instruction_end(step);
		stub[length++] = step;
		if (step->kind == INSTRUCTION_JUMP &&
		    (step->read_count ? step->reads[0].reg == reg && !step->operation
				      : reg == NO_REGISTER)) {
			while (length)
				visits_add(pair->walk, side, stub[--length]);
			address = next = step->read_count ? built : step->target;
			if (reg != NO_REGISTER)
				tracking_check_stub(pair->walk, side, step->address, built);
			if (reg != NO_REGISTER)
				state_register(pair->state, reg)[side] =
					leftover_of(value_unknown(hash_pair(built, side), WHOLE));
			reg = NO_REGISTER;
		} else if (step->kind != INSTRUCTION_NOTHING) {
			uint8_t written = step->writes[0].reg;
			if (!(walk->scratch & register_bit(written)) ||
			    (reg != NO_REGISTER && written != reg) ||
			    !build_address(walk, step, reg, &built))
				break;
			reg = written;
		}
	}
	return address;
}

uint64_t stubs_follow_jump(Pair *pair, Side side, const Instruction *jump, Value target)
{
	const Walk *walk = pair->walk;
	RegisterSet through = walk->scratch & register_bit(jump->reads[0].reg);
	const Region *region = image_region_at(walk_image(walk, side), jump->address);
	if (jump->is_thunk)
		leftovers_mark(pair->state, side, through);
	/* An entry of the PLT may leave its number, or its slot's address, in a scratch register.
	 */
	if (region && strstr(region->section->name, "plt"))
		leftovers_mark(pair->state, side, walk->scratch & ~walk->machine->flags);
	if (!through || walk->machine->link_register == NO_REGISTER || jump->operation ||
	    (!walk_is_address(walk, target) && value_form(target) != FORM_LABEL))
		return 0;

	leftovers_mark(pair->state, side, through);
	const Entry *entry = value_is_sided(target)
				     ? NULL
				     : pairing_entry(walk->pairing, SIDE_OUTPUT, target.offset);
	uint64_t address = value_is_sided(target) ? address_of_sided(walk, side, target)
			   : entry		  ? entry->addresses[side]
						  : target.offset;
	tracking_check_stub(pair->walk, side, jump->address, address);
	return address;
}

/* Names the function or resolver of this file that an entry of its PLT is bound to; else 0. */
static uint64_t bound_function(const Image *image, uint64_t entry)
{
	Held slot = lead_at(image, entry).destination;
	const DynamicRelocation *relocation =
		slot.kind == HELD_LOADED && !image_routine_at(image, entry)
			? image_dynamic_relocation(image, slot.value)
			: NULL;
	if (!relocation || !relocation->symbol)
		return relocation && relocation->is_relative
			       ? hash_pair((uint64_t)relocation->addend, relocation->type)
			       : 0;
	const GElf_Sym *symbol =
		&g_array_index(image->dynamic_symbols, ElfSymbol, relocation->symbol).symbol;
	return symbol->st_shndx == SHN_UNDEF || elf_symbol_can_be_interposed(image->file, symbol)
		       ? 0
		       : symbol->st_value;
}

bool stubs_are_aliases(const Walk *walk, uint64_t input, uint64_t output)
{
	if (!input || !output || image_routine_at(walk_image(walk, SIDE_OUTPUT), output))
		return false;
	uint64_t function = bound_function(walk_image(walk, SIDE_INPUT), input);
	return function && function == bound_function(walk_image(walk, SIDE_INPUT), output);
}
