/* Gives an address the same value on both sides when it names the same thing. */
#include <string.h>

#include "analysis/prove/walk.h"

enum { LONGEST_STUB = 8 };

static Value code_value(const Walk *walk, Side viewer, uint64_t address)
{
	const Pairing *pairing = walk->pairing;
	const Entry *entry = pairing_entry(pairing, viewer, address);
	if (entry)
		return value_constant(entry->addresses[SIDE_OUTPUT]);
	bool is_old_entry = viewer == SIDE_OUTPUT && pairing_entry(pairing, SIDE_INPUT, address) &&
			    pairing_keeps_old_code(pairing, address);
	return is_old_entry ? value_constant(address)
			    : (Value){BASE_LABEL | VALUE_SIDE_BITS, address};
}

Value address_value(const Walk *walk, Side side, uint64_t number, const Instruction *instruction)
{
	const Image *input = walk_image(walk, SIDE_INPUT), *output = walk_image(walk, SIDE_OUTPUT);
	if ((instruction && !input->is_fixed) || number < input->start ||
	    number >= MAX(input->end, output->end))
		return value_constant(number);

	/* A number that no relocation names must stay as it is, so both sides read it alike. */
	if (side == SIDE_INPUT && image_is_code(input, number) &&
	    (!instruction || image_relocation_in(input, instruction->address, instruction->length)))
		return code_value(walk, SIDE_INPUT, number);
	if (image_is_code(output, number))
		return code_value(walk, SIDE_OUTPUT, number);
	return tables_has_one_at(walk, number) ? (Value){BASE_LABEL | VALUE_SIDED, number}
					       : value_constant(number);
}

bool address_holds(const Walk *walk, Side side, uint64_t address, unsigned size, Value *value)
{
	const Image *image = walk_image(walk, side);
	const uint8_t *bytes = image_bytes(image, address, size);
	uint64_t pointer = 0;
	if (size == sizeof pointer && image_pointer_at(image, address, &pointer)) {
		*value = address_value(walk, side, pointer, NULL);
		return true;
	}

	uint64_t digest = size;
	for (unsigned i = 0; bytes && i < size; i++)
		digest = hash_pair(digest, bytes[i]);
	*value = value_unknown(digest);
	return bytes != NULL;
}

/* A stub builds an address in a scratch register. */
static bool build_address(const Instruction *step, uint64_t *built)
{
	if (step->kind == INSTRUCTION_PAGE ||
	    (step->kind == INSTRUCTION_COPY && step->reads[0].reg == OPERAND_IMMEDIATE))
		*built = (uint64_t)step->immediate;
	else if (step->kind == INSTRUCTION_ADDRESS && step->load.base == step->writes[0].reg)
		*built += (uint64_t)step->load.displacement;
	else if (step->kind == INSTRUCTION_INSERT)
		*built = (*built & ~(UINT64_C(0xffff) << step->shift)) | (uint64_t)step->immediate
										 << step->shift;
	else
		return false;
	return true;
}

uint64_t address_past_stubs(const Walk *walk, Side side, uint64_t address)
{
	uint64_t built = 0, next = address;
	for (unsigned steps = 0;
	     steps < LONGEST_STUB && !pairing_entry(walk->pairing, side, address); steps++) {
		const Instruction *step = code_reader_at(walk->readers[side], next);
		if (!step)
			break;
		next = instruction_end(step);
		uint8_t reg =
			step->kind == INSTRUCTION_JUMP ? step->reads[0].reg : step->writes[0].reg;
		bool is_scratch = reg < REGISTER_LIMIT && walk->roles[reg] == ROLE_SCRATCH;
		if (step->kind == INSTRUCTION_JUMP && (!step->read_count || (is_scratch && built)))
			address = next = step->read_count ? built : step->target;
		else if (step->kind != INSTRUCTION_NOTHING &&
			 !(is_scratch && build_address(step, &built)))
			break;
	}
	return address;
}
