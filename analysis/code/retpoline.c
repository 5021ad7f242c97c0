#include "analysis/code/retpoline.h"

enum { LONGEST_THUNK = 5 };

static bool decode_at(const Image *image, uint64_t address, Instruction *instruction)
{
	const Region *region = image_region_at(image, address);
	return region && region->is_code &&
	       image->machine->decode(region->bytes + (address - region->address),
				      region->size - (address - region->address), address,
				      instruction);
}

static bool is_in_stack(const Machine *machine, const Memory *memory, int64_t offset)
{
	return memory->base == machine->stack_pointer && memory->index == NO_REGISTER &&
	       !memory->flavor && memory->size == WHOLE && memory->displacement == offset;
}

/* The register that an instruction stores at this offset from the stack pointer, or NO_REGISTER. */
static uint8_t stored_at(const Machine *machine, const Instruction *store, int64_t offset)
{
	bool pushes = store->update.reg != NO_REGISTER;
	bool is_such = store->kind == INSTRUCTION_STORE && pushes == (offset < 0) &&
		       is_in_stack(machine, &store->store, offset) &&
		       store->reads[0].reg < REGISTER_LIMIT;
	return is_such && store->reads[0].reg != machine->stack_pointer ? store->reads[0].reg
									: NO_REGISTER;
}

static bool loads_into(const Instruction *load, uint8_t reg, bool pops)
{
	return load->kind == INSTRUCTION_LOAD && load->load.size == WHOLE &&
	       load->writes[0].reg == reg && (load->update.reg != NO_REGISTER) == pops;
}

static bool returns(const Instruction *instruction)
{
	return instruction->kind == INSTRUCTION_RETURN && !instruction->operation;
}

void retpoline_read_through(const Pairing *pairing, Instruction *transfer)
{
	const Image *image = pairing->images[SIDE_OUTPUT];
	const Machine *machine = image->machine;
	Instruction call, body[LONGEST_THUNK] = {0};
	if (!machine->return_address_size ||
	    pairing_entry(pairing, SIDE_OUTPUT, transfer->target) ||
	    !decode_at(image, transfer->target, &call) || call.kind != INSTRUCTION_CALL ||
	    !call.target)
		return;
	uint64_t at = call.target;
	for (unsigned i = 0; i < LONGEST_THUNK && decode_at(image, at, &body[i]); i++)
		at = instruction_end(&body[i]);

	Instruction made = instruction_at(transfer->address, transfer->length);
	uint8_t target = stored_at(machine, &body[0], 0),
		borrowed = stored_at(machine, &body[0], -WHOLE);
	int64_t depth = WHOLE;
	if (target != NO_REGISTER && returns(&body[1])) {
		instruction_read(&made, target, WHOLE);
	} else if (borrowed != NO_REGISTER && loads_into(&body[1], borrowed, false) &&
		   stored_at(machine, &body[2], WHOLE) == borrowed &&
		   loads_into(&body[3], borrowed, true) && is_in_stack(machine, &body[3].load, 0) &&
		   returns(&body[4])) {
		depth += WHOLE;
		made.load = body[1].load;
		if (made.load.base == machine->stack_pointer)
			made.load.displacement -=
				depth + (transfer->kind == INSTRUCTION_CALL ? WHOLE : 0);
		instruction_read(&made, OPERAND_LOADED, WHOLE);
	} else {
		return;
	}
	made.kind = transfer->kind;
	made.is_thunk = made.is_untracked = true;
	if (made.kind == INSTRUCTION_JUMP)
		made.store = (Memory){-depth, machine->stack_pointer, NO_REGISTER,
				      .size = (uint8_t)depth};
	*transfer = made;
}
