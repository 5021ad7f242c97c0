#include "analysis/code/references.h"

#include <string.h>

enum { FILTER_BITS = 1 << 20 };

static const Held unknown = {HELD_UNKNOWN, 0};

struct AddressSet {
	uint64_t lowest, highest;
	GHashTable *members;
	uint8_t filter[FILTER_BITS / 8];
};

AddressSet *address_set_new(void)
{
	AddressSet *set = g_new0(AddressSet, 1);
	set->lowest = UINT64_MAX;
	set->members = g_hash_table_new(NULL, NULL);
	return set;
}

void address_set_free(AddressSet *set)
{
	g_hash_table_unref(set->members);
	g_free(set);
}

static inline uint32_t filter_bit(uint64_t address)
{
	return (uint32_t)(address * 0x9e3779b97f4a7c15U >> 40) % FILTER_BITS;
}

void address_set_add(AddressSet *set, uint64_t address)
{
	set->lowest = MIN(set->lowest, address);
	set->highest = MAX(set->highest, address);
	set->filter[filter_bit(address) / 8] |= 1U << filter_bit(address) % 8;
	g_hash_table_add(set->members, (gpointer)(uintptr_t)address);
}

static inline bool may_have(const AddressSet *set, uint64_t address)
{
	return set->filter[filter_bit(address) / 8] >> filter_bit(address) % 8 & 1;
}

bool address_set_has(const AddressSet *set, uint64_t address)
{
	return may_have(set, address) &&
	       g_hash_table_contains(set->members, (gpointer)(uintptr_t)address);
}

static bool is_transfer(const Instruction *instruction)
{
	return instruction->kind == INSTRUCTION_BRANCH ||
	       ((instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_CALL) &&
		!instruction_is_indirect(instruction));
}

static Reference place_named(const Sweep *sweep)
{
	const Instruction *instruction = &sweep->instruction;
	bool is_sum = instruction->kind == INSTRUCTION_ADDRESS;
	const Memory *memory = &instruction->load;
	if (is_transfer(instruction))
		return (Reference){USE_TRANSFER, .target = instruction->target};
	/* A push of memory has both, and the stack is of no interest. */
	if (!is_sum && (!memory->size || instruction->store.is_relative))
		memory = &instruction->store;
	if (!is_sum && !memory->size)
		return (Reference){.use = USE_NONE};

	bool has_page =
		memory->base < REGISTER_LIMIT && sweep->registers[memory->base].kind == HELD_PAGE;
	return (Reference){is_sum ? USE_VALUE : USE_ACCESS,
			   (uint64_t)memory->displacement +
				   (has_page ? sweep->registers[memory->base].value : 0),
			   !memory->is_relative, !memory->is_relative && !has_page};
}

static Held operand_value(const Sweep *sweep, Operand operand)
{
	const Instruction *instruction = &sweep->instruction;
	if (operand.reg == OPERAND_IMMEDIATE)
		return (Held){HELD_NUMBER, (uint64_t)instruction->immediate};
	if (operand.reg == OPERAND_LOADED)
		return (Held){HELD_LOADED, sweep->references[REFERENCE_PLACE].target};
	return operand.reg < REGISTER_LIMIT ? sweep->registers[operand.reg] : unknown;
}

static Held result_of(const Sweep *sweep)
{
	const Instruction *instruction = &sweep->instruction;
	const Reference *place = &sweep->references[REFERENCE_PLACE];
	uint8_t base = instruction->load.base;
	bool is_placed = !place->is_doubtful ||
			 (base < REGISTER_LIMIT && sweep->registers[base].kind == HELD_PAGE);
	Held first = instruction->read_count ? sweep->operands[0] : unknown;
	switch (instruction->kind) {
	case INSTRUCTION_PAGE:
		return (Held){HELD_PAGE, (uint64_t)instruction->immediate};
	case INSTRUCTION_ADDRESS:
		return (Held){is_placed ? HELD_NUMBER : HELD_UNKNOWN, place->target};
	case INSTRUCTION_LOAD:
		return (Held){is_placed ? HELD_LOADED : HELD_UNKNOWN, place->target};
	case INSTRUCTION_COPY:
		return first;
	case INSTRUCTION_INSERT:
		return (Held){first.kind == HELD_NUMBER ? HELD_NUMBER : HELD_UNKNOWN,
			      (first.value & ~(UINT64_C(0xffff) << instruction->shift)) |
				      (uint64_t)instruction->immediate << instruction->shift};
	default:
		return unknown;
	}
}

bool sweep_step(Sweep *sweep, const uint8_t *bytes, uint64_t size, uint64_t address)
{
	const Machine *machine = sweep->image->machine;
	const Instruction *instruction = &sweep->instruction;
	if (!machine->decode(bytes, size, address, &sweep->instruction))
		return false;

	sweep->references[REFERENCE_PLACE] = place_named(sweep);
	sweep->references[REFERENCE_IMMEDIATE] = (Reference){.use = USE_NONE};
	for (unsigned i = 0; i < instruction->read_count; i++) {
		sweep->operands[i] = operand_value(sweep, instruction->reads[i]);
		if (instruction->reads[i].reg == OPERAND_IMMEDIATE)
			sweep->references[REFERENCE_IMMEDIATE] = (Reference){
				USE_VALUE, (uint64_t)instruction->immediate, true, true};
	}

	Held result = result_of(sweep);
	for (unsigned i = 0; i < instruction->write_count; i++)
		if (instruction->writes[i].reg < REGISTER_LIMIT)
			sweep->registers[instruction->writes[i].reg] = i ? unknown : result;
	for (unsigned reg = 0;
	     instruction->kind == INSTRUCTION_CALL && reg < machine->register_count; reg++)
		if (sweep->registers[reg].kind && machine->role(reg) != ROLE_SAVED)
			sweep->registers[reg] = unknown;
	return true;
}

