#include "analysis/prove/operands.h"

#include "analysis/code/slots.h"
#include "analysis/prove/addresses.h"
#include "analysis/prove/rules/frames.h"
#include "analysis/prove/rules/renaming.h"
#include "analysis/prove/rules/rodata_loads.h"

enum { LARGEST_FRAME = 1 << 26 };

void mix_add(const Step *step, Mix *mix, Value value)
{
	Form form = value_form(value);
	mix->name = hash_pair(mix->name, value_key(value));
	if (form == FORM_PLAIN)
		return;
	walk_let_escape(step->walk, step->side, value);
	if (value_is_sided(value) && (!mix->sided.base || form <= FORM_FROM_LABEL))
		mix->sided = value;
	if (form == FORM_LABEL && step->side == SIDE_OUTPUT)
		walk_label(step->walk, value.offset)->has_distance = true;
}

Value mix_result(const Mix *mix, unsigned which, unsigned size)
{
	Value result = value_unknown(name_of_part(mix->name, which), size);
	result.base |= VALUE_COMPUTED;
	if (!mix->sided.base)
		return result;
	Form form = value_form(mix->sided) <= FORM_FROM_LABEL ? FORM_FROM_LABEL : FORM_FROM_TABLE;
	return (Value){result.base | form << FORM_SHIFT, mix->sided.offset};
}

Value operand_narrowed(const Step *step, Value value, unsigned size)
{
	if (size >= WHOLE || value_form(value) == FORM_PLAIN || value_low_size(value) ||
	    (size == 4 && value_is_narrow(value)))
		return value_narrowed(value, size);
	if (size == 4 && value_form(value) == FORM_DISTANCE) {
		Value entry = value_of_form(FORM_SHORT_ENTRY, value_name(value), value.offset);
		return (Value){entry.base | VALUE_NARROW, entry.offset};
	}
	Mix mix = {.name = size};
	mix_add(step, &mix, value);
	return mix_result(&mix, 0, size);
}

Value operand_sum(const Step *step, Value value, int64_t amount)
{
	Form form = value_form(value);
	Value result = {value.base, value.offset + (uint64_t)amount};
	if (form == FORM_PAGE)
		return address_value(step->pair, step->side, result.offset, NULL);
	if (!amount)
		return value;
	if (form == FORM_TABLE || form == FORM_ELEMENT) {
		address_note_offset(step->walk, step->side, value, (uint64_t)amount);
		return address_of_element(value, value_constant((uint64_t)amount), 1);
	}
	bool leaves_frame = form == FORM_STACK &&
			    ((uint64_t)amount + LARGEST_FRAME > 2ULL * LARGEST_FRAME ||
			     result.offset + INT32_MAX > 2ULL * INT32_MAX - LARGEST_FRAME);
	if (form == FORM_LABEL)
		address_check_island(step->walk, step->side, value, amount);
	if (!value_is_sided(value) && !leaves_frame && !value_low_size(value))
		return result;
	Mix mix = {.name = hash_pair((uint64_t)amount, 3)};
	mix_add(step, &mix, value);
	return mix_result(&mix, 0, WHOLE);
}

bool operand_sum_in_table(Value a, Value b, unsigned scale, Value *result)
{
	if (value_form(b) == FORM_TABLE && scale == 1 && value_form(a) != FORM_TABLE)
		return operand_sum_in_table(b, a, 1, result);
	if (value_form(a) != FORM_TABLE)
		return false;
	if (value_form(b) == FORM_DISTANCE && scale == 1 && a.offset == b.offset)
		*result = value_of_form(FORM_RELATIVE_TARGET, value_name(b), b.offset);
	else if (value_form(b) == FORM_PLAIN || value_low_size(b))
		*result = address_of_element(a, b, scale);
	else
		return false;
	return true;
}

