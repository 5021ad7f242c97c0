#include "analysis/prove/rules/promotion.h"

#include "analysis/code/slots.h"
#include "analysis/prove/addresses.h"
#include "analysis/prove/rules/leftovers.h"

enum { LARGEST_VTABLE = 1 << 14 };

static JumpTable table_of(const Walk *walk, Side side, Value target)
{
	return (JumpTable){address_of_sided(walk, side, target),
			   value_form(target) == FORM_TARGET ? ENTRY_ADDRESS : ENTRY_DISTANCE};
}

static bool is_entry_of(Value target, JumpTable table, Value index)
{
	unsigned size = table.kind == ENTRY_ADDRESS ? WHOLE : 4;
	Value start =
		value_of_form(FORM_TABLE, hash_pair(table.address, SIDE_INPUT), table.address);
	return value_name(target) ==
	       value_name(address_load_element(address_of_element(start, index, size), size));
}

static bool read_cases(Pair *pair, Value tested, Value expected, Guard *guard)
{
	Walk *walk = pair->walk;
	Value target = pair_event(pair, SIDE_INPUT)->place;
	JumpTable table = table_of(walk, SIDE_INPUT, target);
	bool is_by_target = values_agree(target, tested);
	if (!value_is_constant(expected) && !(is_by_target && value_form(expected) == FORM_LABEL))
		return false;
	if (!is_by_target && !is_entry_of(target, table, tested))
		return false;

	uint64_t wanted = value_is_sided(expected) ? address_of_sided(walk, SIDE_OUTPUT, expected)
						   : expected.offset;
	unsigned count = jump_tables_count(walk->tables, table);
	guard->cases = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (unsigned i = 0; i < count; i++) {
		uint64_t found =
			is_by_target ? jump_tables_target(walk->tables, SIDE_OUTPUT,
							  table_of(walk, SIDE_OUTPUT, tested), i)
				     : i;
		uint64_t before = jump_tables_target(walk->tables, SIDE_INPUT, table, i);
		if (found == wanted)
			g_array_append_val(guard->cases, before);
	}
	if (!guard->cases->len)
		g_clear_pointer(&guard->cases, g_array_unref);
	return guard->cases;
}

/* No pointer has any other value than these, so the direct path would never be taken. */
static uint64_t function_at(const Walk *walk, uint64_t address)
{
	const Entry *entry = pairing_entry(walk->pairing, SIDE_OUTPUT, address);
	return entry						? entry->addresses[SIDE_INPUT]
	       : pairing_keeps_old_code(walk->pairing, address) ? address
								: 0;
}

static uint64_t method_in(const Pair *pair, Value vtable, uint64_t address)
{
	const Image *image = walk_image(pair->walk, SIDE_INPUT);
	Value target = pair->runs[SIDE_INPUT].event.place;
	const Region *region = image_region_at(image, address);
	if (!region || region->is_code || !region_is_constant(region) || value_is_sided(vtable))
		return 0;
	for (uint64_t offset = 0, method = 0; offset < LARGEST_VTABLE; offset += WHOLE)
		if (values_agree(target,
				 value_loaded(pair->state->memory,
					      (Value){vtable.base, vtable.offset + offset}, WHOLE)))
			return image_region_at(image, address + offset) == region &&
					       image_pointer_at(image, address + offset, &method)
				       ? method
				       : 0;
	return 0;
}

static bool read_callee(Pair *pair, Value tested, Value expected, Guard *guard)
{
	const Walk *walk = pair->walk;
	bool is_label = value_form(expected) == FORM_LABEL;
	if (!is_label && !value_is_constant(expected) && !walk_is_address(walk, expected))
		return false;
	uint64_t address =
		is_label ? address_of_sided(walk, SIDE_OUTPUT, expected) : expected.offset;
	bool is_by_target = values_agree(pair_event(pair, SIDE_INPUT)->place, tested);
	const Region *region = image_region_at(walk_image(walk, SIDE_OUTPUT), address);
	/* BOLT can compare a method with its vtable's address. No call goes into data. */
	if (is_by_target && region && !region->is_code)
		guard->cases = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	else
		guard->callee = is_by_target ? function_at(walk, address)
					     : method_in(pair, tested, address);
	return guard->callee || guard->cases;
}

bool promotion_read_guard(Pair *pair, Guard *guard)
{
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	const Run *run = &pair->runs[SIDE_OUTPUT];
	if (output->kind != EVENT_BRANCH || !event_is_transfer(input) || input->destination ||
	    output->instruction->kind != INSTRUCTION_BRANCH ||
	    !output->instruction->tests_equality ||
	    !pair_has_flags_of_arithmetic(pair, SIDE_OUTPUT,
					  instruction_reads(output->instruction)) ||
	    !run->arithmetic.is_whole_comparison)
		return false;

	*guard = (Guard){event_successor(output, true), event_successor(output, false), 0, NULL};
	Form form = value_form(input->place);
	bool is_table =
		input->kind == EVENT_JUMP && (form == FORM_TARGET || form == FORM_RELATIVE_TARGET);
	const Value *operands = run->arithmetic.operands;
	for (unsigned i = 0; i < 2; i++) {
		if (!(is_table ? read_cases : read_callee)(pair, operands[i], operands[1 - i],
							   guard))
			continue;
		leftovers_mark(pair->state, SIDE_OUTPUT, pair->walk->machine->flags);
		pair->promoted = value_key(input->place);
		return true;
	}
	return false;
}

void promotion_take(Pair *pair, const Guard *guard)
{
	Event *input = pair_event(pair, SIDE_INPUT);
	for (RegisterSet left = pair->state->held; left;) {
		Value *values = pair->state->registers[register_take(&left)];
		bool is_fetch = guard->callee ? values_agree(values[SIDE_INPUT], input->place)
					      : value_form(values[SIDE_INPUT]) >= FORM_TABLE;
		if (is_fetch && !values_agree(values[SIDE_INPUT], values[SIDE_OUTPUT]))
			values[SIDE_INPUT] = leftover_of(values[SIDE_INPUT]);
	}
	if (pair_agrees_on_loads(pair))
		pair->runs[SIDE_OUTPUT].loads = pair->runs[SIDE_INPUT].loads;
	if (guard->callee) {
		input->destination = guard->callee;
		input->place = address_of_destination(pair, SIDE_INPUT, guard->callee);
		input->key = 0;
	}
}