bool sweep_compares(const Sweep *sweep)
{
	const Instruction *instruction = &sweep->instruction;
	if (instruction->kind != INSTRUCTION_COMPUTE)
		return instruction->kind == INSTRUCTION_COMPARE;
	for (unsigned i = 0; i < instruction->write_count; i++)
		if (instruction->writes[i].reg != NO_REGISTER &&
		    !(sweep->image->machine->flags & register_bit(instruction->writes[i].reg)))
			return false;
	return instruction->write_count && !instruction->store.size;
}

Lead lead_at(const Image *image, uint64_t address)
{
	enum { MOST_STEPS = 8, LONGEST_INSTRUCTION = 15 };
	Sweep sweep = {.image = image};
	const Instruction *instruction = &sweep.instruction;
	Lead lead = {.is_plain = true};
	for (unsigned step = 0; step < MOST_STEPS; step++) {
		uint64_t at = address + lead.size, size = LONGEST_INSTRUCTION;
		const uint8_t *bytes = image_loaded_bytes(image, at, size);
		while (!bytes && --size)
			bytes = image_loaded_bytes(image, at, size);
		if (!bytes || !sweep_step(&sweep, bytes, size, at))
			break;

		lead.size += instruction->length;
		if (instruction->kind == INSTRUCTION_JUMP)
			lead.destination = instruction_is_indirect(instruction)
						   ? sweep.operands[0]
						   : (Held){HELD_NUMBER, instruction->target};
		lead.is_indirect = instruction_is_indirect(instruction);
		if (instruction->kind >= INSTRUCTION_BRANCH)
			break;
		lead.is_plain &=
			!instruction->store.size &&
			(!instruction->write_count || instruction->writes[0].reg == NO_REGISTER ||
			 image->machine->role(instruction->writes[0].reg) == ROLE_SCRATCH);
	}
	return lead;
}

/* An opcode of one or two bytes comes before the distance of a call, a jump or a branch. */
static bool ends_transfer(const Image *image, const uint8_t *bytes, Span code, uint64_t field)
{
	Instruction instruction;
	for (uint64_t back = 1; back <= MIN(field, 2); back++)
		if (image->machine->decode(bytes + field - back, back + ADDRESS_FIELD,
					   code.address + field - back, &instruction) &&
		    instruction.length == back + ADDRESS_FIELD && is_transfer(&instruction))
			return true;
	return false;
}

bool code_may_name(const Image *image, const uint8_t *bytes, Span code, const AddressSet *set,
		   bool with_transfers)
{
	uint64_t lowest = set->lowest, range = set->highest - lowest;
	if (lowest > set->highest || !has_address_fields(image))
		return lowest <= set->highest;

	for (uint64_t at = 0; at + ADDRESS_FIELD <= code.size; at++) {
		int32_t field = 0;
		memcpy(&field, bytes + at, sizeof field);
		uint64_t reached = code.address + at + ADDRESS_FIELD + (uint64_t)(int64_t)field;
		if (may_have(set, reached) && reached - lowest <= range &&
		    address_set_has(set, reached) &&
		    (with_transfers || !ends_transfer(image, bytes, code, at)))
			return true;
		if (image->is_fixed && address_set_has(set, (uint32_t)field))
			return true;
	}
	return false;
}

static void sweep_code(const Image *image, const uint8_t *bytes, Span code, SweepVisitor *visit,
		       void *data)
{
	Sweep sweep = {.image = image};
	for (uint64_t at = 0; at < code.size;) {
		bool is_read = !span_holding(image->islands, code.address + at) &&
			       sweep_step(&sweep, bytes + at, code.size - at, code.address + at);
		if (is_read)
			visit(&sweep, data);
		at += is_read ? sweep.instruction.length : 1;
	}
}

void sweep_users(const Image *image, const AddressSet *set, SweepVisitor *visit, void *data)
{
	for (guint i = 0; image->machine && i < image->routines->len; i++) {
		const Routine *routine = &g_array_index(image->routines, Routine, i);
		Span code = {routine->address, routine->size};
		const uint8_t *bytes = image_bytes(image, code.address, code.size);
		if (bytes && (!set || code_may_name(image, bytes, code, set, false)))
			sweep_code(image, bytes, code, visit, data);
	}
}

void sweep_prefixed_transfers(const Image *image, uint8_t prefix, SweepVisitor *visit, void *data)
{
	enum { OPCODE = 0xff, MOST_PREFIXES = 3 };
	for (guint i = 0; image->machine && i < image->routines->len; i++) {
		const Routine *routine = &g_array_index(image->routines, Routine, i);
		Span code = {routine->address, routine->size};
		const uint8_t *bytes = image_bytes(image, code.address, code.size), *at = bytes;
		while (at && (at = memchr(at, prefix, code.size - (size_t)(at - bytes))) &&
		       !memchr(at, OPCODE,
			       MIN(MOST_PREFIXES + 1, code.size - (size_t)(at - bytes))))
			at++;
		if (at)
			sweep_code(image, bytes, code, visit, data);
	}
}