Value operand_address(const Step *step, const Memory *memory)
{
	Value displacement =
		memory->displacement || memory->is_relative
			? address_value(step->pair, step->side, (uint64_t)memory->displacement,
					memory->is_relative ? NULL : step->instruction)
			: value_constant(0);
	Value base = value_in(step, memory->base), index = value_in(step, memory->index), result;
	bool has_base = memory->base != NO_REGISTER, has_index = memory->index != NO_REGISTER;
	if (!memory->flavor && value_is_constant(displacement)) {
		if (!has_index)
			return operand_sum(step, base, (int64_t)displacement.offset);
		if (operand_sum_in_table(base, index, memory->scale, &result))
			return operand_sum(step, result, (int64_t)displacement.offset);
	} else if (!memory->flavor && !(has_base && has_index)) {
		if (!has_base && !has_index)
			return displacement;
		if (operand_sum_in_table(displacement, has_base ? base : index,
					 has_base ? 1 : memory->scale, &result))
			return result;
	}

	Mix mix = {.name = hash_pair(memory->scale, memory->flavor)};
	if (value_is_in_stack(base) && value_is_constant(displacement)) {
		/* An index may undo the displacement, so a pointer stays with its local. */
		const Machine *machine = step->walk->machine;
		bool is_frame = memory->base == machine->stack_pointer ||
				memory->base == machine->frame_pointer;
		Value part = operand_sum(step, base, (int64_t)displacement.offset);
		walk_let_escape(step->walk, step->side, is_frame ? part : base);
		mix.name = hash_pair(mix.name, value_key(part));
		displacement = value_constant(0);
	} else {
		mix_add(step, &mix, base);
	}
	mix_add(step, &mix, index);
	mix_add(step, &mix, displacement);
	return mix_result(&mix, 0, WHOLE);
}

/* An entry of a table that can be written may be another at each load. */
static Value as_of_now(const Step *step, Value element)
{
	const Region *region = image_region_at(walk_image(step->walk, step->side),
					       address_of_sided(step->walk, step->side, element));
	if (region && !region_is_constant(region))
		element.base += step->pair->state->memory & ~(uint64_t)VALUE_LOW_BITS;
	return element;
}

Value operand_load(const Step *step, Value address, unsigned size)
{
	Form form = value_form(address);
	Value value;
	if (form == FORM_STACK)
		return frames_load(step->pair, step->side, step->instruction, address, size);
	if (form == FORM_TABLE)
		address = address_of_element(address, value_constant(0), size);
	if (value_form(address) == FORM_ELEMENT && (size == 4 || size == WHOLE))
		return address_load_element(as_of_now(step, address), size);
	if (form == FORM_LABEL &&
	    address_holds(step->pair, step->side, address_of_sided(step->walk, step->side, address),
			  size, &value))
		return value;
	if (step->walk->method.frame != FRAME_EXACT &&
	    rodata_load(step->walk, address, size, &value))
		return value;

	address_note_data(step->walk, step->side, address);
	if (value_is_sided(address))
		walk_let_escape(step->walk, step->side, address);
	value = value_loaded(step->pair->state->memory, address, size);
	loads_add(&step->pair->runs[step->side].loads, value_key(value));
	return value;
}

Value operand_read_whole(const Step *step, Operand operand)
{
	const Instruction *instruction = step->instruction;
	if (operand.reg == OPERAND_LOADED)
		return value_in_use(operand_load(step, operand_address(step, &instruction->load),
						 instruction->load.size));
	if (operand.reg != OPERAND_IMMEDIATE)
		return value_in(step, operand.reg);
	Value number =
		value_narrowed(value_constant((uint64_t)instruction->immediate), operand.size);
	return address_value(step->pair, step->side, number.offset, instruction);
}

Value operand_read(const Step *step, Operand operand)
{
	Value value = operand_read_whole(step, operand);
	bool has_its_size =
		operand.reg == OPERAND_LOADED && step->instruction->load.size == operand.size;
	return has_its_size ? value : operand_narrowed(step, value, operand.size);
}

void operand_write(const Step *step, Operand operand, Value value)
{
	if (operand.reg == NO_REGISTER || step->pair->runs[step->side].must_wait)
		return;
	Value *place = register_of(step, operand.reg);
	if (operand.keeps) {
		renaming_note_partial_write(step->walk, operand.reg);
		if (value_low_size(*place) == operand.size &&
		    value_is_identical(value, value_narrowed(*place, operand.size)))
			return; /* It holds that already. */
		uint64_t leftover = place->base & VALUE_LEFTOVER;
		if (operand.size <= 2) {
			value = value_of_form(operand.size == 1 ? FORM_LOW_BYTE : FORM_LOW_WORD,
					      hash_pair(value_key(value), 1),
					      hash_pair(value_key(*place), 1));
		} else {
			value = value_unknown(hash_pair(value_key(value), value_key(*place)),
					      WHOLE);
			leftover *= (step->walk->machine->flags & register_bit(operand.reg)) != 0;
		}
		value.base |= VALUE_COMPUTED | leftover;
		if (value_is_sided(*place))
			walk_let_escape(step->walk, step->side, *place);
	}
	Value before = *place;
	*place = value;
	if (operand.reg != step->walk->machine->stack_pointer)
		return;
	if (step->instruction->update.reg != operand.reg)
		frames_allocate(step->pair, step->side, before, value);
	frames_note_stack_pointer(step->pair, step->side);
}
